import * as sdk from '@aws-sdk/client-eventbridge';
import { created, inspector } from '../inspector.ts';
import { amountOf } from './contents.ts';

export const archive = inspector(sdk.EventBridgeClient, {
  notFound: ['ResourceNotFoundException'],
  find: ({ client, id }) => client.send(new sdk.DescribeArchiveCommand({ ArchiveName: id })),
  read: (found) => ({
    // An archive cannot be tagged.
    tags: {},
    protection: null,
    age: created(found.CreationTime),
    data: { amount: amountOf(found.EventCount, 'event') },
  }),
});
