import { lazily } from '../../lazily.ts';
import type { Row } from '../../row.ts';

const families = (name: string): string[] => ['RDS', 'DocDB', 'Neptune'].map((family) => `AWS::${family}::${name}`);

export const DATABASE_ROWS: Row[] = [
  {
    types: families('DBInstance'),
    noun: 'database',
    reads: ['rds:DescribeDBInstances'],
    inspect: lazily(() => import('../rds.ts'), 'instance'),
    unprotect: {
      command: (id) => ['rds', 'modify-db-instance', '--db-instance-identifier', id, '--no-deletion-protection'],
    },
  },
  {
    types: families('DBCluster'),
    noun: 'database cluster',
    reads: ['rds:DescribeDBClusters'],
    inspect: lazily(() => import('../rds.ts'), 'cluster'),
    unprotect: {
      command: (id) => ['rds', 'modify-db-cluster', '--db-cluster-identifier', id, '--no-deletion-protection'],
    },
  },
  {
    types: families('GlobalCluster'),
    noun: 'global database',
    reads: ['rds:DescribeGlobalClusters'],
    inspect: lazily(() => import('../rds.ts'), 'globalCluster'),
    unprotect: {
      command: (id) => ['rds', 'modify-global-cluster', '--global-cluster-identifier', id, '--no-deletion-protection'],
    },
  },
  {
    types: ['AWS::DynamoDB::Table'],
    noun: 'DynamoDB table',
    reads: ['dynamodb:DescribeTable', 'dynamodb:ListTagsOfResource'],
    inspect: lazily(() => import('../dynamodb.ts'), 'table'),
    unprotect: {
      command: (id) => ['dynamodb', 'update-table', '--table-name', id, '--no-deletion-protection-enabled'],
    },
  },
  {
    types: ['AWS::DynamoDB::GlobalTable'],
    noun: 'DynamoDB global table',
    reads: ['dynamodb:DescribeTable', 'dynamodb:ListTagsOfResource'],
    inspect: lazily(() => import('../dynamodb.ts'), 'globalTable'),
    unprotect: {
      command: (id) => ['dynamodb', 'update-table', '--table-name', id, '--no-deletion-protection-enabled'],
      caution: 'Each replica has its own setting. Run the command in the region of each one that is protected.',
    },
  },
  {
    types: ['AWS::DSQL::Cluster'],
    noun: 'DSQL cluster',
    reads: ['dsql:GetCluster'],
    inspect: lazily(() => import('../dsql.ts'), 'cluster'),
    unprotect: { command: (id) => ['dsql', 'update-cluster', '--identifier', id, '--no-deletion-protection-enabled'] },
  },
  {
    types: ['AWS::DocDBElastic::Cluster'],
    noun: 'DocumentDB elastic cluster',
    reads: ['docdb-elastic:GetCluster', 'docdb-elastic:ListTagsForResource'],
    inspect: lazily(() => import('../docdb-elastic.ts'), 'cluster'),
  },
  {
    types: ['AWS::NeptuneGraph::Graph'],
    noun: 'Neptune graph',
    reads: ['neptune-graph:GetGraph', 'neptune-graph:ListTagsForResource'],
    inspect: lazily(() => import('../neptune-graph.ts'), 'graph'),
    unprotect: {
      command: (id) => ['neptune-graph', 'update-graph', '--graph-identifier', id, '--no-deletion-protection'],
    },
  },
  {
    types: ['AWS::Redshift::Cluster'],
    noun: 'Redshift cluster',
    reads: ['redshift:DescribeClusters'],
    inspect: lazily(() => import('../redshift.ts'), 'cluster'),
  },
  {
    types: ['AWS::RedshiftServerless::Namespace'],
    noun: 'Redshift Serverless namespace',
    reads: ['redshift-serverless:GetNamespace', 'redshift-serverless:ListTagsForResource'],
    inspect: lazily(() => import('../redshift-serverless.ts'), 'namespace'),
  },
  {
    types: ['AWS::Cassandra::Keyspace'],
    noun: 'keyspace',
    // Keyspaces asks for cassandra:Select, which also reads every row. So the deployed roles are not given it.
    reads: [],
    inspect: lazily(() => import('../keyspaces.ts'), 'keyspace'),
  },
  {
    types: ['AWS::Cassandra::Table'],
    noun: 'Keyspaces table',
    reads: [],
    inspect: lazily(() => import('../keyspaces.ts'), 'table'),
  },
  {
    types: ['AWS::Timestream::Database'],
    noun: 'Timestream database',
    reads: ['timestream:DescribeDatabase', 'timestream:DescribeEndpoints', 'timestream:ListTagsForResource'],
    inspect: lazily(() => import('../timestream.ts'), 'database'),
  },
  {
    types: ['AWS::Timestream::Table'],
    noun: 'Timestream table',
    reads: ['timestream:DescribeEndpoints', 'timestream:DescribeTable', 'timestream:ListTagsForResource'],
    inspect: lazily(() => import('../timestream.ts'), 'table'),
  },
  {
    types: ['AWS::Timestream::InfluxDBInstance'],
    noun: 'InfluxDB instance',
    reads: ['timestream-influxdb:GetDbInstance', 'timestream-influxdb:ListTagsForResource'],
    inspect: lazily(() => import('../influxdb.ts'), 'instance'),
  },
  {
    types: ['AWS::Timestream::InfluxDBCluster'],
    noun: 'InfluxDB cluster',
    reads: ['timestream-influxdb:GetDbCluster', 'timestream-influxdb:ListTagsForResource'],
    inspect: lazily(() => import('../influxdb.ts'), 'cluster'),
  },
  {
    types: ['AWS::Glue::Database'],
    noun: 'Glue database',
    reads: ['glue:GetDatabase', 'glue:GetTags'],
    inspect: lazily(() => import('../glue.ts'), 'database'),
  },
  {
    types: ['AWS::Lightsail::Database'],
    noun: 'Lightsail database',
    // Its description can hold a new password. So the deployed roles are not given lightsail:GetRelationalDatabase.
    reads: [],
    inspect: lazily(() => import('../lightsail.ts'), 'database'),
  },
  {
    types: ['AWS::ODB::AutonomousDatabase'],
    noun: 'Oracle Autonomous Database',
    idPattern: /^arn:/,
    reads: ['odb:GetAutonomousDatabase', 'odb:ListTagsForResource'],
    inspect: lazily(() => import('../oracle-database.ts'), 'autonomousDatabase'),
  },
  {
    types: ['AWS::ODB::CloudAutonomousVmCluster'],
    noun: 'Oracle Autonomous VM cluster',
    idPattern: /^arn:/,
    reads: ['odb:GetCloudAutonomousVmCluster', 'odb:ListTagsForResource'],
    inspect: lazily(() => import('../oracle-database.ts'), 'autonomousVmCluster'),
  },
  {
    types: ['AWS::ODB::CloudVmCluster'],
    noun: 'Oracle VM cluster',
    idPattern: /^arn:/,
    reads: ['odb:GetCloudVmCluster', 'odb:ListTagsForResource'],
    inspect: lazily(() => import('../oracle-database.ts'), 'vmCluster'),
  },
  {
    types: ['AWS::SageMaker::FeatureGroup'],
    noun: 'feature group',
    reads: ['sagemaker:DescribeFeatureGroup', 'sagemaker:ListTags'],
    inspect: lazily(() => import('../sagemaker.ts'), 'featureGroup'),
  },
  {
    types: ['AWS::HealthLake::FHIRDatastore'],
    noun: 'HealthLake data store',
    reads: ['healthlake:DescribeFHIRDatastore', 'healthlake:ListTagsForResource'],
    inspect: lazily(() => import('../healthlake.ts'), 'datastore'),
  },
  {
    types: ['AWS::HealthImaging::Datastore'],
    noun: 'HealthImaging data store',
    reads: ['medical-imaging:GetDatastore', 'medical-imaging:ListTagsForResource'],
    inspect: lazily(() => import('../healthimaging.ts'), 'datastore'),
  },
  {
    types: ['AWS::Omics::AnnotationStore'],
    noun: 'annotation store',
    reads: ['omics:GetAnnotationStore'],
    inspect: lazily(() => import('../healthomics.ts'), 'annotationStore'),
  },
  {
    types: ['AWS::Omics::VariantStore'],
    noun: 'variant store',
    reads: ['omics:GetVariantStore'],
    inspect: lazily(() => import('../healthomics.ts'), 'variantStore'),
  },
  {
    types: ['AWS::Omics::ReferenceStore'],
    noun: 'reference store',
    reads: ['omics:GetReferenceStore', 'omics:ListTagsForResource'],
    inspect: lazily(() => import('../healthomics.ts'), 'referenceStore'),
  },
  {
    types: ['AWS::Omics::SequenceStore'],
    noun: 'sequence store',
    reads: ['omics:GetSequenceStore', 'omics:ListTagsForResource'],
    inspect: lazily(() => import('../healthomics.ts'), 'sequenceStore'),
  },
];
