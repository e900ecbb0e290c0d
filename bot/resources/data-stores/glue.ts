import * as sdk from '@aws-sdk/client-glue';
import { created, inspector, listedTags } from '../inspector.ts';

/** Its tables' definitions go with it, whoever made them. Glue keeps names in lower case. */
export const database = inspector(sdk.GlueClient, {
  notFound: ['EntityNotFoundException'],
  find: async ({ client, id }) => (await client.send(new sdk.GetDatabaseCommand({ Name: id.toLowerCase() }))).Database,
  arn: (_, { id, place }) => place.arn('glue', `database/${id.toLowerCase()}`),
  read: async (found, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.GetTagsCommand({ ResourceArn: arn }))).Tags),
    protection: null,
    age: created(found.CreateTime),
    data: {},
  }),
});
