import { refuse, tagList, type Service } from '../service.ts';
import { containerAt, deleteIfEmpty, takeOut } from './containers.ts';

const isDirectory = (name: string) => name.endsWith('--x-s3');

export const bucketArn = (account, name: string) =>
  isDirectory(name) ? account.arn('s3express', `bucket/${name}`) : `arn:aws:s3:::${name}`;

function bucketOf({ Bucket, ExpectedBucketOwner }, account) {
  const bucket = containerAt(account, bucketArn(account, Bucket), 'NoSuchBucket', 404);
  const owner = bucket.data.owner ?? account.id;
  return ExpectedBucketOwner && ExpectedBucketOwner !== owner ? refuse('AccessDenied', 'Access Denied', 403) : bucket;
}

/** Unlike S3, and like some of its imitators, a listing ends if its marker has been deleted. */
function after(items, marker: string | undefined, idOf, account, most = 1000) {
  const start = marker === undefined ? 0 : items.findIndex((item) => idOf(item) === marker) + 1 || items.length;
  const end = start + Math.min(most, account.cloud.maxPageSize);
  const shown = items.slice(start, end);
  return { shown, last: end < items.length ? shown.at(-1) : undefined };
}

const bucketsOf = (account, directories: boolean) =>
  account
    .all('bucket')
    .map(({ data }) => data)
    .filter(({ Name }) => isDirectory(Name) === directories);

/** A directory bucket's session gets the most that the caller may have, so each write is checked by itself. */
const session =
  (mode: string) =>
  ({ Bucket }, { account }) => ({
    on: bucketArn(account, Bucket),
    action: 's3express:CreateSession',
    context: { 's3express:SessionMode': mode },
  });

const on =
  (action: string, keysOf?) =>
  (input, { account }) => {
    const arn = bucketArn(account, input.Bucket);
    if (isDirectory(input.Bucket)) return keysOf ? session('ReadWrite')(input, { account }) : [];
    return (keysOf?.(input).map((key) => `${arn}/${key}`) ?? [arn]).map((resource) => ({ on: resource, action }));
  };

export const s3: Service = {
  sdk: 's3',
  signedAs: ['s3', 's3express'],
  access: {
    CreateSession: session('ReadOnly'),
    ListBuckets: () => ({ on: '*', action: 's3:ListAllMyBuckets' }),
    ListDirectoryBuckets: () => ({ on: '*', action: 's3express:ListAllMyDirectoryBuckets' }),
    HeadBucket: on('s3:ListBucket'),
    ListObjectsV2: on('s3:ListBucket'),
    ListObjectVersions: on('s3:ListBucketVersions'),
    ListMultipartUploads: on('s3:ListBucketMultipartUploads'),
    GetBucketTagging: on('s3:GetBucketTagging'),
    GetBucketVersioning: on('s3:GetBucketVersioning'),
    GetObjectLockConfiguration: on('s3:GetBucketObjectLockConfiguration'),
    DeleteBucket: on('s3:DeleteBucket'),
    DeleteObject: on('s3:DeleteObjectVersion', ({ Key }) => [Key]),
    DeleteObjects: on('s3:DeleteObjectVersion', ({ Delete }) => Delete.Objects.map(({ Key }) => Key)),
    AbortMultipartUpload: on('s3:AbortMultipartUpload', ({ Key }) => [Key]),
  },
  operations: {
    CreateSession(input, { account, caller }) {
      bucketOf(input, account);
      const { accessKeyId: AccessKeyId, secretAccessKey: SecretAccessKey } = account.cloud.identities.issue(caller);
      const Expiration = new Date(Date.now() + 300_000);
      return { Credentials: { AccessKeyId, SecretAccessKey, SessionToken: 'stand-in', Expiration } };
    },
    HeadBucket: ({ Bucket }, { account }) => void containerAt(account, bucketArn(account, Bucket), 'NotFound', 404),
    ListBuckets: ({ Prefix = '' }, { account }) => ({
      Buckets: bucketsOf(account, false).filter(({ Name }) => Name.startsWith(Prefix)),
    }),
    ListDirectoryBuckets: (_, { account }) => ({ Buckets: bucketsOf(account, true) }),
    GetBucketTagging(input, { account }) {
      const TagSet = tagList(bucketOf(input, account).tags);
      return TagSet.length ? { TagSet } : refuse('NoSuchTagSet', 'The TagSet does not exist', 404);
    },
    GetBucketVersioning: (input, { account }) => ({ MFADelete: bucketOf(input, account).data.MFADelete }),
    GetObjectLockConfiguration: (input, { account }) =>
      bucketOf(input, account).data.objectLock
        ? { ObjectLockConfiguration: { ObjectLockEnabled: 'Enabled' } }
        : refuse('ObjectLockConfigurationNotFoundError', 'Object Lock configuration does not exist', 404),
    ListObjectVersions(input, { account }) {
      const marker = input.KeyMarker && input.KeyMarker + input.VersionIdMarker;
      const { shown, last } = after(
        bucketOf(input, account).data.items,
        marker,
        (it) => it.Key + it.VersionId,
        account,
        input.MaxKeys,
      );
      return {
        Versions: shown.filter(({ marker }) => !marker),
        DeleteMarkers: shown.filter(({ marker }) => marker),
        IsTruncated: Boolean(last),
        NextKeyMarker: last?.Key,
        NextVersionIdMarker: last?.VersionId,
      };
    },
    ListObjectsV2(input, { account }) {
      const { shown, last } = after(
        bucketOf(input, account).data.items,
        input.ContinuationToken,
        (it) => it.Key,
        account,
        input.MaxKeys,
      );
      return { Contents: shown, IsTruncated: Boolean(last), NextContinuationToken: last?.Key };
    },
    ListMultipartUploads(input, { account }) {
      const { uploads } = bucketOf(input, account).data;
      const { shown, last } = after(uploads, input.UploadIdMarker, (it) => it.UploadId, account);
      return {
        Uploads: shown,
        IsTruncated: Boolean(last),
        NextKeyMarker: last?.Key,
        NextUploadIdMarker: last?.UploadId,
      };
    },
    AbortMultipartUpload(input, { account }) {
      const { data } = bucketOf(input, account);
      data.uploads = data.uploads.filter(({ UploadId }) => UploadId !== input.UploadId);
    },
    DeleteObject(input, { account }) {
      takeOut(bucketOf(input, account), ({ Key, VersionId }) => Key === input.Key && VersionId === input.VersionId);
    },
    DeleteObjects(input, { account }) {
      const bucket = bucketOf(input, account);
      const { Objects } = input.Delete;
      if (Objects.length > 1000 || Objects.some(({ Key }) => /\p{Cc}/u.test(Key))) {
        refuse('MalformedXML', 'The XML you provided was not well-formed.');
      }
      const asked = new Set(Objects.map(({ Key, VersionId }) => Key + VersionId));
      const isAsked = ({ Key, VersionId }) => asked.has(Key + VersionId);
      takeOut(bucket, (item) => isAsked(item) && !item.denied);
      const denied = bucket.data.items.filter(isAsked);
      return { Errors: denied.map(({ Key }) => ({ Key, Code: 'AccessDenied', Message: 'Access Denied' })) };
    },
    DeleteBucket(input, { account }) {
      const message = 'The bucket you tried to delete is not empty';
      deleteIfEmpty(account, bucketOf(input, account), 'BucketNotEmpty', message, 409);
    },
  },
};
