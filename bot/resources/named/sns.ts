import * as sdk from '@aws-sdk/client-sns';
import { inspector, listedTags } from '../inspector.ts';

export const topic = inspector(sdk.SNSClient, {
  notFound: ['NotFoundException', 'ResourceNotFoundException'],
  find: ({ client, id }) => client.send(new sdk.ListTagsForResourceCommand({ ResourceArn: id })),
  read: ({ Tags }) => ({ tags: listedTags(Tags), protection: null, age: 'untold', data: null }),
});
