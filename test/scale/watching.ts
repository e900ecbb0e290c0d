// What the bot's calls to the watched account come to, on the simulated clock.
import { MINUTE } from '../stand-in/index.ts';

/** Deletes a stack. Gives the most calls in any five minutes, those of the costliest look, and those of the whole delete. */
export async function watchDelete(bot, stack) {
  const { cloud: aws } = stack.account;
  await bot.run(MINUTE);
  stack.delete();
  const minutes = [];
  for (let after = 0; after < 5; after += stack.status === 'DELETE_IN_PROGRESS' ? 0 : 1) {
    aws.calls = [];
    await bot.run(minutes.length === 0 ? 0 : MINUTE);
    // The sweep's listing is the account's, and not this stack's.
    minutes.push(aws.accountCalls.filter(({ operation }) => operation !== 'ListStacks'));
  }
  const sum = (some) => some.flat().length;
  // Routing an event ends by describing the stack, and a check begins so. Only a diagnosis reads the stack's events.
  const looks = minutes
    .map((calls) => calls.map(({ operation }) => operation))
    .filter((operations) => !operations.includes('DescribeStackEvents') && operations.includes('GetTemplate'))
    .map((operations) => operations.length - operations.lastIndexOf('DescribeStacks'));
  return {
    fiveMinutes: Math.max(...minutes.map((_, start) => sum(minutes.slice(start, start + 6)))),
    look: Math.max(0, ...looks),
    whole: sum(minutes),
  };
}
