// The report on all that a choice selected, before anything has been changed.
import type { Diagnosis } from '../../core/diagnosis.ts';
import { namesAmong } from '../../core/verdict.ts';
import { count, listOf } from '../../core/words.ts';
import type { PassedOver } from '../../engine/chosen/matching.ts';
import type { CommonOptions } from '../session.ts';
import { runLine } from './commands.ts';
import {
  canBeFixed,
  diagnosisReport,
  evidenceOn,
  nextLines,
  personLines,
  placeLine,
  uncheckedLines,
  unknownClusterLines,
  verdictOn,
} from './diagnosis.ts';
import { type Line, line, type Report, styled } from './layout.ts';

export interface Invocation {
  /** They make the same choice again. */
  choiceWords: string[];
  options: CommonOptions;
  now: number;
}

export function passedOverLines(passedOver: PassedOver[], options: CommonOptions): Line[] {
  if (passedOver.length === 0) return [];
  const cancelled = passedOver.filter((stack) => stack.cancelled);
  const advice = cancelled
    .slice(0, 1)
    .flatMap(({ name, region }) => [
      line(
        `CloudFormation cancelled the delete of ${listOf(cancelled.map((stack) => stack.name))}, for an export in use.`,
      ),
      runLine(['diagnose', name], options, region),
    ]);
  return [
    line(
      `Passed over ${count(passedOver.length, 'live stack')}, which only `,
      styled('command', 'unstuck delete'),
      ' deletes.',
    ),
    ...advice,
  ];
}

function summaryOf(diagnoses: Diagnosis[]): string {
  if (diagnoses.length === 0) return 'No stack of that choice is stuck or being deleted.';
  const blocked = diagnoses.filter(({ blockers }) => blockers.length > 0).length;
  const noun = diagnoses.every(({ subject }) => subject.type === 'stack') ? 'stack' : 'target';
  if (blocked === 0) return `Unstuck finds nothing in the way of ${count(diagnoses.length, noun)}.`;
  const share = blocked === diagnoses.length ? '' : `${blocked} of `;
  return `${share}${count(diagnoses.length, noun)} ${blocked === 1 ? 'has' : 'have'} blockers.`;
}

/** `passedOver` is absent for one plain target. `isFixing` leaves out the advice to run `fix`. */
export function diagnosesReport(
  diagnoses: Diagnosis[],
  passedOver: PassedOver[] | undefined,
  { choiceWords, options, now }: Invocation,
  isFixing = false,
): Report {
  const [only] = diagnoses;
  const nextFor = (diagnosis: Diagnosis, offersFix: boolean): Line[] =>
    canBeFixed(diagnosis) && !offersFix ? personLines(diagnosis) : nextLines(diagnosis, options);
  const unknownClusters = isFixing ? [] : unknownClusterLines(diagnoses, choiceWords, options);
  if (only && !passedOver) return [...diagnosisReport(only, nextFor(only, !isFixing), now), unknownClusters];
  const nameOf = namesAmong(diagnoses);
  return [
    uncheckedLines(diagnoses),
    [
      line(styled('strong', summaryOf(diagnoses))),
      ...(!isFixing && diagnoses.some(canBeFixed) ? [runLine(['fix', ...choiceWords], options)] : []),
      ...passedOverLines(passedOver ?? [], options),
      ...(only ? [placeLine(diagnoses.map(({ subject }) => subject))] : []),
    ],
    ...diagnoses.flatMap((diagnosis, index) => [
      [verdictOn(diagnosis, nameOf(diagnosis)), ...nextFor(diagnosis, false)],
      ...evidenceOn(diagnosis, now, diagnoses.slice(0, index)),
    ]),
    unknownClusters,
  ];
}
