import * as sdk from '@aws-sdk/client-s3-control';
import { unless } from '../../aws/errors.ts';
import { created, inspector, listedTags } from '../inspector.ts';

export const bucket = inspector(sdk.S3ControlClient, {
  notFound: ['NoSuchBucket'],
  find: ({ client, id, place }) => client.send(new sdk.GetBucketCommand({ AccountId: place.account, Bucket: id })),
  async read(found, { client, id, place }) {
    const command = new sdk.GetBucketTaggingCommand({ AccountId: place.account, Bucket: id });
    const tagging = await unless(['NoSuchTagSet', 'NoSuchTagSetError'], client.send(command));
    return {
      tags: tagging ? listedTags(tagging.TagSet) : {},
      protection: null,
      age: created(found.CreationDate),
      data: {},
    };
  },
});
