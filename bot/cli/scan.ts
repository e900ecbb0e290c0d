import pMap from 'p-map';
import type { Aws } from '../aws/aws.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { count, listOf } from '../core/words.ts';
import { enabledRegions, type RegionScan, scanRegion } from '../engine/scan.ts';
import { jsonReport } from './json-report.ts';
import { type CommonOptions, withAws } from './session.ts';
import { asJson, type ExitStatus, plain, type Terminal } from './terminal.ts';

export interface ScanOptions extends CommonOptions {
  allRegions?: boolean;
}

const REGIONS_AT_ONCE = 4;

async function scanAll(aws: Aws, options: ScanOptions, terminal: Terminal): Promise<RegionScan[]> {
  const regions = options.allRegions ? await enabledRegions(aws) : [aws.region];
  const scanOne = async (region: string): Promise<RegionScan> => {
    const there = aws.with({ region });
    terminal.note(`Reading ${region}.`);
    return scanRegion(there, () => terminal.now()).finally(() => there.close());
  };
  return pMap(regions, scanOne, { concurrency: REGIONS_AT_ONCE });
}

function entry({ subject, blockers }: Diagnosis): string[] {
  const causes = blockers.filter(({ step }) => !step?.retry);
  const cost = causes.reduce((sum, { monthlyCost = 0 }) => sum + monthlyCost, 0);
  const names = listOf(
    causes.map(({ label, tier }) => `${label} [${tier}]`),
    3,
  );
  return [
    subject.type === 'stack'
      ? `${subject.region}  stack ${subject.name} is ${subject.status}`
      : `${subject.region}  cluster ${subject.name} is not in EKS: it was deleted, or runs outside EKS`,
    `  ${causes.length > 0 ? `${subject.type === 'stack' ? 'Held by' : 'Tagged for it:'} ${names}.` : 'Unstuck finds nothing that holds it now.'}`,
    ...(cost > 0 ? [`  About $${Math.ceil(cost)} a month, at us-east-1 list prices.`] : []),
    `  Target: ${subject.id}`,
  ];
}

export async function scanCommand(options: ScanOptions, terminal: Terminal): Promise<ExitStatus> {
  const scans = await withAws(options, { clock: terminal }, (aws) => scanAll(aws, options, terminal));
  const stacks = scans.flatMap((scan) => scan.stacks);
  const clusters = scans.flatMap((scan) => scan.clusters);
  const errors = scans.flatMap(({ region, errors: messages }) => messages.map((message) => ({ region, message })));
  const hasFailed =
    stacks.length + clusters.length === 0 && errors.length > 0 && scans.every((scan) => scan.errors.length > 0);

  if (options.json) {
    const regions = scans.map(({ region }) => region);
    const blockers = [...stacks, ...clusters].flatMap((diagnosis) => jsonReport(diagnosis).blockers);
    const failure = hasFailed && { finished: false, error: errors[0]?.message };
    terminal.print(
      asJson({
        regions,
        stacks: stacks.map(jsonReport),
        clusters: clusters.map(jsonReport),
        blockers,
        errors,
        ...failure,
      }),
    );
  } else {
    const lines = [
      ...[...stacks, ...clusters].flatMap(entry),
      ...errors.map(({ region, message }) => `${region}  could not be read in full. ${message}`),
      `Found ${count(stacks.length, 'stuck stack')} and the leftovers of ${count(clusters.length, 'cluster')}.`,
    ];
    terminal.print(lines.map(plain).join('\n'));
  }
  if (hasFailed) return 2;
  return stacks.length + clusters.length + errors.length > 0 ? 1 : 0;
}
