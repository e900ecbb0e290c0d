// How many calls each piece of work takes, and what is still found within that.
import { describe, expect, it } from '@jest/globals';
import { isGone, stackWithLeak, useWorld } from '../bot/world.ts';
import { runUnstuck } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { MINUTE, textOf } from '../stand-in/index.ts';
import * as accounts from './accounts.ts';
import { watchDelete } from './watching.ts';

const world = useWorld();
const UNREAD = /Not checked: whether another stack made it/;

async function diagnose(name = 'demo') {
  world.aws.calls = [];
  const { out } = await runUnstuck(world.account, ['diagnose', name, '--json']);
  const report = JSON.parse(out);
  const calls = world.aws.calls.filter((call) => !accounts.isLambdaListing(call)).length;
  return { ...report, calls, entry: (id) => report.blockers.find((blocker) => blocker.id === id) };
}

describe('many leaked interfaces', () => {
  it('take at most 60 calls', async () => {
    const { ids } = accounts.failWithLeaks(world.account, 300);
    const { calls, entry } = await diagnose();
    expect(calls).toBeLessThanOrEqual(60);
    expect(new Set(ids.map((id) => entry(id).tier))).toEqual(new Set(['auto']));
  });

  it('do not hide another stack’s interface that has Lambda’s description', async () => {
    const stack = build.addStack(world.account);
    const network = build.addNetwork(world.account);
    const groups = [build.addGroup(network, { stack })];
    const leaks = accounts.times(30, () => build.addLeakedLambdaInterface(network, { groups }));
    const others = build.addLeakedLambdaInterface(network, { groups, stack: build.addStack(world.account, 'owner') });
    stack.deleteAndWait();
    const { entry } = await diagnose();
    expect(entry(others)).toMatchObject({
      tier: 'manual',
      evidence: expect.arrayContaining(['It belongs to stack owner.']),
    });
    expect(entry(leaks[0]).tier).toBe('manual');
  });
});

describe.each([
  [
    'an inline policy',
    (account) => accounts.failWithRoles(account, 1, { exports: { shared: 'value' } }),
    {
      type: 'AWS::IAM::Policy',
      physicalId: 'owner-Policy',
      properties: { PolicyName: 'debugging-0', Roles: ['worker0'] },
    },
  ],
  [
    'a hosted zone’s record',
    (account) => accounts.failWithRecords(account, { exports: { shared: 'value' } }),
    { type: 'AWS::Route53::RecordSet', physicalId: 'app0.example.com', properties: { Type: 'A' } },
  ],
])('%s', (_what, fail, declared) => {
  const addOwner = (options) => build.addStack(world.account, 'owner', options).add({ logicalId: 'Made', ...declared });
  const namesOwner = ({ blockers }) =>
    blockers.some(({ tier, evidence }) => tier === 'manual' && /comes from .* of stack owner/.test(evidence.join()));

  it('takes at most 100 calls beside 2,000 stacks, and its offer says that some were not read', async () => {
    const { ids } = fail(world.account);
    accounts.addNeighbours(world.account, 2000);
    const { calls, entry } = await diagnose();
    expect(calls).toBeLessThanOrEqual(100);
    expect(entry(ids[0])).toMatchObject({
      tier: 'approval',
      step: { notes: expect.arrayContaining([expect.stringMatching(UNREAD)]) },
    });
  });

  it('is offered with no such warning if every stack was read', async () => {
    const { ids } = fail(world.account);
    accounts.addNeighbours(world.account, 30);
    const { tier, step } = (await diagnose()).entry(ids[0]);
    expect([tier, UNREAD.test(step.notes.join())]).toEqual(['approval', false]);
  });

  it('is found in an importer that is older than 600 other stacks', async () => {
    fail(world.account);
    addOwner({ imports: ['shared'], age: 300 * build.DAY });
    accounts.addNeighbours(world.account, 600);
    expect(namesOwner(await diagnose())).toBe(true);
  });

  it('is found in the stack that was updated last', async () => {
    fail(world.account);
    addOwner({ age: 300 * build.DAY });
    world.account.stacks.at(-1).updateAndWait({ remove: [] });
    accounts.addNeighbours(world.account, 200);
    expect(namesOwner(await diagnose())).toBe(true);
  });
});

describe('what has a physical id is found in an old stack that is not among those read', () => {
  it.each([
    [
      'a saved query',
      (stack) => build.addWorkgroup(world.account, { stack, items: [{ saved: 'revenue' }] }),
      { type: 'AWS::Athena::NamedQuery', physicalId: 'revenue' },
    ],
    [
      'a record',
      (stack) => build.addHostedZone(world.account, { stack, records: [build.dnsRecord('www.example.com.')] }),
      { type: 'AWS::Route53::RecordSet', physicalId: 'www.example.com', properties: { Type: 'A' } },
    ],
  ])('%s', async (_what, addContainer, declared) => {
    const stack = build.addStack(world.account);
    const reports = build.addStack(world.account, 'reports', { age: 300 * build.DAY });
    build.declareItems(addContainer(stack), () => true, { stack: reports, ...declared });
    accounts.addNeighbours(world.account, 40);
    stack.deleteAndWait();
    const { out } = await runUnstuck(world.account, ['fix', 'demo', '--yes', '--destroy-data']);
    expect([world.changes, out]).toEqual([[], expect.stringContaining('of stack reports')]);
  });
});

it('looks for an unknown name among a bounded number of stacks, and says so', async () => {
  accounts
    .addNeighbours(world.account, 1200)
    .slice(0, 600)
    .forEach((stack) => stack.deleteAndWait());
  const { calls, error } = await diagnose('team-0');
  expect(calls).toBeLessThanOrEqual(13);
  expect(error).toMatch(/500 newest deleted stacks.*give its ARN/);
  expect((await diagnose('team-599')).finished).toBe(true);
});

describe('the bot', () => {
  const withSlowFirst = (add) => (account) => {
    const { stack } = accounts.addApp(account, 'demo', 84);
    add(stack);
    accounts.addSlow(stack, 'AWS::CloudFront::Distribution', 6 * MINUTE, { dependsOn: [...stack.resources.keys()] });
    return { stack };
  };

  it.each([
    ['a slow resource first', (account) => accounts.addHealthyApp(account)],
    [
      'interfaces that Lambda is releasing',
      (account) => accounts.addHealthyApp(account, 'demo', { shape: 'releasing' }),
    ],
    ['four VPCs', withSlowFirst((stack) => accounts.times(3, () => build.addNetwork(stack)))],
    [
      'a rule of its own in a shared security group',
      withSlowFirst((stack) => {
        const shared = build.addNetwork(stack.account);
        const from = build.addGroup(shared, { stack, name: 'Client' });
        build.addRule(shared, build.addGroup(shared, { name: 'database' }), { from, stack });
      }),
    ],
  ])('watches a healthy delete with %s by cheap looks, and posts nothing', async (_what, add) => {
    const bot = await world.deploy();
    const { stack } = add(world.account);
    const { fiveMinutes, look } = await watchDelete(bot, stack);
    expect(fiveMinutes).toBeLessThanOrEqual(60);
    expect(look).toBeLessThanOrEqual(12);
    expect([stack.status, world.slack.calls, bot.metrics]).toEqual(['DELETE_COMPLETE', [], {}]);
  });

  it('watches a healthy delete of a cluster with cheap looks', async () => {
    const bot = await world.deploy();
    const stack = build.addStack(world.account);
    const network = build.addNetwork(stack);
    build.addCluster(network, { stack, groups: [build.addGroup(network, { stack })] });
    accounts.addSlow(stack, 'AWS::Gadgets::Gadget', 10 * MINUTE, { dependsOn: [...stack.resources.keys()] });
    stack.delete();
    await bot.settle();
    expect(world.aws.accountCalls.length).toBeLessThanOrEqual(12);
    await bot.runUntil(isGone(stack));
    expect(world.slack.calls).toEqual([]);
  });

  it.each([[{ exclude: { tags: { stage: 'prod' } } }], [{ include: { tags: { stage: 'preview' } } }]])(
    'spends two calls on a stack that %j leaves out',
    async (scope) => {
      const { stack } = accounts.addHealthyApp(world.account, 'demo', { tags: { stage: 'prod' } });
      expect((await watchDelete(await world.deploy(scope), stack)).whole).toBe(2);
    },
  );

  it('finds the stack of a resource once, however often EC2 refuses to delete it', async () => {
    const bot = await world.deploy();
    const { stack } = accounts.addHealthyApp(world.account, 'demo', { shape: 'releasing' });
    stack.delete();
    await bot.runUntil(isGone(stack));
    const asked = world.aws.calls.flatMap(({ input }) => input.PhysicalResourceId ?? []);
    expect(asked).toEqual([...new Set(asked)]);
    expect(asked).not.toEqual([]);
  });

  it('clears an interface that leaks during the delete, before the delete fails', async () => {
    const bot = await world.deploy();
    const { stack, network, groups } = accounts.addHealthyApp(world.account);
    const leak = build.addLambdaInterface(network, { groups, releaseAfter: 3 * MINUTE, leaks: true });
    stack.delete();
    await bot.runUntil(() => stack.status !== 'DELETE_IN_PROGRESS');
    expect([stack.status, world.account.exists(leak), world.changes]).toEqual([
      'DELETE_COMPLETE',
      false,
      ['ec2:DeleteNetworkInterface'],
    ]);
  });

  it('takes no step on a look: a keep tag that only the diagnosis reads holds it', async () => {
    const bot = await world.deploy();
    const { stack, group, leak } = stackWithLeak(world.account);
    const table = build.addAccountTable(world.account, { stack, tags: { 'unstuck:keep': 'true' } });
    stack.dependOn(group, [table]);
    stack.delete();
    await bot.run(10 * MINUTE);
    expect([world.account.exists(leak), world.changes]).toEqual([true, []]);
  });

  it('names what holds a large failed stack before it has checked the rest, and offers nothing until then', async () => {
    const bot = await world.deploy({ optIns: ['emptying'] });
    bot.hearsEvents = false;
    accounts.failWithApp(world.account, 50);
    bot.putEvent(world.aws.events.at(-1));
    await bot.settle();

    const [first] = world.message.earlier;
    expect(textOf(first)).toMatch(
      /could not be deleted.*In the way: the data in bucket demo-logs.*checking the 50 resources/s,
    );
    expect(JSON.stringify(first)).not.toMatch(/"style":"(primary|danger)"/);
    expect(build.findButton(world.message, 'danger')).toBeDefined();
    expect(textOf(world.message)).not.toContain('is checking');
  });

  it('diagnoses a failed stack once before its first step', async () => {
    const bot = await world.deploy();
    bot.hearsEvents = false;
    stackWithLeak(world.account).stack.deleteAndWait();
    bot.putEvent(world.aws.events.at(-1));
    await bot.settle();
    const operations = world.aws.calls.map(({ operation }) => operation);
    const before = operations.slice(0, operations.indexOf('DeleteNetworkInterface'));
    expect(before.filter((operation) => operation === 'GetTemplate')).toHaveLength(1);
  });
});
