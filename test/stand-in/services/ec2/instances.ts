import type { Account, Thing } from '../../account.ts';
import { HOUR, MINUTE } from '../../clock.ts';
import { refuse, type Service, tagList, tagMap } from '../../service.ts';
import { describe, get } from './describe.ts';
import { detachInterface } from './interfaces.ts';

const SNAPSHOT_TAKES = 5 * MINUTE;

export function terminate(account: Account, instance: Thing) {
  for (const { Ebs } of instance.data.BlockDeviceMappings ?? []) account.removeAfter(MINUTE, Ebs.VolumeId);
  instance.data.State = { Name: 'shutting-down', Code: 32 };
  account.clock.after(MINUTE, () => {
    if (!account.exists(instance.id)) return;
    account.usersOf(instance.id, 'network-interface').forEach(detachInterface);
    for (const { data } of account.usersOf(instance.id, 'volume'))
      Object.assign(data, { State: 'available', Attachments: [] });
    const { VpcId, SubnetId, PrivateIpAddress, ...remains } = instance.data;
    instance.data = { ...remains, SecurityGroups: [], State: { Name: 'terminated', Code: 48 } };
    account.retire(instance, HOUR);
  });
}

const listInstances = describe({
  kind: 'instance',
  rows: 'Instances',
  ids: 'InstanceIds',
  filters: `instance-id vpc-id subnet-id private-ip-address instance-state-name=State.Name operator.managed
    instance.group-id=SecurityGroups.GroupId iam-instance-profile.arn
    network-interface.addresses.private-ip-address=NetworkInterfaces.PrivateIpAddresses.PrivateIpAddress`,
  view: ({ id, data }, account) => ({
    ...data,
    NetworkInterfaces: account
      .usersOf(id, 'network-interface')
      .map((thing) => thing.data)
      .filter(({ Attachment }) => Attachment),
  }),
});

/** Instances and their disks. */
export const instances: Service = {
  sdk: 'ec2',
  access: {
    DescribeInstanceAttribute: ({ InstanceId }) => InstanceId,
    TerminateInstances: ({ InstanceIds }) => InstanceIds,
    DeleteVolume: ({ VolumeId }) => VolumeId,
    CreateSnapshot({ VolumeId, TagSpecifications }, { account }) {
      const on = `arn:aws:ec2:${account.region}::snapshot/*`;
      const tagging = { on, action: 'ec2:CreateTags', context: { 'ec2:CreateAction': 'CreateSnapshot' } };
      return [VolumeId, on, ...(TagSpecifications ? [tagging] : [])];
    },
  },
  operations: {
    DescribeInstances(input, context) {
      const { Instances, NextToken } = listInstances(input, context);
      return { Reservations: Instances.map((one) => ({ OwnerId: context.account.id, Instances: [one] })), NextToken };
    },
    DescribeInstanceAttribute({ InstanceId, Attribute }, { account }) {
      if (Attribute !== 'disableApiTermination')
        throw new Error(`The stand-in does not model the attribute ${Attribute}.`);
      const instance =
        account.all('retired instance').find(({ id }) => id === InstanceId) ?? get(account, 'instance', InstanceId);
      return { InstanceId, DisableApiTermination: { Value: Boolean(instance.data.DisableApiTermination) } };
    },
    TerminateInstances({ InstanceIds }, { account }) {
      const terminated = account.all('retired instance').map(({ id }) => id);
      const doomed = InstanceIds.filter((id) => !terminated.includes(id)).map((id) => get(account, 'instance', id));
      for (const { id, data } of doomed) {
        if (data.Operator?.Managed)
          refuse('OperationNotPermitted', `The instance '${id}' is managed by ${data.Operator.Principal}.`);
        if (data.DisableApiTermination) {
          refuse(
            'OperationNotPermitted',
            `The instance '${id}' may not be terminated. Modify its 'disableApiTermination' instance attribute and try again.`,
          );
        }
      }
      doomed.forEach((instance) => terminate(account, instance));
      return { TerminatingInstances: doomed.map(({ id, data }) => ({ InstanceId: id, CurrentState: data.State })) };
    },

    DescribeVolumes: describe({
      kind: 'volume',
      rows: 'Volumes',
      ids: 'VolumeIds',
      filters: 'volume-id volume-type availability-zone status=State attachment.instance-id=Attachments.InstanceId',
    }),
    DeleteVolume({ VolumeId }, { account }) {
      const [attachment] = get(account, 'volume', VolumeId).data.Attachments;
      if (attachment) refuse('VolumeInUse', `Volume ${VolumeId} is currently attached to ${attachment.InstanceId}`);
      account.remove(VolumeId);
    },
    DescribeSnapshots: describe({
      kind: 'snapshot',
      rows: 'Snapshots',
      ids: 'SnapshotIds',
      filters: 'snapshot-id volume-id description owner-id status=State',
    }),
    DescribeLockedSnapshots: ({ SnapshotIds }, { account }) => ({
      Snapshots: SnapshotIds.map((id) => get(account, 'snapshot', id).data).filter(({ LockState }) => LockState),
    }),
    CreateSnapshot({ VolumeId, Description, TagSpecifications = [] }, { account }) {
      const volume = get(account, 'volume', VolumeId);
      const SnapshotId = account.newId('snap');
      const tags = tagMap(TagSpecifications.flatMap(({ Tags }) => Tags));
      const data = { SnapshotId, VolumeId, Description, VolumeSize: volume.data.Size, OwnerId: account.id };
      Object.assign(data, { State: 'pending', Progress: '0%', StartTime: account.clock.date() });
      account.add('snapshot', SnapshotId, data, { tags });
      const outcome = volume.internal.snapshotsFail ? { State: 'error' } : { State: 'completed', Progress: '100%' };
      account.clock.after(SNAPSHOT_TAKES, () => Object.assign(data, outcome));
      return { ...data, Tags: tagList(tags) };
    },
  },
};
