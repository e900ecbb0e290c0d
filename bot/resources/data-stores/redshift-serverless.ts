import * as sdk from '@aws-sdk/client-redshift-serverless';
import { created, inspector, listedTags } from '../inspector.ts';

export const namespace = inspector(sdk.RedshiftServerlessClient, {
  notFound: ['ResourceNotFoundException'],
  find: async ({ client, id }) => (await client.send(new sdk.GetNamespaceCommand({ namespaceName: id }))).namespace,
  arn: (found) => found.namespaceArn,
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
    protection: null,
    age: created(found.creationDate),
    data: {},
  }),
});
