import * as sdk from '@aws-sdk/client-cognito-identity-provider';
import { deletionProtection, inspector } from '../inspector.ts';
import { amountOf } from './contents.ts';

export const userPool = inspector(sdk.CognitoIdentityProviderClient, {
  notFound: ['ResourceNotFoundException'],
  find: async ({ client, id }) => (await client.send(new sdk.DescribeUserPoolCommand({ UserPoolId: id }))).UserPool,
  read: (found) => ({
    tags: found.UserPoolTags ?? {},
    protection: deletionProtection(found.DeletionProtection === 'ACTIVE'),
    name: found.Name,
    age: 'generated-id',
    data: { amount: amountOf(found.EstimatedNumberOfUsers, 'user') },
  }),
});
