import * as sdk from '@aws-sdk/client-docdb-elastic';
import { inspector, listedTags } from '../inspector.ts';

export const cluster = inspector(sdk.DocDBElasticClient, {
  notFound: ['ResourceNotFoundException'],
  find: async ({ client, id }) => (await client.send(new sdk.GetClusterCommand({ clusterArn: id }))).cluster,
  read: async (_, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
    protection: null,
    age: 'generated-id',
    data: {},
  }),
});
