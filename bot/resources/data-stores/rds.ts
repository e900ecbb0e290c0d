import * as sdk from '@aws-sdk/client-rds';
import { tagsOf } from '../../aws/tags.ts';
import { created, deletionProtection, inspector, lastPartOf } from '../inspector.ts';
import { amountOf } from './contents.ts';

// RDS keeps identifiers in lower case, whatever the template says. DocumentDB and Neptune answer through its API too.

export const instance = inspector(sdk.RDSClient, {
  notFound: ['DBInstanceNotFoundFault'],
  async find({ client, id }) {
    const { DBInstances } = await client.send(
      new sdk.DescribeDBInstancesCommand({ DBInstanceIdentifier: id.toLowerCase() }),
    );
    return DBInstances?.find((one) => one.DBInstanceIdentifier === id.toLowerCase());
  },
  read: (found) => ({
    tags: tagsOf(found.TagList),
    // A cluster's instances echo the cluster's setting, which does not protect them.
    protection: deletionProtection(found.DeletionProtection && !found.DBClusterIdentifier),
    age: created(found.InstanceCreateTime),
    data: {},
    vpcId: found.DBSubnetGroup?.VpcId,
  }),
});

export const cluster = inspector(sdk.RDSClient, {
  notFound: ['DBClusterNotFoundFault'],
  async find({ client, id }) {
    const { DBClusters } = await client.send(
      new sdk.DescribeDBClustersCommand({ DBClusterIdentifier: id.toLowerCase() }),
    );
    return DBClusters?.find((one) => one.DBClusterIdentifier === id.toLowerCase());
  },
  read: (found) => ({
    tags: tagsOf(found.TagList),
    protection: deletionProtection(found.DeletionProtection),
    age: created(found.ClusterCreateTime),
    data: {},
  }),
});

export const globalCluster = inspector(sdk.RDSClient, {
  notFound: ['GlobalClusterNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeGlobalClustersCommand({ GlobalClusterIdentifier: id.toLowerCase() });
    return (await client.send(command)).GlobalClusters?.find((one) => one.GlobalClusterIdentifier === id.toLowerCase());
  },
  read: (found) => ({
    tags: tagsOf(found.TagList),
    protection: deletionProtection(found.DeletionProtection),
    age: 'untold',
    data: { amount: amountOf(found.GlobalClusterMembers?.length, 'cluster') },
  }),
});

const snapshotFacts = ({ TagList, SnapshotCreateTime }: sdk.DBSnapshot | sdk.DBClusterSnapshot) => ({
  tags: tagsOf(TagList),
  protection: null,
  age: created(SnapshotCreateTime),
  data: {},
});

export const snapshot = inspector(sdk.RDSClient, {
  notFound: ['DBSnapshotNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeDBSnapshotsCommand({ DBSnapshotIdentifier: lastPartOf(id) });
    return (await client.send(command)).DBSnapshots?.find(({ DBSnapshotArn }) => DBSnapshotArn === id);
  },
  read: snapshotFacts,
});

export const clusterSnapshot = inspector(sdk.RDSClient, {
  notFound: ['DBClusterSnapshotNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeDBClusterSnapshotsCommand({ DBClusterSnapshotIdentifier: lastPartOf(id) });
    return (await client.send(command)).DBClusterSnapshots?.find((one) => one.DBClusterSnapshotArn === id);
  },
  read: snapshotFacts,
});
