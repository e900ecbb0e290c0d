import { expect, it } from '@jest/globals';
import { runUnstuck } from '../cli/run.ts';
import { addSlow } from '../scale/accounts.ts';
import * as build from '../stand-in/index.ts';
import { HOUR, MINUTE, textOf } from '../stand-in/index.ts';
import { isGone, stackWithLeak, useWorld } from './world.ts';

const world = useWorld();
const everyVersion = () => [...world.message.earlier, world.message].map(textOf).join('\n');

/** The stand-in's CloudFormation gives up on a resource after an hour, which a real one does not for these. */
function addSlowResource(stack, type, duration) {
  addSlow(stack, type, duration, { patience: build.DAY });
}

it.each([
  ['AWS::Lambda::Function', 40 * MINUTE],
  ['AWS::CloudFront::Distribution', 40 * MINUTE],
  ['AWS::RDS::DBInstance', 100 * MINUTE],
  ['Custom::AWSCDK-EKS-Cluster', 25 * MINUTE],
])('posts nothing while a nested %s takes its usual time', async (type, duration) => {
  const bot = await world.deploy();
  const stack = build.addStack(world.account);
  addSlowResource(stack.nest('Child'), type, duration);
  stack.delete();
  await bot.runUntil(isGone(stack), { step: 4 * MINUTE });
  await bot.run(5 * MINUTE);
  expect([world.slack.calls, bot.metrics.Failures]).toEqual([[], undefined]);
});

it('posts nothing while Lambda releases an interface within CloudFormation’s patience', async () => {
  const bot = await world.deploy();
  const stack = build.addStack(world.account);
  const network = build.addNetwork(stack);
  build.addLambdaInterface(network, { groups: [build.addGroup(network, { stack })], releaseAfter: 16.5 * MINUTE });
  stack.delete();
  await bot.runUntil(isGone(stack));
  await bot.run(5 * MINUTE);
  expect(world.slack.calls).toEqual([]);
});

it('posts nothing about a bucket that the stack will empty, while something else is slow', async () => {
  const bot = await world.deploy();
  const stack = build.addStack(world.account);
  const bucket = build.addBucket(world.account, { stack, items: build.objectVersions(3) });
  const empty = () => (bucket.data.items = []);
  build.addCustomResource(stack, 'Empty', {
    answers: () => true,
    delete: empty,
    dependsOn: [...stack.resources.keys()],
  });
  addSlow(stack, 'AWS::Gadgets::Gadget', 25 * MINUTE, { dependsOn: ['Empty'] });
  stack.delete();
  await bot.runUntil(isGone(stack));
  expect(world.slack.calls).toEqual([]);
});

it('reports a database that takes longer than is usual', async () => {
  const bot = await world.deploy();
  const stack = build.addStack(world.account);
  addSlowResource(stack, 'AWS::RDS::DBInstance', 5 * HOUR);
  stack.delete();
  await bot.run(130 * MINUTE, { step: 5 * MINUTE });
  expect(textOf(world.message)).toMatch(/is stuck deleting.*deleting for 2 hours/s);
});

it('tells somebody who asks that a slow delete is usual, and scan leaves it out until it is not', async () => {
  const { account, aws } = world;
  const stack = build.addStack(account);
  addSlowResource(stack, 'AWS::Lambda::Function', 5 * HOUR);
  stack.delete();
  aws.clock.advance(30 * MINUTE);
  const { out } = await runUnstuck(account, ['diagnose', 'demo']);
  expect(out).toMatch(/\(being waited for\).*That is usual: this type can take 45 minutes/s);
  expect(out).not.toMatch(/\bstuck|hangs/);
  expect((await runUnstuck(account, ['scan'])).status).toBe(0);

  aws.clock.advance(20 * MINUTE);
  expect((await runUnstuck(account, ['diagnose', 'demo'])).out).toContain('(needs a person)');
  expect((await runUnstuck(account, ['scan'])).status).toBe(1);
});

it('says what it cleared in time, and never calls that stack stuck', async () => {
  const bot = await world.deploy();
  const stack = build.addStack(world.account);
  build.addGuardDuty(build.addNetwork(stack));
  stack.delete();
  await bot.runUntil(isGone(stack));
  await bot.run(5 * MINUTE);

  expect(world.changes).toEqual(['ec2:DeleteVpcEndpoints', 'ec2:DeleteSecurityGroup']);
  expect(everyVersion()).toContain('is being deleted, and Unstuck is clearing the way');
  expect(everyVersion()).not.toMatch(/\bstuck\b|could not/);
  expect(textOf(world.message)).toMatch(/is deleted.*What Unstuck did.*GuardDuty/s);
});

it('does call it stuck if it may not clear the way', async () => {
  const bot = await world.deploy({ mode: 'observe' });
  stackWithLeak(world.account).stack.delete();
  await bot.run(5 * MINUTE);
  expect(textOf(world.message)).toContain('is stuck deleting');
});
