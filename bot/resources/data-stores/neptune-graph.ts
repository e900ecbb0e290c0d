import * as sdk from '@aws-sdk/client-neptune-graph';
import { deletionProtection, inspector, listedTags } from '../inspector.ts';

export const graph = inspector(sdk.NeptuneGraphClient, {
  notFound: ['ResourceNotFoundException'],
  find: ({ client, id }) => client.send(new sdk.GetGraphCommand({ graphIdentifier: id })),
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
    protection: deletionProtection(found.deletionProtection),
    name: found.name,
    age: 'generated-id',
    data: {},
  }),
});
