import { paginateGetResources, ResourceGroupsTaggingAPIClient } from '@aws-sdk/client-resource-groups-tagging-api';
import * as sdk from '@aws-sdk/client-s3';
import { collect, once } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { required } from '../../aws/required.ts';
import { inspector, listedTags, type Lookup, noLaterThan, pagedTags } from '../inspector.ts';
import { contentsOf, SAMPLE_SIZE } from './contents.ts';

/** A bucket's name can pass to another account at any moment, so every call names the owner that it expects. */
const owned = ({ id, place }: Lookup<sdk.S3Client>) => ({ Bucket: id, ExpectedBucketOwner: place.account });

/** A bucket's creation date moves when its policy or some other settings change. */
const ageIn = (buckets: sdk.Bucket[], name: string) =>
  noLaterThan(
    required(
      buckets.find(({ Name }) => Name === name),
      `bucket ${name} among the account’s`,
    ).CreationDate,
  );

async function lockOn(lookup: Lookup<sdk.S3Client>): Promise<string | null> {
  const { client } = lookup;
  const [locking, versioning] = await Promise.all([
    unless(
      'ObjectLockConfigurationNotFoundError',
      client.send(new sdk.GetObjectLockConfigurationCommand(owned(lookup))),
    ),
    client.send(new sdk.GetBucketVersioningCommand(owned(lookup))),
  ]);
  if (locking && required(locking.ObjectLockConfiguration?.ObjectLockEnabled, 'Object Lock’s state') === 'Enabled') {
    return 'It has Object Lock, so objects may be retained or on legal hold.';
  }
  return versioning.MFADelete === 'Enabled'
    ? 'It has MFA delete, so only the account’s root user can delete its versions.'
    : null;
}

export const bucket = inspector(sdk.S3Client, {
  notFound: ['NoSuchBucket'],
  find: (lookup) => lookup.client.send(new sdk.ListObjectVersionsCommand({ ...owned(lookup), MaxKeys: SAMPLE_SIZE })),
  async read({ Versions = [], DeleteMarkers = [], IsTruncated }, lookup) {
    const { client, id } = lookup;
    const items = [...Versions, ...DeleteMarkers];
    const noun = items.every(({ VersionId }) => VersionId === 'null') ? 'object' : 'object version';
    const more = required(IsTruncated, 'the end of the listing');
    const data = contentsOf({ items, more }, [noun], (item) => [item.LastModified]);
    const [tagging, buckets, protection] = await Promise.all([
      unless('NoSuchTagSet', client.send(new sdk.GetBucketTaggingCommand(owned(lookup)))),
      collect(sdk.paginateListBuckets({ client, pageSize: 1000 }, { Prefix: id }), (page) => page.Buckets),
      data && lockOn(lookup),
    ]);
    return { tags: tagging ? listedTags(tagging.TagSet) : {}, protection, age: ageIn(buckets, id), data };
  },
});

const directoryBuckets = once((aws) =>
  collect(sdk.paginateListDirectoryBuckets({ client: aws.client(sdk.S3Client) }, {}), (page) => page.Buckets),
);

export const directoryBucket = inspector(sdk.S3Client, {
  notFound: ['NoSuchBucket'],
  find: (lookup) => lookup.client.send(new sdk.ListObjectsV2Command({ ...owned(lookup), MaxKeys: SAMPLE_SIZE })),
  async read({ Contents = [], IsTruncated }, { aws, id, arn }) {
    // S3's own API does not give a directory bucket's tags.
    const index = aws.client(ResourceGroupsTaggingAPIClient);
    const pages = paginateGetResources({ client: index }, { ResourceARNList: [arn] });
    const more = required(IsTruncated, 'the end of the listing');
    return {
      tags: await pagedTags(pages, (page) => page.ResourceTagMappingList?.flatMap(({ Tags = [] }) => Tags)),
      protection: null,
      age: ageIn(await directoryBuckets(aws), id),
      data: contentsOf({ items: Contents, more }, ['object'], (item) => [item.LastModified]),
    };
  },
});
