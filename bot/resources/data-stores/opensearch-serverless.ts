import * as sdk from '@aws-sdk/client-opensearchserverless';
import { deletionProtection, inspector, listedTags } from '../inspector.ts';
import { inside } from './inside.ts';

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

const COLLECTION = 'AWS::OpenSearchServerless::Collection';

/** Its id is `collection id|name`. */
export const collectionIndex = inside('collection', (id) => ({
  type: COLLECTION,
  id: id.replace(/\|.*/, ''),
}));

/** Its id is `name|endpoint`, and the endpoint's host starts with the collection's id. */
export const index = inside('collection', (id, { region }) => {
  const [collectionId = '', ...domain] = id.replace(/^.*\|(https:\/\/)?/, '').split('.');
  if (!domain.includes(region)) throw new Error(`Collection ${collectionId} is in another region`);
  return { type: COLLECTION, id: collectionId };
});
