// The loop of `fix`: ask, take the steps, wait, and diagnose again.
import type { Aws } from '../aws/aws.ts';
import { OutOfTimeError } from '../aws/calls.ts';
import type { DeniedChanges } from '../aws/denied-changes.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { deniedIn, type Memory } from '../core/memory.ts';
import { type Approval, endIfHeld } from '../core/rules/approval.ts';
import { MINUTE, SECOND } from '../core/time.ts';
import { act, type Host, type PassResult } from '../engine/execute.ts';
import type { Consent } from './consent.ts';
import { laterReading, type Reading } from './reading.ts';
import { plain, type Terminal } from './terminal.ts';
import { Waiter } from './waiting.ts';

export type FixOutcome = 'finished' | 'needs-person' | 'declined' | 'timed-out';

/** Kept up to date, so that it can be reported however the run ends. */
export interface FixProgress {
  diagnosis: Diagnosis;
  taken: PassResult['taken'];
  /** Every IAM action that a step of the plan has called for. */
  actions: Set<string>;
  /** What was not read in time. */
  unread?: string;
}

export interface FixRun {
  aws: Aws;
  terminal: Terminal;
  consent: Consent;
  /** Whether `consent` asks somebody. */
  asks: boolean;
  deniedChanges: DeniedChanges;
  pollInterval: number;
  deadline: number;
}

/** A long step pauses this often, so that the account is read again before it goes on. */
const MAX_ROUND = 5 * MINUTE;

function hostFor({ aws, terminal, deadline, deniedChanges }: FixRun, progress: FixProgress): Host {
  const roundEnds = Math.min(deadline, terminal.now() + MAX_ROUND);
  return {
    now: () => terminal.now(),
    outOfTime: () => terminal.now() >= roundEnds || aws.calls?.limits.stop?.aborted === true,
    isDenied: (step) => deniedIn(step, deniedChanges.actions) !== undefined,
    withAccess: (_step, work, actBy) =>
      work(aws.fresh({ actBy })).catch((error: unknown) => {
        deniedChanges.note(error);
        throw error;
      }),
    starting: () => Promise.resolve(),
    ended: (action, outcome) => {
      const { blocker, skips } = action;
      const summary = [...skips, blocker].map(({ step }) => step.summary).join('. ');
      const record = blocker.step.record ? ` (${blocker.step.record})` : '';
      if (outcome.result === 'done') terminal.note(plain(`Done: ${summary}${record}`));
      if (outcome.result === 'failed') terminal.note(plain(`Failed: ${summary}. ${outcome.error}`));
      if (outcome.result !== 'unfinished') progress.taken.push({ ...action, ...outcome });
      return Promise.resolve();
    },
    report: ({ blocker }, text) => terminal.note(plain(`${blocker.step.summary}: ${text}`)),
  };
}

function noteReading(progress: FixProgress, reading: Reading): Reading {
  progress.diagnosis = reading.diagnosis;
  const steps = reading.diagnosis.blockers.flatMap(({ tier, step }) => (step && tier !== 'manual' ? step : []));
  for (const { actions } of steps.flatMap(({ permissions }) => permissions))
    actions.forEach((action) => progress.actions.add(action));
  return reading;
}

async function loop(run: FixRun, first: Reading, progress: FixProgress): Promise<FixOutcome> {
  const { aws, terminal, consent, asks, deniedChanges, pollInterval, deadline } = run;
  const waiter = new Waiter(aws, terminal, pollInterval, deadline);
  let reading = noteReading(progress, first);
  const readAgain = async (memory: Memory): Promise<Reading> =>
    noteReading(
      progress,
      await laterReading(aws, reading, { ...memory, deniedActions: deniedChanges.actions }, terminal, pollInterval),
    );
  let approvals: Approval[] = [];
  let wasProgressing = false;

  for (;;) {
    const askedAt = terminal.now();
    approvals = endIfHeld(approvals, reading.diagnosis.blockers);
    const given = await consent(reading.diagnosis, approvals);
    if (!given) return 'declined';
    // Somebody may have taken a long time to answer.
    if ((asks && given !== approvals) || terminal.now() - askedAt > SECOND) reading = await readAgain(reading.memory);

    const host = hostFor(run, progress);
    const result = await act(reading, endIfHeld(given, reading.diagnosis.blockers), host);
    approvals = result.approvals;
    if (result.outlook === 'finished') return 'finished';
    // While things are going, one reading can catch them half gone, so a dead end is confirmed by a second.
    if (result.outlook === 'needs-person' && !wasProgressing) return 'needs-person';
    wasProgressing = result.outlook === 'progressing';
    if (terminal.now() >= deadline) return 'timed-out';

    if (result.outdated) terminal.note(`${result.outdated} Diagnosing again.`);
    await waiter.untilDue(reading, result, !wasProgressing || result.outdated !== undefined || host.outOfTime());
    reading = await readAgain(result.memory);
  }
}

export const seeThrough = (run: FixRun, first: Reading, progress: FixProgress): Promise<FixOutcome> =>
  loop(run, first, progress).catch((error: unknown) => {
    if (!(error instanceof OutOfTimeError) || run.terminal.now() < run.deadline) throw error;
    progress.unread = error.message;
    return 'timed-out';
  });
