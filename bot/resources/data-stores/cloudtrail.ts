import * as sdk from '@aws-sdk/client-cloudtrail';
import { inspector, pagedTags } from '../inspector.ts';

export const eventDataStore = inspector(sdk.CloudTrailClient, {
  notFound: ['EventDataStoreNotFoundException'],
  async find({ client, id }) {
    const found = await client.send(new sdk.GetEventDataStoreCommand({ EventDataStore: id }));
    // Scheduling its deletion is all that CloudFormation can do to it.
    return found.Status === 'PENDING_DELETION' ? 'not-found' : found;
  },
  read: async (found, { client, arn }) => ({
    tags: await pagedTags(sdk.paginateListTags({ client }, { ResourceIdList: [arn] }), (page) =>
      page.ResourceTagList?.flatMap(({ TagsList = [] }) => TagsList),
    ),
    // It is on unless it was turned off.
    protection: found.TerminationProtectionEnabled === false ? null : 'It has termination protection.',
    name: found.Name,
    age: 'generated-id',
    data: {},
  }),
});
