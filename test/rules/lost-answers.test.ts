// Rule 10: an approval is used once, also where the answer to its step is lost.
import { expect, it } from '@jest/globals';
import { useWorld } from '../bot/world.ts';
import * as build from '../stand-in/index.ts';
import { findButton, MINUTE, SECOND } from '../stand-in/index.ts';

const world = useWorld();

function loseAnswerAtDeadline(name) {
  let isLost = false;
  return world.aws.after(({ operation }) => {
    if (operation !== name || isLost) return;
    isLost = true;
    world.aws.clock.advance(275 * SECOND);
    throw build.timedOut();
  });
}

it('empties a bucket once for one click, though the answer is lost at the deadline', async () => {
  const { account } = world;
  const bot = await world.deploy({ optIns: ['emptying'] });
  const stack = build.addStack(account);
  const bucket = build.addBucket(account, { stack, items: build.objectVersions(3) });
  stack.deleteAndWait();
  await bot.settle();

  // S3 deletes the objects, and its answer has not come by the pass's deadline.
  const lift = loseAnswerAtDeadline('DeleteObjects');
  await bot.click(findButton(world.message, 'danger'));
  lift();
  expect(bucket.data.items).toEqual([]);

  bucket.data.items = build.objectVersions(3);
  await bot.run(30 * MINUTE, { step: 5 * MINUTE });
  expect(bucket.data.items).toHaveLength(3);
});

it('removes a policy once for one click, though the answer is lost and the repeat is throttled', async () => {
  const { account, aws } = world;
  const bot = await world.deploy({ optIns: ['iam'] });
  const stack = build.addStack(account);
  const role = build.addRole(account, { stack });
  build.putInlinePolicy(account, role, 'debugging');
  stack.deleteAndWait();
  await bot.settle();

  // IAM deletes the policy, its answer is lost, and the SDK's repeat is throttled.
  let lift;
  const stop = aws.after(({ operation }) => {
    if (operation !== 'DeleteRolePolicy' || lift) return;
    lift = aws.throttle('iam:DeleteRolePolicy');
    throw build.timedOut();
  });
  let restored;
  const stopRestoring = aws.before(({ operation }) => {
    if (lift && operation === 'DeleteRolePolicy') restored ??= build.putInlinePolicy(account, role, 'debugging');
  });
  await bot.click(findButton(world.message, 'primary'));
  [stop, stopRestoring, lift].forEach((end) => end());

  await bot.run(30 * MINUTE, { step: 5 * MINUTE });
  expect(account.home.exists(restored)).toBe(true);
});

it('removes a policy once for one click, though the answer is lost at the deadline', async () => {
  const { account } = world;
  const bot = await world.deploy({ optIns: ['iam'] });
  const stack = build.addStack(account);
  const role = build.addRole(account, { stack });
  const first = build.putInlinePolicy(account, role, 'debugging');
  stack.deleteAndWait();
  await bot.settle();
  const lift = loseAnswerAtDeadline('DeleteRolePolicy');
  await bot.click(findButton(world.message, 'primary'));
  lift();
  expect(account.home.exists(first)).toBe(false);

  const restored = build.putInlinePolicy(account, role, 'debugging');
  await bot.run(30 * MINUTE, { step: 5 * MINUTE });
  expect(account.home.exists(restored)).toBe(true);
});

it('removes a policy once for one click, though IAM deletes it and then answers 500', async () => {
  const { account, aws } = world;
  const bot = await world.deploy({ optIns: ['iam'] });
  const stack = build.addStack(account);
  const role = build.addRole(account, { stack });
  const first = build.putInlinePolicy(account, role, 'debugging');
  stack.deleteAndWait();
  await bot.settle();

  // The first attempt has its effect. IAM fails it, and the SDK's repeats too.
  const failure = () => new build.AwsError('ServiceFailure', 'Request failed.', 500);
  let restored;
  const lifts = [
    aws.after(({ operation }) => {
      if (operation !== 'DeleteRolePolicy') return;
      throw failure();
    }),
    aws.before(({ operation }) => {
      if (operation !== 'DeleteRolePolicy' || (account.home.exists(first) && !restored)) return;
      restored ??= build.putInlinePolicy(account, role, 'debugging');
      throw failure();
    }),
  ];
  await bot.click(build.findButton(world.message, 'primary'));
  lifts.forEach((lift) => lift());
  expect(account.home.exists(restored)).toBe(true);

  await bot.run(30 * build.MINUTE, { step: 5 * build.MINUTE });
  expect(account.home.exists(restored)).toBe(true);
});
