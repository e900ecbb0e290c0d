import * as sdk from '@aws-sdk/client-memorydb';
import { inspector, listedTags, noLaterThan } from '../inspector.ts';

export const cluster = inspector(sdk.MemoryDBClient, {
  notFound: ['ClusterNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeClustersCommand({ ClusterName: id.toLowerCase(), ShowShardDetails: true });
    return (await client.send(command)).Clusters?.find((one) => one.Name === id.toLowerCase());
  },
  read: async ({ Shards = [] }, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsCommand({ ResourceArn: arn }))).TagList),
    protection: null,
    age: noLaterThan(...Shards.flatMap(({ Nodes = [] }) => Nodes.map((node) => node.CreateTime))),
    data: {},
  }),
});
