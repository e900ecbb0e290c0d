// Every call names the owner that it expects: a bucket's name can pass to another account at any moment.
import * as s3 from '@aws-sdk/client-s3';
import type { Aws } from '../../aws/aws.ts';
import { actionOf, noteFailedCall, unless } from '../../aws/errors.ts';
import { type Item, itemsOf, type ItemSource, refuseLeftovers } from './item-source.ts';

export interface OwnedBucket {
  Bucket: string;
  ExpectedBucketOwner: string;
}

const DENIED = 'AccessDenied';

/** XML cannot carry control characters, so such a key goes in a URL of its own. */
const fitsXml = ({ name }: Item): boolean => !/\p{Cc}/u.test(name);

async function deleteObjects(aws: Aws, bucket: OwnedBucket, items: Item[]): Promise<void> {
  const client = aws.client(s3.S3Client);
  const identify = ({ name, version }: Item) => ({ Key: name, VersionId: version });
  for (const item of items.filter((item) => !fitsXml(item))) {
    await client.send(new s3.DeleteObjectCommand({ ...bucket, ...identify(item) }));
  }
  const Objects = items.filter(fitsXml).map(identify);
  if (Objects.length === 0) return;
  const { Errors = [] } = await client.send(
    new s3.DeleteObjectsCommand({ ...bucket, Delete: { Objects, Quiet: true } }),
  );
  // S3 answers 200, and denies each key. It does the same for a locked object, with another message.
  if (
    Errors.length === Objects.length &&
    Errors.every(({ Code, Message }) => Code === DENIED && !/lock/i.test(Message ?? ''))
  ) {
    const error = Object.assign(new Error('Access Denied'), { name: DENIED });
    noteFailedCall(error, actionOf('S3Client', 'DeleteObjectsCommand'));
    throw error;
  }
  refuseLeftovers(Errors.map(({ Code, Message }) => Message ?? Code));
}

/** Objects in a bucket without versioning are listed too, with the version `null`. */
export const versionsIn = (bucket: OwnedBucket): ItemSource => ({
  batchSize: 1000,
  async *pages(aws) {
    let page: s3.ListObjectVersionsOutput = {};
    do {
      const from = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker };
      page = await aws.client(s3.S3Client).send(new s3.ListObjectVersionsCommand({ ...bucket, ...from }));
      yield [
        ...(page.Versions ?? []).map(({ Key = '', VersionId, Size, LastModified }) => ({
          noun: VersionId === 'null' ? 'object' : 'object version',
          name: Key,
          version: VersionId,
          bytes: Size,
          writtenAt: LastModified,
        })),
        ...(page.DeleteMarkers ?? []).map(({ Key = '', VersionId }) => ({
          noun: 'delete marker',
          name: Key,
          version: VersionId,
        })),
      ];
    } while (page.IsTruncated);
  },
  remove: (aws, items) => deleteObjects(aws, bucket, items),
});

/** For directory buckets, which have no versions. */
export const objectsIn = (bucket: OwnedBucket): ItemSource => ({
  batchSize: 1000,
  pages: (aws) =>
    itemsOf(s3.paginateListObjectsV2({ client: aws.client(s3.S3Client) }, { ...bucket }), ({ Contents = [] }) =>
      Contents.map(({ Key = '', Size, LastModified }) => ({
        noun: 'object',
        name: Key,
        bytes: Size,
        writtenAt: LastModified,
      })),
    ),
  remove: (aws, items) => deleteObjects(aws, bucket, items),
});

export const uploadsIn = (bucket: OwnedBucket): ItemSource => ({
  batchSize: 1,
  async *pages(aws) {
    let page: s3.ListMultipartUploadsOutput = {};
    do {
      const from = { KeyMarker: page.NextKeyMarker, UploadIdMarker: page.NextUploadIdMarker };
      page = await aws.client(s3.S3Client).send(new s3.ListMultipartUploadsCommand({ ...bucket, ...from }));
      const uploads = page.Uploads ?? [];
      yield uploads.map(({ Key = '', UploadId, Initiated }) => ({
        noun: 'unfinished upload',
        name: Key,
        version: UploadId,
        writtenAt: Initiated,
      }));
    } while (page.IsTruncated);
  },
  remove: (aws, [upload]) => {
    const command = new s3.AbortMultipartUploadCommand({ ...bucket, Key: upload?.name, UploadId: upload?.version });
    return unless('NoSuchUpload', aws.client(s3.S3Client).send(command));
  },
});
