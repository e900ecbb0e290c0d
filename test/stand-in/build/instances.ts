import type { Account } from '../account.ts';
import { DAY } from '../clock.ts';
import { addInterface, nameGroups } from './interfaces.ts';
import type { Network } from './network.ts';
import { place } from './stacks.ts';

/** `managedBy` is a service principal, and hides it from listings. `profile` is an instance profile's ARN. */
export function addInstance(network: Network, options = {}) {
  const {
    groups = [],
    subnet = network.subnets[0],
    managedBy,
    profile,
    publicAddress,
    owner,
    age = 2 * DAY,
    tags,
  } = options;
  const { account, vpc: VpcId } = network;
  const id = account.newId('i');
  const Operator = managedBy && { Managed: true, Principal: managedBy, HiddenByDefault: true };
  const eni = addInterface(network, { groups, subnet, attachedTo: id, partOf: id, publicAddress, data: { Operator } });
  const { PrivateIpAddress, AvailabilityZone } = account.find(eni).data;
  const data = {
    InstanceId: id,
    InstanceType: options.type ?? 'm6i.large',
    State: options.stopped ? { Name: 'stopped', Code: 80 } : { Name: 'running', Code: 16 },
    VpcId,
    SubnetId: subnet,
    PrivateIpAddress,
    Placement: { AvailabilityZone },
    SecurityGroups: nameGroups(account, groups),
    LaunchTime: account.clock.date(-age),
    IamInstanceProfile: profile && { Arn: profile },
    DisableApiTermination: options.protected ?? false,
    Operator,
  };
  account.add('instance', id, data, { tags, uses: [subnet, ...groups, profile, owner].filter(Boolean) });
  place(options, {
    logicalId: 'Instance',
    type: 'AWS::EC2::Instance',
    physicalId: id,
    delete: (call) => call('ec2', 'TerminateInstances', { InstanceIds: [id] }),
  });
  return id;
}

/** A volume that is deleted when the instance is terminated. */
export function addInstanceVolume(account: Account, instanceId: string, options = {}) {
  const VolumeId = addVolume(account, { ...options, attachedTo: instanceId });
  const { data } = account.find(instanceId);
  data.BlockDeviceMappings = [...(data.BlockDeviceMappings ?? []), { Ebs: { VolumeId, DeleteOnTermination: true } }];
  account.find(VolumeId).data.Attachments[0].DeleteOnTermination = true;
  return VolumeId;
}

export function addVolume(
  account: Account,
  { size = 50, type = 'gp3', attachedTo, age = 2 * DAY, snapshotsFail, ...options } = {},
) {
  const VolumeId = account.newId('vol');
  const data = {
    VolumeId,
    Size: size,
    VolumeType: type,
    AvailabilityZone: `${account.region}a`,
    CreateTime: account.clock.date(-age),
    State: attachedTo ? 'in-use' : 'available',
    Attachments: attachedTo
      ? [{ VolumeId, InstanceId: attachedTo, State: 'attached', DeleteOnTermination: false }]
      : [],
  };
  account.add('volume', VolumeId, data, {
    tags: options.tags,
    uses: attachedTo ? [attachedTo] : [],
    internal: { snapshotsFail },
  });
  place(options, {
    logicalId: 'Volume',
    type: 'AWS::EC2::Volume',
    physicalId: VolumeId,
    delete: (call) => call('ec2', 'DeleteVolume', { VolumeId }),
  });
  return VolumeId;
}
