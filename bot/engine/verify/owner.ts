// Whose a resource is. CloudFormation is asked, since its tags are not always there, and the tags cover what it forgets.
import pMap from 'p-map';
import { recordOf, wasRetainedByUpdate } from '../../aws/stack-history.ts';
import type { OwnerLookup } from '../../aws/stack-index.ts';
import { type Member, readTree } from '../../aws/stack-tree.ts';
import {
  byLatestChange,
  describeStack,
  hasResource,
  type KnownStack,
  listResources,
  newestStacks,
  stackOwning,
} from '../../aws/stacks.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import type { Identity } from '../../blockers/kind.ts';
import { identityOf } from '../../blockers/owners/owner.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { Owner, Ref } from '../../core/facts.ts';
import { LOGICAL_ID_TAG, STACK_TAG, type Tags } from '../../core/tags.ts';
import { rowFor } from '../../resources/index.ts';
import type { Affected } from '../../resources/row.ts';

const NOBODY: Owner = { is: 'none' };
const THIS_STACK: Owner = { is: 'this-stack' };
const MAX_STACKS_SEARCHED = 20;
const STACKS_AT_ONCE = 4;

export const nameIn = (stackId: string): string => stackId.split('/')[1] ?? stackId;

const isDeleted = (stack?: KnownStack): boolean => (stack?.StackStatus ?? 'DELETE_COMPLETE') === 'DELETE_COMPLETE';

async function otherStack({ aws }: DiagnosisContext, stackId: string): Promise<Owner> {
  const status = (await describeStack(aws, stackId))?.StackStatus;
  return { is: 'other-stack', stack: nameIn(stackId), deleting: status === 'DELETE_IN_PROGRESS' };
}

export async function firstOwnerAmong(
  context: DiagnosisContext,
  stackIds: string[],
  owns: (stackId: string) => Promise<boolean>,
): Promise<Owner | undefined> {
  const answers = await pMap(stackIds, (id) => owns(id), { concurrency: STACKS_AT_ONCE });
  const owner = stackIds.find((_, index) => answers[index]);
  return owner === undefined ? undefined : otherStack(context, owner);
}

/** An Auto Scaling group, for one, passes its tags on to what it makes. */
const makerIn = (members: Member[], type: string, tags: Tags): Member | undefined =>
  members.find(
    ({ resource: { stack, type: makerType } }) =>
      stack.id === tags[STACK_TAG] && stack.logicalId === tags[LOGICAL_ID_TAG] && makerType !== type,
  );

/** What has outlived its stack was retained, unless the stack's record shows otherwise. That record lasts 90 days. */
async function afterDeletedStack(
  { aws }: DiagnosisContext,
  stackId: string,
  { type, id }: Ref,
  tags: Tags,
): Promise<Owner> {
  const retained: Owner = { is: 'retained', stack: nameIn(stackId) };
  const stack = await describeStack(aws, stackId);
  const members = stack
    ? (await readTree(aws, stack)).members.filter(({ resource }) => resource.stack.id === stackId)
    : [];
  const member = members.find(({ physicalId }) => physicalId === id) ?? makerIn(members, type, tags);
  return !member || member.disposition === 'kept' ? retained : NOBODY;
}

/** The owner of something that is not among what the stack has yet to delete. `identities` are what it goes with. */
export async function ownerOfOutsider(
  context: DiagnosisContext,
  stackOf: OwnerLookup,
  ref: Affected,
  tags: Tags,
  identities: Identity[],
): Promise<Owner> {
  const { ownerHasSay = () => Promise.resolve(true) } = ref;
  if (ownerHasSay === false) return NOBODY;
  const kept = [ref, ...identities]
    .map((identity) => context.member(identity))
    .find((member) => member?.disposition === 'kept');
  if (kept) return { is: 'retained', stack: nameIn(kept.resource.stack.id) };

  const inStack = async (stackId: string): Promise<Owner> => {
    if (!(await ownerHasSay(stackId))) return NOBODY;
    const tree = context.otherChosen.treeWith(stackId);
    const maker = tree && makerIn(tree.members, ref.type, tags);
    const goesWith = context.otherChosen
      .rootsDeleting([ref, ...identities, ...(maker ? [identityOf(maker)] : [])])
      .find((rootId) => rootId === tree?.root.StackId);
    return goesWith
      ? { is: 'other-stack', stack: nameIn(stackId), deleting: true, goesWith }
      : otherStack(context, stackId);
  };
  const ids = new Set([ref, ...identities].map(({ id }) => id));
  for (const stackId of new Set(await Promise.all([...ids].map((id) => stackOf(id))))) {
    if (stackId && !context.isOwnStack(stackId)) return inStack(stackId);
  }

  const tagged = tags[STACK_TAG];
  if (tagged === undefined || context.member(ref)) return NOBODY;
  if (context.isOwnStack(tagged) || tagged === context.subject.id) {
    const maker = makerIn(context.tree?.members ?? [], ref.type, tags);
    if (maker && maker.disposition !== 'kept') return NOBODY;
    return (await wasRetainedByUpdate(context.aws, tagged, ref.id))
      ? { is: 'retained', stack: nameIn(tagged) }
      : NOBODY;
  }
  if (isDeleted(await describeStack(context.aws, tagged))) return afterDeletedStack(context, tagged, ref, tags);
  return inStack(tagged);
}

/** Physical ids are unique only within a type: a table, a function and a role can all be called `orders`. */
const declares = ({ aws }: DiagnosisContext, stackId: string, ref: Ref): Promise<boolean> =>
  hasResource(aws, stackId, rowFor(ref)?.types ?? [ref.type], ref.id);

/** CloudFormation names only one stack for a physical id, which may be the doomed one. So the likeliest others are read. */
async function stacksChangedSince({ aws }: DiagnosisContext, stackId: string): Promise<string[]> {
  const since = Number((await describeStack(aws, stackId))?.CreationTime);
  return byLatestChange((await newestStacks(aws, 'live')).stacks)
    .filter(({ CreationTime, LastUpdatedTime = CreationTime }) => Number(LastUpdatedTime) >= since)
    .slice(0, MAX_STACKS_SEARCHED)
    .map(({ StackId = '' }) => StackId);
}

/** An import comes after the first stack has let go of a resource. So what a stack retained later is another resource. */
async function wasRetainedSince(
  { aws }: DiagnosisContext,
  deletedStackId: string,
  ref: Ref,
  stack: StackResource['stack'],
): Promise<boolean> {
  const retained =
    (await describeStack(aws, deletedStackId)) &&
    (await listResources(aws, deletedStackId)).find(
      ({ PhysicalResourceId, ResourceType }) => PhysicalResourceId === ref.id && ResourceType === ref.type,
    );
  return retained !== undefined && Number(retained.LastUpdatedTimestamp) > (await recordOf(aws, stack, ref.id)).at;
}

export interface StackResource {
  ref: Ref;
  stack: NonNullable<Resource['stack']>;
  tags: Tags;
  /** What its own service shows. `unasked` is for a type with no row, where the tag index is check enough. */
  identity: 'generated-id' | 'same' | 'doubtful' | 'unasked';
}

/** The owner of what has the physical id of one of the stack's resources. */
export async function ownerOfStackResource(
  context: DiagnosisContext,
  { ref, stack, tags, identity }: StackResource,
): Promise<Owner> {
  const stackId = stack.id;
  const tagged = tags[STACK_TAG];
  const isOwn = (id: string): boolean => id === stackId || context.isOwnStack(id);
  if (tagged !== undefined && isOwn(tagged)) return THIS_STACK;
  if (tagged !== undefined) {
    const isLive = !isDeleted(await describeStack(context.aws, tagged));
    // An imported resource can keep the tags of its first stack, and a secret's policy only borrows the secret's.
    if (isLive && (identity === 'doubtful' || (await declares(context, tagged, ref))))
      return otherStack(context, tagged);
    if (
      !isLive &&
      (identity === 'doubtful' || (identity === 'unasked' && (await wasRetainedSince(context, tagged, ref, stack))))
    )
      return { is: 'retained', stack: nameIn(tagged) };
  }
  if (identity === 'unasked' || identity === 'generated-id') return THIS_STACK;

  const named = await stackOwning(context.aws, ref.id);
  const candidates = [
    ...(named ? [named] : []),
    ...(identity === 'doubtful' ? await stacksChangedSince(context, stackId) : []),
  ];
  const others = candidates.filter((id) => !isOwn(id));
  return (await firstOwnerAmong(context, others, (id) => declares(context, id, ref))) ?? THIS_STACK;
}
