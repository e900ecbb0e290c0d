import * as s3 from '@aws-sdk/client-s3';
import { type Aws, collect } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { tagsOf } from '../../aws/tags.ts';
import { awsCommand, failedWith, type Kind, ofType } from '../kind.ts';
import { measure } from './amount.ts';
import { cdkEmpties, type Container, emptying } from './emptying.ts';
import { empty } from './item-source.ts';
import { type OwnedBucket, uploadsIn, versionsIn } from './s3.ts';

const TYPE = 'AWS::S3::Bucket';
const LISTING = ['s3:ListBucketVersions', 's3:ListBucketMultipartUploads'];
const DELETING = ['s3:DeleteObject', 's3:DeleteObjectVersion', 's3:AbortMultipartUpload'];

async function guardsOf(aws: Aws, bucket: OwnedBucket): ReturnType<Container['guards']> {
  const client = aws.client(s3.S3Client);
  const [tagging, locking, versioning] = await Promise.all([
    unless('NoSuchTagSet', client.send(new s3.GetBucketTaggingCommand(bucket))),
    unless('ObjectLockConfigurationNotFoundError', client.send(new s3.GetObjectLockConfigurationCommand(bucket))),
    client.send(new s3.GetBucketVersioningCommand(bucket)),
  ]);
  const locks = [
    [
      locking?.ObjectLockConfiguration?.ObjectLockEnabled,
      'It has Object Lock, so objects may be retained or on legal hold.',
    ],
    [versioning.MFADelete, 'It has MFA delete, so only the account’s root user can delete its versions.'],
  ];
  return {
    tags: tagsOf(tagging?.TagSet),
    lock: locks.find(([state]) => state === 'Enabled')?.[1],
    createdAt: async () => {
      const pages = s3.paginateListBuckets({ client, pageSize: 1000 }, { Prefix: bucket.Bucket });
      return (await collect(pages, (page) => page.Buckets)).find(({ Name }) => Name === bucket.Bucket)?.CreationDate;
    },
  };
}

export const bucketContents: Kind = {
  name: 'bucket-contents',
  summary: 'Objects, versions, delete markers and unfinished uploads in the stack’s S3 bucket',
  tiers: ['approval', 'manual'],
  reads: [
    ...LISTING,
    's3:GetBucketObjectLockConfiguration',
    's3:GetBucketTagging',
    's3:GetBucketVersioning',
    's3:ListAllMyBuckets',
  ],
  changes: [...LISTING, ...DELETING],
  optIn: 'emptying',
  prevention: 'Give a disposable bucket autoDeleteObjects in the CDK, and any other a Retain policy.',
  explains: failedWith(/not empty|BucketNotEmpty/i, TYPE),
  holders: {
    of: ofType(TYPE),
    async find(resource, context) {
      const emptiedByStack = await cdkEmpties(context, resource, 'Custom::S3AutoDeleteObjects', 'BucketName');
      const name = resource.id;
      const bucket = { Bucket: name, ExpectedBucketOwner: context.place.account };
      const sources = [versionsIn(bucket), uploadsIn(bucket)];
      const amount = await unless('NoSuchBucket', measure(context.aws, sources));
      if (!amount) return [];

      const arn = `arn:${context.place.partition}:s3:::${name}`;
      const owned = ['--bucket', name, '--expected-bucket-owner', context.place.account];
      const query = '{Objects: [Versions, DeleteMarkers][].{Key: Key, VersionId: VersionId}}';
      const list = awsCommand(
        context,
        's3api',
        'list-object-versions',
        ...owned,
        '--no-paginate',
        '--output',
        'json',
        '--query',
        query,
      );
      const remove = awsCommand(context, 's3api', 'delete-objects', ...owned, '--delete', 'file:///dev/stdin');
      return emptying(context, resource, {
        kind: bucketContents.name,
        noun: 'bucket',
        name,
        amount,
        emptiedByStack,
        guards: () => guardsOf(context.aws, bucket),
        permissions: [
          { actions: LISTING, resources: [arn] },
          { actions: DELETING, resources: [`${arn}/*`] },
        ],
        run: (aws, runContext) => unless('NoSuchBucket', empty(aws, sources, runContext)),
        command: `${list} | ${remove}${amount.items > 1000 ? ' # 1,000 at a time' : ''}`,
      });
    },
  },
};
