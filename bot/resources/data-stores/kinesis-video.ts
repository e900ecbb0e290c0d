import * as sdk from '@aws-sdk/client-kinesis-video';
import { created, inspector, pagedTags, pagesOf } from '../inspector.ts';

export const stream = inspector(sdk.KinesisVideoClient, {
  notFound: ['ResourceNotFoundException'],
  find: async ({ client, id }) => (await client.send(new sdk.DescribeStreamCommand({ StreamName: id }))).StreamInfo,
  arn: (found) => found.StreamARN,
  async read(found, { client, arn }) {
    const pages = pagesOf(
      (NextToken) => client.send(new sdk.ListTagsForStreamCommand({ StreamARN: arn, NextToken })),
      (page) => page.NextToken,
    );
    return {
      tags: await pagedTags(pages, (page) => page.Tags),
      protection: null,
      age: created(found.CreationTime),
      data: {},
    };
  },
});
