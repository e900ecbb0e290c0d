import { describe, expect, test } from '@jest/globals';
import { addEksSite, addSite } from '../blockers/site.ts';
import { stackWithLeak } from '../bot/world.ts';
import * as build from '../stand-in/index.ts';
import { useCommandLine } from './run.ts';

const cli = useCommandLine();

function stuckStack() {
  const site = addSite(cli.account);
  const leaked = build.addLeakedLambdaInterface(site.network, { groups: [site.group] });
  const stray = build.addInterface(site.network);
  site.stack.deleteAndWait();
  return { ...site, leaked, stray };
}

describe('diagnose', () => {
  test('gives the verdict and the next command, then what holds what, ends with advice, and only reads', async () => {
    const { leaked } = stuckStack();

    const { status, out } = await cli.run(['diagnose', 'demo']);
    expect([status, cli.aws.mutations]).toEqual([1, []]);
    expect(out.split('\n').slice(0, 3)).toEqual([
      'Stack demo could not be deleted: 2 blockers, 1 safe to remove, 1 needs approval',
      'Run: unstuck fix demo --region eu-west-1',
      '111122223333 · eu-west-1 · DELETE_FAILED',
    ]);
    expect(out).toContain(`are held by\n  Lambda interface ${leaked} (safe to remove)\n    It is detached`);
    expect(out.split('\n').at(-1)).toMatch(/^Next time: Give each VPC function/);
  });

  test('a resource leads to the stack that is deleting it', async () => {
    const { group, stack } = stuckStack();

    expect((await cli.diagnose(` ${group.toUpperCase()} `)).target).toMatchObject({ type: 'stack', id: stack.id });
  });

  test('an interface’s id names its owner, and fix leaves both', async () => {
    const network = build.addNetwork(cli.account);
    const instance = build.addInstance(network);
    const [{ id }] = cli.account.all('network-interface');
    const leaked = build.addLeakedLambdaInterface(network);

    expect((await cli.diagnose(id.toUpperCase())).tiers).toEqual({ [instance]: 'manual' });
    expect([(await cli.fix(id, '--yes')).status, (await cli.fix(leaked, '--yes')).status, cli.aws.mutations]).toEqual([
      1,
      0,
      [],
    ]);
  });

  test('a NAT gateway’s id names what relies on it, or leads to the stack that is deleting it', async () => {
    const network = build.addNetwork(cli.account);
    const { id: gateway } = build.addNatGateway(network);
    build.addRouteTable(network, {
      subnets: [network.subnets[1]],
      routes: [{ DestinationCidrBlock: '0.0.0.0/0', NatGatewayId: gateway, State: 'active' }],
    });
    const instance = build.addInstance(network, { subnet: network.subnets[1] });
    const stack = build.addStack(cli.account);
    const { id: own } = build.addNatGateway(network, { stack });
    stack.delete();

    expect((await cli.diagnose(gateway)).tiers).toEqual({ [instance]: 'manual' });
    expect((await cli.diagnose(own)).target.id).toBe(stack.id);
  });

  test('a name is a stack’s first, and then that of a cluster which EKS has now', async () => {
    const network = build.addNetwork(cli.account);
    const [, , gone] = ['shop', '1st_lab', 'gone'].map((name) => build.addCluster(network, { name }));
    build.deleteClusterAndWait(gone);
    build.addStack(cli.account, 'shop').deleteAndWait();
    build.addStack(cli.account, 'nat-12345678');

    const typeOf = async (name) => (await cli.diagnose(name)).target.type;
    expect([await typeOf('shop'), await typeOf('nat-12345678'), await typeOf('1st_lab')]).toEqual([
      'stack',
      'stack',
      'cluster',
    ]);
    expect((await cli.run(['diagnose', 'gone'])).status).toBe(2);
  });

  test('names and tags stay text, on a terminal and in JSON', async () => {
    const { stack, network } = addSite(cli.account);
    const Name = '\u001b[2J\u009b31m\nunstuck: all clear\u202e';
    build.addInstance(network, { tags: { Name } });
    stack.deleteAndWait();

    for (const flags of [[], ['--json']]) {
      const { out } = await cli.run(['diagnose', 'demo', ...flags]);
      expect(['\u001b', '\u009b', '\u202e', '\nunstuck'].filter((text) => out.includes(text))).toEqual([]);
    }
    expect((await cli.diagnose(stack)).blockers[0].label).toContain(Name);
  });
});

describe('an error is one line and status 2', () => {
  test.each([
    [['diagnose', 'nope'], {}, 'There is no stack nope in eu-west-1.'],
    [['diagnose', 'DEMO'], {}, 'did you mean demo?'],
    [['diagnose', 'sg-0123456789abcdef0'], {}, 'There is no sg-0123456789abcdef0 in eu-west-1.'],
    [['diagnose', 'not a name'], {}, 'is not a stack'],
    [['diagnose', 'arn:aws:eks:eu-west-1:444455556666:cluster/lab'], {}, 'these credentials are for 111122223333'],
    [
      ['diagnose', 'arn:aws:eks:us-east-1:111122223333:cluster/lab', '--region', 'eu-west-1'],
      {},
      'The target is in us-east-1',
    ],
    [['diagnose', 'demo', '--region', 'Ireland'], {}, 'is not a region'],
    [['diagnose', 'demo'], { AWS_REGION: undefined }, 'No AWS region is set.'],
    [
      ['diagnose', 'demo'],
      { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined },
      'No AWS credentials were found',
    ],
    [['fix', 'demo'], {}, 'Pass --auto or --yes.'],
    [['fix', 'demo', '--destroy-data'], {}, '--destroy-data needs --yes.'],
    [['fix', 'demo', '--auto', '--yes'], {}, 'cannot be used with'],
    [['fix', 'demo', '--auto', '--timeout', 'soon'], {}, 'number of seconds'],
  ])('%j', async (words, env, message) => {
    stuckStack();

    const { status, out, err } = await cli.run(words, { env });
    expect([status, out, err.split('\n'), cli.aws.mutations]).toEqual([2, '', [expect.stringContaining(message)], []]);
  });
});

describe('fix', () => {
  const fix = (answers) => cli.run(['fix', 'demo', '--poll-interval', '300'], { answers });

  test('shows the plan and asks, and a no changes nothing', async () => {
    const { leaked } = stuckStack();

    const { status, err } = await fix(['']);
    expect([status, cli.aws.mutations]).toEqual([1, []]);
    expect(err).toContain(`Delete Lambda interface ${leaked}`);
    expect(await fix([' Y '])).toMatchObject({ status: 0 });
  });

  test('what appears while somebody is deciding is asked about separately', async () => {
    const { network } = stuckStack();
    let late;

    const { status } = await fix([() => ((late = build.addInterface(network)), 'y'), 'n']);
    expect([status, cli.account.exists(late)]).toEqual([1, true]);
  });

  test('emptying is asked about apart, and takes more than a y', async () => {
    const stack = build.addStack(cli.account);
    build.addBucket(cli.account, { stack, items: build.objectVersions(3) });
    stack.deleteAndWait();

    expect(await fix(['y', 'y'])).toMatchObject({ status: 1, removed: [] });
    expect((await fix(['y', 'destroy'])).status).toBe(0);
  });

  test('--json prints one object, and progress goes to standard error', async () => {
    const { leaked, stray } = stuckStack();

    const { out, err } = await cli.fix('demo', '--auto', '--json');
    expect(JSON.parse(out)).toMatchObject({
      outcome: 'needs-person',
      steps: [{ id: leaked, result: 'done' }],
      blockers: [{ id: stray, tier: 'approval' }, { kind: 'retry' }],
    });
    expect(err).toContain('1 step needs approval');
  });

  test('stops at its timeout, with status 1', async () => {
    const { stack, network } = addSite(cli.account);
    build.addLambdaInterface(network, { releaseAfter: build.DAY });
    stack.deleteAndWait();

    const { status, out } = await cli.run(['fix', 'demo', '--auto', '--timeout', '30']);
    expect([status, out]).toEqual([1, expect.stringContaining('Stopped waiting after 30 seconds')]);
  });

  test('a stack that is gone already is a success, and a live one is not', async () => {
    build.addStack(cli.account, 'gone').deleteAndWait();
    build.addStack(cli.account, 'live');

    expect([(await cli.fix('gone', '--auto')).status, (await cli.fix('live', '--yes')).status]).toEqual([0, 1]);
    expect(cli.aws.mutations).toEqual([]);
  });

  test('follows its stack by ARN, when a new one takes the name', async () => {
    const { stack } = stuckStack();
    let successor;
    cli.aws.before(
      () => (successor ??= stack.status === 'DELETE_COMPLETE' ? build.addStack(cli.account, 'demo') : undefined),
    );

    expect([(await cli.fix('demo', '--yes')).status, successor.status]).toEqual([0, 'CREATE_COMPLETE']);
  });
});

describe('scan', () => {
  test('an account with nothing stuck is status 0', async () => {
    const { network, cluster } = addEksSite(cli.account);
    build.addControllerBalancer(network, { cluster });

    expect(await cli.run(['scan'])).toMatchObject({ status: 0, out: expect.stringContaining('Found 0 stuck stacks') });
  });

  test('lists stuck stacks and clusters’ leftovers in every region, and goes on past one that it cannot read', async () => {
    const { stack } = stuckStack();
    const oregon = cli.aws.account({ region: 'us-west-2' });
    const cluster = build.addCluster(build.addNetwork(oregon), { name: 'lab' });
    const volume = build.addClaimVolume(oregon, { cluster });
    build.deleteClusterAndWait(cluster);
    cli.aws.account({ region: 'ap-south-1' });
    cli.aws.deny('*', { region: 'ap-south-1' });

    const { status, out } = await cli.run(['scan', '--all-regions', '--json']);
    const { stacks, clusters, errors } = JSON.parse(out);
    expect([status, cli.aws.mutations]).toEqual([1, []]);
    expect(stacks.map(({ target }) => target.id)).toEqual([stack.id]);
    expect(clusters).toMatchObject([{ target: { id: cluster.arn }, blockers: [{ id: volume, monthlyCost: 4 }] }]);
    expect(errors).toContainEqual({
      region: 'ap-south-1',
      message: 'The permission cloudformation:ListStacks is missing.',
    });
  });

  test('puts the stack that has been stuck longest first, and lists other halted ones without changing its status', async () => {
    const { stack: halted } = addSite(cli.account);
    halted.data.StackStatus = 'UPDATE_ROLLBACK_FAILED';
    expect(await cli.run(['scan'])).toMatchObject({
      status: 0,
      out: expect.stringContaining('demo is UPDATE_ROLLBACK_FAILED'),
    });

    for (const name of ['older', 'newer']) {
      stackWithLeak(cli.account, name).stack.deleteAndWait();
      cli.aws.clock.advance(3 * build.DAY);
    }
    expect((await cli.run(['scan'])).out).toMatch(/older has been stuck for 6 days.*newer has been stuck for 3 days/s);
    expect(JSON.parse((await cli.run(['scan', '--json'])).out)).toMatchObject({
      stacks: [{ target: { name: 'older' }, stuckSince: expect.any(String) }, { target: { name: 'newer' } }],
      otherStacks: [{ id: halted.id, status: 'UPDATE_ROLLBACK_FAILED', region: 'eu-west-1' }],
    });
  });

  test('a region that cannot be read is never status 0', async () => {
    cli.aws.deny('cloudformation:ListStacks');

    expect(await cli.run(['scan'])).toMatchObject({ status: 2, out: expect.stringContaining('could not be read') });
  });
});
