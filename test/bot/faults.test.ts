import { describe, expect, it } from '@jest/globals';
import { addBucket, addStack, findButton, HOUR, MINUTE, objectVersions, SECOND, textOf } from '../stand-in/index.ts';
import { isGone, stackWithLeak, stackWithRule, useWorld } from './world.ts';

const world = useWorld();
const ONCE_EACH = ['ec2:DeleteNetworkInterface', 'cloudformation:DeleteStack'];

async function failing(options = {}) {
  const bot = await world.deploy(options);
  const built = stackWithLeak(world.account);
  built.stack.deleteAndWait();
  return { bot, ...built };
}

const isReported = () => world.slack.messages.some((message) => textOf(message).includes('DELETE_COMPLETE'));

function expectDoneOnce() {
  expect(world.aws.mutations.filter(({ error }) => !error).map(({ action }) => action)).toEqual(ONCE_EACH);
  expect(textOf(world.message)).toContain('DELETE_COMPLETE');
  expect(world.thread).toEqual([expect.stringContaining('Done'), expect.stringContaining('Done')]);
}

describe('two workers', () => {
  it('on one incident take each step once', async () => {
    const { bot } = await failing({ workers: 4 });
    world.aws.events.forEach(bot.putEvent);
    await bot.runUntil(isReported);
    expectDoneOnce();
  });

  it('do not both act when the first stalls past its lease', async () => {
    const { bot } = await failing();
    let overtaken;
    world.slack.after(async () => {
      if (overtaken) return;
      overtaken = true;
      world.aws.clock.advance(6 * MINUTE);
      await bot.work({ handler: second.handler });
    });
    const second = bot.newWorker();
    await bot.work({ timeLeft: () => 5 * MINUTE });
    second.close();

    expect(world.changes).toEqual(ONCE_EACH);
    expect(bot.logs).toContainEqual(expect.objectContaining({ message: 'A pass failed' }));
  });

  it('do not lose a click that comes during a pass', async () => {
    const bot = await world.deploy();
    const { stack, rule } = stackWithRule(world.account);
    stack.deleteAndWait();
    const lift = world.slack.after(async () => {
      lift();
      await bot.receive(world.slack.click(findButton(world.message, 'primary')));
      await bot.work();
    });
    await bot.settle();
    expect(world.account.exists(rule)).toBe(false);
  });
});

describe('events', () => {
  it('that come again, late and backwards change nothing more', async () => {
    const { bot } = await failing();
    await bot.runUntil(isReported);
    const slackCalls = world.slack.calls.length;
    world.aws.clock.advance(HOUR);
    world.aws.events.toReversed().forEach(bot.putEvent);
    await bot.run(MINUTE);
    expectDoneOnce();
    expect(world.slack.calls).toHaveLength(slackCalls);
  });

  it('that never come are made up for by the sweep and the schedule', async () => {
    const bot = await world.deploy({ regions: ['eu-west-1', 'us-east-1'] });
    bot.hearsEvents = false;
    world.aws.clock.advance(MINUTE);
    stackWithLeak(world.aws.account({ region: 'us-east-1' })).stack.deleteAndWait();
    world.aws.deny('cloudformation:ListStacks', { region: 'eu-west-1' });
    await bot.runUntil(isReported);
    expectDoneOnce();
  });
});

describe('AWS', () => {
  it.each(['throttle', 'fail'])('that answers every ninth call with %s only slows the bot down', async (fault) => {
    const { bot } = await failing();
    world.aws[fault]('*', { every: 9 });
    await bot.runUntil(isReported);
    expectDoneOnce();
  });

  it('that cannot be read is reported as such, raises the alarm’s metric, and is read again', async () => {
    const { bot } = await failing();
    const mend = world.aws.deny('cloudformation:ListStackResources');
    await bot.settle();
    expect(textOf(world.message)).toContain('cloudformation:ListStackResources');
    expect(bot.metrics.Failures).toBeGreaterThan(0);

    mend();
    await bot.runUntil(isReported);
    expectDoneOnce();
  });

  it('that will not record a step stops it from being taken', async () => {
    const { bot } = await failing();
    const mend = world.aws.deny('dynamodb:PutItem');
    await bot.settle();
    expect(world.changes).toEqual([]);
    mend();
    await bot.runUntil(isReported);
    expectDoneOnce();
  });
});

describe('Slack', () => {
  it('that is down holds up no step, and gets the message and its thread afterwards', async () => {
    const { bot, stack } = await failing();
    const mend = world.slack.goDown();
    await bot.runUntil(isGone(stack));
    await bot.run(2 * HOUR, { step: HOUR });
    expect(bot.metrics.Failures).toBeGreaterThan(0);

    mend();
    await bot.runUntil(isReported, { step: 4 * MINUTE });
    expectDoneOnce();
    expect((await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents).toEqual([]);
  });

  it.each([1, 120])('that asks for %i s of quiet gets it, and that is no failure', async (retryAfter) => {
    const { bot } = await failing();
    const times = [];
    world.slack.before(() => times.push(world.aws.clock.now()));
    world.slack.rateLimit({ retryAfter, times: 1 });
    await bot.runUntil(isReported);
    expectDoneOnce();
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(retryAfter * 1000);
    expect(bot.metrics.Failures).toBeUndefined();
  });

  it('whose message was deleted gets a new one, with working buttons', async () => {
    const { bot, stack } = await failing({ mode: 'approve' });
    await bot.settle();
    world.slack.deleteMessage(world.message);
    await bot.run(2 * HOUR, { step: HOUR });
    await bot.click(findButton(world.message, 'primary'));
    await bot.runUntil(isGone(stack));
    expect(world.thread).toHaveLength(3);
  });
});

it('sends what it cannot parse to the dead letters, without holding up the rest or logging it', async () => {
  const bot = await world.deploy();
  const poison = ['xoxb-not-json', 'null', '{"format":1,"type":"click"}', '{"format":2,"type":"tick"}'];
  poison.forEach(bot.enqueue);
  const { stack } = stackWithLeak(world.account);
  stack.deleteAndWait();
  await bot.settle();
  expect(world.changes).toEqual(ONCE_EACH);

  await bot.run(30 * MINUTE, { step: 5 * MINUTE });
  expect(bot.deadLetters.messages()).toEqual(poison);
  expect(JSON.stringify(bot.logs)).toContain('needs a later release');
  expect(JSON.stringify(bot.logs)).not.toContain('xoxb');
});

it('starts no step close to Lambda’s deadline, and carries on at the next tick', async () => {
  const { bot, stack } = await failing();
  await bot.work({ timeLeft: () => (world.changes.length === 0 ? 5 * MINUTE : MINUTE / 2) });
  expect(world.changes).toEqual(['ec2:DeleteNetworkInterface']);
  await bot.runUntil(isGone(stack));
  expectDoneOnce();
});

it('carries a long step over several invocations under one approval, showing how far it is', async () => {
  const { aws, account } = world;
  const bot = await world.deploy({ optIns: ['emptying'] });
  const stack = addStack(account, 'demo');
  addBucket(account, { stack, items: objectVersions(250) });
  stack.deleteAndWait();
  await bot.settle();
  aws.maxPageSize = 5;
  aws.after(({ operation }) => operation === 'DeleteObjects' && aws.clock.advance(MINUTE / 10));

  await bot.click(findButton(world.message, 'danger'));
  expect(stack.status).toBe('DELETE_FAILED');
  await bot.runUntil(isReported);
  expect(world.thread).toEqual(
    ['approved 1 step', 'Under way', 'Done: Empty', 'Done: Retry'].map((words) => expect.stringContaining(words)),
  );
  expect(world.message.earlier.map(textOf).join()).toMatch(/\d+ objects? .*so far|Deleted \d+/i);
});

it('stops an emptying that is under way when it is paused', async () => {
  const { aws, account } = world;
  const bot = await world.deploy({ optIns: ['emptying'] });
  const stack = addStack(account, 'demo');
  const bucket = addBucket(account, { stack, items: objectVersions(200) });
  stack.deleteAndWait();
  await bot.settle();
  aws.maxPageSize = 5;
  aws.after(async ({ operation }) => {
    if (operation !== 'DeleteObjects') return;
    await bot.store.pause('U0APPROVER', aws.clock.now());
    aws.clock.advance(3 * SECOND);
  });

  await bot.click(findButton(world.message, 'danger'));
  expect(bucket.data.items.length).toBeGreaterThan(100);
});

it('counts a fixer role that cannot be assumed as its own failure', async () => {
  const { bot } = await failing();
  world.aws.deny('sts:AssumeRole');

  await bot.settle();
  expect([world.changes, bot.metrics.Failures]).toEqual([[], 1]);
});

it('lets no request that is delivered again undo a later dismissal or pause', async () => {
  const bot = await world.deploy();
  stackWithRule(world.account).stack.deleteAndWait();
  await bot.settle();
  const requests = [world.slack.click(findButton(world.message, /Check again/)), world.slack.command('demo')];
  for (const request of [...requests, world.slack.command('pause'), world.slack.command('resume')]) {
    await bot.receive(request);
    world.aws.clock.advance(SECOND);
  }
  const delivered = bot.queue.messages();
  await bot.settle();
  await bot.click(findButton(world.slack.messages[0], /Dismiss/));
  await bot.command('pause');

  for (const body of delivered) {
    bot.enqueue(body);
    await bot.settle();
  }
  expect([textOf(world.slack.messages[0]), await bot.store.isPaused()]).toEqual([
    expect.stringMatching(/dismissed/i),
    true,
  ]);
});
