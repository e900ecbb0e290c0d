// Whether somebody has paused the bot, dismissed the incident or kept a blocker since the pass began.
import { SECOND } from '../core/time.ts';
import { hashOf } from './ids.ts';
import type { Store } from './ports/store.ts';
import type { ReconcileContext } from './reconcile-context.ts';
import { isStopClick } from './state/clicks.ts';

const CHECK_EVERY = 2 * SECOND;

export type StopRequest = 'pause' | 'click';

export async function readStopRequest(
  store: Pick<Store, 'isPaused'>,
  context: Pick<ReconcileContext, 'inbox' | 'signals'>,
): Promise<StopRequest | undefined> {
  const [paused, inbox] = await Promise.all([store.isPaused(), context.inbox()]);
  if (paused) return 'pause';
  const decided = new Set(context.signals.map(hashOf));
  return inbox.some((signal) => isStopClick(signal) && !decided.has(hashOf(signal))) ? 'click' : undefined;
}

/** For a long step, which asks between two batches and cannot wait for the answer. */
export function watchForStop(read: () => Promise<StopRequest | undefined>, now: () => number): () => boolean {
  let mustStop = false;
  let askedAt = now();
  return () => {
    if (now() - askedAt >= CHECK_EVERY) {
      askedAt = now();
      read().then(
        (request) => (mustStop ||= request !== undefined),
        () => undefined,
      );
    }
    return mustStop;
  };
}
