import * as sdk from '@aws-sdk/client-s3tables';
import { once } from '../../aws/aws.ts';
import { hasKeepTag, KEEP_TAG } from '../../core/tags.ts';
import { created, inspector, listedTags } from '../inspector.ts';
import { contentsOf, sample, SAMPLE_SIZE } from './contents.ts';

const notFound = ['NotFoundException'];

const tagsOn = once(async (aws, resourceArn: string) =>
  listedTags((await aws.client(sdk.S3TablesClient).send(new sdk.ListTagsForResourceCommand({ resourceArn }))).tags),
);

export const bucket = inspector(sdk.S3TablesClient, {
  notFound,
  find: ({ client, id }) => client.send(new sdk.GetTableBucketCommand({ tableBucketARN: id })),
  async read(found, { aws, client, arn }) {
    const pages = sdk.paginateListTables({ client, pageSize: SAMPLE_SIZE }, { tableBucketARN: arn });
    const tables = await sample(pages, (page) => [page.tables, page.continuationToken]);
    return {
      tags: await tagsOn(aws, arn),
      protection: null,
      age: created(found.createdAt),
      data: contentsOf(tables, ['table'], (one) => [one.modifiedAt]),
    };
  },
});

/** Its id is `bucket ARN|name`. It has no ARN or tags of its own. */
export const namespace = inspector(sdk.S3TablesClient, {
  notFound,
  find({ client, id }) {
    const [tableBucketARN, name] = id.split('|');
    return client.send(new sdk.GetNamespaceCommand({ tableBucketARN, namespace: name }));
  },
  arn: (_, { id }) => id.split('|')[0],
  read: async (found, { aws, arn }) => ({
    // The bucket's keep tag covers its namespaces, but its stack tag says nothing about them.
    tags: {},
    protection: hasKeepTag(await tagsOn(aws, arn)) ? `Its table bucket is tagged ${KEEP_TAG}.` : null,
    age: created(found.createdAt),
    data: null,
  }),
});

export const table = inspector(sdk.S3TablesClient, {
  notFound,
  find: ({ client, id }) => client.send(new sdk.GetTableCommand({ tableArn: id })),
  read: async (found, { aws, arn }) => ({
    tags: await tagsOn(aws, arn),
    protection: null,
    name: found.name,
    age: 'generated-id',
    data: { lastUsedAt: found.modifiedAt },
  }),
});
