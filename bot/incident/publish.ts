// Brings Slack up to date with an incident. What Slack refuses stays owed, and never holds up the work.
import type { Actionable } from '../core/blocker.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { isWorthTelling, LeaseLostError } from './ports/store.ts';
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

async function delivers(turn: ReconcileContext, what: string, deliver: () => Promise<boolean>): Promise<boolean> {
  try {
    return await deliver();
  } catch (error) {
    if (error instanceof LeaseLostError) throw error;
    turn.bot.monitor.failed(`Could not deliver ${what}`, error, { target: turn.incident.target.id });
    return false;
  }
}

/** False if it is still owed. */
export const showIncident = (turn: ReconcileContext, diagnosis: Diagnosis): Promise<boolean> =>
  delivers(turn, 'a message', async () => {
    const before = turn.incident;
    if (!before.noticed) return true;
    const view = viewOf(turn, diagnosis);
    const shown = hashOf([
      view,
      before.rounds,
      isOpen(before) && Math.floor((turn.bot.now() - before.openedAt) / RESHOW_EVERY),
    ]);
    if (shown === before.shown) return true;

    if (!before.message && !before.digest && !before.singledOut) await placeInChannel(turn, view.channel);
    if (before.message || before.singledOut || !turn.incident.digest) {
      const { message, offers } = await turn.bot.notifier.show(view, before.message);
      const stored = (steps: Actionable[]) =>
        steps.length > 0 ? { id: offerIdOf(before, steps), steps: offerOf(steps) } : undefined;
      turn.change({ message, offers: { ordinary: stored(offers.ordinary), destructive: stored(offers.destructive) } });
      // Slack cannot tell a repeated post from a new one, so the time in which a crash would repeat it is kept short.
      if (message.ts !== before.message?.ts) await turn.save();
    }
    await listInDigest(turn);
    turn.change({ shown });
    return true;
  });

/** Copies the journal's new records to the thread, in order. False if some are still owed. */
export const announceJournal = (turn: ReconcileContext): Promise<boolean> =>
  delivers(turn, 'a thread entry', async () => {
    const { bot } = turn;
    const { id, journal, message, digest } = turn.incident;
    if (journal.announced === journal.last) return true;
    const thread = message ?? (digest === undefined ? undefined : (await bot.store.digests.read(digest))?.message);
    if (!thread) return false;

    for await (const record of bot.store.recordsAfter(id, journal.announced)) {
      if (record.number > journal.last) break;
      if (journal.inFlight.includes(record.number) || bot.timeLeft() < TIME_TO_POST) return false;
      if (!isWorthTelling(record)) continue;
      await bot.notifier.addToThread(thread, record.entry).catch((error: unknown) => {
        // The message may have been deleted, which showing it again would mend.
        turn.change({ shown: undefined });
        throw error;
      });
      turn.changeJournal({ announced: record.number });
      turn.change({ checks: 0 });
      await turn.save();
    }
    turn.changeJournal({ announced: journal.last });
    return true;
  });

export async function sendReplies(turn: ReconcileContext): Promise<void> {
  for (const { to, text } of turn.replies.splice(0)) {
    await delivers(turn, 'a reply', () => turn.bot.notifier.tell(to, text).then(() => true));
  }
}
