import * as sdk from '@aws-sdk/client-keyspaces';
import { required } from '../../aws/required.ts';
import { created, inspector, pagedTags } from '../inspector.ts';

const notFound = ['ResourceNotFoundException'];

const tagsOn = (client: sdk.KeyspacesClient, resourceArn: string) =>
  pagedTags(sdk.paginateListTagsForResource({ client }, { resourceArn }), (page) => page.tags);

export const keyspace = inspector(sdk.KeyspacesClient, {
  notFound,
  find: ({ client, id }) => client.send(new sdk.GetKeyspaceCommand({ keyspaceName: id })),
  read: async (_, { client, arn }) => ({ tags: await tagsOn(client, arn), protection: null, age: 'untold', data: {} }),
});

export const table = inspector(sdk.KeyspacesClient, {
  notFound,
  find({ client, id }) {
    const [keyspaceName, tableName] = id.split('|');
    return client.send(new sdk.GetTableCommand({ keyspaceName, tableName: required(tableName, 'the table’s name') }));
  },
  read: async (found, { client, arn }) => ({
    tags: await tagsOn(client, arn),
    protection: null,
    age: created(found.creationTimestamp),
    data: {},
  }),
});
