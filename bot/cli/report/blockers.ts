// The middle of a report: what holds what, and how that is known.
import { type Blocker, isActionable } from '../../core/blocker.ts';
import type { Diagnosis } from '../../core/diagnosis.ts';
import { heldIn } from '../../core/held.ts';
import { describeOwner, evidenceToShow, needsPerson } from '../../core/verdict.ts';
import { capitalised, count, listOf } from '../../core/words.ts';
import { indented, type Line, line, type Report, styled } from './layout.ts';

/** Under one heading. `--json` lists them all. */
const MAX_SHOWN = 50;
const MAX_HELD_NAMED = 4;
const LEFT_BEHIND = 'Left behind';
const THEN = 'Then';

function tierWords(blocker: Blocker): string {
  const { tier, proposedTier, step, hypothetical, reportOnly } = blocker;
  if (hypothetical && !needsPerson(blocker)) return proposedTier === 'wait' ? 'going by itself' : 'may be removable';
  const unattended = reportOnly || step?.retry || step?.skip ? 'needs no approval' : 'safe to remove';
  return { auto: unattended, approval: 'needs approval', wait: 'being waited for', manual: 'needs a person' }[tier];
}

function titleOf(blocker: Blocker): Line {
  const { id, label, tier, step } = blocker;
  const owner = describeOwner(blocker);
  const name = step?.retry ? step.summary : label;
  const needsId = !step?.retry && !label.includes(id);
  return line(
    styled('strong', name),
    ' ',
    styled(tier, `(${tierWords(blocker)})`),
    ...(owner ? [`, ${owner}`] : []),
    ...(needsId ? [' ', styled('dim', id)] : []),
  );
}

function detailsOf(blocker: Blocker, evidence: string[]): Line[] {
  const { label, command, link, tier } = blocker;
  const step = isActionable(blocker) ? blocker.step : undefined;
  const isObvious = step?.retry !== undefined || step?.summary === `Delete ${label}`;
  const sentences = [
    ...evidence,
    ...(step?.notes ?? []),
    ...(step && !isObvious ? [`Step: ${step.summary}.`] : []),
    ...(step?.destroys ? ['That destroys the data for good.'] : []),
  ];
  const lead = `${blocker.step?.retry ? 'Once the cause is dealt with, its' : 'Its'} owner could run: `;
  return [
    ...(sentences.length > 0 ? [line([...new Set(sentences)].join(' '))] : []),
    ...(tier === 'manual' && command ? [line(lead, styled('command', command))] : []),
    ...(link && (tier === 'manual' || blocker.reportOnly || step?.skip) ? [line(styled('dim', link))] : []),
  ];
}

/** Blockers with the same details stand together, and have them once. */
function entriesOf(blockers: Blocker[], evidenceOf: (blocker: Blocker) => string[]): Line[] {
  const alike = new Map<string, { titles: Line[]; details: Line[] }>();
  for (const blocker of blockers.slice(0, MAX_SHOWN)) {
    const details = detailsOf(blocker, evidenceOf(blocker));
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
    if (reportOnly) return kind === 'hang' ? 'It hangs at' : 'It failed to delete';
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
      .map(([title, group]) => [line(title), ...indented(entriesOf(group, evidenceOf))]),
    shared.map((sentence) => line(`For all of these: ${sentence}`)),
  ];
}
