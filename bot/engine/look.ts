// The cheap look at a delete that is under way. It finds no blocker and allows no step: it only tells when to diagnose.
import type { Aws } from '../aws/aws.ts';
import { clustersIn } from '../aws/cluster-vpcs.ts';
import { byFilter, type NetworkInterface, securityGroupsBy } from '../aws/network.ts';
import { readTree, type StackTree } from '../aws/stack-tree.ts';
import type { KnownStack } from '../aws/stacks.ts';
import { Clusters } from '../blockers/clusters.ts';
import { FUNCTION, isLambdaInterface } from '../blockers/network/lambda-workloads.ts';
import { GATEWAY_ATTACHMENT, VPC } from '../blockers/network/locate.ts';
import { hasFailed } from '../blockers/resource-status.ts';
import type { Diagnosis, Resource } from '../core/diagnosis.ts';
import { type Memory, rememberCluster } from '../core/memory.ts';
import { isOverdue } from '../core/progress.ts';
import { RESOURCE_TYPES } from '../core/target.ts';
import { MINUTE } from '../core/time.ts';
import { contentsOf, idsOf, interfacesHolding, networkSigns, type VpcContents, vpcsAround } from './network-signs.ts';
import { stackSubject, wholeStack } from './subjects.ts';

/** EC2 deletes these at once unless something holds them, and CloudFormation goes on trying for about 17 minutes. */
const NETWORK_TYPES = [...Object.values(RESOURCE_TYPES), GATEWAY_ATTACHMENT];
/** Most interfaces of what the stack has just deleted go within this time. */
const HELD_AFTER = 2 * MINUTE;

export interface LookOptions {
  memory: Memory;
  now: number;
  hangAfter: number;
  /** EC2 has refused to delete these. */
  refused: string[];
}

export interface Look {
  /** What is left in the stack, with no blockers. */
  diagnosis: Diagnosis;
  /** With the stack's clusters, and the VPCs that have functions. The signs of both can go before the first diagnosis. */
  memory: Memory;
  /** Each is a reason for a diagnosis, and stays the same while nothing changes. */
  signs: string[];
}

/** Whether its description names one of the stack's functions, load balancers, gateways or endpoints. */
function goesWithStack({ members }: StackTree, { Description = '' }: NetworkInterface): boolean {
  const balancer = /^ELB (\w+\/.+)/.exec(Description)?.[1];
  return members.some(
    ({ disposition, physicalId, resource: { type } }) =>
      disposition !== 'kept' &&
      ((type === FUNCTION && Description.startsWith(`AWS Lambda VPC ENI-${physicalId}-`)) ||
        (/^(nat|vpce)-/.test(physicalId) && Description.endsWith(physicalId)) ||
        (balancer !== undefined && physicalId.endsWith(`:loadbalancer/${balancer}`))),
  );
}

function stackSigns(
  tree: StackTree,
  resources: Resource[],
  contents: VpcContents,
  { now, hangAfter, refused }: LookOptions,
): string[] {
  const isBeingReleased = (resource: Resource): boolean => {
    const interfaces = interfacesHolding(contents, [resource]);
    return interfaces.length > 0 && interfaces.every((eni) => goesWithStack(tree, eni));
  };
  const isHeld = (resource: Resource): boolean =>
    (refused.includes(resource.id) ||
      (NETWORK_TYPES.includes(resource.type) && isOverdue(resource, now, HELD_AFTER))) &&
    !isBeingReleased(resource);
  return [
    ...resources.filter(hasFailed).map(({ id }) => `failed ${id}`),
    ...resources.filter((resource) => isOverdue(resource, now, hangAfter)).map(({ id }) => `overdue ${id}`),
    // One diagnosis covers all of the networking, also what CloudFormation has not come to.
    ...(resources.some(isHeld) ? ['held'] : []),
    ...clustersIn(tree).flatMap(({ disposition, physicalId }) =>
      disposition === 'deleted' ? `gone ${physicalId}` : [],
    ),
  ];
}

async function withClusters(aws: Aws, tree: StackTree, { memory, now }: LookOptions): Promise<Memory> {
  const clusters = new Clusters(aws, now, memory.clusters, tree);
  const unplaced = clusters.known.filter(({ vpcIds, deletedAt }) => !vpcIds && deletedAt === undefined);
  await Promise.all(unplaced.map(({ name }) => clusters.standingOf(name)));
  return clusters.known.reduce(rememberCluster, memory);
}

export async function lookAtDelete(aws: Aws, root: KnownStack, options: LookOptions): Promise<Look> {
  const tree = await readTree(aws, root);
  const resources = wholeStack(tree);
  // The groups of the stack's own VPCs are listed anyway, and most of its groups are among them.
  await byFilter(aws, securityGroupsBy, 'vpc-id', idsOf(resources, VPC));
  const [memory, contents] = await Promise.all([
    withClusters(aws, tree, options),
    vpcsAround(aws, resources).then((vpcIds) => contentsOf(aws, vpcIds)),
  ]);
  const ofLambda = interfacesHolding(contents, resources).filter(isLambdaInterface);
  const vpcsWithFunctions = [...new Set([...(memory.vpcsWithFunctions ?? []), ...ofLambda.map(({ VpcId }) => VpcId)])];
  return {
    diagnosis: { subject: stackSubject(tree), resources, blockers: [] },
    memory: vpcsWithFunctions.length > 0 ? { ...memory, vpcsWithFunctions } : memory,
    signs: [
      ...stackSigns(tree, resources, contents, options),
      ...(await networkSigns(aws, contents, resources)),
    ].sort(),
  };
}
