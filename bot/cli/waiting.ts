// What `fix` and `delete` do between two diagnoses.
import { isOutage } from '../aws/errors.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { type Clock, MINUTE } from '../core/time.ts';
import { listOf } from '../core/words.ts';
import type { PassResult } from '../engine/execute.ts';
import type { Poller } from './poller.ts';
import type { TargetProgress } from './progress.ts';
import type { Reading } from './reading.ts';

const MAX_TIME_BETWEEN_DIAGNOSES = 15 * MINUTE;

const FOR_STACK = 'Waiting for CloudFormation to delete the stack.';

function awaited(diagnosis: Diagnosis, { taken }: PassResult): string {
  const { subject, blockers } = diagnosis;
  const underway = taken.filter(({ result }) => result === 'unfinished').map(({ blocker }) => blocker);
  const labels = [...underway, ...blockers.filter(({ tier }) => tier === 'wait')].map(({ label }) => label);
  if (labels.length > 0) return `Waiting for ${listOf(labels, 3)}.`;
  if (subject.phase !== 'deleting') return '';
  return subject.type === 'stack' ? FOR_STACK : `Waiting for ${subject.name} to be deleted.`;
}

export class Waiter {
  /** Diagnoses in a row that were made with no sign of a change. */
  private idleDiagnoses = 0;

  constructor(
    private readonly poller: Poller,
    private readonly clock: Clock,
    private readonly display: TargetProgress,
    private readonly deadline: number,
  ) {}

  /**
   * Returns when another diagnosis is due: at the first poll that shows a change, or else after as many polls as the
   * last one took calls, so that diagnoses add one call to a poll. Where polls cannot see all, the first come sooner.
   */
  async untilDue(reading: Reading, result: PassResult, mustDiagnose: boolean): Promise<void> {
    const { diagnosis, calls } = reading;
    const { id, region, status } = diagnosis.subject;
    // A retry leaves nothing to do until CloudFormation has moved.
    const last = result.taken.at(-1);
    const hasRetried = last?.result === 'done' && last.blocker.step.retry !== undefined;
    const taken = hasRetried ? [] : result.taken;
    const hasMoved = mustDiagnose || taken.some((step) => step.result !== 'unfinished');
    if (hasMoved) this.idleDiagnoses = 0;
    const poll = reading.poll?.(hasRetried);
    const seesAll = !hasMoved && poll?.seesAll && taken.length === 0;
    const text = hasRetried ? FOR_STACK : awaited(diagnosis, result);
    const polls = seesAll ? calls : Math.min(calls, 2 ** this.idleDiagnoses);
    const dueAt = diagnosis.blockers.reduce(
      (soonest, { waitEndsAt = Infinity }) => Math.min(soonest, waitEndsAt),
      Math.min(this.deadline, this.clock.now() + MAX_TIME_BETWEEN_DIAGNOSES),
    );
    this.idleDiagnoses++;
    for (let count = 1; ; count++) {
      this.display.waiting(text);
      const { aws, deleting } = await this.poller.nextTurn(
        region,
        hasRetried || status === 'DELETE_IN_PROGRESS' ? id : undefined,
      );
      if (count >= polls || this.clock.now() >= dueAt) return;
      // The diagnosis says what is wrong with a poll that fails.
      if (await poll?.hasChanged(aws, deleting).catch((error: unknown) => !isOutage(error))) break;
    }
    this.idleDiagnoses = 0;
  }
}
