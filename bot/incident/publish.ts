// Brings Slack up to date with an incident. What Slack refuses stays owed, and never holds up the work.
import type { Actionable } from '../core/blocker.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { shouldAnnounce, LeaseLostError } from './ports/store.ts';
import { isOpen } from './state/incident.ts';
import { offerOf } from '../core/rules/approval.ts';
import { HOUR, SECOND } from '../core/time.ts';
import { listInDigest, placeInChannel } from './digest.ts';
import { hashOf } from './ids.ts';
import type { ReconcileContext } from './reconcile-context.ts';
import { offerIdOf, viewOf } from './view.ts';

/** One more post, and the saves after it. */
const TIME_TO_POST = 20 * SECOND;
/** Writing an unchanged message again is the only way to learn that somebody has deleted it. */
const RESHOW_EVERY = HOUR;

async function delivers(context: ReconcileContext, what: string, deliver: () => Promise<boolean>): Promise<boolean> {
  try {
    return await deliver();
  } catch (error) {
    if (error instanceof LeaseLostError) throw error;
    context.bot.monitor.failed(`Could not deliver ${what}`, error, { target: context.incident.target.id });
    return false;
  }
}

/** False if it is still owed. */
export const showIncident = (context: ReconcileContext, diagnosis: Diagnosis): Promise<boolean> =>
  delivers(context, 'a message', async () => {
    const before = context.incident;
    if (!before.shouldNotify) return true;
    const view = viewOf(context, diagnosis);
    const shown = hashOf([
      view,
      before.offerVersions,
      isOpen(before) && Math.floor((context.bot.now() - before.openedAt) / RESHOW_EVERY),
    ]);
    if (shown === before.shown) return true;

    if (!before.message && !before.digest && !before.bypassesDigest) await placeInChannel(context, view.channel);
    if (before.message || before.bypassesDigest || !context.incident.digest) {
      const { message, offers } = await context.bot.notifier.show(view, before.message);
      const stored = (steps: Actionable[]) =>
        steps.length > 0 ? { id: offerIdOf(before, steps), steps: offerOf(steps) } : undefined;
      context.change({
        message,
        offers: { ordinary: stored(offers.ordinary), destructive: stored(offers.destructive) },
      });
      // Slack cannot tell a repeated post from a new one, so the time in which a crash would repeat it is kept short.
      if (message.ts !== before.message?.ts) await context.save();
    }
    await listInDigest(context);
    context.change({ shown });
    return true;
  });

/** Copies the journal's new records to the thread, in order. False if some are still owed. */
export const announceJournal = (context: ReconcileContext): Promise<boolean> =>
  delivers(context, 'a thread entry', async () => {
    const { bot } = context;
    const { id, journal, message, digest } = context.incident;
    if (journal.announced === journal.last) return true;
    const thread = message ?? (digest === undefined ? undefined : (await bot.store.digests.read(digest))?.message);
    if (!thread) return false;

    for await (const record of bot.store.recordsAfter(id, journal.announced)) {
      if (record.number > journal.last) break;
      if (journal.inFlight.includes(record.number) || bot.timeLeft() < TIME_TO_POST) return false;
      if (!shouldAnnounce(record)) continue;
      await bot.notifier.addToThread(thread, record.entry).catch((error: unknown) => {
        // The message may have been deleted, which showing it again would mend.
        context.change({ shown: undefined });
        throw error;
      });
      context.changeJournal({ announced: record.number });
      context.change({ checks: 0 });
      await context.save();
    }
    context.changeJournal({ announced: journal.last });
    return true;
  });

export async function sendReplies(context: ReconcileContext): Promise<void> {
  for (const { to, text } of context.replies.splice(0)) {
    await delivers(context, 'a reply', () => context.bot.notifier.tell(to, text).then(() => true));
  }
}
