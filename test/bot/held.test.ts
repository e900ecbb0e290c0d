// What the bot does after something has held a stack, or somebody has clicked "Keep this".
import { describe, expect, test } from '@jest/globals';
import { useWorld } from './world.ts';
import * as build from '../stand-in/index.ts';

const world = useWorld();
const { MINUTE, HOUR, findButton, textOf } = build;
const run = (bot) => bot.run(HOUR, { step: 15 * MINUTE });

describe('rule 12: the bot asks before retrying a stack that a manual blocker has held', () => {
  const held = {
    'an instance': (network, group) => build.addInstance(network, { groups: [group] }),
    'a rule in a live cluster’s group': (network, group) =>
      build.addRule(network, build.addCluster(network, { name: 'live' }).group, { from: group }),
  };
  test.each(Object.entries(held))('%s', async (_, add) => {
    const bot = await world.deploy();
    const stack = build.addStack(world.account, 'shop');
    const network = build.addNetwork(world.account);
    const holder = add(network, build.addGroup(network, { stack }));
    stack.deleteAndWait();
    await run(bot);
    const { status } = await bot.store.incidents.read(findButton(world.message, /Check again/).value.split(':')[3]);
    expect([status, world.changes]).toEqual(['needs-person', []]);
    world.account.remove(holder);
    await run(bot);
    expect(world.changes).toEqual([]);
  });

  test('a deny policy on the stack’s role', async () => {
    const bot = await world.deploy({ optIns: ['iam'] });
    const stack = build.addStack(world.account, 'shop');
    const role = build.addRole(world.account, { stack });
    const link = build.attachPolicy(world.account, role, build.addPolicy(world.account, { document: build.denying }));
    stack.deleteAndWait();
    await run(bot);
    expect([textOf(world.message).includes('widen'), world.changes]).toEqual([true, []]);
    world.account.home.remove(link);
    await run(bot);
    expect(world.changes).toEqual([]);
  });
});

test('rule 12: no retry while a live cluster’s rule holds a group that CloudFormation has not come to', async () => {
  const bot = await world.deploy();
  const stack = build.addStack(world.account, 'shop');
  const network = build.addNetwork(world.account);
  const data = stack.nest('Data');
  const first = build.addGroup(network, { stack: stack.nest('App', { dependsOn: ['Data'] }) });
  build.addLeakedLambdaInterface(network, { groups: [first] });
  build.addRule(network, build.addCluster(network, { name: 'live' }).group, {
    from: build.addGroup(network, { stack: data }),
  });
  stack.deleteAndWait();
  await run(bot);
  expect(world.changes).not.toContain('cloudformation:DeleteStack');
});

test('rule 4: "Keep this" on a rule stops the bot from deleting the group that has it', async () => {
  const bot = await world.deploy();
  await bot.store.pause('U0APPROVER', 0);
  const stack = build.addStack(world.account, 'shop');
  const network = build.addNetwork(stack);
  const cluster = build.addCluster(network, { stack, name: 'shop-eks' });
  const rule = build.addRule(network, build.addTrafficGroup(network, { cluster }), {
    from: build.addGroup(network, { stack }),
  });
  stack.deleteAndWait();
  await run(bot);
  const block = world.message.blocks.find((one) => one.accessory && one.text.text.includes(rule));
  await bot.click(findButton({ ...world.message, blocks: [block] }, /Keep/));
  expect(world.thread.join()).toContain(rule);
  await bot.store.resume(1);
  await run(bot);
  expect(world.account.exists(rule)).toBe(true);
});

test('rule 4: "Keep this" on a zone’s records holds the retry, as it does for a bucket', async () => {
  const bot = await world.deploy({ optIns: ['emptying'] });
  const stack = build.addStack(world.account, 'shop');
  const zone = build.addHostedZone(world.account, { stack, records: [build.dnsRecord('www.example.com.')] });
  stack.deleteAndWait();
  await run(bot);
  const block = world.message.blocks.find((one) => one.accessory && one.text.text.includes('hosted zone'));
  await bot.click(findButton({ ...world.message, blocks: [block] }, /Keep/));
  zone.data.items = zone.data.items.filter(({ Type }) => Type !== 'A');
  await run(bot);
  expect(() => findButton(world.message, 'primary')).toThrow();
});
