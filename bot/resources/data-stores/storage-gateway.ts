import * as sdk from '@aws-sdk/client-storage-gateway';
import { inspector, pagedTags } from '../inspector.ts';

/** Every refusal has the same name here, and its cause inside. */
const isNotFound = (error: unknown): boolean =>
  error instanceof sdk.InvalidGatewayRequestException && error.error?.errorCode === 'VolumeNotFound';

export const volume = inspector(sdk.StorageGatewayClient, {
  notFound: [],
  async find({ client, id }) {
    try {
      const answer = await client.send(new sdk.DescribeCachediSCSIVolumesCommand({ VolumeARNs: [id] }));
      return answer.CachediSCSIVolumes?.find(({ VolumeARN }) => VolumeARN === id);
    } catch (error) {
      if (isNotFound(error)) return 'not-found';
      throw error;
    }
  },
  read: async (_, { client, arn }) => ({
    tags: await pagedTags(sdk.paginateListTagsForResource({ client }, { ResourceARN: arn }), (page) => page.Tags),
    protection: null,
    age: 'generated-id',
    data: {},
  }),
});
