// What is known about a step that an earlier worker died in.
import type { Diagnosis } from '../../core/diagnosis.ts';
import type { StepRecord } from '../ports/store.ts';

/**
 * - `done`: it took effect. It is reported, and its approval is spent.
 * - `not-done`: it did not, so its approval still stands.
 * - `unknown`: it is not reported as done, and its approval is spent, in case it was.
 */
export type RecoveredOutcome = 'done' | 'not-done' | 'unknown';

/** EC2 never uses an id twice. Under a name, a blocker may have been removed and have come back. */
const EC2_ID = /^[a-z]+(-[a-z]+)*-([\da-f]{8}|[\da-f]{17})$/;

/**
 * A blocker that is not listed proves nothing: it may be hidden, or have moved. `hasRetryEvent` says whether the stack
 * has begun a delete with Unstuck's token since the step began, and is absent if that could not be read.
 */
export function recoveredOutcome(
  { entry, step }: StepRecord,
  { blockers, resources }: Diagnosis,
  hasRetryEvent?: boolean,
): RecoveredOutcome {
  if (entry.result !== 'interrupted') return entry.result === 'done' ? 'done' : 'not-done';
  const blocker = blockers.find(({ key }) => key === step.keys[0]);
  if (!step.isRetry) {
    return blocker && EC2_ID.test(entry.id) && blocker.step?.destroys === undefined ? 'not-done' : 'unknown';
  }
  if (hasRetryEvent) return blockers.some(({ unknown }) => unknown !== undefined) ? 'unknown' : 'done';
  const hasMoved = resources.some(({ stack }) => stack !== undefined && stack.since > entry.at);
  return hasRetryEvent === false && blocker && !hasMoved ? 'not-done' : 'unknown';
}
