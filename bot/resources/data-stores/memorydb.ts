import * as sdk from '@aws-sdk/client-memorydb';
import { inspector, lastPartOf, listedTags, noLaterThan } from '../inspector.ts';
import type { Age } from '../row.ts';

const read = async (client: sdk.MemoryDBClient, ResourceArn: string, age: Age) => ({
  tags: listedTags((await client.send(new sdk.ListTagsCommand({ ResourceArn }))).TagList),
  protection: null,
  age,
  data: {},
});

export const cluster = inspector(sdk.MemoryDBClient, {
  notFound: ['ClusterNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeClustersCommand({ ClusterName: id.toLowerCase(), ShowShardDetails: true });
    return (await client.send(command)).Clusters?.find((one) => one.Name === id.toLowerCase());
  },
  read: ({ Shards = [] }, { client, arn }) =>
    read(client, arn, noLaterThan(...Shards.flatMap(({ Nodes = [] }) => Nodes.map((node) => node.CreateTime)))),
});

export const multiRegionCluster = inspector(sdk.MemoryDBClient, {
  notFound: ['MultiRegionClusterNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeMultiRegionClustersCommand({ MultiRegionClusterName: id });
    return (await client.send(command)).MultiRegionClusters?.find((one) => one.MultiRegionClusterName === id);
  },
  arn: (found) => found.ARN,
  read: (_, { client, arn }) => read(client, arn, 'untold'),
});

export const snapshot = inspector(sdk.MemoryDBClient, {
  notFound: ['SnapshotNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeSnapshotsCommand({ SnapshotName: lastPartOf(id), ShowDetail: true });
    return (await client.send(command)).Snapshots?.find(({ ARN }) => ARN === id);
  },
  read: ({ ClusterConfiguration: { Shards = [] } = {} }, { client, arn }) =>
    read(client, arn, noLaterThan(...Shards.map((shard) => shard.SnapshotCreationTime))),
});
