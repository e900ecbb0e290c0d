import * as sdk from '@aws-sdk/client-rekognition';
import { created, inspector, listedTags } from '../inspector.ts';
import { amountOf } from './contents.ts';

export const collection = inspector(sdk.RekognitionClient, {
  notFound: ['ResourceNotFoundException'],
  find: ({ client, id }) => client.send(new sdk.DescribeCollectionCommand({ CollectionId: id })),
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ ResourceArn: arn }))).Tags),
    protection: null,
    age: created(found.CreationTimestamp),
    data: { amount: amountOf(found.FaceCount, 'face') },
  }),
});
