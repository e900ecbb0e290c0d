// The report on one target: the verdict and the next command, and then the evidence.
import { type Blocker, isActionable, isFirstDelete, isOnlyOrder } from '../../core/blocker.ts';
import { type Diagnosis, notChecked, type Resource, type Subject, uncheckedIn } from '../../core/diagnosis.ts';
import { describeRemnants } from '../../core/remnants.ts';
import { durationOf } from '../../core/time.ts';
import {
  forPersonIn,
  ifClustersAreGone,
  liveVerdict,
  shownName,
  stacksToDelete,
  tallyOf,
  targetsFor,
} from '../../core/verdict.ts';
import { capitalised, listOf } from '../../core/words.ts';
import type { CommonOptions } from '../session.ts';
import { blockerParagraphs } from './blockers.ts';
import { runLine } from './commands.ts';
import { type Line, line, type Report, styled } from './layout.ts';

const NESTED_STACK = 'AWS::CloudFormation::Stack';

/** For a live stack that was looked at for the sake of one resource. */
const focusOf = ({ subject, resources: [first] }: Diagnosis): string | undefined =>
  subject.type === 'stack' && first && !first.stack && first.id !== subject.id ? `holds its ${first.label}` : undefined;

function stateOf(diagnosis: Diagnosis): string {
  const { subject, blockers } = diagnosis;
  const isClear = blockers.length === 0;
  switch (subject.phase) {
    case 'live':
      return (
        liveVerdict(diagnosis) ??
        `is live, and Unstuck finds nothing that ${focusOf(diagnosis) ?? 'would block its delete'}`
      );
    case 'deleting':
      return isClear ? 'is being deleted, and Unstuck finds nothing in its way so far' : 'is being deleted';
    case 'failed':
      if (subject.type === 'stack') return 'could not be deleted';
      return isClear ? 'has nothing that holds it, and is yours to delete' : 'cannot be deleted';
    case 'rollback-failed':
      return 'could not be rolled back';
    case 'deleted':
      if (subject.type !== 'stack') return isClear ? 'does not exist' : 'does not exist, but left things behind';
      return `${subject.forced ? 'was deleted by force' : 'is deleted'}${isClear ? '' : ', but left things behind'}`;
  }
}

export function verdictOn(diagnosis: Diagnosis, name = shownName(diagnosis.subject)): Line {
  const { type, cancelled } = diagnosis.subject;
  const tally = cancelled ? '' : tallyOf(diagnosis);
  const noun = type === 'resource' ? '' : `${capitalised(type)} `;
  return line(styled('strong', `${noun}${name} ${stateOf(diagnosis)}${tally && `: ${tally}`}`));
}

export const placeLine = (subjects: Pick<Subject, 'account' | 'region'>[], status?: string): Line => {
  const parts = [...subjects.map(({ account }) => account), ...subjects.map(({ region }) => region), status ?? []];
  return line(styled('dim', [...new Set(parts.flat())].join(' · ')));
};

/** Each look-up that failed, once, unless it has been `said`. */
export const uncheckedLines = (diagnoses: Diagnosis[], said: string[] = []): Line[] =>
  [...new Set(diagnoses.flatMap(uncheckedIn))]
    .filter((why) => !said.includes(why))
    .map((why) => line(styled('manual', notChecked(why))));

export function personLines(diagnosis: Diagnosis): Line[] {
  const labels = forPersonIn(diagnosis, 3);
  return labels ? [line(`Needs a person: ${labels}.`)] : [];
}

/** A person can vouch for a cluster that EKS no longer knows, by giving its ARN. `words` make the same choice again. */
export function unknownClusterLines(diagnoses: Diagnosis[], words: string[], options: CommonOptions): Line[] {
  const arns = [...new Set(diagnoses.flatMap(({ unknownClusters = [] }) => unknownClusters))].filter(
    (arn) => !words.includes(arn),
  );
  if (arns.length === 0) return [];
  const flagsAt = words.findIndex((word) => word.startsWith('--'));
  const withArns = words.toSpliced(flagsAt < 0 ? words.length : flagsAt, 0, ...arns);
  return [line(`${ifClustersAreGone(arns)}, say so by ARN.`), runLine(['fix', ...withArns], options)];
}

export const canBeFixed = ({ blockers }: Diagnosis): boolean =>
  blockers.some((blocker) => isActionable(blocker) || blocker.tier === 'wait');

/** What to do after a diagnosis that has changed nothing. */
export function nextLines(diagnosis: Diagnosis, options: CommonOptions): Line[] {
  const { subject, blockers } = diagnosis;
  if (canBeFixed(diagnosis))
    return [runLine(['fix', ...targetsFor(subject)], options, subject.region), ...personLines(diagnosis)];
  const stacks = blockers.length > 0 || subject.cancelled ? stacksToDelete(diagnosis) : [];
  if (stacks.length === 0 || !blockers.every(({ hypothetical }) => hypothetical)) return personLines(diagnosis);
  return [runLine(['delete', ...stacks, ...(subject.cancelled ? [] : ['--dry-run'])], options, subject.region)];
}

/** A failure that nothing holds would otherwise go unmentioned. */
function unheldFailures({ resources, blockers }: Diagnosis): string[] {
  const held = new Set(blockers.flatMap(({ blocks }) => blocks));
  const isUnheld = ({ id, type, stack }: Resource): boolean =>
    stack?.status === 'DELETE_FAILED' && !held.has(id) && type !== NESTED_STACK;
  // After a failed look-up, nobody knows that nothing holds it.
  if (blockers.some(({ unknown }) => unknown)) return [];
  return resources.filter(isUnheld).map(({ label, stack }) => {
    const said = stack?.reason ? ` AWS said: ${stack.reason}` : '';
    return `${capitalised(label)} failed to delete, but Unstuck finds nothing that holds it now.${said}`;
  });
}

/** What CloudFormation is at work on, where no entry says so. */
function underway({ resources, blockers }: Diagnosis, now: number): string[] {
  const reported = new Set(blockers.map(({ id }) => id));
  const deleting = resources.flatMap(({ id, type, label, stack }) =>
    stack?.status === 'DELETE_IN_PROGRESS' && type !== NESTED_STACK && !reported.has(id)
      ? [`${label} (for ${durationOf(Math.max(0, now - stack.since))})`]
      : [],
  );
  return deleting.length > 0 ? [`CloudFormation is deleting ${listOf(deleting)}.`] : [];
}

const adviceOn = ({ prevention }: Diagnosis): string[] => (prevention ? [`Next time: ${prevention}`] : []);

function closing(diagnosis: Diagnosis): string[] {
  const { subject, blockers } = diagnosis;
  const remnants = describeRemnants(diagnosis);
  if (subject.phase === 'deleted' && blockers.length + remnants.length === 0) return ['Nothing is left.'];
  const cost = blockers.filter(isActionable).reduce((sum, { monthlyCost = 0 }) => sum + monthlyCost, 0);
  return [
    ...remnants,
    ...(cost > 0 ? [`What can be removed costs about $${Math.ceil(cost)} a month, at us-east-1 list prices.`] : []),
    ...adviceOn(diagnosis),
  ];
}

const asLines = (sentences: string[]): Line[] => sentences.map((sentence) => line(sentence));

/** A delete that is not started because of the other entries adds nothing to them. */
function listedIn({ blockers }: Diagnosis): Blocker[] {
  const isHeld = blockers.some((blocker) => blocker.tier === 'manual' && !isFirstDelete(blocker));
  return blockers.filter(
    (blocker) => blocker.kind !== 'unknown' && !isOnlyOrder(blocker) && !(isHeld && isFirstDelete(blocker)),
  );
}

/** All that follows the verdict, without what the reports on `shown` have said, nor any sentence on `deniedActions`. */
export function evidenceOn(
  diagnosis: Diagnosis,
  now: number,
  shown: Diagnosis[] = [],
  deniedActions: string[] = [],
): Report {
  const essenceOf = ({ key, tier, evidence }: Blocker): string => JSON.stringify([key, tier, evidence]);
  const known = new Set(
    shown.flatMap(({ subject, blockers }) =>
      subject.region === diagnosis.subject.region ? blockers.map(essenceOf) : [],
    ),
  );
  const blockers = listedIn(diagnosis)
    .filter((blocker) => !known.has(essenceOf(blocker)))
    .map((blocker) => ({
      ...blocker,
      evidence: blocker.evidence.filter((sentence) => !deniedActions.some((action) => sentence.includes(action))),
    }));
  const said = shown.flatMap((other) =>
    other.subject.id === diagnosis.subject.id ? [...unheldFailures(other), ...closing(other)] : adviceOn(other),
  );
  const isNews = (sentence: string): boolean => !said.includes(sentence);
  return [
    asLines([...unheldFailures(diagnosis), ...underway(diagnosis, now)].filter(isNews)),
    ...blockerParagraphs(blockers, diagnosis),
    asLines(closing(diagnosis).filter(isNews)),
  ];
}

export function diagnosisReport(diagnosis: Diagnosis, next: Line[], now: number): Report {
  const { subject } = diagnosis;
  return [
    uncheckedLines([diagnosis]),
    [verdictOn(diagnosis), ...next, placeLine([subject], subject.status)],
    ...evidenceOn(diagnosis, now),
  ];
}
