import pMap from 'p-map';
import { type Aws, inRegion } from '../aws/aws.ts';
import { enabledRegions, type RegionScan, scanRegion } from '../engine/scan.ts';
import { jsonReport } from './json-report.ts';
import { printReport } from './report/print.ts';
import { scanReport } from './report/scan.ts';
import { type CommonOptions, withAws } from './session.ts';
import { asJson, type ExitStatus, type Terminal } from './terminal.ts';

export interface ScanOptions extends CommonOptions {
  allRegions?: boolean;
}

const REGIONS_AT_ONCE = 4;

async function scanAll(aws: Aws, options: ScanOptions, terminal: Terminal): Promise<RegionScan[]> {
  const regions = options.allRegions ? await enabledRegions(aws) : [aws.region];
  const scanOne = async (region: string): Promise<RegionScan> => {
    terminal.note(`Reading ${region}.`);
    return inRegion(aws, region, (there) => scanRegion(there, () => terminal.now()));
  };
  return pMap(regions, scanOne, { concurrency: REGIONS_AT_ONCE });
}

export async function scanCommand(options: ScanOptions, terminal: Terminal): Promise<ExitStatus> {
  const scans = await withAws(options, { clock: terminal }, (aws) => scanAll(aws, options, terminal));
  const longestFirst = <Stack extends { since?: number }>(stacks: Stack[]): Stack[] =>
    stacks.toSorted((a, b) => (a.since ?? terminal.now()) - (b.since ?? terminal.now()));
  const stacks = longestFirst(scans.flatMap((scan) => scan.stacks));
  const halted = longestFirst(
    scans.flatMap(({ region, ...scan }) => scan.halted.map((stack) => ({ ...stack, region }))),
  );
  const clusters = scans.flatMap((scan) => scan.clusters);
  const errors = scans.flatMap(({ region, errors: messages }) => messages.map((message) => ({ region, message })));
  const hasFailed =
    stacks.length + clusters.length === 0 && errors.length > 0 && scans.every((scan) => scan.errors.length > 0);

  if (options.json) {
    const asTime = (time?: number): string | undefined =>
      time === undefined ? undefined : new Date(time).toISOString();
    const reports = {
      stacks: stacks.map(({ diagnosis, since }) => ({ ...jsonReport(diagnosis), stuckSince: asTime(since) })),
      clusters: clusters.map(jsonReport),
    };
    terminal.print(
      asJson({
        regions: scans.map(({ region }) => region),
        ...reports,
        otherStacks: halted.map((stack) => ({ ...stack, since: asTime(stack.since) })),
        blockers: [...reports.stacks, ...reports.clusters].flatMap(({ blockers }) => blockers),
        errors,
        ...(hasFailed && { finished: false, error: errors[0]?.message }),
      }),
    );
  } else printReport(scanReport({ stacks, halted, clusters, errors }, options, terminal.now()), options, terminal);
  if (hasFailed) return 2;
  return stacks.length + clusters.length + errors.length > 0 ? 1 : 0;
}
