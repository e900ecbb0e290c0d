import * as sdk from '@aws-sdk/client-dynamodb';
import { type Aws, inRegion } from '../../aws/aws.ts';
import { Place } from '../../aws/place.ts';
import { hasKeepTag, KEEP_TAG } from '../../core/tags.ts';
import { created, deletionProtection, inspector, type Lookup, pagedTags, pagesOf } from '../inspector.ts';
import { amountOf } from './contents.ts';

const notFound = ['ResourceNotFoundException'];

const find = async ({ client, id }: Lookup<sdk.DynamoDBClient>) =>
  (await client.send(new sdk.DescribeTableCommand({ TableName: id }))).Table;

async function read(found: sdk.TableDescription, { client, arn }: { client: sdk.DynamoDBClient; arn: string }) {
  const pages = pagesOf(
    (NextToken) => client.send(new sdk.ListTagsOfResourceCommand({ ResourceArn: arn, NextToken })),
    (page) => page.NextToken,
  );
  return {
    tags: await pagedTags(pages, (page) => page.Tags),
    protection: deletionProtection(found.DeletionProtectionEnabled),
    age: created(found.CreationDateTime),
    data: { amount: amountOf(found.ItemCount, 'item') },
  };
}

export const table = inspector(sdk.DynamoDBClient, { notFound, find, read });

async function replicaProtection(aws: Aws, id: string, place: Place): Promise<string | null> {
  const replica = await inRegion(aws, place.region, (there) =>
    table(there, { type: 'AWS::DynamoDB::Table', id }, place),
  );
  if (typeof replica === 'string') return null;
  if (replica.protection) return `Its replica in ${place.region} has deletion protection.`;
  return hasKeepTag(replica.tags) ? `Its replica in ${place.region} is tagged ${KEEP_TAG}.` : null;
}

/** Every replica goes with it, and each has its own protection and tags. */
export const globalTable = inspector(sdk.DynamoDBClient, {
  notFound,
  find,
  async read(found, lookup) {
    const { aws, id, place } = lookup;
    const facts = await read(found, lookup);
    for (const { RegionName = place.region } of found.Replicas ?? []) {
      if (RegionName === place.region) continue;
      facts.protection ??= await replicaProtection(aws, id, new Place(place.account, RegionName));
    }
    return facts;
  },
});
