import * as sdk from '@aws-sdk/client-firehose';
import { required } from '../../aws/required.ts';
import { created, inspector, pagedTags, pagesOf } from '../inspector.ts';

export const stream = inspector(sdk.FirehoseClient, {
  notFound: ['ResourceNotFoundException'],
  find: async ({ client, id }) =>
    (await client.send(new sdk.DescribeDeliveryStreamCommand({ DeliveryStreamName: id }))).DeliveryStreamDescription,
  async read(found, { client, id }) {
    const pages = pagesOf(
      (ExclusiveStartTagKey) =>
        client.send(new sdk.ListTagsForDeliveryStreamCommand({ DeliveryStreamName: id, ExclusiveStartTagKey })),
      (page) => (page.HasMoreTags ? required(page.Tags?.at(-1)?.Key, 'the rest of the tags') : undefined),
    );
    return {
      tags: await pagedTags(pages, (page) => page.Tags),
      protection: null,
      age: created(found.CreateTimestamp),
      data: {},
    };
  },
});
