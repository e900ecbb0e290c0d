import * as sdk from '@aws-sdk/client-qbusiness';
import { inspector, listedTags } from '../inspector.ts';
import { amountOf } from './contents.ts';

/** Its id is `application id|index id`. */
export const index = inspector(sdk.QBusinessClient, {
  notFound: ['ResourceNotFoundException'],
  find({ client, id }) {
    const [applicationId, indexId] = id.split('|');
    return client.send(new sdk.GetIndexCommand({ applicationId, indexId }));
  },
  arn: (found) => found.indexArn,
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceARN: arn }))).tags),
    protection: null,
    name: found.displayName,
    age: 'generated-id',
    data: { amount: amountOf(found.indexStatistics?.textDocumentStatistics?.indexedTextDocumentCount, 'document') },
  }),
});
