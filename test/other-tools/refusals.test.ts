import { describe, expect, it } from '@jest/globals';
import { useWorld } from '../bot/world.ts';
import * as build from '../stand-in/index.ts';
import { DAY, findButton, HOUR, MINUTE, textOf } from '../stand-in/index.ts';
import { callerIn, callsInAnHour } from './caller.ts';

const world = useWorld();
const openIncidents = async (bot) => (await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents;

function groupInUse(owner = world.account, network = build.addNetwork(world.account)) {
  const stack = owner === world.account ? undefined : owner;
  const group = build.addGroup(network, { stack, name: 'web', tags: { Name: 'web-prod' } });
  return { network, group, instance: build.addInstance(network, { groups: [group] }) };
}

function groupWithLeak(network = build.addNetwork(world.account)) {
  const group = build.addGroup(network);
  return { network, group, leak: build.addLeakedLambdaInterface(network, { groups: [group] }) };
}

/** EC2 refuses it for something that Unstuck does not find. */
function vpcHeldByNothingKnown() {
  const { vpc } = build.addNetwork(world.account, { subnets: 0, gateway: false });
  world.account.add('transit-gateway-attachment', 'tgw-attach-1', {}, { uses: [vpc] });
  return { group: vpc };
}

describe('1,000 refusals in an hour cost no more calls than 10', () => {
  async function callsFor(refusals: number, setUp, isDismissed = false) {
    world.reset();
    const bot = await world.deploy();
    const { group } = setUp();
    if (isDismissed) {
      callerIn(world.account)(group);
      await bot.run(10 * MINUTE, { step: 5 * MINUTE });
      await bot.click(findButton(world.message, /Dismiss/));
    }
    return callsInAnHour(world.aws, bot, group, refusals);
  }

  it.each([
    ['a group in use', groupInUse],
    ['an offer that waits', groupWithLeak],
    ['a live stack’s group', () => groupInUse(build.addStack(world.account))],
  ])('for %s', async (_name, setUp) => {
    expect(await callsFor(1000, setUp)).toBeLessThanOrEqual(await callsFor(10, setUp));
  });

  it('and a handful of diagnoses where Unstuck finds no holder', async () => {
    await callsFor(1000, vpcHeldByNothingKnown);
    const diagnoses = world.aws.accountCalls.filter(({ operation }) => operation === 'DescribeVpnGateways');
    expect(diagnoses.length).toBeLessThanOrEqual(7);
  });

  it.each([
    ['a bare group', groupWithLeak],
    ['a live stack’s group', () => groupInUse(build.addStack(world.account))],
  ])('and none after Dismiss, for %s', async (_name, setUp) => {
    expect(await callsFor(1000, setUp, true)).toBe(0);
  });
});

describe('a group that is in use', () => {
  it('is reported after ten minutes, with its Name tag, its caller and advice that fits', async () => {
    const bot = await world.deploy();
    const { group, instance } = groupInUse();
    callerIn(world.account)(group);
    await bot.run(9 * MINUTE);
    expect(world.slack.messages).toEqual([]);
    await bot.run(MINUTE);
    const text = textOf(world.message);
    expect(text).toContain(`${group} (web-prod) could not be deleted`);
    expect(text).toMatch(new RegExp(`Ci/run-42 with Terraform 1.9.0.*${instance}.*create_before_destroy`, 's'));
    expect(text).not.toMatch(/karpenter|stack/i);
  });

  it('gets no advice on Terraform from another tool’s caller', async () => {
    const bot = await world.deploy();
    callerIn(world.account, { userAgent: 'aws-cli/2.31.0 md/awscrt#0.27' })(groupInUse().group);
    await bot.run(10 * MINUTE, { step: 5 * MINUTE });
    expect(textOf(world.message)).toMatch(/with the AWS CLI.*move its members/s);
    expect(textOf(world.message)).not.toContain('Terraform');
  });

  it.each([
    ['bare', () => groupInUse()],
    ['a live stack’s', () => groupInUse(build.addStack(world.account))],
  ])('and %s closes its incident once the caller has stopped, and not before', async (_name, setUp) => {
    const bot = await world.deploy();
    const { group } = setUp();
    const tryDelete = callerIn(world.account);
    for (let round = 0; round < 4; round++) {
      tryDelete(group);
      await bot.run(30 * MINUTE, { step: 10 * MINUTE });
    }
    expect(await openIncidents(bot)).toHaveLength(1);
    await bot.run(HOUR, { step: 10 * MINUTE });
    expect(await openIncidents(bot)).toEqual([]);
    expect(textOf(world.message)).toContain('Nobody has tried the delete for an hour');
  });
});

it('gives a new refusal its own 24 hours', async () => {
  const bot = await world.deploy();
  const first = groupWithLeak();
  const { group, leak } = groupWithLeak(first.network);
  callerIn(world.account)(first.group);
  await bot.run(DAY - 10 * MINUTE, { step: DAY / 2 });
  callerIn(world.account)(group);
  await bot.run(HOUR, { step: 10 * MINUTE });
  await bot.click(findButton(world.message, 'primary'));
  expect(world.account.exists(leak)).toBe(false);
});

it('asks once where Cloud Control’s refusals go, though they look like CloudFormation’s', async () => {
  const bot = await world.deploy();
  const { group } = groupWithLeak();
  const tryDelete = callerIn(world.account, { invokedBy: 'cloudformation.amazonaws.com' });
  tryDelete(group);
  await bot.run(MINUTE);
  await bot.click(findButton(world.message, /Dismiss/));
  const { length } = world.aws.accountCalls;
  for (let count = 0; count < 30; count++) tryDelete(group);
  await bot.settle();
  expect(world.aws.accountCalls).toHaveLength(length);
});

it('keeps an offer open after the caller has stopped', async () => {
  const bot = await world.deploy();
  const { group, leak } = groupWithLeak();
  callerIn(world.account)(group);
  await bot.run(5 * HOUR, { step: 30 * MINUTE });
  await bot.click(findButton(world.message, 'primary'));
  expect(world.account.exists(leak)).toBe(false);
});

describe('Dismiss', () => {
  /** The cluster's balancer would go unattended, but for the pause during which its incident was dismissed. */
  async function dismissed() {
    const bot = await world.deploy();
    const network = build.addNetwork(world.account);
    const cluster = build.addCluster(network);
    const balancer = build.addControllerBalancer(network, { cluster });
    const tryDelete = callerIn(world.account);
    await bot.command('pause');
    tryDelete(cluster.arn);
    world.aws.clock.advance(10 * MINUTE);
    tryDelete(network.subnets[0]);
    await bot.run(2 * MINUTE);
    await bot.click(findButton(world.slack.messages.at(-1), /Dismiss/));
    await bot.command('resume');
    const { length } = world.slack.messages;
    return { bot, network, tryDelete, balancer, later: () => world.slack.messages.slice(length) };
  }

  it('covers the same destroy’s next wave, however long that goes on', async () => {
    const { bot, network, tryDelete, later } = await dismissed();
    for (let round = 0; round < 4; round++) {
      tryDelete(...network.subnets);
      await bot.run(DAY / 2, { step: DAY / 2 });
    }
    expect([later(), world.changes]).toEqual([[], []]);
  });

  it('does not silence the VPC, and what opens it again resumes nothing', async () => {
    const { bot, network, tryDelete, later } = await dismissed();
    const replayed = world.aws.events.filter(({ detail }) => detail.eventName === 'DeleteCluster');
    world.aws.clock.advance(2 * HOUR);
    const { group, leak } = groupWithLeak(network);
    tryDelete(group);
    await bot.run(2 * MINUTE);
    tryDelete(network.subnets[0]);
    replayed.forEach(bot.putEvent);
    await bot.run(10 * MINUTE);
    expect(later()).toHaveLength(1);
    expect(textOf(later()[0])).not.toContain('load balancer');
    await bot.click(findButton(later()[0], 'primary'));
    expect([world.changes, world.account.exists(leak)]).toEqual([['ec2:DeleteNetworkInterface'], false]);
  });

  it('does not cover another caller, and a question about that one’s group resumes nothing', async () => {
    const { bot, network, tryDelete, later } = await dismissed();
    const [sameCaller, otherCaller] = [groupWithLeak(network), groupWithLeak(network)];
    tryDelete(sameCaller.group);
    await bot.command(sameCaller.group);
    callerIn(world.account, { role: 'TeamB' })(otherCaller.group);
    await bot.run(5 * MINUTE);
    expect(later().map(textOf)).toEqual([sameCaller, otherCaller].map(({ leak }) => expect.stringContaining(leak)));
    expect(world.changes).toEqual([]);
  });

  it('is not undone by "Check again" on an earlier message of the VPC', async () => {
    const { bot, network } = await dismissed();
    const earlier = findButton(
      world.slack.messages.findLast((message) => textOf(message).includes('Dismissed')),
      /Check/,
    );
    const other = build.addCluster(network, { name: 'other' });
    const { arn } = build.addControllerBalancer(network, { cluster: other, service: 'other/api' });
    await bot.command('pause');
    build.deleteClusterAndWait(other);
    await bot.settle();
    const message = world.slack.messages.at(-1);
    await bot.click(findButton(message, /Dismiss/));
    await bot.command('resume');
    await bot.click(earlier);
    expect([world.changes, world.whispers.at(-1)]).toEqual([[], expect.stringContaining('earlier deletes')]);

    await bot.click(findButton(message, /Check/));
    expect(world.aws.mutations.flatMap(({ input }) => input.LoadBalancerArn ?? [])).toEqual([arn]);
  });

  it('covers the next wave, and the balancer on its group, after another cluster has opened the incident again', async () => {
    const { bot, network, tryDelete, balancer, later } = await dismissed();
    const other = build.addCluster(network, { name: 'other' });
    world.account.find(balancer.group).tags = { 'elbv2.k8s.aws/cluster': 'other' };
    build.deleteClusterAndWait(other);
    await bot.run(2 * MINUTE);
    tryDelete(network.subnets[1]);
    await bot.run(5 * MINUTE);
    expect(world.changes).toEqual([]);
    expect(later().map(textOf).join()).not.toContain(network.subnets[1]);
  });

  it('of a refused DeleteCluster does not cover that cluster’s deletion days later', async () => {
    const bot = await world.deploy();
    const network = build.addNetwork(world.account);
    const cluster = build.addCluster(network, { protected: true });
    const { arn } = build.addControllerBalancer(network, { cluster });
    callerIn(world.account)(cluster.arn);
    await bot.run(10 * MINUTE, { step: 5 * MINUTE });
    await bot.click(findButton(world.message, /Dismiss/));
    world.aws.clock.advance(2 * DAY);
    world.account.find(cluster.arn).data.deletionProtection = false;
    callerIn(world.account)(cluster.arn);
    await bot.run(20 * MINUTE, { step: 5 * MINUTE });
    expect(world.account.exists(arn)).toBe(false);
  });

  it('holds when the cluster’s event comes again after a question about it', async () => {
    const { bot } = await dismissed();
    await bot.command(world.account.arn('eks', 'cluster/demo'));
    world.aws.events.filter(({ detail }) => detail.eventName === 'DeleteCluster').forEach(bot.putEvent);
    await bot.run(5 * MINUTE);
    expect(world.changes).toEqual([]);
  });

  it('holds when another cluster of the VPC is deleted', async () => {
    const { bot, network } = await dismissed();
    const other = build.addCluster(network, { name: 'other' });
    const { arn } = build.addControllerBalancer(network, { cluster: other, service: 'other/api' });
    build.deleteClusterAndWait(other);
    await bot.run(20 * MINUTE, { step: 5 * MINUTE });
    expect(world.aws.mutations.flatMap(({ input }) => input.LoadBalancerArn ?? [])).toEqual([arn]);
  });
});

describe('ignoreCallers', () => {
  it('ignores the refusals and the cluster deletes of the roles that it matches, at no call', async () => {
    const bot = await world.deploy({ ignoreCallers: ['*-lb-controller', 'aws-nuke'] });
    const { network, group } = groupWithLeak();
    const cluster = build.addCluster(network);
    build.addControllerBalancer(network, { cluster });
    callerIn(world.account, { role: 'Shop-LB-Controller' })(group);
    callerIn(world.account, { role: 'aws-nuke' })(cluster.arn);
    await bot.settle();
    expect([world.aws.accountCalls, await openIncidents(bot)]).toEqual([[], []]);

    callerIn(world.account, { role: 'aws-nuke-2' })(group);
    await bot.run(2 * MINUTE);
    expect(textOf(world.message)).toContain('aws-nuke-2/run-42');
  });
});

describe('a refused DeleteCluster', () => {
  it('names what holds the cluster, offers nothing, and goes on in the same message', async () => {
    const bot = await world.deploy();
    const network = build.addNetwork(world.account);
    const cluster = build.addCluster(network);
    const nodeGroup = build.addNodeGroup(cluster, { nodes: 1 });
    const { arn } = build.addControllerBalancer(network, { cluster });
    const tryDelete = callerIn(world.account);
    expect(tryDelete(cluster.arn)).toHaveLength(1);
    await bot.run(11 * MINUTE);
    expect(textOf(world.message)).toMatch(/Cluster demo could not be deleted.*node group workers/s);
    expect(textOf(world.message)).not.toMatch(/stack|Approve|load balancer/);

    world.account.call('eks', 'DeleteNodegroup', { clusterName: 'demo', nodegroupName: 'workers' });
    await bot.runUntil(() => !world.account.exists(nodeGroup));
    tryDelete(cluster.arn);
    await bot.runUntil(() => !world.account.exists(arn));
    expect(textOf(world.message)).toContain('Cluster demo is deleted');
  });

  it('names deletion protection', async () => {
    const bot = await world.deploy();
    callerIn(world.account)(build.addCluster(build.addNetwork(world.account), { protected: true }).arn);
    await bot.run(11 * MINUTE);
    expect(textOf(world.message)).toContain('the protection of cluster demo');
    expect(world.changes).toEqual([]);
  });

  it('is not mentioned while its node group is being deleted', async () => {
    const bot = await world.deploy();
    const cluster = build.addCluster(build.addNetwork(world.account));
    build.addNodeGroup(cluster, { deleting: true });
    callerIn(world.account)(cluster.arn);
    await bot.run(20 * MINUTE);
    expect([world.slack.calls, await openIncidents(bot)]).toEqual([[], []]);
  });
});

it.each([
  ['dhcp-options', 'dopt', 'DhcpOptionsId', 'vpc', 'vpc', 'VpcId'],
  ['prefix-list', 'pl', 'PrefixListId', 'prefix-list-user', 'sg', 'ResourceId'],
  [
    'transit-route-table',
    'tgw-rtb',
    'TransitGatewayRouteTableId',
    'transit-association',
    'tgw-attach',
    'TransitGatewayAttachmentId',
  ],
])(
  'hears that a %s could not be deleted, and names what holds it',
  async (kind, prefix, member, holderKind, holderPrefix, holderMember) => {
    const bot = await world.deploy();
    const { account } = world;
    const [id, holder] = [account.newId(prefix), account.newId(holderPrefix)];
    account.add(kind, id, { [member]: id }, { tags: { Name: 'shared' } });
    account.add(holderKind, holder, { [holderMember]: holder }, { uses: [id] });
    callerIn(account)(id);
    await bot.run(10 * MINUTE, { step: 5 * MINUTE });
    expect(textOf(world.message)).toMatch(new RegExp(`${id} \\(shared\\) could not be deleted.*${holder}`, 's'));
    expect(textOf(world.message)).not.toContain('stack');

    [holder, id].forEach((one) => account.remove(one));
    await bot.run(30 * MINUTE, { step: 30 * MINUTE });
    expect([textOf(world.message), world.changes]).toEqual([expect.stringContaining('is deleted'), []]);
  },
);
