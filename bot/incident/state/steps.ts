// Transitions for the steps that an incident takes.
import type { Memory } from '../../core/memory.ts';
import { type Approval, spend } from '../../core/rules/approval.ts';
import type { CompletedStep } from '../ports/notifier.ts';
import type { RecordedStep } from '../ports/store.ts';
import { type Incident, withMemory } from './incident.ts';

const MAX_COMPLETED_STEPS = 30;
const MAX_INCOMPLETE_STEPS = 200;

export const nextRecordNumber = ({ journal }: Incident): number => journal.last + 1;

/** Takes the journal's next number for the step, which is in flight until it ends or is recovered. */
export function stepStarted(incident: Incident, memory: Memory): Incident {
  const last = nextRecordNumber(incident);
  const inFlight = [...incident.journal.inFlight, last];
  return { ...withMemory(incident, memory), journal: { ...incident.journal, last, inFlight } };
}

/** Comes before the outcome is written, so that a failed write cannot leave a used approval unspent. */
export const progressMade = (incident: Incident, memory: Memory, approvals: Approval[]): Incident => ({
  ...withMemory(incident, memory),
  approvals,
});

const withCompleted = (incident: Incident, completed: CompletedStep): Incident => ({
  ...incident,
  done: [...incident.done, completed].slice(-MAX_COMPLETED_STEPS),
  doneCount: incident.doneCount + 1,
  checks: 0,
});

export interface EndedStep {
  number: number;
  step: RecordedStep;
  outcome: { result: 'done' | 'unfinished' | 'failed'; error?: string };
}

export function stepEnded(incident: Incident, { number, step, outcome }: EndedStep, now: number): Incident {
  const [key = ''] = step.keys;
  const isDone = outcome.result === 'done';
  const others = Object.entries(incident.incompleteSteps).filter(([other]) => other !== key);
  const incomplete = isDone ? others : [...others, [key, { at: now, error: outcome.error }] as const];
  const ended = {
    ...incident,
    incompleteSteps: Object.fromEntries(incomplete.slice(-MAX_INCOMPLETE_STEPS)),
    journal: { ...incident.journal, inFlight: incident.journal.inFlight.filter((other) => other !== number) },
  };
  return isDone ? withCompleted(ended, step.completed) : ended;
}

/** Ends every step that an earlier worker left in flight. */
export function stepsRecovered(incident: Incident, done: RecordedStep[]): Incident {
  const approvals = spend(
    incident.approvals,
    done.flatMap(({ keys }) => keys),
  );
  const recovered = { ...incident, approvals, journal: { ...incident.journal, inFlight: [] } };
  return done.map(({ completed }) => completed).reduce(withCompleted, recovered);
}
