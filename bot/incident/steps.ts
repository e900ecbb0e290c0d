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

const CHECK_FOR_STOP_EVERY = 2 * SECOND;
const MAX_COMPLETED_STEPS = 30;
const MAX_INCOMPLETE_STEPS = 200;

type StepRecord = Required<Pick<JournalRecord, 'step'>> & { entry: ThreadEntry & { type: 'step' } };

/** Somebody has said stop since the pass began. */
class Halt extends Error {}

const saysStop = (signal: Signal): boolean =>
  signal.type === 'click' && (signal.button.action === 'dismiss' || signal.button.action === 'keep');

async function haltIfTold(context: ReconcileContext): Promise<void> {
  const [paused, inbox] = await Promise.all([context.bot.store.isPaused(), context.lease.inbox()]);
  context.paused = paused;
  const judged = new Set(context.lease.signals.map(hashOf));
  if (paused || inbox.some((signal) => saysStop(signal) && !judged.has(hashOf(signal)))) throw new Halt();
}

/** For a long step, which asks between two batches and cannot wait for the answer. */
function stopWatcher(context: ReconcileContext): () => boolean {
  let told = false;
  let askedAt = context.bot.now();
  return () => {
    if (context.bot.now() - askedAt >= CHECK_FOR_STOP_EVERY) {
      askedAt = context.bot.now();
      haltIfTold(context).catch((error: unknown) => (told ||= error instanceof Halt));
    }
    return told;
  };
}

/** Until its outcome is written, a step counts as interrupted. */
function recordOf(context: ReconcileContext, { blocker, skips, approvedBy }: Action): StepRecord {
  const { key, id, label, evidence, step } = blocker;
  const incomplete = context.incident.incompleteSteps[key];
  return {
    entry: {
      type: 'step',
      at: context.bot.now(),
      subjectName: subjectOf(context.incident).name,
      summary: step.summary,
      id,
      result: 'interrupted',
      approvedBy,
      record: step.record,
      skipped: skips.length > 0 ? skips.map((skip) => skip.label) : undefined,
    },
    step: {
      keys: [key, ...skips.map((skip) => skip.key)],
      completed: { label, summary: step.summary, evidence: evidence.slice(0, 3), approvedBy },
      isRetry: step.retry !== undefined,
      resumed: incomplete !== undefined && incomplete.error === undefined,
    },
  };
}

function addCompletedStep(context: ReconcileContext, completed: CompletedStep): void {
  const { done, doneCount } = context.incident;
  context.change({ done: [...done, completed].slice(-MAX_COMPLETED_STEPS), doneCount: doneCount + 1, checks: 0 });
}

function noteOutcome(context: ReconcileContext, { step }: StepRecord, outcome: Outcome): void {
  const [key = ''] = step.keys;
  const others = Object.entries(context.incident.incompleteSteps).filter(([other]) => other !== key);
  const incomplete = { at: context.bot.now(), error: outcome.result === 'failed' ? outcome.error : undefined };
  const incompleteSteps = outcome.result === 'done' ? others : [...others, [key, incomplete] as const];
  context.change({ incompleteSteps: Object.fromEntries(incompleteSteps.slice(-MAX_INCOMPLETE_STEPS)) });
  delete context.progress[key];
  if (outcome.result === 'done') addCompletedStep(context, step.completed);
}

function hostFor(context: ReconcileContext, tried: Set<string>, onProgress: () => void): Host {
  const { bot } = context;
  const isToldToStop = stopWatcher(context);
  const underWay = new Map<Action, StepRecord & { number: number }>();
  return {
    now: () => bot.now(),
    outOfTime: () => isOutOfTime(bot) || isToldToStop(),
    async withAccess(step, work) {
      let began = false;
      try {
        return await asFixer(
          bot.aws(context.incident.target.region),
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
      context.change({ memory });
      await haltIfTold(context);
      const record = recordOf(context, action);
      const number = context.incident.journal.last + 1;
      context.changeJournal({ last: number, inFlight: [...context.incident.journal.inFlight, number] });
      underWay.set(action, { ...record, number });
      tried.add(action.blocker.key);
      // Saving checks the lease, so a worker that has lost it stops here.
      await context.save();
      await context.record(number, record);
    },

    async ended(action, outcome, { memory, approvals }) {
      const record = underWay.get(action);
      if (!record) return;
      const { number, entry, step } = record;
      context.change({ memory, approvals });
      await context.record(number, { entry: { ...entry, ...outcome }, step });
      noteOutcome(context, record, outcome);
      context.changeJournal({ inFlight: context.incident.journal.inFlight.filter((other) => other !== number) });
      await context.save();
      bot.monitor.count('steps');
      bot.monitor.note('Took a step', { step: entry.summary, id: entry.id, approvedBy: entry.approvedBy, ...outcome });
    },

    report({ blocker }, text) {
      context.progress[blocker.key] = text;
      onProgress();
    },
  };
}

/**
 * The ready steps, without those already tried in this pass, which AWS may still list, and those that have just failed:
 * a burst of events must not use up their attempts.
 */
export function stepsToTake(
  context: ReconcileContext,
  { diagnosis, runs }: Examination,
  tried: Set<string>,
): Actionable[] {
  const { incident, bot } = context;
  const isBackingOff = (key: string): boolean => {
    const incomplete = incident.incompleteSteps[key];
    return incomplete?.error !== undefined && bot.now() < incomplete.at + bot.waits.backOff(0, false);
  };
  return planFor(diagnosis, incident.approvals, bot.now()).ready.filter(
    ({ key }) => runs.has(key) && !tried.has(key) && !isBackingOff(key),
  );
}

/** Adds the key of each step that it starts to `tried`. */
export async function takeSteps(
  context: ReconcileContext,
  examination: Examination,
  tried: Set<string>,
  onProgress: () => void,
): Promise<void> {
  const keys = new Set(stepsToTake(context, examination, tried).map(({ key }) => key));
  const runs = new Map([...examination.runs].filter(([key]) => keys.has(key)));
  const { memory, approvals, journal } = context.incident;
  try {
    await act({ ...examination, runs, memory }, approvals, hostFor(context, tried, onProgress));
  } catch (error) {
    if (!(error instanceof Halt)) throw error;
    // A step that never started has used no attempt.
    if (context.incident.journal.last === journal.last) context.change({ memory });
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
export async function recoverSteps(context: ReconcileContext, diagnosis: Diagnosis): Promise<void> {
  const { id, journal } = context.incident;
  if (journal.inFlight.length === 0) return;
  const effective: StepRecord['step'][] = [];
  for await (const { number, entry, step } of context.bot.store.recordsAfter(id, Math.min(...journal.inFlight) - 1)) {
    const wasInFlight = step && entry.type === 'step' && journal.inFlight.includes(number);
    if (wasInFlight && tookEffect({ entry, step }, diagnosis)) effective.push(step);
  }
  for (const { keys, completed } of effective) {
    context.change({ approvals: spend(context.incident.approvals, keys) });
    addCompletedStep(context, completed);
  }
  context.changeJournal({ inFlight: [] });
}
