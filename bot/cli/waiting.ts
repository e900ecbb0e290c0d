// What `fix` does between two diagnoses.
import type { Aws } from '../aws/aws.ts';
import { isOutage } from '../aws/errors.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { MINUTE } from '../core/time.ts';
import { listOf } from '../core/words.ts';
import type { PassResult } from '../engine/execute.ts';
import type { Reading } from './reading.ts';
import { plain, type Terminal } from './terminal.ts';

/** Pipelines give up on a job that stays silent. */
const REPEAT_PROGRESS_AFTER = MINUTE;
const MAX_TIME_BETWEEN_DIAGNOSES = 15 * MINUTE;

const forStack = ({ subject }: Diagnosis): string => `Waiting for ${subject.name} to be deleted.`;

function awaited(diagnosis: Diagnosis, { taken }: PassResult): string {
  const { subject, blockers } = diagnosis;
  const underway = taken.filter(({ result }) => result === 'unfinished').map(({ blocker }) => blocker);
  const labels = [...underway, ...blockers.filter(({ tier }) => tier === 'wait')].map(({ label }) => label);
  if (labels.length > 0) return `Waiting for ${listOf(labels, 3)}.`;
  return subject.phase === 'deleting' ? forStack(diagnosis) : '';
}

export class Waiter {
  private said = { text: '', at: 0 };
  /** Diagnoses in a row that were made with no sign of a change. */
  private idleDiagnoses = 0;

  constructor(
    private readonly aws: Aws,
    private readonly terminal: Terminal,
    private readonly pollInterval: number,
    private readonly deadline: number,
  ) {}

  private async pause(text: string): Promise<void> {
    const { terminal, said } = this;
    if (text && (text !== said.text || terminal.now() - said.at >= REPEAT_PROGRESS_AFTER)) {
      terminal.note(plain(text));
      this.said = { text, at: terminal.now() };
    }
    await terminal.sleep(Math.min(this.pollInterval, Math.max(0, this.deadline - terminal.now())));
  }

  /**
   * Returns when another diagnosis is due: at the first poll that shows a change, or else after as many polls as the
   * last one took calls, so that diagnoses add one call to a poll. Where polls cannot see all, the first come sooner.
   */
  async untilDue(reading: Reading, result: PassResult, mustDiagnose: boolean): Promise<void> {
    const { diagnosis, calls } = reading;
    // A retry leaves nothing to do until CloudFormation has moved.
    const [only, ...more] = result.taken;
    const hasRetried =
      diagnosis.subject.phase !== 'live' &&
      more.length === 0 &&
      only?.result === 'done' &&
      only.blocker.step.retry !== undefined;
    const taken = hasRetried ? [] : result.taken;
    const hasMoved = mustDiagnose || taken.some((step) => step.result !== 'unfinished');
    if (hasMoved) this.idleDiagnoses = 0;
    const poll = reading.poll?.(hasRetried);
    const seesAll = !hasMoved && poll?.seesAll && taken.length === 0;
    const text = hasRetried ? forStack(diagnosis) : awaited(diagnosis, result);
    const polls = seesAll ? calls : Math.min(calls, 2 ** this.idleDiagnoses);
    const dueAt = diagnosis.blockers.reduce(
      (soonest, { waitEndsAt = Infinity }) => Math.min(soonest, waitEndsAt),
      Math.min(this.deadline, this.terminal.now() + MAX_TIME_BETWEEN_DIAGNOSES),
    );
    this.idleDiagnoses++;
    for (let count = 1; ; count++) {
      await this.pause(text);
      if (count >= polls || this.terminal.now() >= dueAt) return;
      // The diagnosis says what is wrong with a poll that fails.
      if (await poll?.hasChanged(this.aws.fresh()).catch((error: unknown) => !isOutage(error))) break;
    }
    this.idleDiagnoses = 0;
  }
}
