import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Pacer, reserveInMemory } from '../../bot/aws/pacer.ts';
import { isGone, stackWithLeak, useWorld } from '../bot/world.ts';
import { runUnstuck } from '../cli/run.ts';
import { Clock } from '../stand-in/clock.ts';
import { AwsError, HOUR, MINUTE, SECOND } from '../stand-in/index.ts';
import { failWithLeaks, failWithNestedStacks, failWithRoles, times, useRates } from './accounts.ts';

const world = useWorld();
const waiting = { signal: new AbortController().signal };
const read = (action = 'cloudformation:DescribeStacks', region = 'eu-west-1') => ({ action, region, isChange: false });
const throttledCalls = () => world.aws.calls.filter(({ error }) => /Throttl|Limit|TooMany/.test(error));

/** Runs `work` on a clock whose sleeps overlap, as real ones do. */
async function inSimulatedTime(work) {
  const clock = new Clock();
  const start = clock.now();
  const sleep = (time) => new Promise((resolve) => clock.after(time, resolve));
  let isDone = false;
  const result = work({ now: () => clock.now() - start, sleep }).finally(() => (isDone = true));
  while (!isDone) {
    await new Promise(setImmediate);
    if (!isDone) clock.advance(20);
  }
  return result;
}

it('keeps any number of workers within half of a rate and of its burst, together', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.record({ worker: fc.nat(4), at: fc.nat(8 * SECOND), calls: fc.nat(15) }), { maxLength: 8 }),
      async (bursts) => {
        const sent = [];
        await inSimulatedTime(async (clock) => {
          const reserve = reserveInMemory();
          const workers = times(5, () => new Pacer(clock, reserve));
          const send = (worker) => workers[worker].turnFor(read(), waiting).then(() => sent.push(clock.now()));
          const burst = ({ worker, at, calls }) =>
            clock.sleep(at).then(() => Promise.all(times(calls, () => send(worker))));
          await Promise.all(bursts.map(burst));
        });
        expect(sent).toHaveLength(bursts.reduce((sum, { calls }) => sum + calls, 0));
        const excess = sent.flatMap((from, first) =>
          sent.slice(first).map((to, later) => later + 1 - (5 * (to - from)) / SECOND),
        );
        // One more than the burst, and a little for the clock's steps.
        expect(Math.max(0, ...excess)).toBeLessThan(11.2);
      },
    ),
    { seed: 1, numRuns: 30 },
  ));

it('wastes none of a slow rate on changes that cannot wait for it', () =>
  inSimulatedTime(async (clock) => {
    const reserve = reserveInMemory();
    const change = { ...read('ec2:DeleteVpcEndpoints'), isChange: true };
    const sent = [];
    const work = async (pacer) => {
      while (clock.now() < 3 * MINUTE) {
        const sendBy = clock.now() + MINUTE;
        if (await pacer.turnFor(change, { ...waiting, sendBy })) sent.push([clock.now(), sendBy]);
        await clock.sleep(5 * SECOND);
      }
    };
    await Promise.all(times(30, () => work(new Pacer(clock, reserve))));
    // Half of 0.3 a second, and the burst.
    expect(sent.filter(([at]) => at <= 3 * MINUTE).length).toBeGreaterThanOrEqual(27);
    expect(sent.filter(([at, sendBy]) => at > sendBy)).toEqual([]);
  }));

it('paces each region by itself, and IAM across them all', async () => {
  const timeFor = (action) =>
    inSimulatedTime(async (clock) => {
      const pacer = new Pacer(clock);
      await Promise.all(times(20, (n) => pacer.turnFor(read(action, n % 2 ? 'eu-west-1' : 'us-east-1'), waiting)));
      return clock.now();
    });
  expect(await timeFor('cloudformation:DescribeStacks')).toBe(0);
  expect(await timeFor('iam:GetRole')).toBeGreaterThan(600);
});

it('slows down after a throttled call, and recovers', () =>
  inSimulatedTime(async (clock) => {
    const pacer = new Pacer(clock);
    const gapBefore = async (outcome) => {
      const start = clock.now();
      (await pacer.turnFor(read('ec2:DescribeVpcs'), waiting))[outcome]();
      return clock.now() - start;
    };
    const gaps = [];
    for (const outcome of [...times(4, () => 'throttled'), ...times(15, () => 'answered')])
      gaps.push(await gapBefore(outcome));
    expect(gaps.slice(0, 5)).toEqual([0, 200, 400, 800, 1600]);
    expect(gaps.at(-1)).toBe(0);
  }));

it.each([
  ['70 leaked interfaces', (account) => failWithLeaks(account, 70)],
  ['40 roles', (account) => failWithRoles(account, 40)],
  ['20 nested stacks', (account) => failWithNestedStacks(account, 20)],
])('gives the same answer for %s under rates that throttle it, and clears them', async (_what, fail) => {
  const { aws, account } = world;
  const { stack, ids } = fail(account);
  const free = await runUnstuck(account, ['diagnose', 'demo', '--json']);
  const stop = useRates(aws, 2 / 3);
  const limited = await runUnstuck(account, ['diagnose', 'demo', '--json']);
  expect(throttledCalls()).not.toEqual([]);
  expect(limited.out).toBe(free.out);
  expect(JSON.parse(free.out).blockers.filter(({ step, id }) => step && ids.includes(id))).toHaveLength(ids.length);

  const { status } = await runUnstuck(account, ['fix', 'demo', '--yes']);
  stop();
  expect([status, stack.status]).toEqual([0, 'DELETE_COMPLETE']);
});

it('does not send a change that was throttled for long, and checks again first', async () => {
  const { aws, account } = world;
  const { stack, leak } = stackWithLeak(account);
  stack.deleteAndWait();
  const lift = aws.throttle('ec2:DeleteNetworkInterface');
  aws.clock.after(MINUTE, () => (account.find(leak).tags['unstuck:keep'] = 'true'));
  aws.clock.after(2 * MINUTE, lift);
  const { status, removed, err } = await runUnstuck(account, ['fix', 'demo', '--yes']);
  expect([status, removed]).toEqual([1, []]);
  expect(err).not.toContain('Failed');
});

it('does not wait for a quota, which some services report like a throttle', async () => {
  const { aws, account } = world;
  stackWithLeak(account).stack.deleteAndWait();
  aws.fail('tag:GetResources', { error: () => new AwsError('LimitExceededException', 'Too many filters.', 400) });
  const { status, out } = await runUnstuck(account, ['diagnose', 'demo']);
  expect([status, out]).toEqual([1, expect.stringContaining('Too many filters')]);
});

it('shares a rate between workers that have only the table in common', async () => {
  const { aws, account } = world;
  const bot = await world.deploy({ paced: true });
  bot.hearsEvents = false;
  const stacks = times(12, (index) => stackWithLeak(account, `preview-${index}`).stack);
  stacks.forEach((stack) => stack.deleteAndWait());
  aws.events.filter(({ detail }) => detail['status-details']?.status === 'DELETE_FAILED').forEach(bot.putEvent);
  // What a caller that uses half of the rate leaves, and a little for calls that are under way.
  aws.limitRates({ cloudformation: [5, 15] });
  const workers = times(4, () => bot.newWorker());
  await Promise.all(
    workers.map(async ({ handler }) => {
      while (await bot.work({ handler, batchSize: 2 }));
    }),
  );
  workers.forEach((worker) => worker.close());
  expect(throttledCalls()).toEqual([]);
  expect(world.changes.filter((action) => action === 'ec2:DeleteNetworkInterface')).toHaveLength(12);
});

it('paces itself alone if the table refuses to reserve a rate', async () => {
  const { aws, account } = world;
  const bot = await world.deploy({ paced: true });
  aws.before(({ input }) => {
    if (input.Key?.pk.S.startsWith('rate#')) throw new AwsError('ValidationException', 'No.', 400);
  });
  const { stack } = stackWithLeak(account);
  stack.delete();
  await bot.runUntil(isGone(stack), { limit: HOUR });
  expect(bot.metrics.Failures).toBeUndefined();
  expect(bot.logs).toContainEqual(expect.objectContaining({ message: 'Could not reserve a request rate' }));
});
