import { describe, expect, it } from '@jest/globals';
import { addInstance, MINUTE, SECOND, textOf, throttled } from '../stand-in/index.ts';
import { isGone, stackWithLeak, useWorld } from './world.ts';

const world = useWorld();

async function failed(settings) {
  const bot = await world.deploy(settings);
  bot.hearsEvents = false;
  const site = stackWithLeak(world.account);
  site.stack.deleteAndWait();
  bot.putEvent(world.aws.events.at(-1));
  return { bot, ...site };
}

it('ends a pass before Lambda does, says what went unread, and finishes once it can read', async () => {
  const { aws } = world;
  const { bot, stack } = await failed();
  const lift = aws.throttle('lambda:ListFunctions');
  const start = aws.clock.now();
  await bot.work();

  expect(aws.clock.now() - start).toBeLessThan(300 * SECOND);
  expect(textOf(world.message)).toMatch(/could not be diagnosed.*The time ran out\. Not read: lambda:ListFunctions/s);
  expect([bot.metrics.Failures, world.changes]).toEqual([1, []]);

  // The alarm needs failures in two periods of five minutes.
  await bot.run(4 * MINUTE, { until: () => bot.metrics.Failures > 1 });
  expect(bot.metrics.Failures).toBeGreaterThan(1);
  lift();
  await bot.runUntil(isGone(stack));
  expect(world.changes).toEqual(['ec2:DeleteNetworkInterface', 'cloudformation:DeleteStack']);
});

it('keeps the steps that it took before the time ran out', async () => {
  const { aws } = world;
  const { bot, stack } = await failed();
  let lift;
  aws.after(({ operation }) => void (operation === 'DeleteNetworkInterface' && (lift = aws.throttle('tag:*'))));
  await bot.work();

  expect(textOf(world.message)).toMatch(/Not read: tag:GetResources.*Done so far.*Delete Lambda interface/s);
  expect(world.thread).toEqual([expect.stringContaining('Done: Delete Lambda interface')]);
  lift();
  await bot.runUntil(isGone(stack));
  expect(world.changes).toEqual(['ec2:DeleteNetworkInterface', 'cloudformation:DeleteStack']);
});

it('does not count it as a failure that its steps left no time to read again', async () => {
  const { aws } = world;
  const { bot, stack } = await failed();
  const takes = { GetTemplate: 40 * SECOND, DeleteNetworkInterface: 195 * SECOND };
  aws.after(({ operation }) => aws.clock.advance(takes[operation] ?? 0));
  await bot.runUntil(isGone(stack));
  expect(bot.metrics.Failures).toBeUndefined();
  expect(world.message.earlier.map(textOf).join()).not.toContain('could not be diagnosed');
});

describe('a diagnosis that ends in time, but leaves none for a step', () => {
  function slowDown() {
    const slow = { isOn: true, diagnoses: 0 };
    world.aws.before(({ operation }) => {
      if (operation !== 'GetTemplate' || !slow.isOn) return;
      slow.diagnoses++;
      world.aws.clock.advance(250 * SECOND);
    });
    return slow;
  }

  it('is shown, and raises the alarm', async () => {
    const { bot, leak } = await failed();
    slowDown();
    await bot.work();
    expect(textOf(world.message)).toContain(leak);
    expect([bot.metrics.Failures, world.changes]).toEqual([1, []]);
    await bot.run(5 * MINUTE, { until: () => bot.metrics.Failures > 1 });
    expect(bot.metrics.Failures).toBeGreaterThan(1);
  });

  it('is no failure, and is not made without a rest, where no step would be taken', async () => {
    const { bot, leak } = await failed({ mode: 'observe' });
    const slow = slowDown();
    await bot.run(60 * MINUTE);
    expect(textOf(world.message)).toContain(leak);
    expect(bot.metrics.Failures).toBeUndefined();
    expect(slow.diagnoses).toBeLessThan(8);
  });

  it('still makes the bot ask before it retries a stack that a workload held', async () => {
    const { account, aws } = world;
    const bot = await world.deploy();
    bot.hearsEvents = false;
    const { stack, network, group, leak } = stackWithLeak(account);
    account.remove(leak);
    const instance = addInstance(network, { groups: [group] });
    stack.deleteAndWait();
    bot.putEvent(aws.events.at(-1));
    const slow = slowDown();
    await bot.work();
    slow.isOn = false;
    account.partsOf(instance, 'interface').forEach(({ id }) => account.remove(id));
    account.remove(instance);
    await bot.run(40 * MINUTE);
    expect([stack.status, world.changes]).toEqual(['DELETE_FAILED', []]);
  });
});

it('raises the alarm if throttling keeps making a step too late for its change', async () => {
  const { aws } = world;
  const { bot } = await failed();
  let until;
  aws.before((call) => {
    if (call.operation === 'GetTemplate') aws.clock.advance(60 * SECOND);
    if (call.action !== 'tag:GetResources' || !call.input.TagFilters) return;
    until ??= aws.clock.now() + 70 * SECOND;
    if (aws.clock.now() < until) throw throttled(call);
    until = undefined;
  });
  await bot.run(15 * MINUTE, { until: () => bot.metrics.Failures > 2 });
  expect([bot.metrics.Failures, world.changes]).toEqual([3, []]);
});

it('gives up on a call that is never answered', async () => {
  const { bot } = await failed();
  let isLate = false;
  world.aws.before(({ operation }) => (operation === 'DescribeNetworkInterfaces' ? new Promise(() => {}) : undefined));
  // The pass reads with half a second left before its deadline.
  world.aws.after(({ input }) => void (isLate ||= input.UpdateExpression?.includes('#leaseUntil = :until')));
  await bot.work({ timeLeft: () => (isLate ? 30.5 * SECOND : 5 * MINUTE) });
  expect(bot.logs).toContainEqual(
    expect.objectContaining({ cause: expect.stringMatching(/Not read: .*ec2:DescribeNetworkInterfaces/) }),
  );
  // It began late, so people hear of it only if it happens again.
  expect([bot.metrics.Failures, world.slack.posted]).toEqual([1, []]);
});

it('raises the alarm for a pass whose worker was killed', async () => {
  const { bot, stack } = await failed();
  const lift = world.aws.deny('cloudformation:ListStackResources');
  await bot.settle();
  lift();
  const [id] = (await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents;
  await bot.store.incidents.wake(id);
  await bot.store.incidents.take(id, world.aws.clock.now(), world.aws.clock.now() + 5 * MINUTE);
  await bot.runUntil(isGone(stack));
  expect(bot.logs.filter(({ message }) => message === 'A pass did not end')).toMatchObject([{ level: 'error' }]);
});
