// The targets that lose their traffic when the stack's own load balancer or target group is deleted.
import { type LoadBalancer, readLoadBalancer, readTargetGroup } from '../../aws/load-balancers.ts';
import { pendingClaims } from '../../blockers/claims.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { identitiesOfInstance } from '../../blockers/eks/instance.ts';
import { existingTargetsOf } from '../../blockers/eks/targets.ts';
import type { Ref } from '../../core/facts.ts';
import { inspect } from '../../resources/index.ts';
import { CLASSIC_LOAD_BALANCER, LOAD_BALANCER, TARGET_GROUP } from '../../resources/load-balancers.ts';
import type { Dependent } from '../../resources/row.ts';
import { staysWithStack } from './staying.ts';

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

export async function targetsBehind(context: DiagnosisContext, { type, id }: Ref, arn: string): Promise<Dependent[]> {
  const registrations = await registrationsOf(context, type, arn);
  if (!registrations) return [];
  const { resources } = await existingTargetsOf(await withoutOwnWorkloads(context, registrations, id), context);
  const targets = resources.map(async (ref): Promise<Dependent[]> => {
    const found = await inspect(context.aws, ref, context.place);
    const details = typeof found === 'string' ? undefined : found;
    // An instance of one of the stack's own Auto Scaling groups or node groups goes with it.
    if (identitiesOfInstance(ref.id, details?.tags ?? {}).some((one) => context.member(one)?.disposition === 'pending'))
      return [];
    return [
      { ...ref, relation: 'target', ownerHasSay: (stackId) => staysWithStack(context, stackId, ref.id, details) },
    ];
  });
  return (await Promise.all(targets)).flat();
}
