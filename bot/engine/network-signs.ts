// What the listings of a stack's VPCs show of things that will hold its networking. A sign is only a reason to diagnose.
import type { Aws } from '../aws/aws.ts';
import { CLUSTER_TYPES } from '../aws/eks.ts';
import * as network from '../aws/network.ts';
import { tagsOf } from '../aws/tags.ts';
import { SECURITY_GROUP, SUBNET, VPC } from '../blockers/network/locate.ts';
import { claimsIn } from '../core/cluster.ts';
import type { Resource } from '../core/diagnosis.ts';

/** These have instances that are not among the stack's resources. */
const INSTANCE_GROUPS = ['AWS::AutoScaling::AutoScalingGroup', 'AWS::EKS::Nodegroup', ...CLUSTER_TYPES];

export interface VpcContents {
  interfaces: network.NetworkInterface[];
  groups: network.SecurityGroup[];
}

export const idsOf = (resources: Resource[], type: string): string[] =>
  resources.filter((resource) => resource.type === type).map(({ id }) => id);

/** The VPCs that are meant to go, and those of the subnets and security groups that are. */
export async function vpcsAround(aws: Aws, toDelete: Resource[]): Promise<string[]> {
  const located = await Promise.all([
    network.byIds(aws, network.subnetsBy, idsOf(toDelete, SUBNET)),
    network.byIds(aws, network.securityGroupsBy, idsOf(toDelete, SECURITY_GROUP)),
  ]);
  return [...new Set([...idsOf(toDelete, VPC), ...located.flat().flatMap(({ VpcId }) => VpcId ?? [])])];
}

/** Two calls, for any number of VPCs. */
export async function contentsOf(aws: Aws, vpcIds: string[]): Promise<VpcContents> {
  const [interfaces, groups] = await Promise.all([
    network.byFilter(aws, network.interfacesBy, 'vpc-id', vpcIds),
    network.byFilter(aws, network.securityGroupsBy, 'vpc-id', vpcIds),
  ]);
  return { interfaces, groups };
}

/** The interfaces in these VPCs, subnets and security groups, other than any that are among them. */
export function interfacesHolding({ interfaces }: VpcContents, resources: Resource[]): network.NetworkInterface[] {
  const ids = new Set(resources.map(({ id }) => id));
  return interfaces
    .filter((eni) => [eni.VpcId, eni.SubnetId, ...network.groupIdsOf(eni)].some((id) => ids.has(id)))
    .filter(({ NetworkInterfaceId }) => !ids.has(NetworkInterfaceId));
}

/** Those of these groups with a rule that refers to what is meant to go, and that is not meant to go itself. */
async function referrersAmong(aws: Aws, groups: network.SecurityGroup[], doomed: Set<string>): Promise<string[]> {
  const referrers = groups
    .filter(({ IpPermissions = [], IpPermissionsEgress = [] }) =>
      [...IpPermissions, ...IpPermissionsEgress].some(({ UserIdGroupPairs = [] }) =>
        UserIdGroupPairs.some(({ GroupId = '' }) => doomed.has(GroupId)),
      ),
    )
    .map(({ GroupId }) => GroupId);
  if (![...doomed].some((id) => id.startsWith('sgr-'))) return referrers;
  return (await Promise.all(referrers.map((id) => network.rulesIn(aws, id))))
    .flat()
    .filter(
      (rule) => doomed.has(rule.ReferencedGroupInfo?.GroupId ?? '') && !doomed.has(rule.SecurityGroupRuleId ?? ''),
    )
    .flatMap(({ GroupId }) => GroupId ?? []);
}

/** The ids of detached interfaces, and of other people's instances and security groups, that hold what is meant to go. */
export async function networkSigns(aws: Aws, contents: VpcContents, toDelete: Resource[]): Promise<string[]> {
  const doomed = new Set(toDelete.map(({ id }) => id));
  const has = (types: string[]): boolean => toDelete.some(({ type }) => types.includes(type));
  const interfaces = interfacesHolding(contents, toDelete);
  const instances = has(INSTANCE_GROUPS) ? [] : interfaces.flatMap(({ Attachment }) => Attachment?.InstanceId ?? []);
  // A cluster's groups are waited for until it has gone.
  const isOfCluster = ({ Tags }: network.SecurityGroup): boolean =>
    has(CLUSTER_TYPES) && claimsIn(tagsOf(Tags)).owners.length > 0;
  const others = contents.groups.filter((group) => !doomed.has(group.GroupId) && !isOfCluster(group));
  return [
    ...interfaces.filter(network.isDetached).map(({ NetworkInterfaceId }) => NetworkInterfaceId),
    ...instances.filter((id) => !doomed.has(id)),
    ...others
      .filter(({ VpcId = '', GroupName }) => doomed.has(VpcId) && GroupName !== 'default')
      .map(({ GroupId }) => GroupId),
    ...(await referrersAmong(aws, others, doomed)),
  ];
}
