import * as sdk from '@aws-sdk/client-s3files';
import { inspector, lastPartOf, pagedTags } from '../inspector.ts';

export const fileSystem = inspector(sdk.S3FilesClient, {
  notFound: ['ResourceNotFoundException'],
  async find({ client, id }) {
    const found = await client.send(new sdk.GetFileSystemCommand({ fileSystemId: lastPartOf(id) }));
    return found.status === 'deleted' ? 'not-found' : found;
  },
  read: async (found, { client, id }) => ({
    tags: await pagedTags(
      sdk.paginateListTagsForResource({ client }, { resourceId: lastPartOf(id) }),
      (page) => page.tags,
    ),
    protection: null,
    name: found.name,
    age: 'generated-id',
    data: {},
  }),
});
