import * as sdk from '@aws-sdk/client-timestream-write';
import { required } from '../../aws/required.ts';
import { created, inspector, listedTags } from '../inspector.ts';
import { amountOf } from './contents.ts';

const notFound = ['ResourceNotFoundException'];

const tagsOn = async (client: sdk.TimestreamWriteClient, ResourceARN: string) =>
  listedTags((await client.send(new sdk.ListTagsForResourceCommand({ ResourceARN }))).Tags);

export const database = inspector(sdk.TimestreamWriteClient, {
  notFound,
  find: async ({ client, id }) => (await client.send(new sdk.DescribeDatabaseCommand({ DatabaseName: id }))).Database,
  read: async (found, { client, arn }) => ({
    tags: await tagsOn(client, arn),
    protection: null,
    age: created(found.CreationTime),
    data: { amount: amountOf(found.TableCount, 'table') },
  }),
});

export const table = inspector(sdk.TimestreamWriteClient, {
  notFound,
  async find({ client, id }) {
    const [DatabaseName, name] = id.split('|');
    const TableName = required(name, 'the table’s name');
    return (await client.send(new sdk.DescribeTableCommand({ DatabaseName, TableName }))).Table;
  },
  read: async (found, { client, arn }) => ({
    tags: await tagsOn(client, arn),
    protection: null,
    age: created(found.CreationTime),
    data: {},
  }),
});
