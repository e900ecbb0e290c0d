// The pass that every wake-up runs: read the account, do what is allowed, tell Slack, set the next check.
import pLimit from 'p-limit';
import type { Diagnosis } from '../core/diagnosis.ts';
import { judgeClick, strictestFirst } from './state/clicks.ts';
import { isWatched } from './state/scope.ts';
import { absorb, areOldNews, followRequest } from './state/signals.ts';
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

const focused = (turn: ReconcileContext, examination?: Examination): Diagnosis | undefined =>
  examination && focusOn(examination.diagnosis, turn.incident.concern);

async function honourClicks(turn: ReconcileContext, diagnosis?: Diagnosis): Promise<void> {
  for (const click of strictestFirst(turn.lease.signals.filter((signal) => signal.type === 'click'))) {
    const verdict = judgeClick(turn.incident, click, { diagnosis, tokenOf: hashOf, now: turn.bot.now() });
    if (!verdict) continue;
    const last = turn.incident.journal.last + (verdict.entry ? 1 : 0);
    if (verdict.entry) await turn.record(last, { entry: verdict.entry });
    turn.incident = verdict.incident;
    turn.changeJournal({ last });
    turn.markHandled(click);
    if (verdict.reply) turn.replies.push({ to: click.by, text: verdict.reply });
  }
}

/** The first reading, with all that people have said since the last. */
async function catchUp(turn: ReconcileContext): Promise<Examination | undefined> {
  const examination = await examine(turn);
  const judged = hashOf(turn.incident.memory);
  if (examination) {
    await recoverSteps(turn, examination.diagnosis);
    turn.incident = followRequest(turn.incident, turn.lease.state.subject, turn.lease.signals, turn.bot.now());
  }
  await honourClicks(turn, examination?.diagnosis);
  // The rules depend on the attempts and on what is kept.
  return examination && hashOf(turn.incident.memory) !== judged ? examine(turn) : examination;
}

/** Shows the plan, and takes its ready steps. False if none was started. */
async function round(turn: ReconcileContext, examination: Examination, tried: Set<string>): Promise<boolean> {
  const { bot } = turn;
  const mayAct = isOpen(turn.incident) && mayChangeThings(bot.settings) && !turn.paused && !isOutOfTime(bot);
  if (!mayAct || stepsToTake(turn, examination, tried).length === 0) return false;

  const diagnosis = focusOn(examination.diagnosis, turn.incident.concern);
  turn.change({ noticed: true });
  const slackAnswers = await showIncident(turn, diagnosis);
  const inTurn = pLimit(1);
  let shownAt = bot.now();
  const showProgress = (): void => {
    if (!slackAnswers || bot.now() - shownAt < PROGRESS_EVERY) return;
    shownAt = bot.now();
    // If the lease is lost, the step's own save says so.
    inTurn(() => showIncident(turn, diagnosis)).catch(() => undefined);
  };

  const before = tried.size;
  await takeSteps(turn, examination, tried, showProgress).finally(() => inTurn(() => undefined));
  return tried.size > before;
}

function answerAskers(turn: ReconcileContext): void {
  const { incident, bot } = turn;
  const subject = subjectOf(incident);
  const outcome = incident.heldBy ? `is held by ${incident.heldBy}` : 'has been checked';
  const text =
    turn.problem ??
    (isWatched(bot.settings, subject)
      ? `${subject.name} ${outcome}. Its message in Unstuck’s channel has the details.`
      : `This deployment of Unstuck is set not to watch ${subject.name}.`);
  for (const signal of turn.lease.signals) {
    if (signal.type === 'asked') turn.replies.push({ to: signal.by, text });
  }
}

async function tellPeople(turn: ReconcileContext, read?: Diagnosis): Promise<void> {
  // After a passing failure to read, the last message is truer than an empty one.
  const keepsMessage = !read && isOpen(turn.incident) && !turn.problem;
  const diagnosis = read ?? { subject: subjectOf(turn.incident), resources: [], blockers: [] };
  let delivered = keepsMessage || (await showIncident(turn, diagnosis));
  if (delivered && read) {
    await findRequester(turn);
    delivered = await showIncident(turn, diagnosis);
  }
  answerAskers(turn);
  await sendReplies(turn);
  turn.change({ undelivered: !(delivered && (await announceJournal(turn))) });
}

function nextCheck({ bot, incident }: ReconcileContext): number | undefined {
  const { closedAt, undelivered, status, checks } = incident;
  if (closedAt !== undefined && !(undelivered && bot.now() - closedAt < DELIVER_FOR)) return undefined;
  if (closedAt === undefined && isOutOfTime(bot)) return bot.now();
  const awaitsPerson = !undelivered && status !== 'working' && incident.subject?.phase !== 'deleting';
  return bot.now() + bot.waits.backOff(checks, awaitsPerson);
}

/** Gives the time of the next check, if there is to be one. */
async function reconcile(turn: ReconcileContext): Promise<number | undefined> {
  const { bot, lease } = turn;
  const { nextCheckAt = 0, journal } = turn.incident;
  const nothingNew = areOldNews(turn.incident, lease.signals) && journal.inFlight.length === 0;
  turn.incident = absorb(turn.incident, lease.signals, bot.now(), bot.waits);
  turn.markHandled(...lease.signals.filter(({ type }) => type !== 'click'));
  const { quietUntil = 0 } = turn.incident;
  if (bot.now() < quietUntil && !lease.signals.some(({ type }) => type === 'click')) return quietUntil;
  if (nothingNew && bot.now() < nextCheckAt) return nextCheckAt;

  // Until this pass ends, the next check is the one that would take over from it.
  turn.change({ nextCheckAt: undefined, checks: turn.incident.checks + 1 });
  let examination = await catchUp(turn);
  assess(turn, focused(turn, examination));
  const tried = new Set<string>();
  while (examination && (await round(turn, examination, tried))) {
    examination = await examine(turn);
    assess(turn, focused(turn, examination));
  }
  await tellPeople(turn, focused(turn, examination));
  return nextCheck(turn);
}

/** True if the incident was woken again meanwhile. */
async function takeTurn(bot: Bot, id: string): Promise<boolean> {
  const [paused, watchingSince] = await Promise.all([bot.store.isPaused(), bot.store.watchingSince()]);
  const lease = await bot.store.incidents.take(id, bot.now(), leaseEnd(bot));
  if (!lease) return false;
  const turn = new ReconcileContext(bot, lease, paused, watchingSince);
  const nextCheckAt = await reconcile(turn).catch(async (error: unknown) => {
    if (!(error instanceof LeaseLostError))
      await turn.release(bot.now() + bot.waits.backOff(turn.incident.checks, false));
    throw error;
  });
  return turn.release(nextCheckAt);
}

/** Runs passes while the incident is due and nobody else has it. Whatever goes wrong, the schedule brings it back. */
export async function reconcileIncident(bot: Bot, id: string): Promise<void> {
  try {
    for (let due = true; due && !isOutOfTime(bot);) due = await takeTurn(bot, id);
  } catch (error) {
    bot.monitor.failed('A pass failed', error, { incident: id });
  }
}
