// The reads of the snapshots and backups that a stack can declare. Their tags are read as their data stores' are.
import type { Service } from '../service.ts';
import { describeAll, getLightsail, itself, listed, lookUp, NOT_FOUND, under, withTags } from './look-up.ts';

const operations = {
  rds: {
    DescribeDBSnapshots: describeAll(
      'database-snapshot',
      'DBSnapshotNotFoundFault',
      'DBSnapshotIdentifier',
      'DBSnapshots',
      withTags('TagList'),
    ),
    DescribeDBClusterSnapshots: describeAll(
      'cluster-snapshot',
      'DBClusterSnapshotNotFoundFault',
      'DBClusterSnapshotIdentifier',
      'DBClusterSnapshots',
      withTags('TagList'),
    ),
  },
  'docdb-elastic': {
    GetClusterSnapshot: lookUp('elastic-cluster-snapshot', NOT_FOUND)('snapshotArn', under('snapshot')),
  },
  'neptune-graph': { GetGraphSnapshot: lookUp('graph-snapshot', NOT_FOUND)('snapshotIdentifier', itself) },
  redshift: {
    DescribeClusterSnapshots: describeAll(
      'redshift-snapshot',
      'ClusterSnapshotNotFoundFault',
      'SnapshotIdentifier',
      'Snapshots',
      withTags('Tags'),
    ),
  },
  'redshift-serverless': {
    GetSnapshot: lookUp('redshift-serverless-snapshot', NOT_FOUND)('snapshotName', under('snapshot')),
  },
  'timestream-influxdb': { GetDbBackup: lookUp('influxdb-backup', NOT_FOUND)('identifier', itself) },
  elasticache: {
    DescribeSnapshots: describeAll('cache-snapshot', 'SnapshotNotFoundFault', 'SnapshotName', 'Snapshots'),
    DescribeServerlessCacheSnapshots: describeAll(
      'serverless-cache-snapshot',
      'ServerlessCacheSnapshotNotFoundFault',
      'ServerlessCacheSnapshotName',
      'ServerlessCacheSnapshots',
    ),
  },
  memorydb: {
    DescribeSnapshots: lookUp('memorydb-snapshot', 'SnapshotNotFoundFault')('SnapshotName', listed('Snapshots')),
  },
  fsx: {
    DescribeBackups: lookUp('fsx-backup', 'BackupNotFound')('BackupIds', listed('Backups')),
    DescribeSnapshots: lookUp('fsx-snapshot', 'SnapshotNotFound')('SnapshotIds', listed('Snapshots')),
  },
  lightsail: {
    GetRelationalDatabaseSnapshot: getLightsail('DatabaseSnapshot', 'relationalDatabaseSnapshot'),
    GetDiskSnapshot: getLightsail('DiskSnapshot', 'diskSnapshot'),
    GetInstanceSnapshot: getLightsail('InstanceSnapshot', 'instanceSnapshot'),
  },
};

export const snapshots: Service[] = Object.entries(operations).map(([sdk, operations]) => ({ sdk, operations }));
