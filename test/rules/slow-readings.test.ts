// A throttled call is waited for, so minutes can pass between a check and the change that it allowed.
import { describe, expect, it } from '@jest/globals';
import { stackWithLeak, useWorld } from '../bot/world.ts';
import { runUnstuck } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { MINUTE, SECOND } from '../stand-in/index.ts';
import { failedAtLeak, named, throttleFor } from './slow-account.ts';

const world = useWorld();
const KEEP = { 'unstuck:keep': 'true' };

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
    throttleFor(world.aws, 10 * MINUTE, named('ec2:DescribeNetworkInterfaces'), () => account.tag(stack.id, KEEP));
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
    throttleFor(world.aws, 3 * MINUTE, named('lambda:ListFunctions'), () => account.tag(leak, KEEP));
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
        throttleFor(world.aws, 10 * MINUTE, named('cloudformation:DescribeStackEvents'), () =>
          account.tag(table, KEEP),
        );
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
    throttleFor(
      world.aws,
      3.5 * MINUTE,
      named('sts:AssumeRole'),
      () => (pausing = bot.store.pause('U0APPROVER', aws.clock.now())),
    );
    aws.before(({ operation }) => (operation === 'AssumeRole' ? pausing : undefined));
    await bot.run(10 * MINUTE);
    expect([account.exists(leak), world.changes]).toEqual([true, []]);
  });
});

describe('a reading that is slow every time', () => {
  it('is acted on by the bot’s second pass, though one call of each is throttled', async () => {
    const { account, aws } = world;
    const bot = await world.deploy();
    bot.hearsEvents = false;
    const { leak } = failedAtLeak(account, () => {});
    bot.putEvent(aws.events.at(-1));
    let [attempts, readings] = [0, 0];
    aws.before((call) => {
      if (call.operation !== 'GetTemplate' || !account.exists(leak)) return;
      if (++attempts % 2) throw build.throttled(call);
      readings++;
      aws.clock.advance(130 * SECOND);
    });
    await bot.run(20 * MINUTE, { until: () => !account.exists(leak) });
    expect([account.exists(leak), readings]).toEqual([false, 2]);
  });

  it('lets fix delete a leaked interface, though a service that it does not depend on never answers', async () => {
    const { account, aws } = world;
    const { leak, added: table } = failedAtLeak(account, (stack) => build.addAccountTable(account, { stack }));
    aws.before(({ action }) => {
      if (!action.startsWith('dynamodb:')) return;
      aws.clock.advance(30 * SECOND);
      throw build.timedOut();
    });
    await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '720']);
    expect([account.exists(leak), account.exists(table), world.changes]).toEqual([
      false,
      true,
      ['ec2:DeleteNetworkInterface'],
    ]);
  });
});
