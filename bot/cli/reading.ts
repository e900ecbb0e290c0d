// The command line's diagnoses, which ride out an outage.
import type { Aws } from '../aws/aws.ts';
import { describeFailure, isOutage } from '../aws/errors.ts';
import { uncheckedIn } from '../core/diagnosis.ts';
import { emptyMemory, type Memory } from '../core/memory.ts';
import { clusterNameIn, type Target, TargetError } from '../core/target.ts';
import { MINUTE, SECOND } from '../core/time.ts';
import type { OtherTargets } from '../engine/chosen/other-targets.ts';
import { diagnoseIn, type DiagnoseOptions, type Examination } from '../engine/diagnose.ts';
import { plain, type Terminal } from './terminal.ts';

const MAX_READING_TIME = 15 * MINUTE;
/** One service is waited for until the first of these is reached. */
const PARTIAL_OUTAGE = { polls: 60, time: 10 * MINUTE };

export type Reading = Examination & {
  /** How many calls it took. */
  calls: number;
  /** Some service could not be reached. */
  isPartial: boolean;
  endedAt: number;
};

export type Authority = Pick<DiagnoseOptions, 'actor' | 'teardown'>;

export interface Reader {
  aws: Aws;
  terminal: Terminal;
  /** For a stack that `unstuck delete` has chosen. */
  authority?: () => Authority;
  otherTargets?: OtherTargets;
}

/** Diagnoses share the request rates, so more at once would only make each one older by the time that it ends. */
export const DIAGNOSES_AT_ONCE = 4;

interface Patience {
  pause: number;
  /** How long to go on if nothing can be read, and if only some services cannot. */
  whileDown: number;
  whilePartlyDown: number;
}

async function readThroughOutage(
  { aws, terminal, authority, otherTargets }: Reader,
  target: Target,
  memory: Memory,
  { pause, whileDown, whilePartlyDown }: Patience,
): Promise<Reading> {
  const lastMoment = aws.calls?.limits.deadline ?? Infinity;
  let said = { text: '', at: 0 };
  const since: { down?: number; partlyDown?: number } = {};
  const hasLasted = (state: keyof typeof since, time: number): boolean =>
    terminal.now() - (since[state] ??= terminal.now()) >= time;
  for (;;) {
    const now = terminal.now();
    const reading = aws.fresh({ deadline: Math.min(lastMoment, now + MAX_READING_TIME) });
    let cause: string | undefined;
    try {
      const examination = await diagnoseIn(reading, target, {
        actor: { type: 'user' },
        ...authority?.(),
        ...otherTargets,
        memory,
        now,
      });
      [cause] = reading.calls?.sawOutage ? uncheckedIn(examination.diagnosis) : [];
      if (!cause || hasLasted('partlyDown', whilePartlyDown))
        return {
          ...examination,
          calls: reading.calls?.count ?? 0,
          isPartial: cause !== undefined,
          endedAt: terminal.now(),
        };
    } catch (error) {
      if (!isOutage(error) || hasLasted('down', whileDown)) throw error;
      cause = describeFailure(error);
    }
    if (cause !== said.text || terminal.now() - said.at >= MINUTE) {
      terminal.note(plain(`${cause} Trying again.`));
      said = { text: cause, at: terminal.now() };
    }
    await terminal.sleep(Math.max(0, Math.min(pause, lastMoment - terminal.now())));
  }
}

/** An endpoint that has never answered is more likely wrong than down, so this gives up soon. */
export async function firstReading(reader: Reader, target: Target): Promise<Reading> {
  const patience = { pause: 2 * SECOND, whileDown: SECOND, whilePartlyDown: SECOND };
  const record = target.type === 'cluster' && (await reader.otherTargets?.otherClusters?.(clusterNameIn(target.id)));
  const memory = { ...emptyMemory(), clusters: record ? [record] : [] };
  const reading = await readThroughOutage(reader, target, memory, patience);
  const { type, phase } = reading.diagnosis.subject;
  // An id that names nothing is more likely a typo, or the wrong region, than good news.
  if (type === 'resource' && phase === 'deleted')
    throw new TargetError(`There is no ${target.id} in ${reader.aws.region}.`);
  return reading;
}

/** It waits for AWS until the deadline. A single service that stays down becomes a failed look-up, and is waited for once. */
export function laterReading(
  reader: Reader,
  { diagnosis, isPartial }: Pick<Reading, 'diagnosis'> & { isPartial?: boolean },
  memory: Memory,
  pause: number,
): Promise<Reading> {
  // By ARN: a name can pass to a new stack while this one is waited for.
  const target = { type: diagnosis.subject.type, id: diagnosis.subject.id };
  const whilePartlyDown = isPartial ? 0 : Math.min(PARTIAL_OUTAGE.polls * pause, PARTIAL_OUTAGE.time);
  return readThroughOutage(reader, target, memory, { pause, whileDown: Infinity, whilePartlyDown });
}
