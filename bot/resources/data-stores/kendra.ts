import * as sdk from '@aws-sdk/client-kendra';
import { inspector, listedTags } from '../inspector.ts';
import { amountOf } from './contents.ts';

export const index = inspector(sdk.KendraClient, {
  notFound: ['ResourceNotFoundException'],
  find: ({ client, id }) => client.send(new sdk.DescribeIndexCommand({ Id: id })),
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ ResourceARN: arn }))).Tags),
    protection: null,
    name: found.Name,
    age: 'generated-id',
    data: { amount: amountOf(found.IndexStatistics?.TextDocumentStatistics?.IndexedTextDocumentsCount, 'document') },
  }),
});
