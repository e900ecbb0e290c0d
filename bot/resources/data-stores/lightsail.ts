import * as sdk from '@aws-sdk/client-lightsail';
import { created, inspector, listedTags, type Lookup } from '../inspector.ts';

type Found = Pick<sdk.Disk, 'arn' | 'createdAt' | 'tags'>;

const inspectorOf = (find: (lookup: Lookup<sdk.LightsailClient>) => Promise<Found | undefined>) =>
  inspector(sdk.LightsailClient, {
    notFound: ['NotFoundException'],
    find,
    arn: (found) => found.arn,
    read: (found) => ({ tags: listedTags(found.tags), protection: null, age: created(found.createdAt), data: {} }),
  });

export const bucket = inspectorOf(async ({ client, id }) =>
  (await client.send(new sdk.GetBucketsCommand({ bucketName: id }))).buckets?.find(({ name }) => name === id),
);

export const database = inspectorOf(
  async ({ client, id }) =>
    (await client.send(new sdk.GetRelationalDatabaseCommand({ relationalDatabaseName: id }))).relationalDatabase,
);

export const databaseSnapshot = inspectorOf(async ({ client, id }) => {
  const command = new sdk.GetRelationalDatabaseSnapshotCommand({ relationalDatabaseSnapshotName: id });
  return (await client.send(command)).relationalDatabaseSnapshot;
});

export const disk = inspectorOf(
  async ({ client, id }) => (await client.send(new sdk.GetDiskCommand({ diskName: id }))).disk,
);

export const diskSnapshot = inspectorOf(
  async ({ client, id }) => (await client.send(new sdk.GetDiskSnapshotCommand({ diskSnapshotName: id }))).diskSnapshot,
);

export const instanceSnapshot = inspectorOf(
  async ({ client, id }) =>
    (await client.send(new sdk.GetInstanceSnapshotCommand({ instanceSnapshotName: id }))).instanceSnapshot,
);
