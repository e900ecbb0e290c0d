import { lazily } from '../lazily.ts';
import type { Row } from '../row.ts';

const families = (name: string): string[] => ['RDS', 'DocDB', 'Neptune'].map((family) => `AWS::${family}::${name}`);

const DATABASE_ROWS: Row[] = [
  {
    types: families('DBInstance'),
    noun: 'database',
    reads: ['rds:DescribeDBInstances'],
    inspect: lazily(() => import('./rds.ts'), 'instance'),
    unprotect: {
      command: (id) => ['rds', 'modify-db-instance', '--db-instance-identifier', id, '--no-deletion-protection'],
    },
  },
  {
    types: families('DBCluster'),
    noun: 'database cluster',
    reads: ['rds:DescribeDBClusters'],
    inspect: lazily(() => import('./rds.ts'), 'cluster'),
    unprotect: {
      command: (id) => ['rds', 'modify-db-cluster', '--db-cluster-identifier', id, '--no-deletion-protection'],
    },
  },
  {
    types: families('GlobalCluster'),
    noun: 'global database',
    reads: ['rds:DescribeGlobalClusters'],
    inspect: lazily(() => import('./rds.ts'), 'globalCluster'),
    unprotect: {
      command: (id) => ['rds', 'modify-global-cluster', '--global-cluster-identifier', id, '--no-deletion-protection'],
    },
  },
  {
    types: ['AWS::DynamoDB::Table'],
    noun: 'DynamoDB table',
    reads: ['dynamodb:DescribeTable', 'dynamodb:ListTagsOfResource'],
    inspect: lazily(() => import('./dynamodb.ts'), 'table'),
    unprotect: {
      command: (id) => ['dynamodb', 'update-table', '--table-name', id, '--no-deletion-protection-enabled'],
    },
  },
  {
    types: ['AWS::DynamoDB::GlobalTable'],
    noun: 'DynamoDB global table',
    reads: ['dynamodb:DescribeTable', 'dynamodb:ListTagsOfResource'],
    inspect: lazily(() => import('./dynamodb.ts'), 'globalTable'),
    unprotect: {
      command: (id) => ['dynamodb', 'update-table', '--table-name', id, '--no-deletion-protection-enabled'],
      caution: 'Each replica has its own setting. Run the command in the region of each one that is protected.',
    },
  },
  {
    types: ['AWS::DSQL::Cluster'],
    noun: 'DSQL cluster',
    reads: ['dsql:GetCluster'],
    inspect: lazily(() => import('./dsql.ts'), 'cluster'),
    unprotect: { command: (id) => ['dsql', 'update-cluster', '--identifier', id, '--no-deletion-protection-enabled'] },
  },
  {
    types: ['AWS::DocDBElastic::Cluster'],
    noun: 'DocumentDB elastic cluster',
    reads: ['docdb-elastic:GetCluster', 'docdb-elastic:ListTagsForResource'],
    inspect: lazily(() => import('./docdb-elastic.ts'), 'cluster'),
  },
  {
    types: ['AWS::NeptuneGraph::Graph'],
    noun: 'Neptune graph',
    reads: ['neptune-graph:GetGraph', 'neptune-graph:ListTagsForResource'],
    inspect: lazily(() => import('./neptune-graph.ts'), 'graph'),
    unprotect: {
      command: (id) => ['neptune-graph', 'update-graph', '--graph-identifier', id, '--no-deletion-protection'],
    },
  },
  {
    types: ['AWS::Redshift::Cluster'],
    noun: 'Redshift cluster',
    reads: ['redshift:DescribeClusters'],
    inspect: lazily(() => import('./redshift.ts'), 'cluster'),
  },
  {
    types: ['AWS::RedshiftServerless::Namespace'],
    noun: 'Redshift Serverless namespace',
    reads: ['redshift-serverless:GetNamespace', 'redshift-serverless:ListTagsForResource'],
    inspect: lazily(() => import('./redshift-serverless.ts'), 'namespace'),
  },
  {
    types: ['AWS::Cassandra::Keyspace'],
    noun: 'keyspace',
    // Keyspaces asks for cassandra:Select, which also reads every row. So the deployed roles are not given it.
    reads: [],
    inspect: lazily(() => import('./keyspaces.ts'), 'keyspace'),
  },
  {
    types: ['AWS::Cassandra::Table'],
    noun: 'Keyspaces table',
    reads: [],
    inspect: lazily(() => import('./keyspaces.ts'), 'table'),
  },
  {
    types: ['AWS::Timestream::Database'],
    noun: 'Timestream database',
    reads: ['timestream:DescribeDatabase', 'timestream:DescribeEndpoints', 'timestream:ListTagsForResource'],
    inspect: lazily(() => import('./timestream.ts'), 'database'),
  },
  {
    types: ['AWS::Timestream::Table'],
    noun: 'Timestream table',
    reads: ['timestream:DescribeEndpoints', 'timestream:DescribeTable', 'timestream:ListTagsForResource'],
    inspect: lazily(() => import('./timestream.ts'), 'table'),
  },
  {
    types: ['AWS::Timestream::InfluxDBInstance'],
    noun: 'InfluxDB instance',
    reads: ['timestream-influxdb:GetDbInstance', 'timestream-influxdb:ListTagsForResource'],
    inspect: lazily(() => import('./influxdb.ts'), 'instance'),
  },
  {
    types: ['AWS::Timestream::InfluxDBCluster'],
    noun: 'InfluxDB cluster',
    reads: ['timestream-influxdb:GetDbCluster', 'timestream-influxdb:ListTagsForResource'],
    inspect: lazily(() => import('./influxdb.ts'), 'cluster'),
  },
  {
    types: ['AWS::Glue::Database'],
    noun: 'Glue database',
    reads: ['glue:GetDatabase', 'glue:GetTags'],
    inspect: lazily(() => import('./glue.ts'), 'database'),
  },
];

const CACHE_AND_SEARCH_ROWS: Row[] = [
  {
    types: ['AWS::ElastiCache::CacheCluster'],
    noun: 'cache cluster',
    reads: ['elasticache:DescribeCacheClusters', 'elasticache:ListTagsForResource'],
    inspect: lazily(() => import('./elasticache.ts'), 'cluster'),
  },
  {
    types: ['AWS::ElastiCache::ReplicationGroup'],
    noun: 'cache replication group',
    reads: ['elasticache:DescribeReplicationGroups', 'elasticache:ListTagsForResource'],
    inspect: lazily(() => import('./elasticache.ts'), 'replicationGroup'),
  },
  {
    types: ['AWS::ElastiCache::ServerlessCache'],
    noun: 'serverless cache',
    reads: ['elasticache:DescribeServerlessCaches', 'elasticache:ListTagsForResource'],
    inspect: lazily(() => import('./elasticache.ts'), 'serverlessCache'),
  },
  {
    types: ['AWS::MemoryDB::Cluster'],
    noun: 'MemoryDB cluster',
    reads: ['memorydb:DescribeClusters', 'memorydb:ListTags'],
    inspect: lazily(() => import('./memorydb.ts'), 'cluster'),
  },
  {
    types: ['AWS::DAX::Cluster'],
    noun: 'DAX cluster',
    reads: ['dax:DescribeClusters', 'dax:ListTags'],
    inspect: lazily(() => import('./dax.ts'), 'cluster'),
  },
  {
    types: ['AWS::OpenSearchService::Domain', 'AWS::Elasticsearch::Domain'],
    noun: 'search domain',
    reads: ['es:DescribeDomain', 'es:DescribeDomainConfig', 'es:ListTags'],
    inspect: lazily(() => import('./opensearch.ts'), 'domain'),
  },
  {
    types: ['AWS::OpenSearchServerless::Collection'],
    noun: 'OpenSearch Serverless collection',
    reads: ['aoss:BatchGetCollection', 'aoss:ListTagsForResource'],
    inspect: lazily(() => import('./opensearch-serverless.ts'), 'collection'),
    unprotect: {
      command: (id) => ['opensearchserverless', 'update-collection', '--id', id, '--deletion-protection', 'DISABLED'],
    },
  },
];

const STORAGE_ROWS: Row[] = [
  {
    types: ['AWS::S3::Bucket'],
    noun: 'S3 bucket',
    reads: [
      's3:GetBucketObjectLockConfiguration',
      's3:GetBucketTagging',
      's3:GetBucketVersioning',
      's3:ListAllMyBuckets',
      's3:ListBucketVersions',
    ],
    inspect: lazily(() => import('./s3.ts'), 'bucket'),
  },
  {
    types: ['AWS::S3Express::DirectoryBucket'],
    noun: 'directory bucket',
    reads: ['s3express:CreateSession', 's3express:ListAllMyDirectoryBuckets', 'tag:GetResources'],
    inspect: lazily(() => import('./s3.ts'), 'directoryBucket'),
  },
  {
    types: ['AWS::S3Tables::TableBucket'],
    noun: 'table bucket',
    reads: ['s3tables:GetTableBucket', 's3tables:ListTables', 's3tables:ListTagsForResource'],
    inspect: lazily(() => import('./s3-tables.ts'), 'bucket'),
  },
  {
    types: ['AWS::S3Tables::Table'],
    noun: 'S3 table',
    reads: ['s3tables:GetTable', 's3tables:ListTagsForResource'],
    inspect: lazily(() => import('./s3-tables.ts'), 'table'),
  },
  {
    types: ['AWS::S3Vectors::VectorBucket'],
    noun: 'vector bucket',
    reads: ['s3vectors:GetVectorBucket', 's3vectors:ListIndexes', 's3vectors:ListTagsForResource'],
    inspect: lazily(() => import('./s3-vectors.ts'), 'bucket'),
  },
  {
    types: ['AWS::S3Vectors::Index'],
    noun: 'vector index',
    reads: ['s3vectors:GetIndex', 's3vectors:ListTagsForResource'],
    inspect: lazily(() => import('./s3-vectors.ts'), 'index'),
  },
  {
    types: ['AWS::EFS::FileSystem'],
    noun: 'EFS file system',
    reads: ['elasticfilesystem:DescribeFileSystems'],
    inspect: lazily(() => import('./efs.ts'), 'fileSystem'),
  },
  {
    types: ['AWS::FSx::FileSystem'],
    noun: 'FSx file system',
    reads: ['fsx:DescribeFileSystems'],
    inspect: lazily(() => import('./fsx.ts'), 'fileSystem'),
  },
  {
    types: ['AWS::FSx::Volume'],
    noun: 'FSx volume',
    reads: ['fsx:DescribeVolumes', 'fsx:ListTagsForResource'],
    inspect: lazily(() => import('./fsx.ts'), 'volume'),
  },
  {
    types: ['AWS::Backup::BackupVault', 'AWS::Backup::LogicallyAirGappedBackupVault'],
    noun: 'backup vault',
    reads: [
      'backup:DescribeBackupVault',
      'backup:ListBackupVaults',
      'backup:ListLegalHolds',
      'backup:ListRecoveryPointsByBackupVault',
      'backup:ListRecoveryPointsByLegalHold',
      'backup:ListTags',
    ],
    inspect: lazily(() => import('./backup.ts'), 'vault'),
  },
  {
    types: ['AWS::ECR::Repository'],
    noun: 'ECR repository',
    reads: ['ecr:DescribeImages', 'ecr:DescribeRepositories', 'ecr:ListTagsForResource'],
    inspect: lazily(() => import('./ecr.ts'), 'repository'),
  },
  {
    types: ['AWS::CodeCommit::Repository'],
    noun: 'CodeCommit repository',
    reads: [
      'codecommit:GetRepository',
      'codecommit:ListBranches',
      'codecommit:ListRepositories',
      'codecommit:ListTagsForResource',
    ],
    inspect: lazily(() => import('./codecommit.ts'), 'repository'),
  },
  {
    types: ['AWS::CodeArtifact::Domain'],
    noun: 'CodeArtifact domain',
    reads: ['codeartifact:DescribeDomain', 'codeartifact:ListTagsForResource'],
    inspect: lazily(() => import('./codeartifact.ts'), 'domain'),
  },
  {
    types: ['AWS::CodeArtifact::Repository'],
    noun: 'CodeArtifact repository',
    reads: ['codeartifact:DescribeRepository', 'codeartifact:ListPackages', 'codeartifact:ListTagsForResource'],
    inspect: lazily(() => import('./codeartifact.ts'), 'repository'),
  },
  {
    types: ['AWS::CloudFront::KeyValueStore'],
    noun: 'CloudFront key value store',
    reads: ['cloudfront:DescribeKeyValueStore', 'cloudfront:ListTagsForResource'],
    inspect: lazily(() => import('./cloudfront.ts'), 'keyValueStore'),
  },
  {
    types: ['AWS::BedrockAgentCore::Memory'],
    noun: 'AgentCore memory',
    reads: ['bedrock-agentcore:GetMemory', 'bedrock-agentcore:ListTagsForResource'],
    inspect: lazily(() => import('./agent-core.ts'), 'memory'),
  },
];

const STREAM_AND_EVENT_ROWS: Row[] = [
  {
    types: ['AWS::Kinesis::Stream'],
    noun: 'Kinesis stream',
    reads: ['kinesis:DescribeStreamSummary', 'kinesis:ListTagsForStream'],
    inspect: lazily(() => import('./kinesis.ts'), 'stream'),
  },
  {
    types: ['AWS::KinesisFirehose::DeliveryStream'],
    noun: 'Firehose stream',
    reads: ['firehose:DescribeDeliveryStream', 'firehose:ListTagsForDeliveryStream'],
    inspect: lazily(() => import('./firehose.ts'), 'stream'),
  },
  {
    types: ['AWS::MSK::Cluster', 'AWS::MSK::ServerlessCluster'],
    noun: 'MSK cluster',
    reads: ['kafka:DescribeClusterV2'],
    inspect: lazily(() => import('./msk.ts'), 'cluster'),
  },
  {
    types: ['AWS::Events::Archive'],
    noun: 'event archive',
    reads: ['events:DescribeArchive'],
    inspect: lazily(() => import('./eventbridge.ts'), 'archive'),
  },
  {
    types: ['AWS::CloudTrail::EventDataStore'],
    noun: 'event data store',
    reads: ['cloudtrail:GetEventDataStore', 'cloudtrail:ListTags'],
    inspect: lazily(() => import('./cloudtrail.ts'), 'eventDataStore'),
    unprotect: {
      command: (id) => [
        'cloudtrail',
        'update-event-data-store',
        '--event-data-store',
        id,
        '--no-termination-protection-enabled',
      ],
    },
  },
  {
    types: ['AWS::APS::Workspace'],
    noun: 'Prometheus workspace',
    reads: ['aps:DescribeWorkspace'],
    inspect: lazily(() => import('./prometheus.ts'), 'workspace'),
  },
];

const USER_AND_KEY_ROWS: Row[] = [
  {
    types: ['AWS::Cognito::UserPool'],
    noun: 'user pool',
    reads: ['cognito-idp:DescribeUserPool'],
    inspect: lazily(() => import('./cognito.ts'), 'userPool'),
    unprotect: {
      command: (id) => ['cognito-idp', 'update-user-pool', '--user-pool-id', id, '--deletion-protection', 'INACTIVE'],
      caution: 'The command also resets every setting of the pool that it does not name.',
    },
  },
  {
    types: ['AWS::DirectoryService::MicrosoftAD', 'AWS::DirectoryService::SimpleAD'],
    noun: 'directory',
    reads: ['ds:DescribeDirectories', 'ds:ListTagsForResource'],
    inspect: lazily(() => import('./directory-service.ts'), 'directory'),
  },
  {
    types: ['AWS::KMS::Key', 'AWS::KMS::ReplicaKey'],
    noun: 'KMS key',
    reads: ['kms:DescribeKey', 'kms:ListResourceTags'],
    inspect: lazily(() => import('./kms.ts'), 'key'),
  },
  {
    types: ['AWS::SecretsManager::Secret'],
    noun: 'secret',
    reads: ['secretsmanager:DescribeSecret'],
    inspect: lazily(() => import('./secrets-manager.ts'), 'secret'),
  },
];

export const DATA_STORE_ROWS: Row[] = [
  ...DATABASE_ROWS,
  ...CACHE_AND_SEARCH_ROWS,
  ...STORAGE_ROWS,
  ...STREAM_AND_EVENT_ROWS,
  ...USER_AND_KEY_ROWS,
];
