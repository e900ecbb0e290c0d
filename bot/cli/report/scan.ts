import type { Diagnosis } from '../../core/diagnosis.ts';
import { durationOf } from '../../core/time.ts';
import { causesIn, tallyOf, targetsFor } from '../../core/verdict.ts';
import { count, listOf } from '../../core/words.ts';
import type { RegionScan } from '../../engine/scan.ts';
import type { StuckStack } from '../../engine/stuck-stacks.ts';
import type { CommonOptions } from '../session.ts';
import { runLine } from './commands.ts';
import { uncheckedLines } from './diagnosis.ts';
import { indented, type Line, line, type Report, styled } from './layout.ts';

interface Findings extends Pick<RegionScan, 'stacks' | 'clusters'> {
  halted: (StuckStack & { region: string })[];
  errors: { region: string; message: string }[];
}

function entry(title: string, diagnosis: Diagnosis, options: CommonOptions): Line[] {
  const { subject } = diagnosis;
  const causes = causesIn(diagnosis);
  const cost = causes.reduce((sum, { monthlyCost = 0 }) => sum + monthlyCost, 0);
  const names = listOf(
    causes.map(({ label }) => label),
    3,
  );
  const nothing = diagnosis.blockers.some(({ unknown }) => unknown)
    ? 'It could not be checked in full.'
    : 'Unstuck finds nothing that holds it now.';
  return [
    line(styled('strong', title), ` · ${subject.region}`),
    ...indented([
      line(causes.length > 0 ? `${tallyOf(diagnosis)}: ${names}.` : nothing),
      ...(cost > 0 ? [line(`About $${Math.ceil(cost)} a month, at us-east-1 list prices.`)] : []),
      runLine(['diagnose', ...targetsFor(subject)], options, subject.region),
    ]),
  ];
}

export function scanReport(
  { stacks, halted, clusters, errors }: Findings,
  options: CommonOptions,
  now: number,
): Report {
  const lasting = (since?: number): string =>
    since === undefined ? '' : ` for ${durationOf(Math.max(0, now - since))}`;
  const others = halted.map(({ name, status, since, region }) =>
    line(`${name} is ${status},${lasting(since)} · ${region}`),
  );
  return [
    [
      ...errors.map(({ region, message }) => line(styled('manual', `${region} could not be read in full. ${message}`))),
      ...uncheckedLines([...stacks.map(({ diagnosis }) => diagnosis), ...clusters]),
    ],
    [
      line(
        styled(
          'strong',
          `Found ${count(stacks.length, 'stuck stack')} and the leftovers of ${count(clusters.length, 'cluster')}.`,
        ),
      ),
    ],
    ...stacks.map(({ diagnosis, since }) =>
      entry(
        `Stack ${diagnosis.subject.name} has been stuck${lasting(since)} (${diagnosis.subject.status})`,
        diagnosis,
        options,
      ),
    ),
    ...clusters.map((diagnosis) =>
      entry(`Cluster ${diagnosis.subject.name} is not in EKS: it was deleted, or runs outside EKS`, diagnosis, options),
    ),
    others.length > 0
      ? [line('No delete has failed for these, but they will not change by themselves'), ...indented(others)]
      : [],
  ];
}
