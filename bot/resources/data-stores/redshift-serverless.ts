import * as sdk from '@aws-sdk/client-redshift-serverless';
import { created, inspector, listedTags } from '../inspector.ts';

const notFound = ['ResourceNotFoundException'];

const read = async (client: sdk.RedshiftServerlessClient, resourceArn: string, createdAt: Date | undefined) => ({
  tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn }))).tags),
  protection: null,
  age: created(createdAt),
  data: {},
});

export const namespace = inspector(sdk.RedshiftServerlessClient, {
  notFound,
  find: async ({ client, id }) => (await client.send(new sdk.GetNamespaceCommand({ namespaceName: id }))).namespace,
  arn: (found) => found.namespaceArn,
  read: (found, { client, arn }) => read(client, arn, found.creationDate),
});

export const snapshot = inspector(sdk.RedshiftServerlessClient, {
  notFound,
  find: async ({ client, id }) => (await client.send(new sdk.GetSnapshotCommand({ snapshotName: id }))).snapshot,
  arn: (found) => found.snapshotArn,
  read: (found, { client, arn }) => read(client, arn, found.snapshotCreateTime),
});
