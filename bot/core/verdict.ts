// The words at the top of a report, in Slack and in a terminal alike.
import { type Blocker, isFirstDelete, isOnlyOrder, type Tier, TIERS } from './blocker.ts';
import { type Diagnosis, type Subject, uncheckedIn } from './diagnosis.ts';
import { NOT_BEING_DELETED } from './rules/permission.ts';
import { isStaying } from './rules/retry.ts';
import { withNameTag } from './tags.ts';
import { clusterNameIn } from './target.ts';
import { count, listOf } from './words.ts';

/** What is in the way. The retry is a step, and a failed look-up is said once, at the top. */
export const causesIn = ({ blockers }: Diagnosis): Blocker[] =>
  blockers.filter((blocker) => !blocker.step?.retry && blocker.kind !== 'unknown' && !isOnlyOrder(blocker));

/** On a live stack nothing is offered. These would need a person even if somebody deleted it. */
export const needsPerson = ({ tier, hypothetical, proposedTier = tier }: Blocker): boolean =>
  (hypothetical ? proposedTier : tier) === 'manual';

/** Whether Unstuck could remove a live stack's blocker has not been checked. */
export const hasTier = (blocker: Blocker): boolean => !blocker.hypothetical || needsPerson(blocker);

/** An ARN that repeats the name adds nothing. */
export function isIdNeeded({ id, label, step }: Blocker): boolean {
  const arnParts = id.startsWith('arn:') ? id.split(/[:/]/).slice(6) : [];
  const isRepeated = arnParts.some((part) => part.length > 1 && label.split(/[ ,:]/).includes(part));
  return !step?.retry && !label.includes(id) && !isRepeated;
}

const TALLY_WORDS: Record<Tier, [one: string, many: string]> = {
  auto: ['safe to remove', 'safe to remove'],
  approval: ['needs approval', 'need approval'],
  wait: ['being waited for', 'being waited for'],
  manual: ['needs a person', 'need a person'],
};

/** "3 blockers, 2 safe to remove, 1 needs approval". Empty if there are none. */
export function tallyOf(diagnosis: Diagnosis): string {
  const causes = causesIn(diagnosis);
  if (causes.length === 0) return '';
  const shares = TIERS.flatMap((tier) => {
    const { length } = causes.filter((one) => one.tier === tier && !one.hypothetical);
    // The next line names them.
    if (length === 0 || (tier === 'manual' && length === causes.length)) return [];
    return causes.length === 1 ? TALLY_WORDS[tier][0] : count(length, ...TALLY_WORDS[tier]);
  });
  return [count(causes.length, 'blocker'), ...shares].join(', ');
}

/** The predicate of a sentence about a subject that nobody is deleting. Nothing if it has no blocker and no cancelled delete. */
export function liveVerdict(diagnosis: Diagnosis): string | undefined {
  const { subject, blockers } = diagnosis;
  if (blockers.some(isFirstDelete)) return 'was not deleted';
  if (subject.cancelled) return 'was not deleted: CloudFormation cancelled the delete for an export in use';
  if (subject.status === 'UPDATE_ROLLBACK_FAILED') return 'could not roll back its update';
  if (blockers.some(({ hypothetical }) => !hypothetical)) return 'could not delete some of its resources';
  const causes = causesIn(diagnosis);
  if (causes.length === 0) return blockers.length > 0 ? 'is live, and could not be checked in full' : undefined;
  const isOnlySlow = causes.every(({ proposedTier }) => proposedTier === 'wait');
  return `is live, and its delete would ${isOnlySlow ? 'have to wait' : 'fail'}`;
}

/** Gives a blocker's evidence without what the top of the report has said. */
export function evidenceToShow(diagnosis: Diagnosis): (blocker: Blocker) => string[] {
  const said = [...uncheckedIn(diagnosis), NOT_BEING_DELETED];
  return ({ evidence }) => evidence.filter((sentence) => !said.includes(sentence));
}

/** What a blocker's owner could run. After a cancelled delete, the report has one command for all the importers. */
export const commandToShow = ({ tier, kind, command }: Blocker, { subject }: Diagnosis): string | undefined =>
  tier === 'manual' && !(kind === 'export-in-use' && subject.cancelled) ? command : undefined;

/** "stack shared-db, Owner: team-data". The stack is left out where the entry names it anyway. */
export function describeOwner({ owner, label, evidence }: Blocker): string {
  const { stack, tags = {} } = owner ?? {};
  const isNamed = [label, ...evidence].some((text) => text.split(/[^-\w]/).includes(stack ?? ''));
  const parts = Object.entries(tags).map(([key, value]) => `${key}: ${value}`);
  return [...(stack && !isNamed ? [`stack ${stack}`] : []), ...parts].join(', ');
}

/** Its step would be possible but for another blocker. */
export const isOnlyHeldBack = (blocker: Blocker): boolean =>
  blocker.tier === 'manual' && blocker.step !== undefined && !isStaying(blocker);

export const forPersonIn = (diagnosis: Diagnosis, most: number): string =>
  listOf(
    causesIn(diagnosis)
      .filter(needsPerson)
      .filter((blocker, _, all) => !isOnlyHeldBack(blocker) || all.every(isOnlyHeldBack))
      .map(({ label }) => label),
    most,
  );

/** Gives a target's name, with its region if these targets are in several. */
export function namesAmong(diagnoses: Diagnosis[]): (diagnosis: Diagnosis) => string {
  const showsRegion = new Set(diagnoses.map(({ subject }) => subject.region)).size > 1;
  return ({ subject }) => (showsRegion ? `${shownName(subject)} in ${subject.region}` : shownName(subject));
}

/** The words that point a command at it. A deleted stack and a cluster are only found by ARN. */
export function targetsFor({ type, id, name, phase, parts }: Subject): string[] {
  if (!parts) return [type === 'stack' && phase !== 'deleted' ? name : id];
  const isVpcRefused = parts.some((part) => part.id === id && part.phase === 'failed');
  const isMeantToGo = (part: Subject): boolean => (isVpcRefused ? part.id === id : part.phase === 'failed');
  return parts.filter((part) => part.type === 'cluster' || isMeantToGo(part)).map((part) => part.id);
}

/** The start of a sentence that goes on with the command for clusters that EKS does not know. */
export function ifClustersAreGone(arns: string[]): string {
  const names = listOf(arns.map(clusterNameIn), Infinity);
  return `If ${names} ${arns.length > 1 ? 'are deleted EKS clusters' : 'is a deleted EKS cluster'}`;
}

/** An EC2 id comes with its Name tag. */
export const shownName = ({ type, name, tags }: Subject): string =>
  type === 'stack' || type === 'cluster' ? name : withNameTag(name, tags);

/** The stacks for an `unstuck delete` of a live stack: its importers, and then itself. None if it cannot go that way. */
export function stacksToDelete(diagnosis: Diagnosis): string[] {
  const { subject, blockers } = diagnosis;
  if (subject.type !== 'stack' || subject.phase !== 'live' || subject.protection) return [];
  const importers = blockers.filter(({ kind }) => kind === 'export-in-use').map(({ id, owner }) => owner?.stack ?? id);
  const stays = (blocker: Blocker): boolean =>
    needsPerson(blocker) && !importers.includes(blocker.owner?.stack ?? blocker.id);
  return subject.cancelled || !causesIn(diagnosis).some(stays) ? [...new Set([...importers, subject.name])] : [];
}
