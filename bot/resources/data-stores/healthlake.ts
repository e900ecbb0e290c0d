import * as sdk from '@aws-sdk/client-healthlake';
import { inspector, listedTags } from '../inspector.ts';

export const datastore = inspector(sdk.HealthLakeClient, {
  notFound: ['ResourceNotFoundException'],
  async find({ client, id }) {
    const found = (await client.send(new sdk.DescribeFHIRDatastoreCommand({ DatastoreId: id }))).DatastoreProperties;
    return found?.DatastoreStatus === 'DELETED' ? 'not-found' : found;
  },
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ ResourceARN: arn }))).Tags),
    protection: null,
    name: found.DatastoreName,
    age: 'generated-id',
    data: {},
  }),
});
