import * as z from 'zod';
import type { Aws } from './aws.ts';
import { CLUSTER_TYPES } from './eks.ts';
import { readLoadBalancer, readTargetGroup } from './load-balancers.ts';
import { byIds, instancesBy, securityGroupsBy, subnetsBy } from './network.ts';
import { type Member, propertiesOf, type StackTree } from './stack-tree.ts';
import { taggedFor } from './tagged.ts';

const ids = z.array(z.string());
const subnetsSchema = z
  .union([
    z.object({ ResourcesVpcConfig: z.object({ SubnetIds: ids }) }).transform((p) => p.ResourcesVpcConfig.SubnetIds),
    z
      .object({ Config: z.object({ resourcesVpcConfig: z.object({ subnetIds: ids }) }) })
      .transform((p) => p.Config.resourcesVpcConfig.subnetIds),
  ])
  .catch([]);

const vpcsOf = (things: ({ VpcId?: string } | { vpcId?: string } | undefined)[]): string[] => [
  ...new Set(
    things.flatMap((thing) => (thing && 'VpcId' in thing ? thing.VpcId : (thing as { vpcId?: string })?.vpcId) ?? []),
  ),
];

export const clustersIn = (tree?: StackTree): Member[] =>
  (tree?.members ?? []).filter(({ resource, physicalId }) => CLUSTER_TYPES.includes(resource.type) && physicalId);

export const physicalIdsIn = (tree: StackTree, type: string): string[] =>
  tree.members.filter(({ resource, physicalId }) => resource.type === type && physicalId).map((m) => m.physicalId);

export const declaredSubnets = async (aws: Aws, tree: StackTree, cluster: Member): Promise<string[]> =>
  subnetsSchema.parse(await propertiesOf(aws, tree, cluster));

async function fromStack(aws: Aws, tree: StackTree, cluster: Member): Promise<string[]> {
  const subnetIds = await declaredSubnets(aws, tree, cluster);
  const declared = vpcsOf(await byIds(aws, subnetsBy, subnetIds));
  if (declared.length > 0) return declared;
  const own = physicalIdsIn(tree, 'AWS::EC2::VPC');
  if (own.length > 0) return own;
  const ownSubnet = tree.members.find(({ physicalId }) => subnetIds.includes(physicalId));
  const { VpcId } = ownSubnet ? await propertiesOf(aws, tree, ownSubnet) : {};
  if (typeof VpcId === 'string' && VpcId.startsWith('vpc-')) return [VpcId];
  return vpcsOf(await byIds(aws, securityGroupsBy, physicalIdsIn(tree, 'AWS::EC2::SecurityGroup')));
}

async function fromTags(aws: Aws, name: string): Promise<string[]> {
  const arns = await taggedFor(aws, name);
  const ofType = (type: string): string[] => arns.filter((arn) => arn.includes(`:${type}/`));
  const idsOf = (type: string): string[] => ofType(type).flatMap((arn) => arn.split('/').slice(-1));
  const things = await Promise.all([
    byIds(aws, securityGroupsBy, idsOf('security-group')),
    byIds(aws, instancesBy, idsOf('instance')),
    ...ofType('loadbalancer').map((arn) => readLoadBalancer(aws, arn)),
    ...ofType('targetgroup').map((arn) => readTargetGroup(aws, arn)),
  ]);
  return vpcsOf(things.flat());
}

/** Only EKS can set a tag with this prefix. */
const fromEksGroups = async (aws: Aws, name: string): Promise<string[]> =>
  vpcsOf(await securityGroupsBy(aws, 'tag:aws:eks:cluster-name', name));

/** Whether anything outside these VPCs claims the cluster's name. */
export async function isClaimedOutside(aws: Aws, name: string, vpcIds: string[]): Promise<boolean> {
  const claiming = await Promise.all([fromEksGroups(aws, name), fromTags(aws, name)]);
  return claiming.flat().some((vpcId) => !vpcIds.includes(vpcId));
}

/**
 * The VPCs that a deleted cluster may have been in. Empty if no claim to it can be believed, and nothing if none is seen.
 * `named` are those that a person gave together with the cluster.
 */
export async function vpcsOfDeletedCluster(
  aws: Aws,
  name: string,
  tree?: StackTree,
  named: string[] = [],
): Promise<string[] | undefined> {
  const member = clustersIn(tree).find(({ physicalId }) => physicalId === name);
  const byStack = tree && member ? await fromStack(aws, tree, member) : [];
  if (byStack.length > 0) return byStack;
  const certain = await fromEksGroups(aws, name);
  // Its subnets have gone, and so may its VPC. What claims its name may then be another cluster's.
  if (certain.length === 0 && tree && member && (await declaredSubnets(aws, tree, member)).length > 0) return [];
  const claiming = certain.length > 0 ? certain : await fromTags(aws, name);
  if (claiming.length === 0) return undefined;
  const likely = named.length > 0 ? claiming.filter((vpcId) => named.includes(vpcId)) : claiming;
  if (likely.length === 1) return likely;
  const doubt =
    likely.length === 0 ? 'which may not have been in the VPC of the other targets' : 'and only one VPC was its';
  throw new Error(`Things in ${claiming.join(' and ')} claim cluster ${name}, ${doubt}`);
}
