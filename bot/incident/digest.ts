// Many incidents in one message, so that a bad hour does not bury the channel.
import { headlineOf, mostUrgentFirst } from './state/status.ts';
import type { Digest, Store } from './ports/store.ts';
import { MINUTE } from '../core/time.ts';
import { leaseEnd, type Needs } from './bot.ts';
import type { Incident } from './state/incident.ts';

/** A channel gets this many separate messages in each window. The rest share a digest. */
export const SEPARATE_MESSAGES = 5;
const WINDOW = 10 * MINUTE;

/** The digest that is to list this incident, or nothing if the channel has room for a message of its own. */
export async function digestFor(
  bot: Needs<'store' | 'now'>,
  { id, triggers }: Incident,
  channel: string,
): Promise<string | undefined> {
  const reason: Digest['reason'] = triggers.backlog && !triggers.eventReceived ? 'backlog' : 'burst';
  const digest = `${reason}/${channel}/${reason === 'burst' ? Math.floor(bot.now() / WINDOW) : 0}`;
  if (reason === 'burst' && (await bot.store.admit(digest, id, SEPARATE_MESSAGES))) return undefined;
  await bot.store.digests.wake(digest, { initial: { channel, reason } });
  return digest;
}

/** The schedule edits the digest, once a minute however many of its lines have changed. */
export async function listInDigest(store: Pick<Store, 'list' | 'digests'>, incident: Incident): Promise<void> {
  if (incident.digest === undefined) return;
  await store.list(incident.digest, headlineOf(incident));
  await store.digests.wake(incident.digest);
}

export async function refreshDigest(
  bot: Needs<'settings' | 'store' | 'notifier' | 'monitor' | 'waits' | 'now' | 'timeLeft'>,
  id: string,
): Promise<void> {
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
