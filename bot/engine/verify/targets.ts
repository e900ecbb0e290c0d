// The targets that lose their traffic when the stack's own load balancer or target group is deleted.
import { type LoadBalancer, readLoadBalancer, readTargetGroup } from '../../aws/load-balancers.ts';
import { describeStack } from '../../aws/stacks.ts';
import { pendingClaims } from '../../blockers/claims.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { identitiesOfInstance } from '../../blockers/eks/instance.ts';
import { existingTargetsOf } from '../../blockers/eks/targets.ts';
import type { Ref } from '../../core/facts.ts';
import { inspect } from '../../resources/index.ts';
import { CLASSIC_LOAD_BALANCER, LOAD_BALANCER, TARGET_GROUP } from '../../resources/load-balancers.ts';
import type { Dependent } from '../../resources/row.ts';
import { whyStackMayStay } from '../chosen/still-going.ts';

/** These register their own tasks or pods, which may run on anybody's instances. */
const WORKLOAD_TYPES = ['AWS::ECS::Service', 'Custom::AWSCDK-EKS-KubernetesResource', 'Custom::AWSCDK-EKS-HelmChart'];

type Registrations = Pick<LoadBalancer, 'targetGroups' | 'instanceIds' | 'vpcId'>;

async function registrationsOf(
  { aws }: DiagnosisContext,
  type: string,
  arn: string,
): Promise<Registrations | undefined> {
  if (type === LOAD_BALANCER || type === CLASSIC_LOAD_BALANCER) return readLoadBalancer(aws, arn);
  const group = type === TARGET_GROUP ? await readTargetGroup(aws, arn) : undefined;
  return group?.balancerArns.length ? { targetGroups: [group], instanceIds: [], vpcId: group.vpcId } : undefined;
}

async function withoutOwnWorkloads(context: DiagnosisContext, all: Registrations, id: string): Promise<Registrations> {
  const declared = JSON.stringify(
    await Promise.all(pendingClaims(context, WORKLOAD_TYPES).map((claim) => claim.properties())),
  );
  return {
    vpcId: all.vpcId,
    targetGroups: all.targetGroups.filter(({ arn }) => !declared.includes(arn)),
    instanceIds: declared.includes(`"LoadBalancerName":"${id}"`) ? [] : all.instanceIds,
  };
}

/** Whether it is an instance of one of the stack's own Auto Scaling groups or node groups. */
async function goesWithStack(context: DiagnosisContext, ref: Ref): Promise<boolean> {
  const found = await inspect(context.aws, ref, context.place);
  const identities = identitiesOfInstance(ref.id, typeof found === 'string' ? {} : found.tags);
  return identities.some((identity) => context.member(identity)?.disposition === 'pending');
}

/** A stack that somebody is deleting, or has chosen to, needs no traffic, and may itself be waiting for this one. */
async function needsTraffic(context: DiagnosisContext, target: Ref, stackId: string): Promise<boolean> {
  const { aws, otherChosen } = context;
  const chosen = otherChosen.treeWith(stackId);
  if (chosen?.members.some(({ physicalId, disposition }) => physicalId === target.id && disposition === 'kept'))
    return true;
  if (chosen) return (await whyStackMayStay(aws, chosen, context)) !== undefined;
  const rootId = (await describeStack(aws, stackId))?.RootId ?? stackId;
  return !(await describeStack(aws, rootId))?.StackStatus?.startsWith('DELETE_');
}

export async function targetsBehind(context: DiagnosisContext, { type, id }: Ref, arn: string): Promise<Dependent[]> {
  const registrations = await registrationsOf(context, type, arn);
  if (!registrations) return [];
  const { resources } = await existingTargetsOf(await withoutOwnWorkloads(context, registrations, id), context);
  const targets = resources.map(async (ref): Promise<Dependent[]> =>
    (await goesWithStack(context, ref))
      ? []
      : [{ ...ref, relation: 'target', ownerHasSay: (stackId) => needsTraffic(context, ref, stackId) }],
  );
  return (await Promise.all(targets)).flat();
}
