import * as sdk from '@aws-sdk/client-ec2';
import { required } from '../../aws/required.ts';
import { tagsOf } from '../../aws/tags.ts';
import { inspector, lastPartOf } from '../inspector.ts';

export const snapshot = inspector(sdk.EC2Client, {
  notFound: ['InvalidSnapshot.NotFound'],
  async find({ client, id }) {
    const { Snapshots } = await client.send(new sdk.DescribeSnapshotsCommand({ SnapshotIds: [lastPartOf(id)] }));
    return Snapshots?.find(({ SnapshotId }) => SnapshotId === lastPartOf(id));
  },
  async read(found, { client, id }) {
    const locks = await client.send(new sdk.DescribeLockedSnapshotsCommand({ SnapshotIds: [lastPartOf(id)] }));
    const isLocked = required(locks.Snapshots, 'the snapshot’s lock').some(({ LockState }) => LockState !== 'expired');
    return {
      tags: tagsOf(found.Tags),
      protection: isLocked ? 'It has a snapshot lock.' : null,
      age: 'generated-id',
      data: {},
    };
  },
});
