// The middle of a report: what holds what, and how that is known.
import { type Actionable, type Blocker, isActionable } from '../../core/blocker.ts';
import type { Diagnosis } from '../../core/diagnosis.ts';
import { heldIn } from '../../core/held.ts';
import { commandToShow, describeOwner, evidenceToShow, hasTier, isIdNeeded, needsPerson } from '../../core/verdict.ts';
import { capitalised, count, listOf } from '../../core/words.ts';
import { indented, type Line, line, type Report, styled } from './layout.ts';

/** Under one heading. `--json` lists them all. */
const MAX_SHOWN = 50;
const MAX_HELD_NAMED = 4;
const LEFT_BEHIND = 'Left behind';
const THEN = 'Then';

function tierWords({ tier, step, reportOnly }: Blocker): string {
  const unattended = reportOnly || step?.retry || step?.skip ? 'needs no approval' : 'safe to remove';
  return { auto: unattended, approval: 'needs approval', wait: 'being waited for', manual: 'needs a person' }[tier];
}

function titleOf(blocker: Blocker): Line {
  const { id, label, tier, step } = blocker;
  const owner = describeOwner(blocker);
  return line(
    styled('strong', step?.retry ? step.summary : label),
    ...(hasTier(blocker) ? [' ', styled(tier, `(${tierWords(blocker)})`)] : []),
    ...(owner ? [`, ${owner}`] : []),
    // A person who has to deal with it needs its whole id.
    ...(isIdNeeded(blocker) || (needsPerson(blocker) && !step && !label.includes(id)) ? [' ', styled('dim', id)] : []),
  );
}

function describeStep({ label, step }: Actionable): string[] {
  const verb = step.summary.endsWith(` ${label}`) ? step.summary.slice(0, -label.length - 1) : undefined;
  if (step.retry || verb === 'Delete') return [];
  return [`Step: ${verb ? `${verb} it` : step.summary}.`];
}

function detailsOf(blocker: Blocker, evidence: string[], command: string | undefined): Line[] {
  const { link } = blocker;
  const step = isActionable(blocker) ? blocker.step : undefined;
  const sentences = [
    ...evidence,
    ...(step?.notes ?? []),
    ...(isActionable(blocker) ? describeStep(blocker) : []),
    ...(step?.destroys ? ['That destroys the data for good.'] : []),
  ];
  const lead = `${blocker.step?.retry ? 'Once the cause is dealt with, its' : 'Its'} owner could run: `;
  return [
    ...(sentences.length > 0 ? [line([...new Set(sentences)].join(' '))] : []),
    ...(command ? [line(lead, styled('command', command))] : []),
    ...(link && (needsPerson(blocker) || blocker.reportOnly || step?.skip) ? [line(styled('dim', link))] : []),
  ];
}

/** Blockers with the same details stand together, and have them once. */
function entriesOf(blockers: Blocker[], detailsFor: (blocker: Blocker) => Line[]): Line[] {
  const alike = new Map<string, { titles: Line[]; details: Line[] }>();
  for (const blocker of blockers.slice(0, MAX_SHOWN)) {
    const details = detailsFor(blocker);
    const key = JSON.stringify(details);
    alike.set(key, { titles: [...(alike.get(key)?.titles ?? []), titleOf(blocker)], details });
  }
  const hidden = blockers.length - MAX_SHOWN;
  return [
    ...[...alike.values()].flatMap(({ titles, details }) => [...titles, ...indented(details)]),
    ...(hidden > 0
      ? [line(`and ${count(hidden, 'more', 'more')}; `, styled('command', '--json'), ' lists them all')]
      : []),
  ];
}

function headingsIn(diagnosis: Diagnosis): (blocker: Blocker) => string {
  const heldBy = heldIn(diagnosis, MAX_HELD_NAMED);
  return (blocker) => {
    const { step, blocks, reportOnly, kind, hypothetical } = blocker;
    if (step?.retry) return THEN;
    if (blocks.length === 0) return reportOnly ? 'It is stuck on' : LEFT_BEHIND;
    if (reportOnly) return kind === 'hang' ? 'It is still deleting' : 'It failed to delete';
    if (kind === 'export-in-use') return 'Its exports are in use by';
    const { names, predicate } = heldBy(blocker);
    if (names.length === 0) return hypothetical ? 'Its delete would stop at' : 'It cannot be deleted because of';
    return `${capitalised(listOf(names))} ${predicate}`;
  };
}

/** What is true of every blocker is said once. */
function sharedEvidence([first = [], ...others]: string[][]): string[] {
  if (others.length < 2 || others.every((evidence) => evidence.join() === first.join())) return [];
  return first.filter((sentence) => others.every((evidence) => evidence.includes(sentence)));
}

/** A paragraph for each set of things that these blockers hold. */
export function blockerParagraphs(blockers: Blocker[], diagnosis: Diagnosis): Report {
  const headingOf = headingsIn(diagnosis);
  const toShow = evidenceToShow(diagnosis);
  const shared = sharedEvidence(blockers.map(toShow));
  const evidenceOf = (blocker: Blocker): string[] => toShow(blocker).filter((sentence) => !shared.includes(sentence));
  const detailsFor = (blocker: Blocker): Line[] =>
    detailsOf(blocker, evidenceOf(blocker), commandToShow(blocker, diagnosis));
  const groups = new Map<string, Blocker[]>();
  for (const blocker of blockers) {
    const group = groups.get(headingOf(blocker)) ?? [];
    group.push(blocker);
    groups.set(headingOf(blocker), group);
  }
  const lateness = ([title]: [string, unknown]): number => [LEFT_BEHIND, THEN].indexOf(title);
  return [
    ...[...groups]
      .toSorted((a, b) => lateness(a) - lateness(b))
      .map(([title, group]) => [line(title), ...indented(entriesOf(group, detailsFor))]),
    shared.map((sentence) => line(`For all of these: ${sentence}`)),
  ];
}
