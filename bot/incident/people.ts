// Clicks and slash commands, up to the point where they reach an incident.
import pMap from 'p-map';
import { describeFailure } from '../aws/errors.ts';
import { headlineOf, mostUrgentFirst } from './state/status.ts';
import { isStopClick } from './state/clicks.ts';
import { isOpen } from './state/incident.ts';
import { TargetError } from '../core/target.ts';
import type { Click, Command, Person } from './ports/wake-up.ts';
import { CANNOT_CHECK, checkApprover, NOT_AN_APPROVER } from './approvers.ts';
import type { Needs } from './bot.ts';
import { ownerOfQuestion } from './event-owner.ts';
import { locate } from './locate.ts';
import { askForSweeps } from './schedule.ts';
import { wakeIncident } from './wake.ts';

const SEE_DOCTOR = 'If this goes on, run unstuck doctor.';
const TRY_AGAIN = `${CANNOT_CHECK} Nothing has changed, so try again. ${SEE_DOCTOR}`;
const CLICK_SAVED = `${CANNOT_CHECK} Your click is saved, and this incident changes nothing until it can tell. ${SEE_DOCTOR}`;
const PAUSED_ANYWAY = `${CANNOT_CHECK} It has paused all the same. Only an approver can resume it. ${SEE_DOCTOR}`;
const ROLES = { yes: 'You are an approver.', no: 'You are not an approver.', unknown: `${CANNOT_CHECK} ${SEE_DOCTOR}` };
const READS_AT_ONCE = 10;

async function refuse(bot: Needs<'notifier' | 'monitor'>, person: Person, why: string): Promise<undefined> {
  bot.monitor.note('Refused a request', { user: person.userId, why });
  await bot.notifier.tell(person, why);
  return undefined;
}

/** For a request that has had its effect, and so must not go back to the queue. */
const tellIfPossible = (bot: Needs<'notifier' | 'monitor'>, person: Person, text: string): Promise<void> =>
  bot.notifier.tell(person, text).catch((error: unknown) => bot.monitor.failed('Could not deliver a reply', error));

const accountOf = ({ settings: { account, accountName } }: Needs<'settings'>) => ({ account, accountName });

const scheduled = async (bot: Needs<'store'>): Promise<string[]> =>
  (await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents;

/** Gives the id of the incident that is now due, if any. */
export async function receiveClick(
  bot: Needs<'settings' | 'store' | 'notifier' | 'monitor' | 'enqueue'>,
  click: Click,
): Promise<string | undefined> {
  const { button, by } = click;
  const { account } = bot.settings;
  if (button.account !== account) return refuse(bot, by, 'That button is for another account, so nothing has changed.');
  const isApprover = await checkApprover(bot, by);
  if (button.action === 'test') {
    await bot.notifier.tell(by, `It works: your click reached Unstuck in account ${account}. ${ROLES[isApprover]}`);
    // Set-up has just finished, so whatever is already stuck can be listed now.
    await askForSweeps(bot);
    return undefined;
  }
  if (isApprover === 'no') return refuse(bot, by, NOT_AN_APPROVER);
  const unverified = isApprover === 'unknown';
  if (unverified && !isStopClick(click)) return refuse(bot, by, TRY_AGAIN);
  const signal = unverified ? { ...click, unverified } : click;
  const exists = button.incident !== undefined && (await bot.store.incidents.wake(button.incident, { signal }));
  if (!exists) return refuse(bot, by, 'Unstuck does not know that incident, so nothing has changed.');
  if (unverified) await tellIfPossible(bot, by, CLICK_SAVED);
  return button.incident;
}

async function ask(
  bot: Needs<'settings' | 'store' | 'notifier' | 'aws' | 'now'>,
  { by, at }: Command,
  pasted: string,
): Promise<string | undefined> {
  const say = (text: string) =>
    bot.notifier.answer(by, { ...accountOf(bot), type: 'text', text }).then(() => undefined);
  const target = await locate(bot, pasted).catch((error: unknown) =>
    say(error instanceof TargetError ? error.message : describeFailure(error)),
  );
  if (!target) return undefined;
  // Anybody may ask, so a user group that cannot be read need not keep them from an answer.
  const isApprover = await bot.notifier.isApprover(by).catch(() => false);
  const id = await wakeIncident(bot, await ownerOfQuestion(bot, target), { type: 'asked', by, at, isApprover });
  return id ?? say(`This deployment of Unstuck is set not to watch ${target.id}.`);
}

async function list(bot: Needs<'settings' | 'store' | 'notifier'>, by: Person): Promise<void> {
  const [ids, paused] = await Promise.all([scheduled(bot), bot.store.isPaused()]);
  const incidents = await pMap(ids, (id) => bot.store.incidents.read(id), { concurrency: READS_AT_ONCE });
  const open = incidents.flatMap((incident) =>
    incident?.shouldNotify && isOpen(incident) ? [headlineOf(incident)] : [],
  );
  const entries = mostUrgentFirst(open);
  await bot.notifier.answer(by, { ...accountOf(bot), type: 'list', entries, paused });
}

async function setPaused(
  bot: Needs<'settings' | 'store' | 'notifier' | 'monitor'>,
  { by, at }: Command,
  paused: boolean,
): Promise<void> {
  const isApprover = await checkApprover(bot, by);
  if (isApprover === 'no') return refuse(bot, by, NOT_AN_APPROVER);
  // A pause only makes the bot do less, and must work when Slack is failing.
  if (isApprover === 'unknown' && !paused) return refuse(bot, by, TRY_AGAIN);
  if (paused) await bot.store.pause(by.userId, at);
  else if (!(await bot.store.resume(at))) return refuse(bot, by, 'Unstuck has been paused again since, and stays so.');
  bot.monitor.note(paused ? 'Paused' : 'Resumed', { user: by.userId });
  // Their messages say whether the bot is paused, and their steps may now go on.
  await pMap(await scheduled(bot), (id) => bot.store.incidents.wake(id), { concurrency: READS_AT_ONCE });
  if (isApprover === 'unknown') await tellIfPossible(bot, by, PAUSED_ANYWAY);
  await bot.notifier
    .answer(by, { ...accountOf(bot), type: 'switched', paused, by: by.userId })
    .catch((error: unknown) => bot.monitor.failed('Could not deliver a reply', error));
}

/** Gives the id of the incident that is now due, if any. */
export async function receiveCommand(
  bot: Needs<'settings' | 'store' | 'notifier' | 'monitor' | 'aws' | 'now'>,
  command: Command,
): Promise<string | undefined> {
  const { request, by } = command;
  if (request.name === 'target') return ask(bot, command, request.target);
  await (request.name === 'list' ? list(bot, by) : setPaused(bot, command, request.name === 'pause'));
  return undefined;
}
