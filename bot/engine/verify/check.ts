// The only place that makes a CheckedResource. Any failure becomes an unknown fact, and never a missing one.
import { parse } from '@aws-sdk/util-arn-parser';
import { CLUSTER_TYPES } from '../../aws/eks.ts';
import { describeFailure, failedAction } from '../../aws/errors.ts';
import type { OwnerLookup } from '../../aws/stack-index.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import type { Affected, Identity } from '../../blockers/kind.ts';
import { realResourceOf } from '../../blockers/stack/existence.ts';
import type { Resource } from '../../core/diagnosis.ts';
import {
  type CheckedResource,
  type DataStore,
  type Fact,
  known,
  type Owner,
  type Protection,
  type Ref,
  type SafetyFacts,
  type Unknown,
} from '../../core/facts.ts';
import { hasKeepTag, KEEP_TAG, type Tags } from '../../core/tags.ts';
import { nounFor } from '../../core/words.ts';
import { isSameAsRecorded } from '../../resources/age.ts';
import { arnOf, isDataStore, mayDeclareProtection } from '../../resources/catalog.ts';
import { inspect, rowFor } from '../../resources/index.ts';
import type { Inspection } from '../../resources/row.ts';
import { ownerOfOutsider, ownerOfStackResource } from './owner.ts';
import { isIndexedAsKept, tagsByArn } from './tag-index.ts';

type Effect = CheckedResource['effect'];

const KEPT: Protection = { by: 'keep-tag', why: `It is tagged ${KEEP_TAG}.` };

const unknown = (error: unknown): Unknown => ({
  known: false,
  why: describeFailure(error),
  action: failedAction(error),
});

const factOf = <Value>(read: () => Promise<Value>): Promise<Fact<Value>> => read().then(known, unknown);

const labelOf = (ref: Ref, name = ref.id.replace(/^arn:.*[:/]/, '')): string =>
  `${rowFor(ref)?.noun ?? nounFor(ref.type)} ${name}`;

function unreadable({ type, id }: Ref, effect: Effect, error: unknown): CheckedResource {
  const fact = unknown(error);
  const facts = { protection: fact, owner: fact, sameAsRecorded: fact, cluster: fact, dataStore: fact };
  return { ref: { type, id }, label: labelOf({ type, id }), effect, facts };
}

const dataStoreIn = ({ data }: Inspection): DataStore | null =>
  data && { amount: data.amount, lastUsedAt: data.lastUsedAt?.getTime() };

const settingOf = ({ protection }: Inspection): Protection | null =>
  protection === null ? null : { by: 'setting', why: protection };

const isKept = (tags: Tags): Protection | null => (hasKeepTag(tags) ? KEPT : null);

/** Checks resources for one pass. Each result starts with the resource itself, and goes on to what depends on it. */
export class Checker {
  private readonly checkedResources = new Map<Resource, Promise<CheckedResource[]>>();
  private readonly toDeleteByRef: Map<string, Resource>;

  constructor(
    private readonly context: DiagnosisContext,
    private readonly stackOf: OwnerLookup,
  ) {
    this.toDeleteByRef = new Map(
      context.toDelete.map((resource) => [`${resource.type} ${context.refOf(resource).id}`, resource]),
    );
  }

  private toDeleteAs({ type, id }: Ref): Resource | undefined {
    return this.toDeleteByRef.get(`${type} ${id}`);
  }

  /** Empty if its service says that it does not exist. */
  checkRemaining(resource: Resource): Promise<CheckedResource[]> {
    const checked =
      this.checkedResources.get(resource) ??
      this.readRemaining(resource).catch((error: unknown) => [
        unreadable(this.context.refOf(resource), 'deleted', error),
      ]);
    this.checkedResources.set(resource, checked);
    return checked;
  }

  /** For what a step deletes or changes. It is never empty. */
  async checkTouched(ref: Ref, identities: Identity[]): Promise<CheckedResource[]> {
    const resource = this.toDeleteAs(ref);
    const checked = await (resource ? this.checkRemaining(resource) : this.readOutsider(ref, 'deleted', identities));
    return checked.length > 0
      ? checked
      : [unreadable(ref, 'deleted', new Error(`AWS no longer finds ${labelOf(ref)}`))];
  }

  /** For what a step cuts off. What the stack deletes anyway is checked as such. */
  async checkAffected(ref: Affected): Promise<CheckedResource[]> {
    return this.toDeleteAs(ref) ? [] : this.readOutsider(ref, 'affected', []);
  }

  private async checkDependents({ dependents }: Inspection): Promise<CheckedResource[]> {
    return (await Promise.all(dependents.map((ref) => this.checkAffected(ref)))).flat();
  }

  private async readRemaining(resource: Resource): Promise<CheckedResource[]> {
    const { context } = this;
    const ref = await realResourceOf(resource, context);
    const inspection = await inspect(context.aws, ref, context.place);
    if (inspection === 'not-found') return [];
    if (inspection === 'no-row') {
      return [{ ref, label: resource.label, effect: 'deleted', facts: await this.factsWithoutRow(resource, ref) }];
    }
    const [facts, dependents] = await Promise.all([
      this.factsWithRow(resource, ref, inspection),
      this.checkDependents(inspection),
    ]);
    // The stack's own things stand or fall by the stack: what it retains is only listed, and a cluster's tag is only a claim.
    const others = dependents
      .filter((dependent) => context.member(dependent.ref)?.disposition !== 'kept')
      .map((dependent) => ({ ...dependent, facts: { ...dependent.facts, cluster: known(null) } }));
    return [{ ref, label: labelOf(ref, inspection.name), effect: 'deleted', facts }, ...others];
  }

  private async factsWithRow(resource: Resource, ref: Ref, inspection: Inspection): Promise<SafetyFacts> {
    const { stack } = resource;
    const { context } = this;
    const { arn, tags, age } = inspection;
    const basics = { cluster: known(null), dataStore: known(dataStoreIn(inspection)) };
    const protection = isKept(tags) ?? settingOf(inspection);
    // A bare resource is its caller's to delete.
    if (!stack)
      return { ...basics, protection: known(protection), owner: known({ is: 'none' }), sameAsRecorded: known(true) };

    const same = async (): Promise<boolean | 'untold'> =>
      CLUSTER_TYPES.includes(ref.type) && (await context.clusters.isReplaced(ref.id))
        ? false
        : isSameAsRecorded(context.aws, stack, context.refOf(resource).id, inspection);
    const [sameAsRecorded, indexedAsKept] = await Promise.all([
      factOf(same),
      factOf(async () => protection ?? ((await isIndexedAsKept(context, { id: ref.id, arn, stack })) ? KEPT : null)),
    ]);
    const isSame = sameAsRecorded.known && sameAsRecorded.value === true;
    const identity = age === 'generated-id' ? age : isSame ? 'same' : 'doubtful';
    const owner = await factOf(() => ownerOfStackResource(context, { ref, stackId: stack.id, tags, identity }));
    return { ...basics, protection: indexedAsKept, owner, sameAsRecorded };
  }

  private async factsWithoutRow(resource: Resource, ref: Ref): Promise<SafetyFacts> {
    const { context } = this;
    const { stack, label } = resource;
    const member = context.memberFor(resource);
    // A bucket's policy, for one, has the bucket's physical id. The bucket's tags are not the policy's.
    const isPartOfSibling = context.tree?.members.some(
      (other) => other.physicalId === ref.id && rowFor(context.refOf(other.resource)),
    );
    const tags = isPartOfSibling ? Promise.resolve({}) : tagsByArn(ref, context);
    const protection = async (): Promise<Protection | null> => {
      const id = isPartOfSibling ? '' : ref.id;
      const [own, indexed] = await Promise.all([
        tags,
        isIndexedAsKept(context, { id, arn: arnOf({ ...ref, id }, context.place), stack }),
      ]);
      if (indexed || hasKeepTag(own)) return KEPT;
      const isDeclared =
        mayDeclareProtection(ref.type, member?.declared ?? {}) &&
        mayDeclareProtection(ref.type, await context.properties(resource));
      return isDeclared ? { by: 'setting', why: 'Its template turns on deletion protection.' } : null;
    };
    const owner = async (): Promise<Owner> =>
      ownerOfStackResource(context, { ref, stackId: stack?.id ?? '', tags: await tags, identity: 'unasked' });
    const uncheckable: Unknown = {
      known: false,
      why: `Unstuck has no way to check ${label} (${ref.type}), which can hold data.`,
    };
    const [protectionFact, ownerFact] = await Promise.all([factOf(protection), factOf(owner)]);
    return {
      protection: protectionFact,
      owner: ownerFact,
      cluster: known(null),
      ...(isDataStore(ref.type)
        ? { sameAsRecorded: uncheckable, dataStore: uncheckable }
        : { sameAsRecorded: known(true), dataStore: known(null) }),
    };
  }

  private async readOutsider(ref: Affected, effect: Effect, identities: Identity[]): Promise<CheckedResource[]> {
    try {
      const inspection = await inspect(this.context.aws, ref, this.context.place);
      if (inspection === 'not-found') return [];
      if (inspection === 'no-row' && effect === 'deleted')
        throw new Error(`Unstuck has no way to check an ${ref.type}`);
      const found = inspection === 'no-row' ? undefined : inspection;
      const [facts, dependents] = await Promise.all([
        this.outsiderFacts(ref, effect, identities, found),
        found && effect === 'deleted' ? this.checkDependents(found) : [],
      ]);
      return [{ ref: { type: ref.type, id: ref.id }, label: labelOf(ref, found?.name), effect, facts }, ...dependents];
    } catch (error) {
      return [unreadable(ref, effect, error)];
    }
  }

  private async outsiderFacts(
    ref: Affected,
    effect: Effect,
    identities: Identity[],
    inspection?: Inspection,
  ): Promise<SafetyFacts> {
    const { context } = this;
    const { tags = {}, vpcId, name, age, startedAt } = inspection ?? {};
    const protection = async (): Promise<Protection | null> => {
      if (!inspection)
        return (await isIndexedAsKept(context, { id: ref.id, arn: arnOf(ref, context.place) })) ? KEPT : null;
      // Deletion protection is against deleting a thing, and not against deleting what it uses.
      return isKept(tags) ?? (effect === 'deleted' ? settingOf(inspection) : null);
    };
    const owner = async (): Promise<Owner> => {
      const account = inspection && parse(inspection.arn).accountId;
      const isForeign = account && account !== context.place.account && ref.ownerHasSay !== false;
      return isForeign
        ? { is: 'other-account', account }
        : ownerOfOutsider(context, this.stackOf, ref, tags, identities);
    };
    const createdAt = (typeof age === 'object' && 'createdAt' in age ? age.createdAt : startedAt)?.getTime();
    // A cluster, and what is in it, have its name among their tags without being its leftovers.
    const cluster = async () =>
      ref.type.startsWith('AWS::EKS::')
        ? null
        : ((await context.clusters.tieOf(tags, { vpcId, name, createdAt })) ?? null);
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
}
