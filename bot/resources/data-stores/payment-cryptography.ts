import * as sdk from '@aws-sdk/client-payment-cryptography';
import { inspector, pagedTags } from '../inspector.ts';

export const key = inspector(sdk.PaymentCryptographyClient, {
  notFound: ['ResourceNotFoundException'],
  async find({ client, id }) {
    const { Key } = await client.send(new sdk.GetKeyCommand({ KeyIdentifier: id }));
    return Key?.KeyState === 'DELETE_PENDING' || Key?.KeyState === 'DELETE_COMPLETE' ? 'not-found' : Key;
  },
  read: async (_, { client, arn }) => ({
    tags: await pagedTags(sdk.paginateListTagsForResource({ client }, { ResourceArn: arn }), (page) => page.Tags),
    protection: null,
    age: 'generated-id',
    data: {},
  }),
});
