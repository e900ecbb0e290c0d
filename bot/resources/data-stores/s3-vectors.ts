import * as sdk from '@aws-sdk/client-s3vectors';
import { created, inspector, listedTags } from '../inspector.ts';
import { contentsOf, sample, SAMPLE_SIZE } from './contents.ts';

const notFound = ['NotFoundException'];

const tagsOn = async (client: sdk.S3VectorsClient, resourceArn: string) =>
  listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn }))).tags);

export const bucket = inspector(sdk.S3VectorsClient, {
  notFound,
  find: async ({ client, id }) =>
    (await client.send(new sdk.GetVectorBucketCommand({ vectorBucketArn: id }))).vectorBucket,
  async read(found, { client, arn }) {
    const pages = sdk.paginateListIndexes({ client, pageSize: SAMPLE_SIZE }, { vectorBucketArn: arn });
    const indexes = await sample(pages, (page) => [page.indexes, page.nextToken]);
    return {
      tags: await tagsOn(client, arn),
      protection: null,
      age: created(found.creationTime),
      data: contentsOf(indexes, ['vector index', 'vector indexes']),
    };
  },
});

export const index = inspector(sdk.S3VectorsClient, {
  notFound,
  find: async ({ client, id }) => (await client.send(new sdk.GetIndexCommand({ indexArn: id }))).index,
  read: async (found, { client, arn }) => ({
    tags: await tagsOn(client, arn),
    protection: null,
    age: created(found.creationTime),
    data: {},
  }),
});
