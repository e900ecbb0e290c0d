import { describe, expect, it } from '@jest/globals';
import { incidentIdOf } from '../../bot/incident/ids.ts';
import { newIncident } from '../../bot/incident/state/incident.ts';
import { useWorld } from '../bot/world.ts';
import { runUnstuck } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { buttonsOf, DAY, findButton, HOUR, MINUTE, textOf } from '../stand-in/index.ts';
import { callerIn } from './caller.ts';
import { addEksVpc, addLeftovers } from './eks-vpc.ts';

const world = useWorld();
const openIncidents = async (bot) => (await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents;

/** Goes on as Terraform does: the gateway and the cluster at once, then what the cluster was in, then the VPC. */
function destroying(bot, { network, cluster, nodeGroup }) {
  const { account } = world;
  const tryDelete = callerIn(account);
  tryDelete(cluster.arn);
  return async (time: number, until = () => false) => {
    for (let passed = 0; passed < time && !until(); passed += MINUTE) {
      const refused = tryDelete(
        network.gateway,
        ...(account.exists(cluster.arn) ? [] : [nodeGroup, ...network.subnets]),
      );
      if (refused.length === 0 && !account.exists(cluster.arn)) tryDelete(network.vpc);
      await bot.run(MINUTE);
    }
  };
}

describe('a destroy of an EKS VPC', () => {
  it.each([2, 6])('with %i subnets takes one message and one click', async (subnets) => {
    const bot = await world.deploy();
    addLeftovers(addEksVpc(world.account, 'neighbour'));
    const before = world.account.snapshot();
    const site = addEksVpc(world.account, 'shop', { subnets });
    const { node } = addLeftovers(site);
    const goOn = destroying(bot, site);
    await goOn(7 * MINUTE);
    expect(world.slack.messages).toEqual([]);

    await goOn(3 * MINUTE);
    const offer = textOf(world.message);
    expect(offer).toContain(`Deletes in ${site.network.vpc} (shop) are blocked`);
    expect(offer).toContain(`subnet ${site.network.subnets[0]} (shop-0)`);
    expect(offer).toContain('requested by Ci/run-42 with Terraform 1.9.0');
    expect(offer).toContain(`Terminate instance ${node}`);
    expect(offer).not.toMatch(/stack|may be alive|Delete security group shop-node/i);
    await bot.click(findButton(world.message, 'primary'));
    await goOn(13 * MINUTE, () => !world.account.exists(site.network.vpc));
    await bot.run(10 * MINUTE, { step: 5 * MINUTE });

    expect(world.account.changesSince(before)).toEqual({ removed: [], changed: [], added: [] });
    expect(world.changes).not.toContain('ec2:DeleteSubnet');
    expect(textOf(world.message)).toMatch(/are done|are no longer blocked/);
    expect(await openIncidents(bot)).toEqual([]);
  });

  it('posts nothing if it is healthy, though it is refused while AWS releases things', async () => {
    const bot = await world.deploy();
    const site = addEksVpc(world.account);
    const { network, nodeGroup, cluster } = site;
    build.addRule(network, nodeGroup, { from: cluster.group });
    world.aws.clock.after(7 * MINUTE, () =>
      world.account.usersOf(cluster.group, 'security-group-rule').forEach(({ id }) => world.account.remove(id)),
    );
    build.addLambdaInterface(network, { groups: [nodeGroup], releaseAfter: 30 * MINUTE });
    await destroying(bot, site)(45 * MINUTE, () => !world.account.exists(network.vpc));
    await bot.run(10 * MINUTE, { step: 5 * MINUTE });

    expect([world.account.exists(network.vpc), world.slack.calls, world.changes]).toEqual([false, [], []]);
    expect(await openIncidents(bot)).toEqual([]);
  });

  it('posts nothing for one failed look-up while it waits', async () => {
    const bot = await world.deploy();
    const site = addEksVpc(world.account);
    build.addLambdaInterface(site.network, { groups: [site.nodeGroup], releaseAfter: 30 * MINUTE });
    const goOn = destroying(bot, site);
    await goOn(20 * MINUTE);
    const mend = world.aws.timeOut('lambda:ListFunctions');
    await goOn(5 * MINUTE, () => world.aws.calls.some(({ error }) => error === 'TimedOut'));
    mend();
    await goOn(20 * MINUTE, () => !world.account.exists(site.network.vpc));
    expect([world.aws.calls.some(({ error }) => error === 'TimedOut'), world.slack.calls]).toEqual([true, []]);
  });

  it('posts nothing of a group with the cluster’s tag while AWS is releasing its members', async () => {
    const bot = await world.deploy();
    const { network, cluster, nodeGroup } = addEksVpc(world.account);
    build.addLambdaInterface(network, { groups: [nodeGroup], releaseAfter: 40 * MINUTE });
    callerIn(world.account)(cluster.arn);
    await bot.run(36 * MINUTE, { step: 4 * MINUTE });
    expect(world.slack.calls).toEqual([]);
  });

  it('leaves a group with only the cluster’s tag to its caller for ten minutes', async () => {
    const bot = await world.deploy();
    const { cluster, nodeGroup } = addEksVpc(world.account);
    callerIn(world.account)(cluster.arn);
    await bot.run(17 * MINUTE);
    expect(world.slack.messages).toEqual([]);
    await bot.run(6 * MINUTE);
    expect(textOf(world.message)).toMatch(
      /Cluster shop is deleted, but left.*another tool manages it \(ManagedBy: terraform\)/s,
    );
    expect(world.account.exists(nodeGroup)).toBe(true);
  });

  it('keeps its message when a later wave is refused', async () => {
    const bot = await world.deploy();
    const site = addEksVpc(world.account);
    addLeftovers(site);
    const stray = build.addGroup(site.network, { name: 'by-hand' });
    const goOn = destroying(bot, site);
    await goOn(10 * MINUTE);
    expect(textOf(world.message)).not.toContain('by-hand');
    await bot.click(findButton(world.message, 'primary'));
    await goOn(15 * MINUTE);
    expect(world.account.exists(stray)).toBe(true);

    await bot.click(findButton(world.message, 'primary'));
    await goOn(3 * MINUTE);
    expect(world.account.exists(site.network.vpc)).toBe(false);
  });

  it('is in the history under its cluster, its VPC and each refused resource', async () => {
    const bot = await world.deploy();
    const site = addEksVpc(world.account);
    addLeftovers(site);
    await destroying(bot, site)(10 * MINUTE);
    await bot.click(findButton(world.message, 'primary'));
    const outputs = { UnstuckWorkerName: 'w', UnstuckSecretArn: 's', UnstuckDeadLettersUrl: 'd' };
    build.addStack(world.account, 'tools', { outputs: { ...outputs, UnstuckTableName: bot.settings.tableName } });
    const { vpc, subnets } = site.network;
    for (const target of [vpc, subnets[0], 'shop', site.cluster.arn]) {
      const { history } = JSON.parse((await runUnstuck(world.account, ['history', target, '--json'])).out);
      expect(history.find(({ type }) => type === 'approved').target).toMatchObject({ type: 'resource', id: vpc });
    }
  });

  it('answers a question about one of its subnets in the same message', async () => {
    const bot = await world.deploy();
    const site = addEksVpc(world.account);
    addLeftovers(site);
    await destroying(bot, site)(10 * MINUTE);
    for (const target of [site.network.subnets[0], site.network.vpc, site.cluster.arn]) await bot.command(target);
    expect(world.slack.messages).toHaveLength(1);
    expect(world.whispers).toHaveLength(3);
  });
});

describe('what shares a VPC’s incident', () => {
  it('does not doom the VPC, nor lend the cluster’s intent to a refused delete', async () => {
    const bot = await world.deploy();
    const network = build.addNetwork(world.account);
    const cluster = build.addCluster(network);
    const balancer = build.addControllerBalancer(network, { cluster });
    const group = build.addGroup(network);
    const leak = build.addLeakedLambdaInterface(network, { groups: [group] });
    const staying = [build.addNatGateway(network).id, build.addGroup(network, { name: 'idle' }), ...network.subnets];
    callerIn(world.account)(cluster.arn, group);
    await bot.run(20 * MINUTE);
    expect([balancer.arn, leak].map(world.account.exists)).toEqual([false, true]);

    await bot.click(findButton(world.message, 'primary'));
    await bot.run(10 * MINUTE, { step: 5 * MINUTE });
    expect([leak, group, ...staying].map(world.account.exists)).toEqual([false, true, true, true, true, true]);
  });

  it.each([
    ['exclude', { exclude: { names: ['demo'] } }],
    ['include', { include: { names: ['subnet-*'] } }],
  ])('leaves out a cluster that %s does not watch', async (_name, settings) => {
    const bot = await world.deploy(settings);
    const network = build.addNetwork(world.account);
    const cluster = build.addCluster(network);
    build.addControllerBalancer(network, { cluster });
    build.deleteClusterAndWait(cluster);
    callerIn(world.account)(network.subnets[0]);
    await bot.run(20 * MINUTE, { step: 5 * MINUTE });
    expect(world.changes).toEqual([]);
    expect(textOf(world.message)).toContain(
      `If demo is a deleted EKS cluster, run \`unstuck fix ${network.subnets[0]} ${cluster.arn}`,
    );
  });

  it.each([
    ['is excluded', { exclude: { tags: { stage: 'prod' } } }, 0],
    ['an ignored caller deletes', { ignoreCallers: ['Ci'] }, HOUR],
  ])('does not take a newer cluster that %s for the deleted one of that name', async (_name, settings, lifetime) => {
    const bot = await world.deploy(settings);
    const network = build.addNetwork(world.account);
    const first = build.addCluster(network);
    build.addKarpenterNode(network, { cluster: first });
    build.deleteClusterAndWait(first);
    await bot.run(2 * MINUTE);
    const second = build.addCluster(network, { tags: { stage: 'prod' }, age: 0 });
    build.addTrafficGroup(network, { cluster: second });
    await bot.run(lifetime, { step: 30 * MINUTE });
    callerIn(world.account)(second.arn);
    world.aws.clock.advance(10 * MINUTE);
    await bot.run(40 * MINUTE, { step: 10 * MINUTE });
    expect(world.changes).toEqual([]);
  });

  it('goes to the channel of the route that matches its cluster', async () => {
    const bot = await world.deploy({ routes: [{ names: ['shop'], channel: 'C0SHOP' }], exclude: { names: ['vpc-*'] } });
    const site = addEksVpc(world.account);
    addLeftovers(site);
    await destroying(bot, site)(10 * MINUTE);
    expect(world.message.channel).toBe('C0SHOP');
  });

  it('does not take the VPC for doomed because its delete was refused before the incident finished', async () => {
    const bot = await world.deploy();
    const network = build.addNetwork(world.account, { subnets: 0, gateway: false });
    build.addGroup(network, { name: 'stray' });
    callerIn(world.account)(network.vpc);
    await bot.run(MINUTE);
    await bot.click(findButton(world.message, 'primary'));
    await bot.run(30 * MINUTE, { step: 15 * MINUTE });
    const [subnet, group] = [build.addSubnet(network), build.addGroup(network)];
    const leak = build.addLeakedLambdaInterface(network, { groups: [group] });
    callerIn(world.account, { role: 'TeamB' })(group);
    await bot.run(MINUTE);
    await bot.click(findButton(world.message, 'primary'));
    expect([leak, subnet, group].map(world.account.exists)).toEqual([false, true, true]);
  });

  it('keeps a refused VPC’s NAT gateway for a node that the approver was not shown', async () => {
    const bot = await world.deploy();
    const network = build.addNetwork(world.account);
    const cluster = build.addCluster(network);
    build.addNatGateway(network);
    build.deleteClusterAndWait(cluster);
    callerIn(world.account)(network.vpc);
    await bot.run(2 * MINUTE);
    const button = findButton(world.message, 'primary');
    build.addKarpenterNode(network, { cluster, subnet: network.subnets[1] });
    await bot.click(button);
    expect(world.changes).toEqual([]);
  });

  it('leaves out EKS’s own refusal for a cluster that is excluded by name', async () => {
    const bot = await world.deploy({ exclude: { names: ['demo'] } });
    const network = build.addNetwork(world.account);
    const cluster = build.addCluster(network);
    build.addCniInterface(network, { cluster, groups: [cluster.group] });
    build.deleteClusterAndWait(cluster);
    await bot.run(15 * MINUTE, { step: 5 * MINUTE });
    expect(world.slack.calls).toEqual([]);
  });

  it('is not held back for ever by a delete that somebody gave up', async () => {
    const bot = await world.deploy();
    const network = build.addNetwork(world.account);
    const [busy, freed] = [build.addGroup(network, { name: 'busy' }), build.addGroup(network, { name: 'freed' })];
    build.addInstance(network, { groups: [busy] });
    const leak = build.addLeakedLambdaInterface(network, { groups: [freed] });
    const tryDelete = callerIn(world.account);
    tryDelete(network.vpc);
    for (let round = 0; round < 10; round++) {
      tryDelete(freed);
      await bot.run(10 * MINUTE, { step: 5 * MINUTE });
    }
    await bot.click(findButton(world.message, 'primary'));
    expect([world.changes, world.account.exists(leak)]).toEqual([['ec2:DeleteNetworkInterface'], false]);
  });

  it('tells a stack’s incident, and a later one of its own, that the cluster is gone', async () => {
    const bot = await world.deploy({ mode: 'approve' });
    const stack = build.addStack(world.account, 'network');
    const network = build.addNetwork(stack);
    const cluster = build.addCluster(network);
    const node = build.addKarpenterNode(network, { cluster });
    build.deleteClusterAndWait(cluster);
    await bot.settle();
    await bot.click(findButton(world.message, /Dismiss/));
    world.aws.clock.advance(2 * HOUR);
    callerIn(world.account)(build.addGroup(network, { name: 'free' }));
    stack.deleteAndWait();
    await bot.settle();
    expect(textOf(world.slack.messages[1])).toContain(`Terminate instance ${node}`);
  });

  it('takes what is made under a deleted cluster’s name for another cluster’s', async () => {
    const bot = await world.deploy();
    const network = build.addNetwork(world.account);
    build.deleteClusterAndWait(build.addCluster(network));
    await bot.run(DAY, { step: 12 * HOUR });
    build.addKarpenterNode(network, { cluster: 'demo', age: HOUR });
    callerIn(world.account)(network.subnets[0]);
    await bot.run(12 * MINUTE, { step: 4 * MINUTE });
    expect(textOf(world.message)).toContain('may be alive');
    expect(() => findButton(world.message, 'primary')).toThrow();
  });
});

it('names a missing permission in a refused resource’s own incident', async () => {
  const bot = await world.deploy();
  const network = build.addNetwork(world.account);
  build.addInstance(network);
  world.aws.deny('ec2:DescribeSubnets');
  callerIn(world.account)(network.subnets[0]);
  await bot.run(10 * MINUTE, { step: 5 * MINUTE });
  expect(textOf(world.message)).toContain('the permission ec2:DescribeSubnets is missing');
});

describe('a refusal during a stack’s delete', () => {
  it.each([
    ['its own VPC', (stack) => build.addNetwork(stack)],
    ['another VPC', (stack) => build.addNetwork(stack.account)],
  ])('of a cluster in %s opens no second incident', async (_name, addVpc) => {
    const bot = await world.deploy({ mode: 'approve' });
    const stack = build.addStack(world.account, 'eksctl-shop');
    const network = addVpc(stack);
    const cluster = build.addCluster(network, { stack });
    build.addCniInterface(network, { cluster, groups: [cluster.group] });
    stack.delete();
    await bot.run(25 * MINUTE);
    expect(world.aws.events.some(({ detail }) => detail.userAgent === 'eks.amazonaws.com')).toBe(true);
    expect(textOf(world.message)).toContain('eksctl-shop');
  });
});

describe('an incident of an earlier release, about one resource', () => {
  async function released(fields) {
    const bot = await world.deploy();
    const network = build.addNetwork(world.account);
    const group = build.addGroup(network);
    const leak = build.addLeakedLambdaInterface(network, { groups: [group] });
    const target = { type: 'resource', id: group, account: world.account.id, region: world.account.region };
    const initial = { ...newIncident(incidentIdOf(target), target, world.aws.clock.now()), ...fields };
    await bot.store.incidents.wake(initial.id, { initial: { ...initial, triggers: { blockedResources: [group] } } });
    await bot.run(MINUTE);
    return { bot, group, leak };
  }

  it('keeps that resource’s refusals, and its button works', async () => {
    const { bot, group, leak } = await released({});
    const button = findButton(world.message, 'primary');
    callerIn(world.account)(group);
    await bot.run(5 * MINUTE);
    await bot.click(button);
    expect([world.account.exists(leak), buttonsOf(world.message).filter(({ value }) => value)]).toEqual([false, []]);
  });

  it('stays dismissed', async () => {
    const { bot, group } = await released({ status: 'dismissed', closedAt: world.aws.clock.now() });
    callerIn(world.account)(group);
    await bot.run(20 * MINUTE, { step: 5 * MINUTE });
    expect(world.slack.messages).toEqual([]);
  });
});
