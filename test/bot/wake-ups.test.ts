import { describe, expect, it } from '@jest/globals';
import { buttonValue } from '../../bot/incident/ports/wake-up.ts';
import {
  addCluster,
  addControllerBalancer,
  addCustomResource,
  addDatabase,
  addGroup,
  addLambdaInterface,
  addLeakedLambdaInterface,
  addNetwork,
  addStack,
  buttonsOf,
  DAY,
  deleteClusterAndWait,
  findButton,
  HOUR,
  MINUTE,
  SECOND,
  textOf,
} from '../stand-in/index.ts';
import { isGone, stackWithLeak, useWorld } from './world.ts';

const world = useWorld();

describe('a delete under way', () => {
  it('that goes well produces no message, and leaves nothing on the schedule', async () => {
    const bot = await world.deploy();
    const stack = addStack(world.account, 'demo');
    const network = addNetwork(stack);
    addLambdaInterface(network, { groups: [addGroup(network, { stack })], releaseAfter: 8 * MINUTE });
    stack.delete();
    await bot.runUntil(isGone(stack), { step: 4 * MINUTE });

    expect(world.slack.calls).toEqual([]);
    expect((await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents).toEqual([]);
  });

  it('is cleared in time to succeed without a retry, even with no service role', async () => {
    const bot = await world.deploy();
    const { stack } = stackWithLeak(world.account, 'demo', { roleArn: null });
    stack.delete();
    await bot.runUntil(isGone(stack));

    expect(world.changes).toEqual(['ec2:DeleteNetworkInterface']);
    expect(world.thread).toHaveLength(1);
  });

  it('is reported after 15 minutes of hanging, and its skip is offered once it has failed', async () => {
    const bot = await world.deploy();
    const stack = addStack(world.account, 'demo');
    addCustomResource(stack, 'Seeder');
    stack.delete();
    await bot.run(14 * MINUTE, { step: 7 * MINUTE });
    expect(world.slack.messages).toEqual([]);

    await bot.run(4 * MINUTE, { step: 4 * MINUTE });
    expect(textOf(world.message)).toContain('Its provider has not answered.');
    expect(() => findButton(world.message, 'primary')).toThrow();

    await bot.run(44 * MINUTE, { step: 22 * MINUTE });
    expect(world.changes).toEqual([]);
    await bot.click(findButton(world.message, 'primary'));
    await bot.runUntil(isGone(stack), { step: 22 * MINUTE });
    expect(world.aws.mutations.map(({ input }) => input.RetainResources)).toEqual([['Seeder']]);
  });
});

describe('a DependencyViolation', () => {
  function blockedGroup() {
    const network = addNetwork(world.account);
    const group = addGroup(network);
    const leak = addLeakedLambdaInterface(network, { groups: [group] });
    const tryDelete = (caller?) =>
      expect(() => world.account.call('ec2', 'DeleteSecurityGroup', { GroupId: group }, caller)).toThrow('dependent');
    return { group, leak, tryDelete };
  }

  it('is offered within two minutes, and the delete is left to its caller', async () => {
    const bot = await world.deploy();
    const { group, leak, tryDelete } = blockedGroup();
    tryDelete();
    // The worst moment for the schedule.
    await bot.run(44 * SECOND);
    expect(world.slack.messages).toEqual([]);

    await bot.run(MINUTE);
    expect(world.changes).toEqual([]);
    await bot.click(findButton(world.message, 'primary'));
    expect([group, leak].map(world.account.exists)).toEqual([true, false]);
    expect(buttonsOf(world.message).filter(({ value }) => value)).toEqual([]);
  });

  it('that names a default VPC’s group leads to that group, and not to its namesake elsewhere', async () => {
    const bot = await world.deploy();
    const [namesake, { group, leak, tryDelete }] = [blockedGroup(), blockedGroup()];
    world.account.find(world.account.find(group).data.VpcId).data.IsDefault = true;
    bot.hearsEvents = false;
    tryDelete();
    const event = world.aws.events.at(-1);
    bot.putEvent({ ...event, detail: { ...event.detail, requestParameters: { groupName: 'Group' } } });

    await bot.run(10 * MINUTE, { step: 5 * MINUTE });
    await bot.click(findButton(world.message, 'primary'));
    expect([leak, namesake.leak].map(world.account.exists)).toEqual([false, true]);
  });

  it('is handed to the stack that later deletes the group, along with what was kept', async () => {
    const bot = await world.deploy();
    const { group, leak, tryDelete } = blockedGroup();
    tryDelete();
    await bot.run(10 * MINUTE, { step: 5 * MINUTE });
    await bot.click(findButton(world.message, /Keep/));

    const stack = addStack(world.account);
    const remove = (call) => call('ec2', 'DeleteSecurityGroup', { GroupId: group });
    stack.add({ logicalId: 'Imported', type: 'AWS::EC2::SecurityGroup', physicalId: group, delete: remove });
    await bot.run(HOUR, { step: 30 * MINUTE });
    stack.deleteAndWait();
    await bot.run(HOUR, { step: 30 * MINUTE });

    expect([world.changes, world.account.exists(leak)]).toEqual([[], true]);
    expect(textOf(world.slack.messages.at(-1))).toMatch(/demo.*could not be deleted/s);
  });

  it('that its caller gets past is never mentioned', async () => {
    const bot = await world.deploy();
    const { group, leak, tryDelete } = blockedGroup();
    tryDelete();
    await bot.settle();
    [leak, group].forEach((id) => world.account.remove(id));
    await bot.run(20 * MINUTE, { step: 10 * MINUTE });
    expect(world.slack.calls).toEqual([]);
  });

  it('that looks like CloudFormation’s, and has no stack, is handled like any other', async () => {
    const bot = await world.deploy();
    const person = world.aws.identities.person(world.account.id);
    blockedGroup().tryDelete({ ...person, invokedBy: 'cloudformation.amazonaws.com' });
    await bot.settle();
    expect(world.slack.messages).toEqual([]);
    await bot.run(MINUTE);
    expect(findButton(world.message, 'primary')).toBeDefined();
  });

  it('from the bot itself is ignored', async () => {
    const bot = await world.deploy();
    blockedGroup().tryDelete(world.aws.identities.session(bot.settings.fixerRoleArn, 'unstuck'));
    await bot.run(20 * MINUTE, { step: 10 * MINUTE });
    expect(world.slack.calls).toEqual([]);
  });

  it('on a live stack’s group names what holds it, and offers nothing', async () => {
    const bot = await world.deploy();
    const { group, leak } = stackWithLeak(world.account);
    expect(() => world.account.call('ec2', 'DeleteSecurityGroup', { GroupId: group })).toThrow('dependent');
    await bot.run(10 * MINUTE, { step: 10 * MINUTE });
    expect(textOf(world.message)).toContain(leak);
    expect(buttonsOf(world.message).filter(({ style }) => style)).toEqual([]);
  });
});

describe('a DeleteCluster call', () => {
  it('starts the clean-up of that cluster’s leftovers, and not of a namesake’s elsewhere', async () => {
    const bot = await world.deploy();
    const network = addNetwork(world.account);
    const cluster = addCluster(network, { name: 'apps' });
    const left = addControllerBalancer(network, { cluster });
    const elsewhere = addControllerBalancer(addNetwork(world.account), { cluster: 'apps', name: 'other' });
    deleteClusterAndWait(cluster);
    await bot.runUntil(() => !world.account.exists(left.group), { step: 5 * MINUTE });

    expect([left.arn, elsewhere.arn].map(world.account.exists)).toEqual([false, true]);
    expect(textOf(world.message)).toContain('apps');
  });

  it('that arrives over a day late needs approval', async () => {
    const bot = await world.deploy();
    const network = addNetwork(world.account);
    const cluster = addCluster(network);
    addControllerBalancer(network, { cluster });
    deleteClusterAndWait(cluster);
    world.aws.clock.advance(DAY + HOUR);
    await bot.settle();

    expect(world.changes).toEqual([]);
    expect(findButton(world.message, 'primary')).toBeDefined();
  });

  it('by a stack goes to the stack’s incident', async () => {
    const bot = await world.deploy();
    const stack = addStack(world.account, 'demo-eks');
    const network = addNetwork(stack);
    addControllerBalancer(network, { cluster: addCluster(network, { stack }) });
    stack.delete();
    await bot.runUntil(isGone(stack), { step: 5 * MINUTE });
    expect(textOf(world.message)).toContain('demo-eks');
  });
});

it('names the importer whose export cancelled a delete, once', async () => {
  const bot = await world.deploy();
  const stack = addStack(world.account, 'network', { exports: { VpcId: 'vpc-1' } });
  addStack(world.account, 'shop', { imports: ['VpcId'] });
  stack.deleteAndWait();
  await bot.settle();
  world.aws.clock.advance(MINUTE);
  world.aws.events.forEach(bot.putEvent);
  await bot.settle();

  expect(textOf(world.message)).toContain('shop');
  expect(world.changes).toEqual([]);
});

it('offers what an update’s clean-up tripped on, and never deletes the live stack', async () => {
  const bot = await world.deploy();
  const { stack, network, group, leak } = stackWithLeak(world.account);
  addDatabase(network, { name: 'orders', groups: [addGroup(network, { stack, name: 'Database' })] });
  stack.updateAndWait({ remove: [group] });
  await bot.settle();
  expect(world.changes).toEqual([]);
  expect(textOf(world.message)).not.toContain('orders');

  await bot.click(findButton(world.message, 'primary'));
  expect(world.account.exists(leak)).toBe(false);
  expect(world.changes).not.toContain('cloudformation:DeleteStack');
  expect(stack.status).toBe('UPDATE_COMPLETE');
});

it('offers what a forced delete abandoned, even after the failure was dismissed', async () => {
  const bot = await world.deploy({ mode: 'approve' });
  const { stack, group } = stackWithLeak(world.account);
  stack.deleteAndWait();
  await bot.settle();
  await bot.click(findButton(world.message, /Dismiss/));
  stack.deleteAndWait({ force: true });
  await bot.settle();
  expect(world.changes).toEqual([]);

  await bot.click(findButton(world.message, 'primary'));
  expect(world.account.exists(group)).toBe(false);
});

it('keeps to one incident when a stack’s events are only handled after its forced delete', async () => {
  const bot = await world.deploy();
  const stack = addStack(world.account, 'demo-eks');
  const network = addNetwork(stack);
  addControllerBalancer(network, { cluster: addCluster(network, { stack }) });
  stack.deleteAndWait();
  stack.deleteAndWait({ force: true });
  await bot.settle();

  expect(textOf(world.message)).toContain('demo-eks');
  expect(world.changes).toEqual([]);
});

it('stops at the cap on attempts, and tries again only when asked', async () => {
  const bot = await world.deploy();
  const { stack } = stackWithLeak(world.account);
  const mend = world.aws.deny('ec2:DeleteNetworkInterface');
  stack.deleteAndWait();
  await bot.runUntil(() => textOf(world.message).includes('has tried'), { step: 5 * MINUTE });
  const tries = world.changes.length;
  mend();
  world.aws.events.forEach(bot.putEvent);
  await bot.run(HOUR, { step: 30 * MINUTE });
  expect(world.changes).toHaveLength(tries);
  expect(world.thread[0]).toContain('ec2:DeleteNetworkInterface');

  await bot.click(findButton(world.message, /Check/));
  await bot.runUntil(isGone(stack));
});

it('answers the set-up’s test button, and says whether its presser may approve', async () => {
  const bot = await world.deploy();
  const value = buttonValue({ action: 'test', account: world.account.id });
  const button = { action: { type: 'button', action_id: 'test', value }, message: { channel: world.slack.channel } };

  await bot.click(button);
  await bot.click(button, { user: 'U0GUEST' });
  expect(world.whispers).toEqual([
    expect.stringMatching(/It works.*You are an approver/),
    expect.stringMatching(/^U0GUEST.*You are not an approver/),
  ]);
});
