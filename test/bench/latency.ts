import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { deployBot } from '../local/harness.ts';
import { startSlack, textOf } from '../stand-in/index.ts';
import { middleOf } from './process.ts';

const CALL_TAKES = 50;

async function measure(aws, slack, fail, blocker: RegExp) {
  const account = aws.freshAccount();
  slack.reset();
  const bot = await deployBot(account, slack, { paced: true, sleep, optIns: ['emptying'] });
  bot.hearsEvents = false;
  fail(account);
  aws.limitRates();
  aws.calls = [];
  aws.latency = CALL_TAKES;
  const seen = {};
  slack.before(() => sleep(CALL_TAKES));
  slack.after(() => {
    const words = slack.messages.map(textOf).join();
    if (blocker.test(words)) seen.named ??= performance.now() - start;
    if (seen.named && !words.includes('Unstuck is checking') && !seen.checked) {
      seen.checked = performance.now() - start;
      seen.calls = aws.accountCalls.length;
      // What follows is not measured, and would only take time.
      aws.deny('sts:AssumeRole');
    }
  });

  aws.clock.sync();
  aws.clock.options.speed = 1;
  const start = performance.now();
  bot.putEvent(aws.events.at(-1));
  await bot.settle();
  aws.clock.options.speed = 0;
  bot.close();
  assert.ok(seen.checked, 'Nothing was posted.');
  return seen;
}

/**
 * From the worker's receiving a stack's DELETE_FAILED to Slack's having a message that names the blocker, and one with
 * every check done. The table's calls are slow too.
 */
export async function eventToMessage(aws, fail, blocker: RegExp, runs: number) {
  const slack = await startSlack({ now: () => aws.clock.now() });
  try {
    const all = [];
    while (all.length < runs) all.push(await measure(aws, slack, fail, blocker));
    const median = (field: string) => middleOf(all.map((seen) => seen[field]));
    return { named: median('named'), checked: median('checked'), calls: median('calls') };
  } finally {
    await slack.close();
  }
}
