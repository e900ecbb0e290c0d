// The pass that every wake-up runs: read the account, do what is allowed, tell Slack, set the next check.
import pLimit from 'p-limit';
import type { Diagnosis } from '../core/diagnosis.ts';
import { decideClick, strictestFirst } from './state/clicks.ts';
import { isWatched } from './state/scope.ts';
import { applySignals, areAlreadySeen, followRequest } from './state/signals.ts';
import { focusOn, subjectOf } from './state/status.ts';
import { LeaseLostError } from './ports/store.ts';
import { isOpen } from './state/incident.ts';
import { DAY, SECOND } from '../core/time.ts';
import type { Examination } from '../engine/diagnose.ts';
import { assess } from './assess.ts';
import { type Bot, isOutOfTime, leaseEnd, mayChangeThings } from './bot.ts';
import { examine } from './examine.ts';
import { hashOf } from './ids.ts';
import { announceJournal, sendReplies, showIncident } from './publish.ts';
import { findRequester } from './requester.ts';
import { recoverSteps, stepsToTake, takeSteps } from './steps.ts';
import { ReconcileContext } from './reconcile-context.ts';

/** How long a closed incident keeps trying to tell Slack. Its journal stays in the table either way. */
const DELIVER_FOR = 7 * DAY;
const PROGRESS_EVERY = 15 * SECOND;

const focused = (context: ReconcileContext, examination?: Examination): Diagnosis | undefined =>
  examination && focusOn(examination.diagnosis, context.incident.triggers);

async function honourClicks(context: ReconcileContext, diagnosis?: Diagnosis): Promise<void> {
  for (const click of strictestFirst(context.lease.signals.filter((signal) => signal.type === 'click'))) {
    const decision = decideClick(context.incident, click, { diagnosis, tokenOf: hashOf, now: context.bot.now() });
    if (!decision) continue;
    const last = context.incident.journal.last + (decision.entry ? 1 : 0);
    if (decision.entry) await context.record(last, { entry: decision.entry });
    context.incident = decision.incident;
    context.changeJournal({ last });
    context.markHandled(click);
    if (decision.reply) context.replies.push({ to: click.by, text: decision.reply });
  }
}

/** The first reading, with all that people have said since the last. */
async function catchUp(context: ReconcileContext): Promise<Examination | undefined> {
  const examination = await examine(context);
  const judged = hashOf(context.incident.memory);
  if (examination) {
    await recoverSteps(context, examination.diagnosis);
    context.incident = followRequest(
      context.incident,
      context.lease.state.subject,
      context.lease.signals,
      context.bot.now(),
    );
  }
  await honourClicks(context, examination?.diagnosis);
  // The rules depend on the attempts and on what is kept.
  return examination && hashOf(context.incident.memory) !== judged ? examine(context) : examination;
}

/** Shows the plan, and takes its ready steps. False if none was started. */
async function round(context: ReconcileContext, examination: Examination, tried: Set<string>): Promise<boolean> {
  const { bot } = context;
  const mayAct = isOpen(context.incident) && mayChangeThings(bot.settings) && !context.paused && !isOutOfTime(bot);
  if (!mayAct || stepsToTake(context, examination, tried).length === 0) return false;

  const diagnosis = focusOn(examination.diagnosis, context.incident.triggers);
  context.change({ shouldNotify: true });
  const slackAnswers = await showIncident(context, diagnosis);
  const oneAtATime = pLimit(1);
  let shownAt = bot.now();
  const showProgress = (): void => {
    if (!slackAnswers || bot.now() - shownAt < PROGRESS_EVERY) return;
    shownAt = bot.now();
    // If the lease is lost, the step's own save says so.
    oneAtATime(() => showIncident(context, diagnosis)).catch(() => undefined);
  };

  const before = tried.size;
  await takeSteps(context, examination, tried, showProgress).finally(() => oneAtATime(() => undefined));
  return tried.size > before;
}

function answerAskers(context: ReconcileContext): void {
  const { incident, bot } = context;
  const subject = subjectOf(incident);
  const outcome = incident.heldBy ? `is held by ${incident.heldBy}` : 'has been checked';
  const text =
    context.problem ??
    (isWatched(bot.settings, subject)
      ? `${subject.name} ${outcome}. Its message in Unstuck’s channel has the details.`
      : `This deployment of Unstuck is set not to watch ${subject.name}.`);
  for (const signal of context.lease.signals) {
    if (signal.type === 'asked') context.replies.push({ to: signal.by, text });
  }
}

async function tellPeople(context: ReconcileContext, read?: Diagnosis): Promise<void> {
  // After a passing failure to read, the last message is truer than an empty one.
  const keepsMessage = !read && isOpen(context.incident) && !context.problem;
  const diagnosis = read ?? { subject: subjectOf(context.incident), resources: [], blockers: [] };
  let delivered = keepsMessage || (await showIncident(context, diagnosis));
  if (delivered && read) {
    await findRequester(context);
    delivered = await showIncident(context, diagnosis);
  }
  answerAskers(context);
  await sendReplies(context);
  context.change({ undelivered: !(delivered && (await announceJournal(context))) });
}

function nextCheck({ bot, incident }: ReconcileContext): number | undefined {
  const { closedAt, undelivered, status, checks } = incident;
  if (closedAt !== undefined && !(undelivered && bot.now() - closedAt < DELIVER_FOR)) return undefined;
  if (closedAt === undefined && isOutOfTime(bot)) return bot.now();
  const awaitsPerson = !undelivered && status !== 'working' && incident.subject?.phase !== 'deleting';
  return bot.now() + bot.waits.backOff(checks, awaitsPerson);
}

/** Gives the time of the next check, if there is to be one. */
async function reconcile(context: ReconcileContext): Promise<number | undefined> {
  const { bot, lease } = context;
  const { nextCheckAt = 0, journal } = context.incident;
  const nothingNew = areAlreadySeen(context.incident, lease.signals) && journal.inFlight.length === 0;
  context.incident = applySignals(context.incident, lease.signals, bot.now(), bot.waits);
  context.markHandled(...lease.signals.filter(({ type }) => type !== 'click'));
  const { debounceUntil = 0 } = context.incident;
  if (bot.now() < debounceUntil && !lease.signals.some(({ type }) => type === 'click')) return debounceUntil;
  if (nothingNew && bot.now() < nextCheckAt) return nextCheckAt;

  // Until this pass ends, the next check is the one that would take over from it.
  context.change({ nextCheckAt: undefined, checks: context.incident.checks + 1 });
  let examination = await catchUp(context);
  assess(context, focused(context, examination));
  const tried = new Set<string>();
  while (examination && (await round(context, examination, tried))) {
    examination = await examine(context);
    assess(context, focused(context, examination));
  }
  await tellPeople(context, focused(context, examination));
  return nextCheck(context);
}

/** True if the incident was woken again meanwhile. */
async function runPass(bot: Bot, id: string): Promise<boolean> {
  const [paused, watchingSince] = await Promise.all([bot.store.isPaused(), bot.store.watchingSince()]);
  const lease = await bot.store.incidents.take(id, bot.now(), leaseEnd(bot));
  if (!lease) return false;
  const context = new ReconcileContext(bot, lease, paused, watchingSince);
  const nextCheckAt = await reconcile(context).catch(async (error: unknown) => {
    if (!(error instanceof LeaseLostError))
      await context.release(bot.now() + bot.waits.backOff(context.incident.checks, false));
    throw error;
  });
  return context.release(nextCheckAt);
}

/** Runs passes while the incident is due and nobody else has it. Whatever goes wrong, the schedule brings it back. */
export async function reconcileIncident(bot: Bot, id: string): Promise<void> {
  try {
    for (let due = true; due && !isOutOfTime(bot);) due = await runPass(bot, id);
  } catch (error) {
    bot.monitor.failed('A pass failed', error, { incident: id });
  }
}
