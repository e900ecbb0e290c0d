import * as sdk from '@aws-sdk/client-dsql';
import { deletionProtection, inspector } from '../inspector.ts';

export const cluster = inspector(sdk.DSQLClient, {
  notFound: ['ResourceNotFoundException'],
  async find({ client, id }) {
    const found = await client.send(new sdk.GetClusterCommand({ identifier: id }));
    return found.status === 'DELETED' ? 'not-found' : found;
  },
  read: (found) => ({
    tags: found.tags ?? {},
    protection: deletionProtection(found.deletionProtectionEnabled),
    age: 'generated-id',
    data: {},
  }),
});
