import { describe, expect, test } from '@jest/globals';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { MINUTE } from '../stand-in/index.ts';
import {
  addEnvironment,
  addSlowResource,
  areDeleted,
  deletesIn,
  isDeleteOf,
  onceBefore,
  setbacksOf,
  timeOf,
} from './build.ts';

const cli = useCommandLine();

async function expectCleanDelete(stacks, flags = '--yes') {
  const result = await cli.runOnMany(`delete pr-1-* ${flags}`);
  expect(result).toMatchObject({ status: 0 });
  expect([areDeleted(stacks), setbacksOf(stacks)]).toEqual([true, 0]);
  return result;
}

/** The names sort against the order, so that only a dependency puts the user first. */
function addPair() {
  const [base, user] = ['pr-1-a-base', 'pr-1-b-user'].map((name) => build.addStack(cli.account, name));
  return { base, user, network: build.addNetwork(base) };
}

async function expectUserFirst({ base, user }, flags) {
  const { out } = await cli.run(['delete', 'pr-1-*', '--dry-run', '--json']);
  expect(JSON.parse(out).stacks).toMatchObject([
    { target: { id: user.id }, stage: 1, after: [] },
    { target: { id: base.id }, stage: 2, after: [user.id] },
  ]);
  await expectCleanDelete([base, user], flags);
  expect(timeOf(base, 'DELETE_IN_PROGRESS')).toBeGreaterThanOrEqual(timeOf(user, 'DELETE_COMPLETE'));
}

test('an environment goes in the order of its exports, with no failed attempt, and its neighbour stays', async () => {
  const { stacks, leak } = addEnvironment(cli.account);
  const before = cli.account.snapshot();
  const neighbour = addEnvironment(cli.account, 'pr-12');
  const theirs = cli.account.changesSince(before).added;

  const { out, removed, changed } = await expectCleanDelete(stacks);
  expect(deletesIn(cli.aws)).toEqual(['pr-1-app', 'pr-1-data', 'pr-1-network']);
  expect(removed).toContain(leak);
  expect([...removed, ...changed].filter((id) => theirs.includes(id))).toEqual([]);
  expect(theirs).toContain(neighbour.leak);
  expect(out).toMatch(
    /^3 stacks can be deleted\..*1\. pr-1-app.*2\. pr-1-data.*3\. pr-1-network.*3 stacks are deleted\./s,
  );
  expect(out.split(leak)).toHaveLength(2);
});

describe('with no export, a stack goes first if it has', () => {
  const USES = {
    'a security group in the VPC': ({ network, user }) => build.addGroup(network, { stack: user }),
    'a subnet in the VPC': ({ network, user }) => build.addSubnet(network, { stack: user }),
    'an instance in a subnet': ({ network, user }) => build.addInstance(network, { stack: user }),
    'a NAT gateway': ({ network, user }) => build.addNatGateway(network, { stack: user }),
    'an endpoint': ({ network, user }) => build.addEndpoint(network, { stack: user }),
    'a load balancer': ({ network, user }) => build.addBalancer(network, { stack: user }),
    'a function whose interface Lambda is slow to release'({ network, base, user }) {
      const groups = [build.addGroup(network, { stack: base })];
      build.addFunction(network, { stack: user, groups });
      build.addLambdaInterface(network, { groups, releaseAfter: 40 * MINUTE });
    },
    'a rule in the other’s group'({ network, base, user }) {
      build.addRule(network, build.addGroup(network, { stack: base }), { stack: user, from: '10.0.0.0/8' });
    },
    'the other’s role as its service role'({ base, user }) {
      user.data.RoleARN = build.addRole(cli.account, { stack: base, name: 'deployer', path: '/ci/' });
    },
    'a custom resource whose provider is the other’s'({ network, base, user }) {
      const ServiceToken = build.addFunction(network, { stack: base });
      build.addCustomResource(user, 'Seed', { properties: { ServiceToken }, answers: () => true });
    },
    'a nested stack with a group in the VPC': ({ network, user }) =>
      build.addGroup(network, { stack: user.nest('Child') }),
  };

  test.each(Object.keys(USES))('%s', async (use) => {
    const pair = addPair();
    USES[use](pair);

    await expectUserFirst(pair);
  });

  test('a database', async () => {
    const pair = addPair();
    build.addDatabase(pair.network, { stack: pair.user, groups: [build.addGroup(pair.network, { stack: pair.base })] });

    await expectUserFirst(pair, '--yes --destroy-data');
  });

  test('a cluster, whose load balancer, node and volume go too', async () => {
    const pair = addPair();
    const { network, user } = pair;
    const cluster = build.addCluster(network, { stack: user });
    build.addNodeGroup(cluster, { stack: user, nodes: 1 });
    const left = [
      build.addControllerBalancer(network, { cluster }).arn,
      build.addKarpenterNode(network, { cluster }),
      build.addClaimVolume(cli.account, { cluster }),
    ];
    expect(left.filter(cli.account.exists)).toHaveLength(3);

    await expectUserFirst(pair);
    expect(left.filter(cli.account.exists)).toEqual([]);
  });
});

test('a load balancer’s stack does not wait for the stack of its targets, which it imports', async () => {
  const [hosts, front] = ['pr-1-hosts', 'pr-1-front'].map((name) => build.addStack(cli.account, name));
  const network = build.addNetwork(cli.account);
  hosts.exports.host = build.addInstance(network, { stack: hosts });
  front.imports.push('host');
  build.addClassicBalancer(network, { stack: front, instances: [hosts.exports.host] });

  await expectCleanDelete([hosts, front]);
});

test('each stack starts when its own predecessors have gone, and waits for no other', async () => {
  const [slow, quick, next] = ['slow', 'quick', 'next'].map((name) => build.addStack(cli.account, `pr-1-${name}`));
  addSlowResource(slow, 30 * MINUTE);
  addSlowResource(quick, 2 * MINUTE);
  next.exports.shared = 'value';
  quick.imports.push('shared');

  await expectCleanDelete([slow, quick, next]);
  expect(timeOf(quick, 'DELETE_IN_PROGRESS')).toBeLessThan(timeOf(slow, 'DELETE_COMPLETE'));
  expect(timeOf(next, 'DELETE_COMPLETE')).toBeLessThan(timeOf(slow, 'DELETE_COMPLETE'));
});

test('a dependency that appears after the plan is waited for', async () => {
  const { base, user, network } = addPair();
  const gate = build.addStack(cli.account, 'pr-1-gate', { imports: ['vpc'] });
  base.exports.vpc = network.vpc;
  addSlowResource(user, 30 * MINUTE);
  onceBefore(cli.aws, isDeleteOf(gate), () => user.imports.push('vpc'));

  await expectCleanDelete([base, user, gate]);
});

test('two stacks that hold each other are both left', async () => {
  const { base, user, network } = addPair();
  build.addRule(network, build.addGroup(network, { stack: user }), { stack: base, from: '10.0.0.0/8' });

  const { status, out } = await cli.runOnMany('delete pr-1-* --yes');
  expect([status, cli.aws.mutations]).toEqual([1, []]);
  expect(out).toContain('Update one of the two');
});

describe('the first attempt succeeds with', () => {
  test('a bucket that is not empty, and a role with somebody’s inline policy', async () => {
    const stack = build.addStack(cli.account, 'pr-1-app');
    build.addBucket(cli.account, { stack, items: build.objectVersions(3) });
    const role = build.addRole(cli.account, { stack, name: 'Worker' });
    build.putInlinePolicy(cli.account, role, 'debugging');
    addSlowResource(stack, 0, { dependsOn: ['Worker'], properties: { Role: { Ref: 'Worker' } } });

    await expectCleanDelete([stack], '--yes --destroy-data');
  });

  test('a cluster and its network in one stack, and a controller’s load balancer', async () => {
    const stack = build.addStack(cli.account, 'pr-1-eks');
    const network = build.addNetwork(stack);
    const { arn } = build.addControllerBalancer(network, { cluster: build.addCluster(network, { stack }) });

    expect((await cli.run(['delete', 'pr-1-eks', '--dry-run'])).out).toContain('In the way: Delete load balancer');
    expect((await expectCleanDelete([stack])).removed).toContain(arn);
  });

  test('an interface that Lambda leaks during the delete', async () => {
    const { stacks, app, appGroup, network } = addEnvironment(cli.account);
    build.addFunction(network, { stack: app, groups: [appGroup] });
    build.addLambdaInterface(network, { groups: [appGroup], releaseAfter: 5 * MINUTE, leaks: true });

    await expectCleanDelete(stacks);
  });
});

test('stacks that are stuck, being deleted, rolled back or only reviewed go with the rest', async () => {
  const { stacks, app } = addEnvironment(cli.account);
  app.deleteAndWait();
  const [going, rolledBack, reviewed] = ['going', 'failed', 'new'].map((name) =>
    build.addStack(cli.account, `pr-1-${name}`),
  );
  rolledBack.rollBackAndWait();
  Object.assign(reviewed, { templateBody: '' }).data.StackStatus = 'REVIEW_IN_PROGRESS';
  addSlowResource(going, 10 * MINUTE);
  going.delete();

  expect((await cli.runOnMany('delete pr-1-* --yes')).status).toBe(0);
  expect(areDeleted([...stacks, going, rolledBack, reviewed])).toBe(true);
  expect(deletesIn(cli.aws)).not.toContain('pr-1-going');
});

test('waiting for many stacks costs about as much as waiting for a few', async () => {
  const stacks = Array.from({ length: 30 }, (_, index) => build.addStack(cli.account, `pr-1-s${index}`));
  stacks.forEach((stack) => addSlowResource(stack, 50 * MINUTE));
  const startedAt = cli.aws.clock.now();
  let calls = 0;
  cli.aws.before(() => void (Math.floor((cli.aws.clock.now() - startedAt) / (10 * MINUTE)) === 3 && calls++));

  await expectCleanDelete(stacks);
  // Twenty rounds, in which a poll of each stack would take 600 calls.
  expect(calls).toBeLessThan(20 * 10);
});
