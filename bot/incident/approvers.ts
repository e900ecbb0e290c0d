import type { Needs } from './bot.ts';
import type { Person } from './ports/wake-up.ts';

export const NOT_AN_APPROVER = 'You are not an approver for this account, so nothing has changed.';
export const CANNOT_CHECK =
  'Unstuck could not read the approvers’ user group, so it cannot tell whether you are an approver.';

/** `unknown`: they are not a listed user, and a listed user group cannot be read. */
export async function checkApprover(
  bot: Needs<'notifier' | 'monitor'>,
  person: Person,
): Promise<'yes' | 'no' | 'unknown'> {
  try {
    return (await bot.notifier.isApprover(person)) ? 'yes' : 'no';
  } catch (error) {
    bot.monitor.failed('Could not read the approvers', error, { user: person.userId });
    return 'unknown';
  }
}
