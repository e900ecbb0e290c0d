import * as sdk from '@aws-sdk/client-medical-imaging';
import { inspector, listedTags } from '../inspector.ts';

export const datastore = inspector(sdk.MedicalImagingClient, {
  notFound: ['ResourceNotFoundException'],
  async find({ client, id }) {
    const found = (await client.send(new sdk.GetDatastoreCommand({ datastoreId: id }))).datastoreProperties;
    return found?.datastoreStatus === 'DELETED' ? 'not-found' : found;
  },
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
    protection: null,
    name: found.datastoreName,
    age: 'generated-id',
    data: {},
  }),
});
