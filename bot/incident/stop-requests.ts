// Whether somebody has paused the bot, dismissed the incident or kept a blocker, and the pass has yet to act on that.
import { SECOND } from '../core/time.ts';
import { hashOf } from './ids.ts';
import type { Store } from './ports/store.ts';
import type { Click } from './ports/wake-up.ts';
import type { ReconcileContext } from './reconcile-context.ts';
import { isStopClick } from './state/clicks.ts';
import type { Signal } from './state/signals.ts';

const CHECK_EVERY = 2 * SECOND;

export type StopRequest = 'pause' | 'click';

export function undecidedStopClick(inbox: Signal[], handled: Signal[]): Click | undefined {
  const decided = new Set(handled.map(hashOf));
  return inbox.filter(isStopClick).find((click) => !decided.has(hashOf(click)));
}

export async function readStopRequest(
  store: Pick<Store, 'isPaused'>,
  context: Pick<ReconcileContext, 'inbox' | 'handledSignals'>,
): Promise<StopRequest | undefined> {
  const [paused, inbox] = await Promise.all([store.isPaused(), context.inbox()]);
  if (paused) return 'pause';
  return undecidedStopClick(inbox, context.handledSignals) && 'click';
}

/** For a long step, which asks between two batches and cannot wait for the answer. A failed read stops it too. */
export function watchForStop(read: () => Promise<StopRequest | undefined>, now: () => number): () => boolean {
  let mustStop = false;
  let askedAt = now();
  return () => {
    if (now() - askedAt >= CHECK_EVERY) {
      askedAt = now();
      read().then(
        (request) => (mustStop ||= request !== undefined),
        () => (mustStop = true),
      );
    }
    return mustStop;
  };
}
