// Many incidents in one message, so that a bad hour does not bury the channel.
import { headlineOf, mostUrgentFirst } from './state/status.ts';
import type { Digest } from './ports/store.ts';
import { MINUTE } from '../core/time.ts';
import { type Bot, leaseEnd } from './bot.ts';
import type { ReconcileContext } from './reconcile-context.ts';

/** A channel gets this many separate messages in each window. The rest share a digest. */
export const SEPARATE_MESSAGES = 5;
const WINDOW = 10 * MINUTE;

/** Gives the incident to a digest, unless there is room for a message of its own. */
export async function placeInChannel(context: ReconcileContext, channel: string): Promise<void> {
  const { bot, incident } = context;
  const reason: Digest['reason'] = incident.triggers.backlog && !incident.triggers.eventReceived ? 'backlog' : 'burst';
  const digest = `${reason}/${channel}/${reason === 'burst' ? Math.floor(bot.now() / WINDOW) : 0}`;
  if (reason === 'burst' && (await bot.store.admit(digest, incident.id, SEPARATE_MESSAGES))) return;
  await bot.store.digests.wake(digest, { initial: { channel, reason } });
  context.change({ digest });
}

/** The schedule edits the digest, once a minute however many of its lines have changed. */
export async function listInDigest({ bot, incident }: ReconcileContext): Promise<void> {
  if (incident.digest === undefined) return;
  await bot.store.list(incident.digest, headlineOf(incident));
  await bot.store.digests.wake(incident.digest);
}

export async function refreshDigest(bot: Bot, id: string): Promise<void> {
  const lease = await bot.store.digests.take(id, bot.now(), leaseEnd(bot));
  if (!lease) return;
  const { account, accountName, approvers } = bot.settings;
  const { channel, reason } = lease.state;
  let { message } = lease.state;
  let dueAt: number | undefined;
  try {
    const entries = mostUrgentFirst(await bot.store.listed(id));
    const view = { channel, reason, account, accountName, entries, buttons: approvers.length > 0 };
    if (entries.length > 0) message = await bot.notifier.showDigest(view, message);
  } catch (error) {
    bot.monitor.failed('Could not deliver a digest', error, { channel });
    dueAt = bot.now() + bot.waits.backOff(0, false);
  }
  await lease.release({ channel, reason, message }, dueAt);
}
