import { expect, it } from '@jest/globals';
import { MINUTE, SECOND, textOf } from '../stand-in/index.ts';
import { isGone, stackWithLeak, useWorld } from './world.ts';

const world = useWorld();

async function failed() {
  const bot = await world.deploy();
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

it('raises the alarm, and says so, if a diagnosis ends in time but leaves none for a step', async () => {
  const { aws } = world;
  const { bot } = await failed();
  aws.before(({ operation }) => void (operation === 'GetTemplate' && aws.clock.advance(250 * SECOND)));
  await bot.work();
  expect(textOf(world.message)).toContain('The diagnosis left none for a step.');
  expect([bot.metrics.Failures, world.changes]).toEqual([1, []]);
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
