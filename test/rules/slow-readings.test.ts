// A throttled call is waited for, so minutes can pass between a check and the change that it allowed.
import { describe, expect, it } from '@jest/globals';
import { stackWithLeak, useWorld } from '../bot/world.ts';
import { runUnstuck } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { MINUTE } from '../stand-in/index.ts';

const world = useWorld();
const KEEP = { 'unstuck:keep': 'true' };

/** Throttles these actions from their next call. Half a minute into that, `meanwhile` happens. */
function throttleFor(duration, action, meanwhile) {
  const { aws } = world;
  let until;
  aws.before((call) => {
    if (call.action !== action) return;
    if (until === undefined) {
      until = aws.clock.now() + duration;
      aws.clock.after(MINUTE / 2, meanwhile);
    }
    if (aws.clock.now() < until) throw build.throttled(call);
  });
}

/** It failed at a leaked interface, which has gone since. Its table is still to be deleted. */
function failedWithTable() {
  const { account } = world;
  const { stack, group, leak } = stackWithLeak(account);
  const table = build.addAccountTable(account, { stack });
  stack.dependOn(group, ['orders']);
  stack.deleteAndWait();
  account.remove(leak);
  expect([stack.status, account.exists(table)]).toEqual(['DELETE_FAILED', true]);
  return { stack, table };
}

describe('a reading that throttling has made slow', () => {
  it('does not let fix retry a stack that was tagged to be kept meanwhile', async () => {
    const { account } = world;
    const { stack, table } = failedWithTable();
    throttleFor(10 * MINUTE, 'ec2:DescribeNetworkInterfaces', () => account.tag(stack.id, KEEP));
    await runUnstuck(account, ['fix', 'demo', '--yes']);
    expect([account.exists(table), world.changes]).toEqual([true, []]);
  });

  it('does not let the bot delete an interface that was tagged to be kept meanwhile', async () => {
    const { account, aws } = world;
    const bot = await world.deploy();
    bot.hearsEvents = false;
    const { stack, leak } = stackWithLeak(account);
    stack.deleteAndWait();
    bot.putEvent(aws.events.at(-1));
    throttleFor(3 * MINUTE, 'lambda:ListFunctions', () => account.tag(leak, KEEP));
    await bot.run(10 * MINUTE);
    expect([account.exists(leak), world.changes]).toEqual([true, []]);
  });
});

it('still takes its steps on a slow reading if nothing has changed', async () => {
  const { stack } = failedWithTable();
  world.aws.before(({ operation }) => void (operation === 'GetTemplate' && world.aws.clock.advance(3 * MINUTE)));
  const { status } = await runUnstuck(world.account, ['fix', 'demo', '--yes']);
  expect([status, stack.status]).toEqual([0, 'DELETE_COMPLETE']);
});

describe('a step whose own reads are throttled', () => {
  it('is not taken minutes after its check', async () => {
    const { account, aws } = world;
    const { table } = failedWithTable();
    // The second DescribeStacks is the retry's own, made once the diagnosis is over.
    let described = 0;
    aws.before(({ operation }) => {
      if (operation === 'DescribeStacks' && ++described === 2)
        throttleFor(10 * MINUTE, 'cloudformation:DescribeStackEvents', () => account.tag(table, KEEP));
    });
    await runUnstuck(account, ['fix', 'demo', '--yes']);
    expect([account.exists(table), world.changes]).toEqual([true, []]);
  });

  it('is not taken minutes after a pause', async () => {
    const { account, aws } = world;
    const bot = await world.deploy();
    bot.hearsEvents = false;
    const { stack, leak } = stackWithLeak(account);
    stack.deleteAndWait();
    bot.putEvent(aws.events.at(-1));
    let pausing;
    throttleFor(3.5 * MINUTE, 'sts:AssumeRole', () => (pausing = bot.store.pause('U0APPROVER', aws.clock.now())));
    aws.before(({ operation }) => (operation === 'AssumeRole' ? pausing : undefined));
    await bot.run(10 * MINUTE);
    expect([account.exists(leak), world.changes]).toEqual([true, []]);
  });
});
