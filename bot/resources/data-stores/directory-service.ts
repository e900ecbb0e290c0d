import * as sdk from '@aws-sdk/client-directory-service';
import { inspector, pagedTags } from '../inspector.ts';

export const directory = inspector(sdk.DirectoryServiceClient, {
  notFound: ['EntityDoesNotExistException'],
  async find({ client, id }) {
    const { DirectoryDescriptions } = await client.send(new sdk.DescribeDirectoriesCommand({ DirectoryIds: [id] }));
    const found = DirectoryDescriptions?.find(({ DirectoryId }) => DirectoryId === id);
    return found?.Stage === 'Deleted' ? 'not-found' : found;
  },
  arn: (_, { id, place }) => place.arn('ds', `directory/${id}`),
  read: async (found, { client, id }) => ({
    tags: await pagedTags(sdk.paginateListTagsForResource({ client }, { ResourceId: id }), (page) => page.Tags),
    protection: null,
    name: found.Name,
    age: 'generated-id',
    data: {},
    vpcId: found.VpcSettings?.VpcId,
  }),
});
