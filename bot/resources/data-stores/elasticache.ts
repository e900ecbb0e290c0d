import * as sdk from '@aws-sdk/client-elasticache';
import { created, inspector, lastPartOf, listedTags } from '../inspector.ts';

const read = async (client: sdk.ElastiCacheClient, ResourceName: string, createdAt: Date | undefined) => ({
  tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ ResourceName }))).TagList),
  protection: null,
  age: created(createdAt),
  data: {},
});

export const cluster = inspector(sdk.ElastiCacheClient, {
  notFound: ['CacheClusterNotFoundFault'],
  async find({ client, id }) {
    const { CacheClusters } = await client.send(
      new sdk.DescribeCacheClustersCommand({ CacheClusterId: id.toLowerCase() }),
    );
    const found = CacheClusters?.find((one) => one.CacheClusterId === id.toLowerCase());
    return found?.CacheClusterStatus === 'deleted' ? 'not-found' : found;
  },
  read: (found, { client, arn }) => read(client, arn, found.CacheClusterCreateTime),
});

export const replicationGroup = inspector(sdk.ElastiCacheClient, {
  notFound: ['ReplicationGroupNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeReplicationGroupsCommand({ ReplicationGroupId: id.toLowerCase() });
    return (await client.send(command)).ReplicationGroups?.find((one) => one.ReplicationGroupId === id.toLowerCase());
  },
  read: (found, { client, arn }) => read(client, arn, found.ReplicationGroupCreateTime),
});

export const serverlessCache = inspector(sdk.ElastiCacheClient, {
  notFound: ['ServerlessCacheNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeServerlessCachesCommand({ ServerlessCacheName: id.toLowerCase() });
    return (await client.send(command)).ServerlessCaches?.find((one) => one.ServerlessCacheName === id.toLowerCase());
  },
  read: (found, { client, arn }) => read(client, arn, found.CreateTime),
});

export const snapshot = inspector(sdk.ElastiCacheClient, {
  notFound: ['SnapshotNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeSnapshotsCommand({ SnapshotName: lastPartOf(id) });
    return (await client.send(command)).Snapshots?.find(({ ARN }) => ARN === id);
  },
  read: (found, { client, arn }) => read(client, arn, found.NodeSnapshots?.[0]?.SnapshotCreateTime),
});

export const serverlessSnapshot = inspector(sdk.ElastiCacheClient, {
  notFound: ['ServerlessCacheSnapshotNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeServerlessCacheSnapshotsCommand({ ServerlessCacheSnapshotName: lastPartOf(id) });
    return (await client.send(command)).ServerlessCacheSnapshots?.find(({ ARN }) => ARN === id);
  },
  read: (found, { client, arn }) => read(client, arn, found.CreateTime),
});
