// What depends on one of the stack's own resources, beyond what its service tells of it, and how much of that counts.
import { readLoadBalancer } from '../../aws/load-balancers.ts';
import { entriesOf } from '../../blockers/claims.ts';
import { containerEmptiedBy } from '../../blockers/contents/auto-delete.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { identitiesOfInstance } from '../../blockers/eks/instance.ts';
import { existingTargetsOf } from '../../blockers/eks/targets.ts';
import { SECURITY_GROUP } from '../../blockers/network/locate.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { type CheckedResource, known, type Ref, valueOf } from '../../core/facts.ts';
import { inspect } from '../../resources/index.ts';
import { CLASSIC_LOAD_BALANCER, LOAD_BALANCER } from '../../resources/load-balancers.ts';
import type { Dependent, Inspection } from '../../resources/row.ts';

/** Those in the stack's own Auto Scaling groups and node groups go anyway. */
async function targetsBehind(context: DiagnosisContext, balancerArn: string): Promise<Dependent[]> {
  const balancer = await readLoadBalancer(context.aws, balancerArn);
  const resources = balancer ? (await existingTargetsOf(balancer, context)).resources : [];
  const targets = resources.map(async ({ type, id }): Promise<Dependent[]> => {
    const found = await inspect(context.aws, { type, id }, context.place);
    const groups = identitiesOfInstance(id, typeof found === 'string' ? {} : found.tags).slice(1);
    if (groups.some((group) => context.member(group)?.disposition === 'pending')) return [];
    // A task's security group can show its cluster, but stacks share groups, so its owner says nothing.
    return [{ type, id, relation: 'target', ...(type === SECURITY_GROUP && { ownerHasSay: false }) }];
  });
  return (await Promise.all(targets)).flat();
}

async function contentsDeletedBy(context: DiagnosisContext, resource: Resource): Promise<Dependent[]> {
  const container = await containerEmptiedBy(context, resource);
  const found = container && (await inspect(context.aws, container, context.place));
  return container && typeof found === 'object' && found.data ? [{ ...container, relation: 'deleted' }] : [];
}

/** A group with no more rules than its template declares inside it has none of another stack's. */
function withInlineRules(context: DiagnosisContext, resource: Resource, dependents: Dependent[]): Dependent[] {
  const declared = context.memberFor(resource)?.declared ?? {};
  const areAllInline = (list: string): boolean =>
    dependents.filter((one) => one.inlineIn === list && !context.member(one)).length <=
    entriesOf(declared[list]).filter((entry) => 'IpProtocol' in entry).length;
  return dependents.map((one) => (one.inlineIn && areAllInline(one.inlineIn) ? { ...one, ownerHasSay: false } : one));
}

export async function dependentsOfRemaining(
  context: DiagnosisContext,
  resource: Resource,
  { type }: Ref,
  inspection?: Inspection,
): Promise<Dependent[]> {
  const isBalancer = type === LOAD_BALANCER || type === CLASSIC_LOAD_BALANCER;
  return [
    ...withInlineRules(context, resource, inspection?.dependents ?? []),
    ...(inspection && isBalancer ? await targetsBehind(context, inspection.arn) : []),
    ...(await contentsDeletedBy(context, resource)),
  ];
}

/**
 * What the stack retains is only listed, unless it would go all the same: then a resource in its own right holds the
 * retry, and a part does if it has the keep tag. A cluster's tag counts only on a live cluster's target.
 */
export function whatCounts(
  context: DiagnosisContext,
  { relation, ...ref }: Dependent,
  checked: CheckedResource[],
): CheckedResource[] {
  const isRetained = relation !== 'deleted' && context.member(ref)?.disposition === 'kept';
  if (isRetained && relation !== 'part') return [];
  return checked.map((one) => {
    const { owner, cluster } = one.facts;
    const isLiveTarget = relation === 'target' && (!cluster.known || valueOf(cluster)?.standing === 'live');
    return {
      ...one,
      facts: {
        ...one.facts,
        owner: isRetained ? known({ is: 'this-stack' }) : owner,
        cluster: isLiveTarget ? cluster : known(null),
      },
    };
  });
}
