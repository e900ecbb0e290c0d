import * as sdk from '@aws-sdk/client-mailmanager';
import { inspector, listedTags } from '../inspector.ts';

export const archive = inspector(sdk.MailManagerClient, {
  notFound: ['ResourceNotFoundException'],
  async find({ client, id }) {
    const found = await client.send(new sdk.GetArchiveCommand({ ArchiveId: id }));
    return found.ArchiveState === 'PENDING_DELETION' ? 'not-found' : found;
  },
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ ResourceArn: arn }))).Tags),
    protection: null,
    name: found.ArchiveName,
    age: 'generated-id',
    data: {},
  }),
});
