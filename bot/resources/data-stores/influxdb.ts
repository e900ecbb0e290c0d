import * as sdk from '@aws-sdk/client-timestream-influxdb';
import { inspector, lastPartOf, listedTags, type Lookup } from '../inspector.ts';

type Client = sdk.TimestreamInfluxDBClient;

const inspectorOf = (describe: (lookup: Lookup<Client>) => Promise<{ status?: string }>) =>
  inspector(sdk.TimestreamInfluxDBClient, {
    notFound: ['ResourceNotFoundException'],
    find: (lookup) => describe(lookup).then((found) => (found.status === 'DELETED' ? 'not-found' : found)),
    read: async (_, { client, arn }) => ({
      tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
      protection: null,
      age: 'generated-id',
      data: {},
    }),
  });

export const instance = inspectorOf(({ client, id }) => client.send(new sdk.GetDbInstanceCommand({ identifier: id })));

export const cluster = inspectorOf(({ client, id }) => client.send(new sdk.GetDbClusterCommand({ dbClusterId: id })));

export const backup = inspectorOf(({ client, id }) =>
  client.send(new sdk.GetDbBackupCommand({ identifier: lastPartOf(id) })),
);
