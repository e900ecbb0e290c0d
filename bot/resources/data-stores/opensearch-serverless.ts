import * as sdk from '@aws-sdk/client-opensearchserverless';
import { deletionProtection, inspector, listedTags } from '../inspector.ts';

export const collection = inspector(sdk.OpenSearchServerlessClient, {
  notFound: [],
  async find({ client, id }) {
    const answer = await client.send(new sdk.BatchGetCollectionCommand({ ids: [id] }));
    const isGone = answer.collectionErrorDetails?.some((error) => error.id === id && error.errorCode === 'NOT_FOUND');
    return isGone ? 'not-found' : answer.collectionDetails?.find((one) => one.id === id);
  },
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
    protection: deletionProtection(found.deletionProtection === 'ENABLED'),
    name: found.name,
    age: 'generated-id',
    data: {},
  }),
});
