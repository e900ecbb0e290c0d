// What all the targets of one `fix` or `delete` share.
import pLimit, { type LimitFunction } from 'p-limit';
import { DeniedChanges } from '../aws/denied-changes.ts';
import type { Regions } from '../aws/regions.ts';
import type { Choice } from '../core/choice.ts';
import { SECOND } from '../core/time.ts';
import { type ChoiceOptions, withRegions } from './choice.ts';
import type { ConsentFlags } from './consent.ts';
import { Poller } from './poller.ts';
import { Progress } from './progress.ts';
import { DIAGNOSES_AT_ONCE } from './reading.ts';
import type { Terminal } from './terminal.ts';

export interface RunOptions extends ChoiceOptions, ConsentFlags {
  pollInterval: number;
  timeout: number;
}

export interface Run {
  regions: Regions;
  terminal: Terminal;
  deadline: number;
  deniedChanges: DeniedChanges;
  poller: Poller;
  progress: Progress;
  /** Every diagnosis waits here. */
  inTurn: LimitFunction;
  /** Waits for all. The first error stops the others' calls, and is thrown once they have ended. */
  together(work: Promise<unknown>[]): Promise<void>;
}

/** After `--timeout`, for the calls that are under way and for a last diagnosis. */
const GRACE = 5 * SECOND;

export function withRun<Result>(
  options: RunOptions,
  choice: Choice,
  terminal: Terminal,
  interrupted: AbortSignal | undefined,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const deadline = terminal.now() + options.timeout * SECOND;
  const deniedChanges = new DeniedChanges();
  const failure = new AbortController();
  const stop = interrupted ? AbortSignal.any([interrupted, failure.signal]) : failure.signal;
  const progress = new Progress(terminal);
  const together = async (all: Promise<unknown>[]): Promise<void> => {
    await Promise.all(all.map((one) => one.catch((error: unknown) => failure.abort(error))));
    progress.clear();
    failure.signal.throwIfAborted();
  };
  return withRegions(
    options,
    choice,
    { clock: terminal, deadline: deadline + GRACE, deniedChanges, stop },
    (regions) => {
      const poller = new Poller(regions, terminal, options.pollInterval * SECOND, deadline);
      const inTurn = pLimit(DIAGNOSES_AT_ONCE);
      return work({ regions, terminal, deadline, deniedChanges, poller, progress, inTurn, together });
    },
  ).finally(() => progress.clear());
}
