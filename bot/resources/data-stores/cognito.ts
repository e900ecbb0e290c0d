import * as sdk from '@aws-sdk/client-cognito-identity-provider';
import { collect } from '../../aws/aws.ts';
import { required } from '../../aws/required.ts';
import { deletionProtection, inspector } from '../inspector.ts';
import { partOfType } from '../row.ts';
import { amountOf } from './contents.ts';

const clientIdsOf = (client: sdk.CognitoIdentityProviderClient, UserPoolId: string): Promise<string[]> =>
  collect(sdk.paginateListUserPoolClients({ client, pageSize: 60 }, { UserPoolId }), (page) =>
    required(page.UserPoolClients, 'the app clients').map(({ ClientId }) => required(ClientId, 'an app client’s id')),
  );

export const userPool = inspector(sdk.CognitoIdentityProviderClient, {
  notFound: ['ResourceNotFoundException'],
  find: async ({ client, id }) => (await client.send(new sdk.DescribeUserPoolCommand({ UserPoolId: id }))).UserPool,
  read: async (found, { client, id }) => ({
    tags: found.UserPoolTags ?? {},
    protection: deletionProtection(found.DeletionProtection === 'ACTIVE'),
    name: found.Name,
    age: 'generated-id',
    data: { amount: amountOf(found.EstimatedNumberOfUsers, 'user') },
    dependents: (await clientIdsOf(client, id)).map(partOfType('AWS::Cognito::UserPoolClient')),
  }),
});
