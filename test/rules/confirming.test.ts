// A change that comes during a slow diagnosis counts like one that came before it, and slowness alone stops nothing.
import { describe, expect, it } from '@jest/globals';
import { stackWithLeak, useWorld } from '../bot/world.ts';
import { runUnstuck } from '../cli/run.ts';
import { TAGGABLE_LINKS } from '../holders/building.ts';
import * as build from '../stand-in/index.ts';
import { MINUTE, SECOND } from '../stand-in/index.ts';
import { failedAtLeak, named, throttleFor } from './slow-account.ts';

const world = useWorld();
const KEEP = { 'unstuck:keep': 'true' };

/** Its leaked interface has gone since it failed. */
function failedWith(add) {
  const site = failedAtLeak(world.account, add);
  world.account.remove(site.leak);
  return site;
}

const declareInLiveStack = () =>
  build.addStack(world.account, 'live').add({
    logicalId: 'Policy',
    type: 'AWS::IAM::Policy',
    physicalId: 'live-Policy',
    properties: { PolicyName: 'debugging', Roles: ['role'] },
  });

describe.each([
  ['before it', (_, change) => change()],
  ['during it', (matches, change) => throttleFor(world.aws, 10 * MINUTE, matches, change)],
])('a slow diagnosis, and a change %s', (title, when) => {
  it('does not retry a stack whose role was tagged to be kept', async () => {
    const { account } = world;
    const { added: role } = failedWith((stack) => build.addRole(account, { stack }));
    when(named('tag:GetResources'), () => account.home.tag(role, KEEP));
    await runUnstuck(account, ['fix', 'demo', '--auto']);
    expect([account.home.exists(role), world.changes]).toEqual([true, []]);
  });

  it('does not take the NAT gateway from an instance that was launched', async () => {
    const { account } = world;
    const { added } = failedWith((stack) => {
      const network = build.addNetwork(stack);
      build.addAccountTable(account, { stack });
      return { network, nat: build.addNatGateway(network, { stack }) };
    });
    when(named('dynamodb:ListTagsOfResource'), () => build.addInstance(added.network));
    await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '1800']);
    expect(world.changes).toEqual([]);
  });

  it('does not revoke a rule for a bare group that was tagged to be kept', async () => {
    const { account } = world;
    const network = build.addNetwork(account);
    const group = build.addGroup(network);
    const rule = build.addRule(network, build.addGroup(network, { name: 'shared-db' }), { from: group, port: 5432 });
    when(named('ec2:DescribeNetworkInterfaces'), () => account.tag(group, KEEP));
    await runUnstuck(account, ['fix', group, '--yes']);
    expect([account.exists(rule), world.changes]).toEqual([true, []]);
  });

  it('does not remove an inline policy that another stack has come to declare', async () => {
    const { account } = world;
    const stack = build.addStack(account);
    const tie = build.putInlinePolicy(account, build.addRole(account, { stack }), 'debugging');
    const group = build.addGroup(build.addNetwork(account), { stack });
    stack.dependOn('Role', [group]);
    stack.deleteAndWait();
    when(named('ec2:DescribeNetworkInterfaces'), declareInLiveStack);
    await runUnstuck(account, ['fix', 'demo', '--yes']);
    expect([account.home.exists(tie), world.changes]).toEqual([true, []]);
  });

  it('does not empty a bucket of 5,000 objects on a click for 3', async () => {
    const { account } = world;
    const bot = await world.deploy({ optIns: ['emptying'] });
    const stack = build.addStack(account);
    build.addGroup(build.addNetwork(account), { stack, logicalId: 'Group' });
    const bucket = build.addBucket(account, { stack, items: build.objectVersions(3), dependsOn: ['Group'] });
    stack.deleteAndWait();
    await bot.settle();
    const fill = () => void (bucket.data.items = build.objectVersions(5000));
    if (title.startsWith('before')) fill();
    else throttleFor(world.aws, 2.5 * MINUTE, named('ec2:DescribeNetworkInterfaces'), fill);
    await bot.click(build.findButton(world.message, 'danger'));
    expect(bucket.data.items.length).toBe(5000);
  });
});

describe('an account in which nothing changes', () => {
  it('has a leaked interface deleted on a slow diagnosis, beside a table that was always to be kept', async () => {
    const { account, aws } = world;
    const { leak, added: table } = failedAtLeak(account, (stack) => build.addAccountTable(account, { stack }));
    account.tag(table, KEEP);
    aws.before(({ operation }) => void (operation === 'GetTemplate' && aws.clock.advance(3 * MINUTE)));
    await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '900']);
    expect([account.exists(leak), account.exists(table), world.changes]).toEqual([
      false,
      true,
      ['ec2:DeleteNetworkInterface'],
    ]);
  });

  it('has a leaked interface deleted on a slow diagnosis, beside a kept bucket whose policy has its id', async () => {
    const { account, aws } = world;
    const { leak } = failedAtLeak(account, (stack) => {
      const bucket = build.addBucket(account, { stack, name: 'audit' });
      stack.add({ logicalId: 'Policy', type: 'AWS::S3::BucketPolicy', physicalId: 'audit' });
      account.tag(bucket.id, KEEP);
    });
    aws.before(({ operation }) => void (operation === 'GetTemplate' && aws.clock.advance(3 * MINUTE)));
    await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '900']);
    expect([account.exists(leak), world.changes]).toEqual([false, ['ec2:DeleteNetworkInterface']]);
  });

  it('has its stack of 330 tables retried by fix', async () => {
    const { account } = world;
    const { stack } = failedWith((stack) =>
      Array.from({ length: 330 }, (_, n) => build.addAccountTable(account, { stack, name: `table${n}` })),
    );
    const { err } = await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '1800']);
    expect([stack.status, err]).toEqual(['DELETE_COMPLETE', expect.stringContaining('Done')]);
  }, 120_000);

  it('has a slow diagnosis acted on, though the tag index is denied and the diagnosis does not need it', async () => {
    const { account, aws } = world;
    const network = build.addNetwork(account);
    const group = build.addGroup(network);
    const leak = build.addLeakedLambdaInterface(network, { groups: [group] });
    aws.deny('tag:GetResources');
    aws.before(({ operation }) => void (operation === 'ListFunctions' && aws.clock.advance(3 * MINUTE)));
    await runUnstuck(account, ['fix', group, '--yes', '--timeout', '1800']);
    expect(account.exists(leak)).toBe(false);
  });

  it('has a slow diagnosis acted on, in whatever order AWS lists a table’s tags', async () => {
    const { account, aws } = world;
    const { stack, added: table } = failedWith((stack) => build.addAccountTable(account, { stack }));
    aws.before(({ operation }) => {
      if (operation === 'GetTemplate') aws.clock.advance(3 * MINUTE);
      if (operation !== 'ListTagsOfResource') return;
      const thing = account.all().find(({ arn }) => arn === table);
      thing.tags = Object.fromEntries(Object.entries(thing.tags).reverse());
    });
    await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '1800']);
    expect(stack.status).toBe('DELETE_COMPLETE');
  });
});

describe('a diagnosis that is slow from its size is confirmed', () => {
  /** The first diagnosis takes three minutes, and `change` comes once it has read everything. */
  function changeAtEnd(change) {
    const { aws } = world;
    let described = 0;
    aws.before(({ operation }) => {
      if (operation === 'GetTemplate' && described === 1) aws.clock.advance(3 * MINUTE);
      if (operation === 'DescribeStacks' && ++described === 2) change();
    });
  }

  it.each([
    ['the stack is protected', ({ stack }) => (stack.data.EnableTerminationProtection = true)],
    ['the stack is tagged', ({ stack }) => world.account.tag(stack.id, KEEP)],
    ['a table is protected', ({ added }) => (world.account.find(added.table).data.DeletionProtectionEnabled = true)],
    ['an instance is launched', ({ added }) => build.addInstance(added.network)],
  ])('and not acted on if %s', async (_what, change) => {
    const site = failedWith((stack) => ({
      network: build.addNetwork(stack),
      table: build.addAccountTable(world.account, { stack }),
    }));
    changeAtEnd(() => change(site));
    const { err } = await runUnstuck(world.account, ['fix', 'demo', '--yes']);
    expect([world.changes, err]).toEqual([[], expect.stringContaining('The account changed during the diagnosis')]);
  });

  it('and a confirmation that is denied is named', async () => {
    failedWith((stack) => build.addAccountTable(world.account, { stack }));
    changeAtEnd(() => world.aws.deny('tag:GetResources'));
    const { err } = await runUnstuck(world.account, ['fix', 'demo', '--yes']);
    expect([world.changes, err]).toEqual([[], expect.stringContaining('The permission tag:GetResources is missing')]);
  });
});

describe.each([
  ['before it', (_, change) => change()],
  [
    'during it',
    (matches, change) => {
      let isDone = false;
      world.aws.before((call) => {
        if (isDone || !matches(call)) return;
        isDone = true;
        change();
        world.aws.clock.advance(3 * MINUTE);
      });
    },
  ],
])('a diagnosis that is slow though no call fails, and a change %s', (_, when) => {
  it('keeps the 25th index of a bucket that an update dropped, once it has the keep tag', async () => {
    const { account, aws } = world;
    const stack = build.addStack(account);
    const indexes = Array.from({ length: 25 }, (_, n) => `index${n + 10}`);
    const bucket = build.addVectorBucket(account, { stack, name: 'search', indexes, logicalId: 'Vectors' });
    indexes.forEach((name) => build.DATA_STORES.vectorIndex(account, { name }));
    build.addRole(account, { stack });
    stack.updateAndWait({ remove: ['Vectors'] });
    const last = bucket.data.items.at(-1);
    let wasRead = false;
    aws.after(({ input }) => void (wasRead ||= input.resourceArn === last.indexArn));
    when(
      () => wasRead,
      () => (account.all().find(({ arn }) => arn === last.indexArn).tags = { ...KEEP }),
    );
    await runUnstuck(account, ['fix', 'demo', '--yes', '--destroy-data', '--timeout', '900']);
    expect(bucket.data.items).toContain(last);
  });

  it('does not retry a stack whose group has an outside rule with the keep tag', async () => {
    const { account } = world;
    const { stack, network, group, leak } = stackWithLeak(account);
    const rule = build.addRule(network, group, { from: build.addGroup(network, { name: 'office' }), port: 22 });
    stack.deleteAndWait();
    account.remove(leak);
    when(named('tag:GetResources'), () => account.tag(rule, KEEP));
    await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '900']);
    expect([account.exists(rule), world.changes]).toEqual([true, []]);
  });

  it('does not retry a stack whose NAT gateway serves an instance in a shared VPC', async () => {
    const { account } = world;
    const network = build.addNetwork(account);
    failedWith((stack) => {
      const { id: NatGatewayId } = build.addNatGateway(network, { stack, subnet: network.subnets[0] });
      build.addRouteTable(network, { subnets: [network.subnets[1]], routes: [{ NatGatewayId }] });
      build.addAccountTable(account, { stack });
    });
    when(named('tag:GetResources'), () => build.addInstance(network, { subnet: network.subnets[1] }));
    await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '900']);
    expect(world.changes).toEqual([]);
  });

  it('keeps the NAT gateway that a forced delete left, once an instance runs in its VPC', async () => {
    const { account, aws } = world;
    const stack = build.addStack(account);
    const network = build.addNetwork(stack);
    const nat = build.addNatGateway(network, { stack });
    const group = build.addGroup(network, { stack });
    const leak = build.addLeakedLambdaInterface(network, { groups: [group] });
    const others = [...stack.resources.values()].filter(({ physicalId }) => physicalId !== group);
    stack.dependOn(
      group,
      others.map(({ logicalId }) => logicalId),
    );
    stack.deleteAndWait();
    others.find(({ physicalId }) => physicalId === nat.id).delete = () => {
      throw new build.ResourceFailure('Internal failure');
    };
    stack.deleteAndWait({ force: true });
    account.remove(leak);
    let wasRead = false;
    aws.after(({ operation }) => void (wasRead ||= operation === 'DescribeNetworkInterfaces'));
    when(
      () => wasRead,
      () => build.addInstance(network, { subnet: network.subnets[1], age: 0 }),
    );
    await runUnstuck(account, ['fix', stack.id, '--yes', '--timeout', '900']);
    expect([account.find(nat.id).data.State, world.changes]).toEqual(['available', []]);
  });

  it.each(TAGGABLE_LINKS)('keeps $what with the keep tag, which holds an $held.type', async ({ held, link }) => {
    const { account } = world;
    const stack = build.addStack(account);
    const doomed = build.addDescribed(account, { stack }, { type: held.type, ...held.describe('doomed', account) });
    const { id } = build.addDescribed(account, {}, link.describe(doomed, 'holder', account));
    stack.deleteAndWait();
    when(
      ({ action, input }) => action === 'tag:GetResources' && input.TagFilters,
      () => account.tag(id, KEEP),
    );
    await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '900']);
    expect([account.exists(id), world.changes]).toEqual([true, []]);
  });

  it('does not delete a load balancer that a new cluster of the same name adopts', async () => {
    const { account, aws } = world;
    const network = build.addNetwork(account);
    const cluster = build.addCluster(network);
    build.addControllerBalancer(network, { cluster });
    account.remove(cluster.arn);
    let wasRead = false;
    aws.after(({ operation }) => void (wasRead ||= operation === 'DescribeTargetHealth'));
    when(
      () => wasRead,
      () => build.addCluster(network),
    );
    await runUnstuck(account, ['fix', cluster.arn, '--yes', '--timeout', '900']);
    expect(world.changes).toEqual([]);
  });
});

it('does not remove an inline policy that a live stack declared while many calls were briefly throttled', async () => {
  const { account, aws } = world;
  const stack = build.addStack(account);
  const tie = build.putInlinePolicy(account, build.addRole(account, { stack }), 'debugging');
  stack.dependOn('Role', [build.addGroup(build.addNetwork(account), { stack })]);
  stack.deleteAndWait();
  for (let n = 0; n < 29; n++) build.addStack(account, `team-${n}`);
  const firstTried = new Map();
  aws.before((call) => {
    const { StackName } = call.input;
    if (call.operation !== 'ListStackResources' || !StackName.includes('team-')) return;
    if (firstTried.size === 0) declareInLiveStack();
    if (!firstTried.has(StackName)) firstTried.set(StackName, aws.clock.now());
    if (aws.clock.now() < firstTried.get(StackName) + 8 * SECOND) throw build.throttled(call);
  });
  await runUnstuck(account, ['fix', 'demo', '--yes']);
  expect([account.home.exists(tie), world.changes]).toEqual([true, []]);
});
