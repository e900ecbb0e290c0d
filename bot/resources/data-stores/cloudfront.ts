import * as sdk from '@aws-sdk/client-cloudfront';
import { required } from '../../aws/required.ts';
import { tagsOf } from '../../aws/tags.ts';
import { inspector, noLaterThan } from '../inspector.ts';

export const keyValueStore = inspector(sdk.CloudFrontClient, {
  notFound: ['EntityNotFound'],
  find: async ({ client, id }) => (await client.send(new sdk.DescribeKeyValueStoreCommand({ Name: id }))).KeyValueStore,
  arn: (found) => found.ARN,
  async read(found, { client, arn }) {
    const { Tags } = await client.send(new sdk.ListTagsForResourceCommand({ Resource: arn }));
    return {
      tags: tagsOf(required(Tags, 'the tags').Items),
      protection: null,
      age: noLaterThan(found.LastModifiedTime),
      data: {},
    };
  },
});
