import * as sdk from '@aws-sdk/client-kms';
import { created, inspector, pagedTags } from '../inspector.ts';

export const key = inspector(sdk.KMSClient, {
  notFound: ['NotFoundException'],
  async find({ client, id }) {
    const { KeyMetadata } = await client.send(new sdk.DescribeKeyCommand({ KeyId: id }));
    // Scheduling its deletion is all that CloudFormation can do to a key.
    return KeyMetadata?.KeyState === 'PendingDeletion' ? 'not-found' : KeyMetadata;
  },
  read: async (found, { client, id }) => ({
    tags: await pagedTags(sdk.paginateListResourceTags({ client }, { KeyId: id }), (page) => page.Tags),
    protection: null,
    // A replica that is made again has the same id, which is its primary's.
    age:
      found.MultiRegionConfiguration?.MultiRegionKeyType === 'REPLICA' ? created(found.CreationDate) : 'generated-id',
    data: {},
  }),
});
