// The first diagnosis of each target of `diagnose` or `fix`.
import pMap from 'p-map';
import type { Regions } from '../aws/regions.ts';
import { type Choice, plainTargetOf } from '../core/choice.ts';
import type { PassedOver } from '../engine/chosen/matching.ts';
import { selectToFix } from '../engine/chosen/to-fix.ts';
import type { Progress } from './progress.ts';
import { DIAGNOSES_AT_ONCE, firstReading, type Reading } from './reading.ts';
import type { Terminal } from './terminal.ts';

export async function firstReadings(
  regions: Regions,
  choice: Choice,
  terminal: Terminal,
  progress: Progress,
): Promise<{ readings: Reading[]; passedOver?: PassedOver[] }> {
  const only = plainTargetOf(choice);
  if (only) return { readings: [await firstReading(regions.in(only.region), only, terminal)] };

  const { targets, passedOver } = await selectToFix(regions.fresh(), choice);
  let done = 0;
  const read = async (target: (typeof targets)[number]): Promise<Reading> => {
    const reading = await firstReading(regions.in(target.region), target, terminal);
    progress.busy(`Diagnosed ${++done} of ${targets.length}.`);
    return reading;
  };
  const readings = await pMap(targets, read, { concurrency: DIAGNOSES_AT_ONCE }).finally(() => progress.clear());
  return { readings, passedOver };
}
