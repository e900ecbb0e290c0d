import * as sdk from '@aws-sdk/client-kinesis';
import { NodeHttpHandler, type NodeHttpHandlerOptions } from '@smithy/node-http-handler';
import { required } from '../../aws/required.ts';
import { created, inspector, pagedTags, pagesOf } from '../inspector.ts';

/** By default this one client speaks HTTP/2, whose handler ignores the time-outs that every client is given. */
class Http1KinesisClient extends sdk.KinesisClient {
  constructor(config: sdk.KinesisClientConfig) {
    super({ ...config, requestHandler: NodeHttpHandler.create(config.requestHandler as NodeHttpHandlerOptions) });
  }
}

export const stream = inspector(Http1KinesisClient, {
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
