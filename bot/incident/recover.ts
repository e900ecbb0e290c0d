// Settles the steps that an earlier worker died in, so that their approvals are neither lost nor used again.
import type { Diagnosis } from '../core/diagnosis.ts';
import type { Needs } from './bot.ts';
import type { RecordedStep, StepRecord } from './ports/store.ts';
import type { IncidentAccess } from './reconcile-context.ts';

/** An interrupted step took effect if its blocker is gone. For a retry, the stack has moved since. */
function tookEffect({ entry, step }: StepRecord, { subject, resources, blockers }: Diagnosis): boolean {
  if (entry.result !== 'interrupted') return entry.result === 'done';
  if (!step.isRetry) return !blockers.some(({ key }) => key === step.keys[0]);
  const isStuck = subject.phase === 'failed' || subject.phase === 'rollback-failed';
  return !isStuck || resources.some(({ stack }) => stack !== undefined && stack.since >= entry.at);
}

export async function recoverSteps(
  bot: Needs<'store'>,
  context: IncidentAccess<'stepsRecovered'>,
  diagnosis: Diagnosis,
): Promise<void> {
  const { id, journal } = context.incident;
  if (journal.inFlight.length === 0) return;
  const done: RecordedStep[] = [];
  for await (const { number, entry, step } of bot.store.recordsAfter(id, Math.min(...journal.inFlight) - 1)) {
    const wasInFlight = step && entry.type === 'step' && journal.inFlight.includes(number);
    if (wasInFlight && tookEffect({ entry, step }, diagnosis)) done.push(step);
  }
  context.apply.stepsRecovered(done);
}
