import * as sdk from '@aws-sdk/client-docdb-elastic';
import { inspector, listedTags, type Lookup } from '../inspector.ts';

const inspectorOf = (find: (lookup: Lookup<sdk.DocDBElasticClient>) => Promise<object | undefined>) =>
  inspector(sdk.DocDBElasticClient, {
    notFound: ['ResourceNotFoundException'],
    find,
    read: async (_, { client, arn }) => ({
      tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
      protection: null,
      age: 'generated-id',
      data: {},
    }),
  });

export const cluster = inspectorOf(
  async ({ client, id }) => (await client.send(new sdk.GetClusterCommand({ clusterArn: id }))).cluster,
);

export const snapshot = inspectorOf(
  async ({ client, id }) => (await client.send(new sdk.GetClusterSnapshotCommand({ snapshotArn: id }))).snapshot,
);
