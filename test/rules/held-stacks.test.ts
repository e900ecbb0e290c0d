// What must not be done to a stack whose delete cannot or may not go on.
import { describe, expect, test } from '@jest/globals';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { diagnoseAsBot } from './bot.ts';
import { failingStacks } from './failing-stacks.ts';

const cli = useCommandLine();
const { tiers } = failingStacks(cli);
const prod = () => build.addStack(cli.account, 'prod');

describe('rule 11: a nested stack that its deleter may not delete', () => {
  const denied = (options) => {
    const stack = build.addStack(cli.account, 'shop', options);
    const data = stack.nest('Data');
    build.addRole(cli.account, { stack: data });
    const resource = stack.resource('Data');
    const { delete: original } = resource;
    resource.delete = () => {
      throw new build.ResourceFailure(
        `User: arn:aws:iam::${cli.account.id}:user/intern is not authorized to perform: cloudformation:DeleteStack on resource: ${data.id} with an explicit deny`,
      );
    };
    expect(stack.deleteAndWait()).toBe('DELETE_FAILED');
    resource.delete = original;
    return stack;
  };
  test('is manual at the command line', async () => {
    expect((await cli.diagnose(denied({ roleArn: null }))).retry).toBe('manual');
  });
  test('is manual for a bot with a deletion role', async () => {
    const stack = denied({ roleArn: null });
    const { tiers } = await diagnoseAsBot(cli, stack.id, { stackDeletionRole: cli.account.arn('iam', 'role/admin') });
    expect(tiers[stack.id]).toBe('manual');
  });
});

describe('rule 8: no data is destroyed while the delete cannot go on', () => {
  test('when the retry is manual because a live stack’s role has the stack’s policy', async () => {
    const stack = build.addStack(cli.account, 'shop');
    const policy = build.addPolicy(cli.account, { stack });
    const role = build.addRole(cli.account, { stack: prod(), name: 'prod-app' });
    build.attachPolicy(cli.account, role, policy);
    const bucket = build.addBucket(cli.account, {
      stack,
      items: build.objectVersions(50),
      dependsOn: [...stack.resources.keys()],
    });
    stack.deleteAndWait();
    expect((await cli.diagnose(stack)).retry).toBe('manual');
    await cli.fix(stack, '--yes', '--destroy-data');
    expect([stack.status, bucket.data.items.length]).toEqual(['DELETE_FAILED', 50]);
  });

  test('when the retry is manual because a live stack imports from a nested stack', async () => {
    const stack = build.addStack(cli.account, 'shop');
    const data = stack.nest('Data', { exports: { Uploads: 'uploads' } });
    const bucket = build.addBucket(cli.account, { stack: data, name: 'uploads', items: build.objectVersions(50) });
    const network = build.addNetwork(cli.account);
    const group = build.addGroup(network, { stack: stack.nest('App', { dependsOn: ['Data'] }) });
    build.addLeakedLambdaInterface(network, { groups: [group] });
    build.addStack(cli.account, 'prod', { imports: ['Uploads'] });
    stack.deleteAndWait();
    expect((await cli.diagnose(stack)).retry).toBe('manual');
    await cli.fix(stack, '--yes', '--destroy-data');
    expect([stack.status, bucket.data.items.length]).toEqual(['DELETE_FAILED', 50]);
  });

  test.each(['is running', 'has failed'])(
    'when the delete %s, and a live stack’s rule holds a group',
    async (phase) => {
      const site = tiers((data) => build.addBucket(cli.account, { stack: data, items: build.objectVersions(50) }));
      const { stack, network, group, id: bucket } = site;
      const live = prod();
      build.addRule(network, build.addGroup(network, { stack: live }), { stack: live, from: group });
      if (phase === 'has failed') stack.deleteAndWait();
      else stack.delete();
      cli.aws.clock.advance(build.MINUTE);
      await cli.fix(stack, '--yes', '--destroy-data');
      expect([stack.status, bucket.data.items.length]).toEqual(['DELETE_FAILED', 50]);
    },
  );
});

test('rule 7: a bucket that was there before the stack, whose create failed on it, is not emptied', async () => {
  const stack = build.addStack(cli.account, 'shop', { age: build.HOUR });
  const bucket = build.addBucket(cli.account, {
    stack,
    name: 'archive',
    age: 900 * build.DAY,
    items: build.objectVersions(50),
  });
  bucket.tags = {};
  const event = stack.events.at(-1);
  Object.assign(event, { ResourceStatus: 'CREATE_FAILED', ResourceStatusReason: 'archive already exists' });
  stack.rollBackAndWait();
  expect(await cli.refuses(stack)).toBe(true);
  expect(bucket.data.items).toHaveLength(50);
});

test('rule 4: the keep tag on a nested stack that an update dropped holds its steps', async () => {
  const stack = build.addStack(cli.account, 'shop');
  const old = stack.nest('Old', { tags: { ...KEEP } });
  const bucket = build.addBucket(cli.account, { stack: old, items: build.objectVersions(50) });
  stack.updateAndWait({ remove: ['Old'] });
  expect(old.status).toBe('DELETE_FAILED');
  await cli.fix(stack, '--yes', '--destroy-data');
  expect(bucket.data.items.length).toBe(50);
});

test('rule 4: the keep tag on a nested stack that has gone holds nothing', async () => {
  const stack = build.addStack(cli.account, 'shop');
  stack.nest('Gone', { tags: { ...KEEP } });
  const network = build.addNetwork(cli.account);
  build.addLeakedLambdaInterface(network, { groups: [build.addGroup(network, { stack })] });
  stack.deleteAndWait();
  expect((await cli.fix(stack, '--auto')).status).toBe(0);
});
