// The plan of `unstuck delete`: whether it can go ahead, and then each stack in its order.
import type { Blocker } from '../../core/blocker.ts';
import { warningsOf } from '../../core/offer.ts';
import { labelWithId } from '../../core/remnants.ts';
import { dataStoresIn, describeDataStore } from '../../core/retry.ts';
import { canGo, destroysData, holdingBack, type PlannedStack, stepsOf } from '../../core/teardown.ts';
import { isOnlyHeldBack, namesAmong } from '../../core/verdict.ts';
import { count, listOf } from '../../core/words.ts';
import type { PassedOver } from '../../engine/chosen/matching.ts';
import { nameIn } from '../../engine/verify/owner.ts';
import { stepLines } from '../consent.ts';
import { blockerParagraphs } from './blockers.ts';
import { runLine } from './commands.ts';
import type { Invocation } from './diagnoses.ts';
import { placeLine, uncheckedLines } from './diagnosis.ts';
import { indented, type Line, line, type Report, styled } from './layout.ts';

/** `held`: a `manual` blocker holds one of the stacks. */
export type PlanVerdict = 'held' | 'dry-run' | 'needs-destroy-data' | 'ready';

const MAX_REASONS = 3;

const isDeleted = ({ diagnosis }: PlannedStack): boolean => diagnosis.subject.phase === 'deleted';

/** Without the steps that only these hold back. */
function causesFor(stack: PlannedStack): Blocker[] {
  const holding = holdingBack(stack);
  const causes = holding.filter((blocker) => !isOnlyHeldBack(blocker));
  return (causes.length > 0 ? causes : holding).filter(({ kind }) => kind !== 'unknown');
}

function topLines(stacks: PlannedStack[], verdict: PlanVerdict, { choiceWords, options }: Invocation): Line[] {
  const existing = stacks.filter((stack) => !isDeleted(stack));
  const all = count(existing.length, 'stack');
  if (verdict === 'held') {
    const held = stacks.filter((stack) => !canGo(stack));
    const labels = [...new Set(held.flatMap(causesFor).map(({ label }) => label))];
    const names = listOf(
      held.map(({ diagnosis }) => diagnosis.subject.name),
      3,
    );
    return [
      line(styled('strong', `Nothing is deleted, because ${names} cannot go.`)),
      ...(labels.length > 0 ? [line(`Needs a person: ${listOf(labels, 3)}.`)] : []),
    ];
  }
  const hasData = stacks.some(destroysData);
  // Pasted where the credentials are another account's, a command with --yes would delete namesakes unseen.
  const next = [
    runLine(['delete', ...choiceWords], options),
    line('That asks first. To skip the question, add ', styled('command', hasData ? '--yes --destroy-data' : '--yes')),
  ];
  if (verdict === 'needs-destroy-data')
    return [line(styled('strong', `Nothing is deleted, because deleting ${all} would destroy data.`)), ...next];
  const hasWork = existing.length > 0 || stacks.some((stack) => stepsOf(stack).length > 0);
  const words =
    existing.length > 0 ? `${all} can be deleted` : `${count(stacks.length, 'stack is', 'stacks are')} deleted already`;
  return [
    line(styled('strong', `${words}${hasData ? ', which destroys data' : ''}.`)),
    ...(verdict === 'dry-run' && hasWork ? next : []),
  ];
}

function orderLines({ after }: PlannedStack): Line[] {
  const reasons = [...new Set(after.map(({ why }) => why))];
  const namesFor = (why?: string): string[] =>
    after.filter((one) => why === undefined || one.why === why).map(({ first }) => nameIn(first));
  if (reasons.length > MAX_REASONS) return [line(`After ${listOf(namesFor())}.`)];
  return reasons.map((why) =>
    line(`After ${listOf(namesFor(why))}, ${namesFor(why).length > 1 ? 'each of which' : 'which'} ${why}.`),
  );
}

/** `isNew` is true once for each blocker, so that what holds several stacks is listed with the first. */
function stackLines(stack: PlannedStack, isNew: (blocker: Blocker) => boolean, showsRegion: boolean): Line[] {
  const { diagnosis, stage, wouldDelete, clusters, retained } = stack;
  const { name, status, phase, region } = diagnosis.subject;
  const facts = [
    ...(isDeleted(stack) ? [] : [count(wouldDelete.length, 'resource')]),
    ...(phase === 'live' ? [] : [status]),
    ...(showsRegion ? [region] : []),
  ];
  const steps = stepsOf(stack);
  const deletion = steps.find(({ step }) => step.retry);
  const others = diagnosis.blockers.filter((blocker) => !blocker.afterStacks && !blocker.reportOnly && isNew(blocker));
  const waits = others.filter(({ tier, step }) => tier === 'wait' && !step);
  const holding = holdingBack(stack);
  const staying = others
    .filter((blocker) => blocker.tier === 'manual' && !holding.includes(blocker) && !isOnlyHeldBack(blocker))
    .map(({ label }) => label);
  const warnings = deletion
    ? warningsOf(deletion).filter((sentence) => /^(Not checked|It stopped)/.test(sentence))
    : [];
  return [
    line(`${stage}. `, styled('strong', name), `: ${facts.join(', ')}`),
    ...indented([
      ...orderLines(stack),
      ...dataStoresIn(wouldDelete).map((store) => line(styled('manual', 'Destroys'), ` ${describeDataStore(store)}.`)),
      ...clusters.map((label) => line(`Deletes ${label}. Whatever that leaves behind is looked for once it has gone.`)),
      ...steps
        .filter((step) => !step.step.retry && (others.includes(step) || isNew(step)))
        .flatMap((step) => stepLines(step, 'In the way: ')),
      ...waits.map(({ label, evidence }) => line(`Waits for ${label}. ${evidence.at(-1) ?? ''}`)),
      ...(staying.length > 0 ? [line(`Stays, and needs a person: ${listOf(staying)}.`)] : []),
      ...(retained.length > 0 ? [line(`Retained: ${listOf(retained.map(labelWithId), Infinity)}.`)] : []),
      ...warnings.map((sentence) => line(sentence)),
    ]),
  ];
}

export function planReport(
  stacks: PlannedStack[],
  verdict: PlanVerdict,
  passedOver: PassedOver[],
  invocation: Invocation,
): Report {
  const seen = new Set<string>();
  const isNewIn =
    ({ diagnosis: { subject } }: PlannedStack) =>
    ({ key }: Blocker): boolean =>
      !seen.has(`${subject.region} ${key}`) && seen.add(`${subject.region} ${key}`).size > 0;
  const subjects = stacks.map(({ diagnosis }) => diagnosis.subject);
  const showsRegion = new Set(subjects.map(({ region }) => region)).size > 1;
  const nameOf = namesAmong(stacks.map(({ diagnosis }) => diagnosis));
  const held = stacks.flatMap((stack) => {
    const causes = causesFor(stack).filter(isNewIn(stack));
    const title = line(styled('strong', `Stack ${nameOf(stack.diagnosis)} cannot go`));
    return causes.length > 0 ? [[title], ...blockerParagraphs(causes, stack.diagnosis)] : [];
  });
  const listed = stacks.filter((stack) => !isDeleted(stack) || stack.diagnosis.blockers.length > 0);
  const gone = stacks.filter((stack) => !listed.includes(stack)).map(({ diagnosis }) => diagnosis.subject.name);
  const isParallel = new Set(listed.map(({ stage }) => stage)).size < listed.length;
  return [
    uncheckedLines(stacks.map(({ diagnosis }) => diagnosis)),
    [...topLines(stacks, verdict, invocation), placeLine(subjects)],
    ...held,
    isParallel ? [line('Stacks with the same number do not wait for each other.')] : [],
    ...listed.map((stack) => stackLines(stack, isNewIn(stack), showsRegion)),
    [
      ...(gone.length > 0 ? [line(`Deleted already: ${listOf(gone, 10)}.`)] : []),
      ...(passedOver.length > 0
        ? [line(`Passed over, since only an exact name chooses them: ${listOf(passedOver.map(({ name }) => name))}.`)]
        : []),
    ],
  ];
}
