// Builders of the snapshots and backups that a stack can declare.
import { place } from './stacks.ts';
import { builder, type Builder, lightsail, store } from './store.ts';

const withName = { physicalId: '$arn', key: '$name' };

const addEbsSnapshot = builder({ LockState: 'governance' }, (account, options) => {
  const id = account.newId('snap');
  const { arn } = account.add('snapshot', id, { SnapshotId: id, ...options.data }, { tags: options.tags });
  const logicalId = options.name ?? 'orders';
  place(options, {
    logicalId,
    type: 'AWS::EC2::Snapshot',
    physicalId: arn,
    thing: id,
    delete: () => account.remove(id),
  });
  return id;
});

export const SNAPSHOTS: Record<string, Builder> = {
  ebsSnapshot: addEbsSnapshot,
  databaseSnapshot: store('database-snapshot', 'RDS::DBSnapshot', {
    arn: 'rds:snapshot:$name',
    ...withName,
    shape: ({ arn, at }) => ({ DBSnapshotArn: arn, SnapshotCreateTime: at }),
  }),
  clusterSnapshot: store('cluster-snapshot', 'RDS::ClusterSnapshot', {
    arn: 'rds:cluster-snapshot:$name',
    ...withName,
    shape: ({ arn, at }) => ({ DBClusterSnapshotArn: arn, SnapshotCreateTime: at }),
  }),
  elasticClusterSnapshot: store('elastic-cluster-snapshot', 'DocDBElastic::ClusterSnapshot', {
    arn: 'docdb-elastic:cluster-snapshot/$id',
    physicalId: '$arn',
    shape: ({ arn }) => ({ snapshotArn: arn }),
  }),
  graphSnapshot: store('graph-snapshot', 'NeptuneGraph::GraphSnapshot', {
    arn: 'neptune-graph:graph-snapshot/gs-$id',
    physicalId: '$arn',
    key: 'gs-$id',
    shape: ({ name }) => ({ name }),
  }),
  redshiftSnapshot: store('redshift-snapshot', 'Redshift::Snapshot', {
    arn: 'redshift:snapshot:warehouse/$name',
    ...withName,
    shape: ({ name, at }) => ({ SnapshotIdentifier: name, SnapshotCreateTime: at }),
  }),
  redshiftServerlessSnapshot: store('redshift-serverless-snapshot', 'RedshiftServerless::Snapshot', {
    arn: 'redshift-serverless:snapshot/$id',
    shape: ({ arn, at }) => ({ snapshotArn: arn, snapshotCreateTime: at }),
  }),
  influxDbBackup: store('influxdb-backup', 'Timestream::InfluxDBBackup', {
    arn: 'timestream-influxdb:db-backup/$id',
    physicalId: '$arn',
    key: '$id',
    shape: ({ id }) => ({ id, status: 'COMPLETED' }),
  }),
  cacheSnapshot: store('cache-snapshot', 'ElastiCache::Snapshot', {
    arn: 'elasticache:snapshot:$name',
    ...withName,
    shape: ({ arn, at }) => ({ ARN: arn, NodeSnapshots: [{ SnapshotCreateTime: at }] }),
  }),
  serverlessCacheSnapshot: store('serverless-cache-snapshot', 'ElastiCache::ServerlessCacheSnapshot', {
    arn: 'elasticache:serverlesscachesnapshot:$name',
    ...withName,
    shape: ({ arn, at }) => ({ ARN: arn, CreateTime: at }),
  }),
  memoryDbSnapshot: store('memorydb-snapshot', 'MemoryDB::Snapshot', {
    arn: 'memorydb:snapshot/$name',
    ...withName,
    shape: ({ arn, at }) => ({ ARN: arn, ClusterConfiguration: { Shards: [{ SnapshotCreationTime: at }] } }),
  }),
  fsxBackup: store('fsx-backup', 'FSx::Backup', {
    arn: 'fsx:backup/backup-$id',
    physicalId: '$arn',
    key: 'backup-$id',
    shape: ({ arn }) => ({ ResourceARN: arn, Lifecycle: 'AVAILABLE' }),
  }),
  fsxSnapshot: store('fsx-snapshot', 'FSx::Snapshot', {
    arn: 'fsx:snapshot/fsvol-0123456789abcdef0/fsvolsnap-$id',
    physicalId: 'fsvolsnap-$id',
    shape: ({ id, arn }) => ({ SnapshotId: `fsvolsnap-${id}`, ResourceARN: arn }),
    protection: { OntapConfiguration: { SnaplockExpiryTime: new Date('2999-01-01') } },
  }),
  lightsailDatabaseSnapshot: lightsail('DatabaseSnapshot', 'RelationalDatabaseSnapshot'),
  lightsailDiskSnapshot: lightsail('DiskSnapshot'),
  lightsailInstanceSnapshot: lightsail('InstanceSnapshot'),
};
