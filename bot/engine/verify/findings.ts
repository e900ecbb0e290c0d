// Turns a finding into a blocker. A step gets through only together with the facts about all that it touches.
import { hasProvider } from '../../aws/provider.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { KINDS } from '../../blockers/index.ts';
import {
  type Change,
  type Finding,
  identitiesOf,
  type Kind,
  type ListedRef,
  type SkipProposal,
  withoutStep,
} from '../../blockers/kind.ts';
import { NETWORK_INTERFACE, VPC } from '../../blockers/network/locate.ts';
import { standsForRealThing } from '../../blockers/stack/custom-resource.ts';
import { exists } from '../../blockers/stack/existence.ts';
import { withFailedLookup } from '../../blockers/unknown.ts';
import type { Blocker, Step } from '../../core/blocker.ts';
import { strictestTie } from '../../core/cluster.ts';
import { type Ref, unknownsIn, valueOf } from '../../core/facts.ts';
import { objectionTo, objectionToOwner } from '../../core/rules/checked.ts';
import { hasKeepTag, managerTagIn } from '../../core/tags.ts';
import { inspect } from '../../resources/index.ts';
import type { MergedFinding } from '../discover.ts';
import type { Checker } from './check.ts';
import { KEPT } from './fact.ts';

/** The roles' policies and the manual are made from what a kind declares, so it may propose nothing else. */
function declaringKind({ kind: name, tier, step }: Finding): Kind {
  const kind = KINDS.find((one) => one.name === name);
  const declared = [...(kind?.changes ?? []), ...(kind?.reads ?? [])];
  const actions = step && 'permissions' in step ? step.permissions.flatMap((permission) => permission.actions) : [];
  if (kind?.tiers.includes(tier) && actions.every((action) => declared.includes(action))) return kind;
  throw new Error(`The kind ${name} does not declare this step, which is a fault in Unstuck`);
}

async function checkedSkip({ skip: resource }: SkipProposal, context: DiagnosisContext): Promise<Step> {
  const { label, type, stack } = resource;
  if (!stack) throw new Error(`No stack has ${label}`);
  const abandonsNothing =
    (hasProvider(type) && !standsForRealThing(resource)) || (await exists(resource, context)) === false;
  return {
    summary: `Skip ${label} when the delete is retried`,
    permissions: [],
    impact: 'removes',
    checked: [],
    skip: { stackId: stack.id, logicalId: stack.logicalId, abandonsNothing },
  };
}

/** The check has made this read too, and reports it if it fails. */
async function managerNotes(ref: Ref | ListedRef, { aws, place }: DiagnosisContext): Promise<string[]> {
  const found = 'listed' in ref ? ref.listed : await inspect(aws, ref, place).catch(() => undefined);
  const tag = typeof found === 'object' && managerTagIn(found.tags);
  return tag ? [`Its tags say that another tool manages it (${tag}), which may make it again.`] : [];
}

async function checkedChange(
  change: Change,
  { finding, covers }: MergedFinding,
  context: DiagnosisContext,
  checker: Checker,
): Promise<Step> {
  const {
    run,
    touches: [first, ...others],
    affects,
    ...step
  } = change;
  const interfaces = [...covers]
    .filter((id) => id !== first.id)
    .map((id) => ({ type: NETWORK_INTERFACE, id, ownerHasSay: false as const }));
  const checked = await Promise.all([
    checker.checkTouched(first, identitiesOf(finding)),
    ...others.map((ref) => checker.checkTouched(ref, [])),
    ...[...affects, ...interfaces].map((ref) => checker.checkAffected(ref)),
  ]);
  const notes = [...(step.notes ?? []), ...(context.member(first) ? [] : await managerNotes(first, context))];
  return { ...step, ...(notes.length > 0 && { notes }), checked: checked.flat() };
}

async function checkedStep(
  entry: MergedFinding,
  context: DiagnosisContext,
  checker: Checker,
): Promise<Step | undefined> {
  const { step } = entry.finding;
  if (!step) return undefined;
  const { optIn } = declaringKind(entry.finding);
  return 'skip' in step
    ? checkedSkip(step, context)
    : { ...(await checkedChange(step, entry, context, checker)), optIn };
}

/** For what stays anyway, the stack's record and the tags are good enough to say whose it is. */
function withOwner(finding: Finding, context: DiagnosisContext): Finding {
  const kept = identitiesOf(finding)
    .map((identity) => context.member(identity))
    .find((member) => member?.disposition === 'kept');
  if (kept) return { ...withoutStep(finding, 'manual', `The stack retains it, as ${kept.resource.stack.logicalId}.`) };
  const name = finding.tags?.['aws:cloudformation:stack-name'];
  return name && name !== context.subject.name
    ? { ...finding, evidence: [...finding.evidence, `Its tags name stack ${name}.`] }
    : finding;
}

/** What is only waited for is staying after all, if it is kept, or is a workload that another stack has. */
async function unlessStaying(finding: Finding, checker: Checker): Promise<Finding> {
  if (hasKeepTag(finding.tags ?? {})) return withoutStep(finding, 'manual', KEPT.why);
  if (finding.tier !== 'wait' || !finding.cluster || !finding.runsIn) return finding;
  const owner = await checker.checkOwner(finding, identitiesOf(finding));
  const limit = objectionToOwner(owner);
  return limit?.tier === 'manual' ? withoutStep(finding, 'manual', limit.why) : finding;
}

function blockerFrom({ key, blocks, covers, afterStacks }: MergedFinding, finding: Finding): Blocker {
  const { step, scope, identities, perhapsMadeBy, tags, vpcId, ...description } = finding;
  return {
    ...description,
    key,
    afterStacks,
    blocks: [...blocks],
    covers: covers.size > 0 ? [...covers] : undefined,
    isVpc: finding.type === VPC || undefined,
  };
}

/** Nobody has asked for the delete that it would block, so it has no step, and no command that does the same. */
export function hypotheticalBlocker(entry: MergedFinding, context: DiagnosisContext): Blocker {
  const { finding } = entry;
  return {
    ...blockerFrom(entry, withOwner(finding, context)),
    command: finding.step ? undefined : finding.command,
    hypothetical: true,
  };
}

export async function verifiedBlocker(
  entry: MergedFinding,
  context: DiagnosisContext,
  checker: Checker,
): Promise<Blocker> {
  const { finding } = entry;
  if (entry.afterStacks) return blockerFrom(entry, finding);
  let step: Step | undefined;
  try {
    step = await checkedStep(entry, context, checker);
  } catch (error) {
    return { ...blockerFrom(entry, withFailedLookup(finding)(error)), command: undefined };
  }
  if (!step) {
    const checked = await unlessStaying(withOwner(finding, context), checker).catch(withFailedLookup(finding));
    return blockerFrom(entry, checked);
  }

  const unknown = finding.unknown ?? unknownsIn(step.checked)[0]?.why;
  // What must stay comes with no recipe for destroying it.
  const mustStay = (unknown ?? context.subject.protection ?? step.checked.find(objectionTo)) !== undefined;
  return {
    ...blockerFrom(entry, finding),
    step,
    unknown,
    cluster: strictestTie(step.checked.flatMap(({ facts }) => valueOf(facts.cluster) ?? [])) ?? finding.cluster,
    command: mustStay ? undefined : finding.command,
  };
}
