// Takes a pass's steps, each one recorded before it is carried out.
import type { Actionable } from '../core/blocker.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import type { Signal } from './state/signals.ts';
import { subjectOf } from './state/status.ts';
import type { JournalRecord } from './ports/store.ts';
import type { CompletedStep, ThreadEntry } from './ports/notifier.ts';
import { planFor } from '../core/plan.ts';
import { spend } from '../core/rules/approval.ts';
import { SECOND } from '../core/time.ts';
import type { Examination } from '../engine/diagnose.ts';
import { act, type Action, type Host, type Outcome } from '../engine/pass.ts';
import { isOutOfTime } from './bot.ts';
import { asFixer } from './fixer.ts';
import { hashOf } from './ids.ts';
import type { ReconcileContext } from './reconcile-context.ts';

const LISTEN_EVERY = 2 * SECOND;
const DEEDS_KEPT = 30;
const SETBACKS_KEPT = 200;

type StepRecord = Required<Pick<JournalRecord, 'step'>> & { entry: ThreadEntry & { type: 'step' } };

/** Somebody has said stop since the pass began. */
class Halt extends Error {}

const saysStop = (signal: Signal): boolean =>
  signal.type === 'click' && (signal.button.action === 'dismiss' || signal.button.action === 'keep');

async function haltIfTold(turn: ReconcileContext): Promise<void> {
  const [paused, inbox] = await Promise.all([turn.bot.store.isPaused(), turn.lease.inbox()]);
  turn.paused = paused;
  const judged = new Set(turn.lease.signals.map(hashOf));
  if (paused || inbox.some((signal) => saysStop(signal) && !judged.has(hashOf(signal)))) throw new Halt();
}

/** For a long step, which asks between two batches and cannot wait for the answer. */
function stopWatcher(turn: ReconcileContext): () => boolean {
  let told = false;
  let askedAt = turn.bot.now();
  return () => {
    if (turn.bot.now() - askedAt >= LISTEN_EVERY) {
      askedAt = turn.bot.now();
      haltIfTold(turn).catch((error: unknown) => (told ||= error instanceof Halt));
    }
    return told;
  };
}

/** Until its outcome is written, a step counts as interrupted. */
function recordOf(turn: ReconcileContext, { blocker, skips, approvedBy }: Action): StepRecord {
  const { key, id, label, evidence, step } = blocker;
  const setback = turn.incident.setbacks[key];
  return {
    entry: {
      type: 'step',
      at: turn.bot.now(),
      subjectName: subjectOf(turn.incident).name,
      summary: step.summary,
      id,
      result: 'interrupted',
      approvedBy,
      record: step.record,
      skipped: skips.length > 0 ? skips.map((skip) => skip.label) : undefined,
    },
    step: {
      keys: [key, ...skips.map((skip) => skip.key)],
      deed: { label, summary: step.summary, evidence: evidence.slice(0, 3), approvedBy },
      isRetry: step.retry !== undefined,
      resumed: setback !== undefined && setback.error === undefined,
    },
  };
}

function addDeed(turn: ReconcileContext, deed: CompletedStep): void {
  const { done, doneCount } = turn.incident;
  turn.change({ done: [...done, deed].slice(-DEEDS_KEPT), doneCount: doneCount + 1, checks: 0 });
}

function noteOutcome(turn: ReconcileContext, { step }: StepRecord, outcome: Outcome): void {
  const [key = ''] = step.keys;
  const others = Object.entries(turn.incident.setbacks).filter(([other]) => other !== key);
  const setback = { at: turn.bot.now(), error: outcome.result === 'failed' ? outcome.error : undefined };
  const setbacks = outcome.result === 'done' ? others : [...others, [key, setback] as const];
  turn.change({ setbacks: Object.fromEntries(setbacks.slice(-SETBACKS_KEPT)) });
  delete turn.progress[key];
  if (outcome.result === 'done') addDeed(turn, step.deed);
}

function hostFor(turn: ReconcileContext, tried: Set<string>, onProgress: () => void): Host {
  const { bot } = turn;
  const isToldToStop = stopWatcher(turn);
  const underWay = new Map<Action, StepRecord & { number: number }>();
  return {
    now: () => bot.now(),
    outOfTime: () => isOutOfTime(bot) || isToldToStop(),
    async withAccess(step, work) {
      let began = false;
      try {
        return await asFixer(
          bot.aws(turn.incident.target.region),
          bot.settings.fixerRoleArn,
          step.permissions,
          (aws) => {
            began = true;
            return work(aws);
          },
        );
      } catch (error) {
        if (!began) bot.monitor.failed('Could not assume the fixer role', error, { step: step.summary });
        throw error;
      }
    },

    async starting(action, { memory }) {
      turn.change({ memory });
      await haltIfTold(turn);
      const record = recordOf(turn, action);
      const number = turn.incident.journal.last + 1;
      turn.changeJournal({ last: number, inFlight: [...turn.incident.journal.inFlight, number] });
      underWay.set(action, { ...record, number });
      tried.add(action.blocker.key);
      // Saving checks the lease, so a worker that has lost it stops here.
      await turn.save();
      await turn.record(number, record);
    },

    async ended(action, outcome, { memory, approvals }) {
      const record = underWay.get(action);
      if (!record) return;
      const { number, entry, step } = record;
      turn.change({ memory, approvals });
      await turn.record(number, { entry: { ...entry, ...outcome }, step });
      noteOutcome(turn, record, outcome);
      turn.changeJournal({ inFlight: turn.incident.journal.inFlight.filter((other) => other !== number) });
      await turn.save();
      bot.monitor.count('steps');
      bot.monitor.note('Took a step', { step: entry.summary, id: entry.id, approvedBy: entry.approvedBy, ...outcome });
    },

    report({ blocker }, text) {
      turn.progress[blocker.key] = text;
      onProgress();
    },
  };
}

/**
 * The ready steps, without those already tried in this turn, which AWS may still list, and those that have just failed:
 * a burst of events must not use up their attempts.
 */
export function stepsToTake(
  turn: ReconcileContext,
  { diagnosis, runs }: Examination,
  tried: Set<string>,
): Actionable[] {
  const { incident, bot } = turn;
  const isResting = (key: string): boolean => {
    const setback = incident.setbacks[key];
    return setback?.error !== undefined && bot.now() < setback.at + bot.waits.backOff(0, false);
  };
  return planFor(diagnosis, incident.approvals, bot.now()).ready.filter(
    ({ key }) => runs.has(key) && !tried.has(key) && !isResting(key),
  );
}

/** Adds the key of each step that it starts to `tried`. */
export async function takeSteps(
  turn: ReconcileContext,
  examination: Examination,
  tried: Set<string>,
  onProgress: () => void,
): Promise<void> {
  const keys = new Set(stepsToTake(turn, examination, tried).map(({ key }) => key));
  const runs = new Map([...examination.runs].filter(([key]) => keys.has(key)));
  const { memory, approvals, journal } = turn.incident;
  try {
    await act({ ...examination, runs, memory }, approvals, hostFor(turn, tried, onProgress));
  } catch (error) {
    if (!(error instanceof Halt)) throw error;
    // A step that never started has used no attempt.
    if (turn.incident.journal.last === journal.last) turn.change({ memory });
  }
}

/** An interrupted step took effect if its blocker is gone. For a retry, the stack has moved since. */
function tookEffect({ entry, step }: StepRecord, { subject, resources, blockers }: Diagnosis): boolean {
  if (entry.result !== 'interrupted') return entry.result === 'done';
  if (!step.isRetry) return !blockers.some(({ key }) => key === step.keys[0]);
  const isStuck = subject.phase === 'failed' || subject.phase === 'rollback-failed';
  return !isStuck || resources.some(({ stack }) => stack !== undefined && stack.since >= entry.at);
}

/** Settles the steps that an earlier worker died in, so that their approvals are neither lost nor used again. */
export async function recoverSteps(turn: ReconcileContext, diagnosis: Diagnosis): Promise<void> {
  const { id, journal } = turn.incident;
  if (journal.inFlight.length === 0) return;
  const effective: StepRecord['step'][] = [];
  for await (const { number, entry, step } of turn.bot.store.recordsAfter(id, Math.min(...journal.inFlight) - 1)) {
    const wasInFlight = step && entry.type === 'step' && journal.inFlight.includes(number);
    if (wasInFlight && tookEffect({ entry, step }, diagnosis)) effective.push(step);
  }
  for (const { keys, deed } of effective) {
    turn.change({ approvals: spend(turn.incident.approvals, keys) });
    addDeed(turn, deed);
  }
  turn.changeJournal({ inFlight: [] });
}
