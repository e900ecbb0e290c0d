// What depends on one of the stack's own resources, beyond what its service tells of it, and how much of that counts.
import type { Properties } from '../../aws/template.ts';
import { entriesOf } from '../../blockers/claims.ts';
import { containerEmptiedBy } from '../../blockers/contents/auto-delete.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { type CheckedResource, known, type Ref, valueOf } from '../../core/facts.ts';
import { inspect } from '../../resources/index.ts';
import type { Dependent, Inspection } from '../../resources/row.ts';
import { staysWithStack } from './staying.ts';
import { targetsBehind } from './targets.ts';

export async function contentsDeletedBy(context: DiagnosisContext, resource: Resource): Promise<Dependent[]> {
  const container = await containerEmptiedBy(context, resource);
  const found = container && (await inspect(context.aws, container, context.place));
  return container && typeof found === 'object' && found.data ? [{ ...container, relation: 'deleted' }] : [];
}

/** CloudFormation deletes the stage that a deployment names with it. Other stacks' methods may be served from that stage. */
export async function stageDeletedBy(context: DiagnosisContext, resource: Resource): Promise<Dependent[]> {
  if (resource.type !== 'AWS::ApiGateway::Deployment' || !context.memberFor(resource)?.declared.StageName) return [];
  const api = { type: 'AWS::ApiGateway::RestApi', id: await context.requiredProperty(resource, 'RestApiId') };
  const name = await context.requiredProperty(resource, 'StageName');
  const { deploymentOfStage } = await import('../../resources/named/api-gateway.ts');
  if ((await deploymentOfStage(context.aws, api.id, name)) !== resource.id.split('|')[0]) return [];
  const stage: Dependent = { type: 'AWS::ApiGateway::Stage', id: `${api.id}|${name}`, relation: 'part' };
  const goesWithApi = context.member(api)?.disposition === 'pending';
  if (goesWithApi) return [{ ...stage, ownerHasSay: false }];
  return [stage, { ...api, relation: 'user', ownerHasSay: (stackId) => staysWithStack(context, stackId, api.id) }];
}

/** A value that only CloudFormation can work out matches any. */
const fits = (entry: Properties, { inline }: Dependent): boolean =>
  Object.entries(inline?.properties ?? {}).every(([name, actual]) => {
    const declared = entry[name];
    return typeof declared === 'object' ? actual !== undefined : declared === actual || declared === String(actual);
  });

/** What alone fits an entry in the resource's own template is no other stack's, which saves asking CloudFormation. */
function withInlineOnesKnown(context: DiagnosisContext, resource: Resource, dependents: Dependent[]): Dependent[] {
  const own = Object.entries(context.memberFor(resource)?.declared ?? {}).flatMap(([list, entries]) => {
    const candidates = dependents.filter((one) => one.inline?.list === list && !context.member(one));
    const fitting = entriesOf(entries).map((entry) => candidates.filter((one) => fits(entry, one)));
    return fitting.filter(({ length }) => length === 1).flat();
  });
  return dependents.map((one) => (own.includes(one) ? { ...one, ownerHasSay: false } : one));
}

export const dependentsOfRemaining = async (
  context: DiagnosisContext,
  resource: Resource,
  ref: Ref,
  { dependents, arn }: Inspection,
): Promise<Dependent[]> => [
  ...withInlineOnesKnown(context, resource, dependents),
  ...(await targetsBehind(context, ref, arn)),
];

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
