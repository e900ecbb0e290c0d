// The facts of a resource that the stack does not delete itself, and that a step or a retry deletes or affects.
import { parse } from '@aws-sdk/util-arn-parser';
import type { OwnerLookup } from '../../aws/stack-index.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import type { Identity } from '../../blockers/kind.ts';
import { NETWORK_INTERFACE, SECURITY_GROUP } from '../../blockers/network/locate.ts';
import type { ClusterTie } from '../../core/cluster.ts';
import { type CheckedResource, known, type Owner, type Protection, type SafetyFacts } from '../../core/facts.ts';
import { arnOf } from '../../resources/catalog.ts';
import type { Affected, Inspection } from '../../resources/row.ts';
import { dataStoreIn, factOf, isKept, KEPT, settingOf } from './fact.ts';
import { ownerOfOutsider } from './owner.ts';
import { isIndexedAsKept, tagsByArn } from './tag-index.ts';

/** A cluster whose stack goes after this one cannot be waited for. What harms it in no way is offered instead. */
async function tieThatCounts(
  tie: ClusterTie,
  ref: Affected,
  effect: CheckedResource['effect'],
  { aws, clusters, otherChosen }: DiagnosisContext,
): Promise<ClusterTie | null> {
  const { type } = ref;
  const stackId = tie.standing === 'doomed' ? await clusters.otherStackDeleting(tie.name) : undefined;
  // A target loses its traffic without waiting for its cluster, so that has to be still set to go.
  if (stackId && 'relation' in ref && ref.relation === 'target' && (await otherChosen.whyMayStay(aws, stackId)))
    return { ...tie, standing: 'live' };
  if (!stackId || !otherChosen.laterIds.includes(stackId)) return tie;
  // Its group only loses a rule that admits nothing.
  if (type === SECURITY_GROUP && effect === 'affected') return null;
  return type === NETWORK_INTERFACE && effect === 'deleted' ? { ...tie, standing: 'live' } : tie;
}

export async function outsiderFacts(
  context: DiagnosisContext,
  stackOf: OwnerLookup,
  ref: Affected,
  effect: CheckedResource['effect'],
  identities: Identity[],
  inspection?: Inspection,
): Promise<SafetyFacts> {
  const { tags = {}, vpcId, name, age, startedAt } = inspection ?? {};
  const protection = async (): Promise<Protection | null> => {
    if (!inspection) {
      if (await isIndexedAsKept(context, { ...ref, arn: arnOf(ref, context.place) })) return KEPT;
      // A part is in this region, and there are many. A rule's target, for one, can be anywhere.
      return 'relation' in ref && ref.relation === 'part' ? null : isKept(await tagsByArn(ref, context));
    }
    // Deletion protection is against deleting a thing, and not against deleting what it uses.
    return isKept(tags) ?? (effect === 'deleted' ? settingOf(inspection) : null);
  };
  const owner = async (): Promise<Owner> => {
    const account = inspection && parse(inspection.arn).accountId;
    const isForeign = account && account !== context.place.account && ref.ownerHasSay !== false;
    if (isForeign) return { is: 'other-account', account };
    const askStacks: OwnerLookup = (id) => stackOf(id, id === ref.id && inspection?.isNeverDeclared);
    return ownerOfOutsider(context, askStacks, ref, tags, identities);
  };
  const createdAt = (typeof age === 'object' && 'createdAt' in age ? age.createdAt : startedAt)?.getTime();
  // A cluster, and what is in it, have its name among their tags without being its leftovers.
  const cluster = async (): Promise<ClusterTie | null> => {
    const tie = ref.type.startsWith('AWS::EKS::')
      ? undefined
      : await context.clusters.tieOf(tags, { vpcId, name, createdAt });
    return tie ? tieThatCounts(tie, ref, effect, context) : null;
  };
  const [protectionFact, ownerFact, clusterFact] = await Promise.all([
    factOf(protection),
    factOf(owner),
    factOf(cluster),
  ]);
  return {
    protection: protectionFact,
    owner: ownerFact,
    cluster: clusterFact,
    sameAsRecorded: known(true),
    dataStore: known(inspection ? dataStoreIn(inspection) : null),
  };
}
