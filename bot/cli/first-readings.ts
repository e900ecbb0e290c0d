// The first diagnosis of each target of `diagnose` or `fix`.
import pMap from 'p-map';
import type { Regions } from '../aws/regions.ts';
import { type Choice, plainTargetOf } from '../core/choice.ts';
import type { ClusterLookup } from '../core/cluster.ts';
import { isFinished } from '../core/diagnosis.ts';
import type { Target } from '../core/target.ts';
import type { PassedOver } from '../engine/chosen/matching.ts';
import { namedClusters } from '../engine/chosen/named-clusters.ts';
import { selectToFix } from '../engine/chosen/to-fix.ts';
import type { Progress } from './progress.ts';
import { DIAGNOSES_AT_ONCE, firstReading, type Reading } from './reading.ts';
import type { Terminal } from './terminal.ts';

export async function firstReadings(
  regions: Regions,
  choice: Choice,
  terminal: Terminal,
  progress: Progress,
): Promise<{ readings: Reading[]; passedOver?: PassedOver[]; clustersIn?: (region: string) => ClusterLookup }> {
  const only = plainTargetOf(choice);
  if (only) return { readings: [await firstReading({ aws: regions.in(only.region), terminal }, only)] };

  const { targets, deleted, passedOver } = await selectToFix(regions.fresh(), choice, terminal.now());
  const clustersIn = await namedClusters(regions.fresh(), choice);
  const all = [...targets, ...deleted];
  let done = 0;
  const read = async (target: Required<Target>): Promise<Reading> => {
    const { region } = target;
    const reading = await firstReading(
      { aws: regions.in(region), terminal, otherClusters: clustersIn(region) },
      target,
    );
    progress.busy(`Diagnosed ${++done} of ${all.length}.`);
    return reading;
  };
  const readings = await pMap(all, read, { concurrency: DIAGNOSES_AT_ONCE }).finally(() => progress.clear());
  return {
    readings: readings.filter(({ diagnosis }, index) => index < targets.length || !isFinished(diagnosis)),
    passedOver,
    clustersIn,
  };
}
