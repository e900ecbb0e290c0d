import * as sdk from '@aws-sdk/client-fsx';
import { tagsOf } from '../../aws/tags.ts';
import { inspector, lastPartOf, type Lookup, pagedTags } from '../inspector.ts';

export const fileSystem = inspector(sdk.FSxClient, {
  notFound: ['FileSystemNotFound'],
  async find({ client, id }) {
    const { FileSystems } = await client.send(new sdk.DescribeFileSystemsCommand({ FileSystemIds: [id] }));
    return FileSystems?.find(({ FileSystemId }) => FileSystemId === id);
  },
  read: (found) => ({ tags: tagsOf(found.Tags), protection: null, age: 'generated-id', data: {}, vpcId: found.VpcId }),
});

/** For the types whose description may leave their tags out. */
const inspectorOf = <Found extends { ResourceARN?: string }>(
  notFound: string,
  find: (lookup: Lookup<sdk.FSxClient>) => Promise<Found | 'not-found' | undefined>,
  protectionOf: (found: Found) => string | null,
) =>
  inspector(sdk.FSxClient, {
    notFound: [notFound],
    find,
    arn: (found) => found.ResourceARN,
    read: async (found, { client, arn }) => ({
      tags: await pagedTags(sdk.paginateListTagsForResource({ client }, { ResourceARN: arn }), (page) => page.Tags),
      protection: protectionOf(found),
      age: 'generated-id',
      data: {},
    }),
  });

export const volume = inspectorOf(
  'VolumeNotFound',
  async ({ client, id }) => {
    const { Volumes } = await client.send(new sdk.DescribeVolumesCommand({ VolumeIds: [id] }));
    return Volumes?.find(({ VolumeId }) => VolumeId === id);
  },
  (found) => (found.OntapConfiguration?.SnaplockConfiguration ? 'It has SnapLock, so files may be retained.' : null),
);

export const fileCache = inspectorOf(
  'FileCacheNotFound',
  async ({ client, id }) => {
    const { FileCaches } = await client.send(new sdk.DescribeFileCachesCommand({ FileCacheIds: [lastPartOf(id)] }));
    return FileCaches?.find(({ ResourceARN }) => ResourceARN === id);
  },
  () => null,
);

export const backup = inspectorOf<sdk.Backup>(
  'BackupNotFound',
  async ({ client, id }) => {
    const { Backups } = await client.send(new sdk.DescribeBackupsCommand({ BackupIds: [lastPartOf(id)] }));
    const found = Backups?.find(({ ResourceARN }) => ResourceARN === id);
    return found?.Lifecycle === 'DELETED' ? 'not-found' : found;
  },
  () => null,
);

export const snapshot = inspectorOf(
  'SnapshotNotFound',
  async ({ client, id }) => {
    const { Snapshots } = await client.send(new sdk.DescribeSnapshotsCommand({ SnapshotIds: [id] }));
    return Snapshots?.find(({ SnapshotId }) => SnapshotId === id);
  },
  ({ OntapConfiguration: { ExpiryTime, SnaplockExpiryTime } = {} }) =>
    [ExpiryTime, SnaplockExpiryTime].some((until) => Number(until) > Date.now())
      ? 'It has a lock that has not expired.'
      : null,
);
