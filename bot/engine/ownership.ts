// Adds to each finding the facts that the rules need about whose it is.
import pMap from 'p-map';
import { describeFailure } from '../aws/errors.ts';
import { type OwnerLookup, ownerLookup } from '../aws/stack-index.ts';
import type { Member } from '../aws/stack-tree.ts';
import { describeStack } from '../aws/stacks.ts';
import type { Finding, Identity } from '../blockers/kind.ts';
import type { DiagnosisContext } from '../blockers/context.ts';
import { ABANDONED } from '../blockers/stack/abandoned.ts';
import type { Blocker } from '../core/blocker.ts';
import { keepTagIn, STACK_TAG } from '../core/tags.ts';
import type { MergedFinding } from './search.ts';

/** Keeps memory flat when thousands of blockers each need a look-up. */
const LOOKUPS_AT_ONCE = 20;

const identitiesOf = ({ identities, id }: Finding): Identity[] => identities ?? [{ id }];

const membersOf = (finding: Finding, context: DiagnosisContext): Member[] =>
  identitiesOf(finding).flatMap((identity) => context.member(identity) ?? []);

/** Drops what the stack has yet to delete itself, and folds what it abandoned into the entry that it has as such. */
export function outsiders(merged: MergedFinding[], context: DiagnosisContext): MergedFinding[] {
  const abandoned = new Map(
    merged.filter(({ finding }) => finding.kind === ABANDONED).map((entry) => [entry.finding.id, entry]),
  );
  return merged.filter((entry) => {
    const members = membersOf(entry.finding, context);
    if (
      members.some(({ disposition }) => disposition === 'pending') &&
      !members.some(({ disposition }) => disposition === 'kept')
    )
      return false;
    // A rule inside an abandoned group is a thing of its own.
    const twin = entry.finding.partOf
      ? undefined
      : members.map(({ physicalId }) => abandoned.get(physicalId)).find(Boolean);
    if (!twin || twin === entry) return true;
    entry.blocks.forEach((id) => twin.blocks.add(id));
    entry.covers.forEach((id) => twin.covers.add(id));
    const { workloadIn, protection, tier, evidence } = entry.finding;
    const leaving = tier === 'wait' && !entry.finding.cluster ? { tier, evidence } : {};
    twin.finding = { ...twin.finding, ...leaving, workloadIn, protection: twin.finding.protection ?? protection };
    return false;
  });
}

async function otherStackOf(
  finding: Finding,
  context: DiagnosisContext,
  ownerOf: OwnerLookup,
): Promise<Blocker['otherStack']> {
  const owners = await Promise.all([...new Set(identitiesOf(finding).map(({ id }) => id))].map(ownerOf));
  // The tag covers what CloudFormation knows by another id, such as a group by its name.
  const tagged = finding.tags?.[STACK_TAG];
  const others = [...owners, tagged === context.subject.id ? undefined : tagged]
    .filter((id) => id !== undefined)
    .filter((id) => !context.tree?.stacks.some(({ StackId }) => StackId === id));
  for (const id of new Set(others)) {
    const owner = await describeStack(context.aws, id);
    if (!owners.includes(id) && (owner?.StackStatus ?? 'DELETE_COMPLETE') === 'DELETE_COMPLETE') continue;
    return { name: owner?.StackName ?? id, deleting: owner?.StackStatus === 'DELETE_IN_PROGRESS' };
  }
  return undefined;
}

/** For what stays anyway, the tag is good enough to say whose it is. */
function stackNamedByTag({ tags = {} }: Finding, context: DiagnosisContext): string[] {
  const name = tags['aws:cloudformation:stack-name'];
  return name && name !== context.subject.name ? [`Its tags name stack ${name}.`] : [];
}

async function toBlocker(
  { key, finding, blocks, covers }: MergedFinding,
  context: DiagnosisContext,
  hypothetical: boolean,
  ownerOf: OwnerLookup,
): Promise<Blocker> {
  const { step, scope, identities, tags, vpcId, createdAt, holdsStack, ...facts } = finding;
  const kept = membersOf(finding, context).find(({ disposition }) => disposition === 'kept');
  const blocker: Blocker = {
    ...facts,
    key,
    blocks: [...blocks],
    covers: covers.size > 0 ? [...covers] : undefined,
    protection:
      (kept && `The stack retains it, as ${kept.resource.stack.logicalId}.`) ?? facts.protection ?? keepTagIn(tags),
  };
  // What must stay comes with no recipe for destroying it.
  const mustStay = hypothetical || (blocker.protection ?? blocker.unknown ?? context.subject.protection) !== undefined;
  if (step && mustStay) blocker.command = undefined;
  if (hypothetical) return { ...blocker, hypothetical };
  if (step) {
    const { run, ...data } = step;
    blocker.step = data;
  }
  // A workload that is only waited for is staying after all, if another stack has it.
  const mayGo = step !== undefined || (finding.cluster !== undefined && finding.workloadIn !== undefined);
  if (!mayGo || finding.tier === 'manual')
    return { ...blocker, evidence: [...facts.evidence, ...stackNamedByTag(finding, context)] };
  try {
    const [cluster, otherStack] = await Promise.all([
      facts.cluster ?? (tags && context.clusters.tieOf(tags, { vpcId, createdAt })),
      otherStackOf(finding, context, ownerOf),
    ]);
    return { ...blocker, cluster, otherStack };
  } catch (error) {
    return { ...blocker, unknown: describeFailure(error) };
  }
}

export function toBlockers(
  merged: MergedFinding[],
  context: DiagnosisContext,
  hypothetical: boolean,
): Promise<Blocker[]> {
  const ownerOf = ownerLookup(context.aws, merged.filter(({ finding }) => finding.step).length);
  return pMap(merged, (entry) => toBlocker(entry, context, hypothetical, ownerOf), { concurrency: LOOKUPS_AT_ONCE });
}
