// Events that repeat go where the first one went, without a call to the account.
import type { Target } from '../core/target.ts';
import { HOUR } from '../core/time.ts';
import type { BotSettings, Needs } from './bot.ts';
import { hashOf } from './ids.ts';
import type { EventRoute } from './ports/store.ts';

/** Each reading checks who owns a resource, so an outdated route only costs a hand-over. */
const ROUTE_LASTS = 2 * HOUR;

const scopeHashOf = ({ include, exclude }: BotSettings): string => hashOf([include, exclude]);

/** Without a target, the events go nowhere. */
export const routeTo = (
  bot: Needs<'settings' | 'now'>,
  target?: Required<Target>,
  lasts = ROUTE_LASTS,
): EventRoute => ({
  stack: target,
  scope: scopeHashOf(bot.settings),
  until: bot.now() + lasts,
});

/** The saved route for a target's events, if it still holds. */
export async function currentRoute(
  bot: Needs<'settings' | 'store' | 'now'>,
  target: Required<Target>,
): Promise<EventRoute | undefined> {
  const saved = await bot.store.savedRoute(target);
  return saved?.scope === scopeHashOf(bot.settings) && bot.now() < saved.until ? saved : undefined;
}
