// The first diagnosis of each target of `diagnose` or `fix`.
import pMap from 'p-map';
import type { Regions } from '../aws/regions.ts';
import { type Choice, plainTargetOf } from '../core/choice.ts';
import { isFinished } from '../core/diagnosis.ts';
import type { Target } from '../core/target.ts';
import type { PassedOver } from '../engine/chosen/matching.ts';
import { type OtherTargets, readOtherTargets } from '../engine/chosen/other-targets.ts';
import { selectToFix } from '../engine/chosen/to-fix.ts';
import type { Progress } from './progress.ts';
import { DIAGNOSES_AT_ONCE, firstReading, type Reading } from './reading.ts';
import type { Terminal } from './terminal.ts';

export async function firstReadings(
  regions: Regions,
  choice: Choice,
  terminal: Terminal,
  progress: Progress,
): Promise<{ readings: Reading[]; passedOver?: PassedOver[]; otherTargetsIn?: (region: string) => OtherTargets }> {
  const only = plainTargetOf(choice);
  if (only) return { readings: [await firstReading({ aws: regions.in(only.region), terminal }, only)] };

  const { targets, deleted, passedOver } = await selectToFix(regions.fresh(), choice, terminal.now());
  const otherTargetsIn = await readOtherTargets(regions.fresh(), choice, targets);
  const all = [...targets, ...deleted];
  let done = 0;
  const read = async (target: Required<Target>): Promise<Reading> => {
    const { region } = target;
    const reading = await firstReading(
      { aws: regions.in(region), terminal, otherTargets: otherTargetsIn(region) },
      target,
    );
    progress.busy(`Diagnosed ${++done} of ${all.length}.`);
    return reading;
  };
  const readings = await pMap(all, read, { concurrency: DIAGNOSES_AT_ONCE }).finally(() => progress.clear());
  return {
    readings: readings.filter(({ diagnosis }, index) => index < targets.length || !isFinished(diagnosis)),
    passedOver,
    otherTargetsIn,
  };
}
