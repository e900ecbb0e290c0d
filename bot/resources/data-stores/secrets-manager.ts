import * as sdk from '@aws-sdk/client-secrets-manager';
import { tagsOf } from '../../aws/tags.ts';
import { created, inspector } from '../inspector.ts';

/** One that is scheduled for deletion still counts: it can be restored until CloudFormation deletes it for good. */
export const secret = inspector(sdk.SecretsManagerClient, {
  notFound: ['ResourceNotFoundException'],
  find: ({ client, id }) => client.send(new sdk.DescribeSecretCommand({ SecretId: id })),
  arn: (found) => found.ARN,
  read: (found, { id, arn }) => ({
    tags: tagsOf(found.Tags),
    name: found.Name,
    protection: null,
    // A whole ARN ends in six random characters.
    age: id === arn ? 'generated-id' : created(found.CreatedDate),
    data: { lastUsedAt: found.LastAccessedDate },
  }),
});
