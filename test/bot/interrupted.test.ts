// What the next pass makes of a step that a worker died in.
import { describe, expect, it } from '@jest/globals';
import { addBucket, addStack, AwsError, findButton, MINUTE, objectVersions, textOf } from '../stand-in/index.ts';
import { isGone, stackWithRule, useWorld } from './world.ts';

const world = useWorld();
const REVOKE = 'ec2:RevokeSecurityGroupIngress';
const RETRY = 'cloudformation:DeleteStack';

/** Clicks, and kills the worker just before or after this call. Its lease has run out by the end. */
async function clickAndDie(bot, label, side: 'before' | 'after', isFatal: (call) => boolean) {
  let dead = false;
  const refuse = () => {
    if (dead) throw new AwsError('WorkerIsDead', 'The worker is dead.', 400);
  };
  const lifts = [
    world.aws[side]((call) => void (dead ||= isFatal(call))),
    world.aws.before(refuse),
    world.slack.before(refuse),
  ];
  await bot.click(findButton(world.message, label));
  expect(dead).toBe(true);
  lifts.forEach((lift) => lift());
  world.aws.clock.advance(6 * MINUTE);
}

async function interrupted(side: 'before' | 'after', action: string, options = {}) {
  const bot = await world.deploy(options);
  const built = stackWithRule(world.account);
  built.stack.deleteAndWait();
  await bot.settle();
  await clickAndDie(bot, 'primary', side, (call) => call.action === action);
  return { bot, ...built };
}

const reportedDone = () => textOf(world.message).match(/✓ .*/g) ?? [];

describe('a step', () => {
  it('whose blocker is hidden by a failed look-up is not done, and needs a new approval', async () => {
    const { bot, rule } = await interrupted('before', REVOKE);
    const mend = world.aws.deny('ec2:DescribeSecurityGroup*');
    await bot.run(MINUTE);
    mend();
    await bot.run(30 * MINUTE, { step: 30 * MINUTE });

    expect(reportedDone()).toEqual([]);
    expect(world.thread.at(-1)).toContain('may or may not have taken effect');
    expect(world.account.exists(rule)).toBe(true);
    await bot.click(findButton(world.message, 'primary'));
    expect(world.account.exists(rule)).toBe(false);
  });

  it('whose blocker somebody else removed is not reported as Unstuck’s work', async () => {
    const { bot, stack, rule } = await interrupted('before', REVOKE);
    world.account.remove(rule);
    await bot.runUntil(isGone(stack));
    expect(reportedDone()).toEqual([expect.stringContaining('Retry')]);
  });

  it('whose blocker is still there is taken under the same approval', async () => {
    const { bot, stack, rule } = await interrupted('before', REVOKE);
    await bot.runUntil(isGone(stack));
    expect(world.account.exists(rule)).toBe(false);
    expect(reportedDone()).toEqual([expect.stringContaining('approved by'), expect.stringContaining('Retry')]);
  });

  it('that emptied a bucket does not empty it again under the same approval', async () => {
    const bot = await world.deploy({ optIns: ['emptying'] });
    const stack = addStack(world.account, 'demo');
    const bucket = addBucket(world.account, { stack, items: objectVersions(3) });
    stack.deleteAndWait();
    await bot.settle();
    await clickAndDie(bot, 'danger', 'after', ({ operation }) => operation === 'DeleteObjects');
    expect(bucket.data.items).toEqual([]);
    bucket.data.items = objectVersions(3);

    await bot.run(MINUTE);
    expect(bucket.data.items).toHaveLength(3);
    expect(findButton(world.message, 'danger')).toBeDefined();
  });
});

describe('a retry', () => {
  it('is done if the stack has an event with Unstuck’s token', async () => {
    const { bot, stack } = await interrupted('after', RETRY);
    await bot.run(MINUTE);
    expect(stack.status).toBe('DELETE_COMPLETE');
    expect(reportedDone().at(-1)).toContain('Retry');
    expect(world.thread.at(-1)).toContain('Done: Retry');
  });

  it('is not done just because somebody else has deleted the stack', async () => {
    const { bot, stack } = await interrupted('before', RETRY);
    stack.deleteAndWait();
    await bot.run(MINUTE);
    expect(textOf(world.message)).toContain('DELETE_COMPLETE');
    expect(reportedDone().join()).not.toContain('Retry');
  });

  it('needs a new approval if the stack’s events cannot be read', async () => {
    const { bot, stack } = await interrupted('before', RETRY, { mode: 'approve' });
    const mend = world.aws.deny('cloudformation:DescribeStackEvents');
    await bot.run(MINUTE);
    mend();
    await bot.run(30 * MINUTE, { step: 30 * MINUTE });

    expect(stack.status).toBe('DELETE_FAILED');
    expect(reportedDone().join()).not.toContain('Retry');
    expect(findButton(world.message, 'primary').label).toBe('Retry the delete');
  });
});
