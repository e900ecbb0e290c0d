// What the bot's calls to the watched account come to, on the simulated clock.
import { MINUTE } from '../stand-in/index.ts';
import { addHealthyApp } from './accounts.ts';

/** The calls in the first five minutes of a healthy delete, the most in one invocation, and those in the whole delete. */
export async function watchHealthyDelete(bot, account, stackOptions = {}) {
  const { cloud: aws } = account;
  const { stack } = addHealthyApp(account, 'demo', stackOptions);
  await bot.run(MINUTE);
  aws.calls = [];
  stack.delete();
  const counts = [0];
  for (let minute = 0; minute <= 5; minute++) {
    await bot.run(minute === 0 ? 0 : MINUTE);
    counts.push(aws.accountCalls.length);
  }
  await bot.runUntil(() => stack.status !== 'DELETE_IN_PROGRESS');
  await bot.run(5 * MINUTE);
  // The sweep's listing is the account's, and not this stack's.
  const whole = aws.accountCalls.filter(({ operation }) => operation !== 'ListStacks').length;
  const look = Math.max(...counts.slice(1).map((count, index) => count - counts[index]));
  return { stack, fiveMinutes: counts.at(-1), look, whole };
}
