// What two listings of a VPC show of things that will hold a stack's networking. A sign is only a reason to diagnose.
import type { Aws } from '../aws/aws.ts';
import { clustersIn } from '../aws/cluster-vpcs.ts';
import { CLUSTER_TYPES } from '../aws/eks.ts';
import * as network from '../aws/network.ts';
import type { StackTree } from '../aws/stack-tree.ts';
import { tagsOf } from '../aws/tags.ts';
import { SECURITY_GROUP, SUBNET, VPC } from '../blockers/network/locate.ts';
import { claimsIn } from '../core/cluster.ts';
import type { Resource } from '../core/diagnosis.ts';

/** The VPCs of the subnets and security groups that are meant to go, and those that are meant to go themselves. */
export async function vpcsAround(aws: Aws, toDelete: Resource[]): Promise<string[]> {
  const idsOf = (type: string): string[] => toDelete.filter((one) => one.type === type).map(({ id }) => id);
  const own = idsOf(VPC);
  // These are listed anyway, and have most of the groups.
  await Promise.all(own.map((vpcId) => network.securityGroupsIn(aws, vpcId)));
  const located = await Promise.all([
    network.byIds(aws, network.subnetsBy, idsOf(SUBNET)),
    network.byIds(aws, network.securityGroupsBy, idsOf(SECURITY_GROUP)),
  ]);
  return [...new Set([...own, ...located.flat().flatMap(({ VpcId }) => VpcId ?? [])])];
}

const referredBy = ({ IpPermissions = [], IpPermissionsEgress = [] }: network.SecurityGroup): string[] =>
  [...IpPermissions, ...IpPermissionsEgress].flatMap(({ UserIdGroupPairs = [] }) =>
    UserIdGroupPairs.flatMap(({ GroupId }) => GroupId ?? []),
  );

/** The interfaces in the VPCs, subnets and security groups that are meant to go, without those that are meant to go too. */
export async function interfacesInTheWay(
  aws: Aws,
  vpcIds: string[],
  toDelete: Resource[],
): Promise<network.NetworkInterface[]> {
  const doomed = new Set(toDelete.map(({ id }) => id));
  return (await Promise.all(vpcIds.map((vpcId) => network.interfacesIn(aws, vpcId))))
    .flat()
    .filter((eni) => [eni.VpcId, eni.SubnetId, ...network.groupIdsOf(eni)].some((id) => doomed.has(id)))
    .filter(({ NetworkInterfaceId }) => !doomed.has(NetworkInterfaceId));
}

/** These have instances that are not among the stack's resources. */
const INSTANCE_GROUPS = ['AWS::AutoScaling::AutoScalingGroup', 'AWS::EKS::Nodegroup', ...CLUSTER_TYPES];

/** Detached interfaces and other people's instances in what is meant to go, and other people's security groups that are in it or refer to it. */
export async function networkSigns(
  aws: Aws,
  vpcIds: string[],
  toDelete: Resource[],
  tree?: StackTree,
): Promise<string[]> {
  const doomed = new Set(toDelete.map(({ id }) => id));
  const standingClusters = clustersIn(tree)
    .filter(({ disposition }) => disposition === 'pending')
    .map(({ physicalId }) => physicalId);
  const [interfaces, groups] = await Promise.all([
    interfacesInTheWay(aws, vpcIds, toDelete),
    Promise.all(vpcIds.map((vpcId) => network.securityGroupsIn(aws, vpcId))),
  ]);
  const holds = (group: network.SecurityGroup): boolean =>
    !doomed.has(group.GroupId) &&
    !claimsIn(tagsOf(group.Tags)).owners.some((name) => standingClusters.includes(name)) &&
    ((doomed.has(group.VpcId ?? '') && group.GroupName !== 'default') ||
      referredBy(group).some((id) => doomed.has(id)));
  const instances = toDelete.some(({ type }) => INSTANCE_GROUPS.includes(type))
    ? []
    : interfaces.flatMap(({ Attachment }) => Attachment?.InstanceId ?? []).filter((id) => !doomed.has(id));
  return [
    ...instances.map((id) => `outside ${id}`),
    ...interfaces.filter(network.isDetached).map(({ NetworkInterfaceId }) => `detached ${NetworkInterfaceId}`),
    ...groups
      .flat()
      .filter(holds)
      .map(({ GroupId }) => `outside ${GroupId}`),
  ];
}
