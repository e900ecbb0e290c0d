import * as sdk from '@aws-sdk/client-kinesis';
import { required } from '../row.ts';
import { created, inspector, pagedTags, pagesOf } from './inspector.ts';

export const stream = inspector(sdk.KinesisClient, {
  notFound: ['ResourceNotFoundException'],
  find: async ({ client, id }) =>
    (await client.send(new sdk.DescribeStreamSummaryCommand({ StreamName: id }))).StreamDescriptionSummary,
  async read(found, { client, id }) {
    const pages = pagesOf(
      (ExclusiveStartTagKey) => client.send(new sdk.ListTagsForStreamCommand({ StreamName: id, ExclusiveStartTagKey })),
      (page) => (page.HasMoreTags ? required(page.Tags?.at(-1)?.Key, 'the rest of the tags') : undefined),
    );
    return {
      tags: await pagedTags(pages, (page) => page.Tags),
      protection: null,
      age: created(found.StreamCreationTimestamp),
      data: {},
    };
  },
});
