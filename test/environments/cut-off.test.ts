// A stack's delete can take a gateway or a load balancer from what another chosen stack has yet to delete.
import { describe, expect, test } from '@jest/globals';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { addSlowResource, areDeleted, deletesIn, isDeleteOf, onceBefore, statusesOf } from './build.ts';

const cli = useCommandLine();
const { MINUTE } = build;
const LIVE = 'CREATE_COMPLETE';

const stacksNamed = (...names) => names.map((name) => build.addStack(cli.account, `pr-1-${name}`));
const update = (stack) => (stack.data.LastUpdatedTime = cli.aws.clock.date());
const protect = (stack) => (stack.data.EnableTerminationProtection = true);
const protectInstance = (id) => (cli.account.find(id).data.DisableApiTermination = true);

/** The change is made while the plan waits for its answer. */
const deleteAfter = (change) => cli.runOnMany('delete pr-1-*', { answers: [() => (change(), 'y'), 'destroy'] });

/** Gives the stack's turn only after another, which takes this long. */
function delay(stack, time) {
  stack.exports[stack.name] = 'value';
  const first = build.addStack(cli.account, `${stack.name}-user`, { imports: [stack.name] });
  addSlowResource(first, time);
  return first;
}

describe('a workload in a later stack', () => {
  function addBastionBehindNat() {
    const [base, egress] = stacksNamed('network', 'egress');
    const network = build.addNetwork(base);
    base.exports.vpc = network.vpc;
    egress.imports.push('vpc');
    const bastion = build.addInstance(network, { stack: base, subnet: network.subnets[1] });
    const nat = build.addNatGateway(network, { stack: egress }).id;
    const routes = [{ DestinationCidrBlock: '0.0.0.0/0', NatGatewayId: nat }];
    const table = build.addRouteTable(network, { stack: egress, routes });
    build.addRouteTableAssociation(network, table, network.subnets[1], { stack: egress });
    return { base, egress, network, bastion, nat };
  }

  test.each([
    ['its stack is imported from', () => build.addStack(cli.account, 'storefront', { imports: ['vpc'] })],
    ['a stack nested in its own is updated', ({ child }) => update(child)],
    ['a table of its stack gets the keep tag', ({ table }) => cli.account.tag(table, KEEP)],
    [
      'a stranger joins its stack’s security group',
      ({ network, group }) => build.addInstance(network, { groups: [group], subnet: build.addSubnet(network) }),
    ],
    ['a security group is made by hand in its VPC', ({ network }) => build.addGroup(network)],
    ['its stack’s bucket gets objects', ({ bucket }) => bucket.data.items.push(...build.objectVersions(3))],
    ['it gets termination protection', ({ bastion }) => protectInstance(bastion)],
    ['another chosen stack starts to import from its stack', ({ jobs }) => (update(jobs), jobs.imports.push('vpc'))],
    ['a stack that has to go before its stack is protected', ({ web }) => protect(web)],
    ['a stack that has to go before its stack is updated', ({ web }) => update(web)],
  ])('keeps its NAT gateway when, after the plan, %s', async (_, change) => {
    const { base, egress, network, bastion, nat } = addBastionBehindNat();
    const group = build.addGroup(network, { stack: base });
    const bucket = build.addBucket(cli.account, { stack: base });
    const [web, jobs] = stacksNamed('web', 'jobs');
    web.imports.push('vpc');
    const table = build.addAccountTable(cli.account, { stack: base, name: 'orders' });
    const child = base.nest('Child');

    const { status } = await deleteAfter(() => change({ network, group, bucket, bastion, child, table, web, jobs }));
    expect([status, ...statusesOf([base, egress])]).toEqual([1, LIVE, LIVE]);
    expect([bastion, nat].map((id) => cli.account.exists(id))).toEqual([true, true]);
  });

  test('keeps it if its stack’s load balancer has to stay for a third stack', async () => {
    const { base, nat } = addBastionBehindNat();
    const [hosts] = stacksNamed('hosts');
    const other = build.addNetwork(cli.account);
    build.addClassicBalancer(other, { stack: base, targets: [build.addInstance(other, { stack: hosts })] });
    delay(hosts, 10 * MINUTE);

    const { status } = await deleteAfter(() => protect(hosts));
    expect([status, base.status, cli.account.exists(nat)]).toEqual([1, LIVE, true]);
  });

  test('goes beside a stack whose delete is slow', async () => {
    const { base, egress } = addBastionBehindNat();
    addSlowResource(build.addStack(cli.account, 'pr-1-web', { imports: ['vpc'] }), 30 * MINUTE);
    delay(egress, 20 * MINUTE);

    const { status } = await cli.runOnMany('delete pr-1-* --yes');
    expect([status, areDeleted([base, egress])]).toEqual([0, true]);
  });

  test('goes once an outage has ended that hid its stack’s bucket', async () => {
    const { base, egress } = addBastionBehindNat();
    build.addBucket(cli.account, { stack: base });
    onceBefore(cli.aws, isDeleteOf(delay(egress, MINUTE)), () =>
      cli.aws.clock.after(3 * MINUTE, cli.aws.fail('s3:*', { error: () => new Error('No answer.') })),
    );

    const { status } = await cli.runOnMany('delete pr-1-* --yes');
    expect([status, areDeleted([base, egress])]).toEqual([0, true]);
  });

  test('keeps it if a stack that is being deleted retains a nested importer', async () => {
    addBastionBehindNat();
    const other = build.addStack(cli.account, 'other');
    other.nest('Kept', { retain: true, imports: ['vpc'] });
    addSlowResource(other, 10 * MINUTE);
    other.delete();

    const { status } = await cli.runOnMany('delete pr-1-* --yes');
    expect([status, cli.aws.mutations]).toEqual([1, []]);
  });

  test.each(['delete', 'deleteAndWait', 'rollBackAndWait'])('goes after a stack in the state of %s', async (how) => {
    const { base, egress, network } = addBastionBehindNat();
    const web = build.addStack(cli.account, 'pr-1-web', { imports: ['vpc'] });
    const child = web.nest('Child');
    build.addLeakedLambdaInterface(network, { groups: [build.addGroup(network, { stack: child })] });
    build.addBucket(cli.account, { stack: child, items: build.objectVersions(2) });
    build.addCustomResource(web, 'Silent');
    web[how]();

    const { status } = await cli.runOnMany('delete pr-1-* --yes --destroy-data');
    expect([status, areDeleted([base, egress, web])]).toEqual([0, true]);
  });

  test('goes beside an outside importer that somebody is deleting', async () => {
    const { base, egress } = addBastionBehindNat();
    const other = build.addStack(cli.account, 'smoke-test', { imports: ['vpc'] });
    addSlowResource(other, 5 * MINUTE);
    other.delete();

    const { status } = await cli.runOnMany('delete pr-1-* --yes');
    expect([status, areDeleted([base, egress])]).toEqual([0, true]);
  });

  test('goes although its stack retains a kept bucket, and deletes that bucket’s policy', async () => {
    const { base, egress } = addBastionBehindNat();
    const bucket = build.addBucket(cli.account, { stack: base, name: 'audit', retain: true, tags: KEEP });
    base.add({
      logicalId: 'Policy',
      type: 'AWS::S3::BucketPolicy',
      physicalId: 'audit',
      thing: 'none',
      gone: () => true,
    });

    const { status } = await cli.runOnMany('delete pr-1-* --yes');
    expect([status, areDeleted([base, egress]), cli.account.exists(bucket.id)]).toEqual([0, true, true]);
  });
});

describe('a load balancer', () => {
  function addBalancerFor(addTarget) {
    const network = build.addNetwork(cli.account);
    const target = addTarget(network);
    const [web] = stacksNamed('web');
    return { web, target, arn: build.addClassicBalancer(network, { stack: web, targets: [target] }).arn };
  }

  const RETAINED = {
    'is retained': (network, stack) => build.addInstance(network, { stack, retain: true }),
    'is in a retained nested stack': (network, stack) =>
      build.addInstance(network, { stack: stack.nest('Kept', { retain: true }) }),
    'is in a retained Auto Scaling group': (network, stack) => {
      stack.add({ logicalId: 'Fleet', type: 'AWS::AutoScaling::AutoScalingGroup', physicalId: 'fleet', retain: true });
      const tags = { 'aws:cloudformation:stack-id': stack.id, 'aws:cloudformation:logical-id': 'Fleet' };
      return build.addInstance(network, { tags: { ...tags, 'aws:autoscaling:groupName': 'fleet' } });
    },
  };

  describe.each(Object.keys(RETAINED))('stays whose target %s', (how) => {
    test.each(['chosen too', 'being deleted'])('in a stack that is %s', async (state) => {
      const hosts = build.addStack(cli.account, state === 'chosen too' ? 'pr-1-hosts' : 'hosts');
      const { arn, target } = addBalancerFor((network) => RETAINED[how](network, hosts));
      addSlowResource(hosts, 10 * MINUTE);
      if (state === 'being deleted') hosts.delete();

      const { status } = await cli.runOnMany('delete pr-1-* --yes');
      expect([status, deletesIn(cli.aws)]).toEqual([1, []]);
      expect([arn, target].map((id) => cli.account.exists(id))).toEqual([true, true]);
    });
  });

  test.each([
    ['stays', 'has got the keep tag', ({ hosts }) => cli.account.tag(hosts.id, KEEP)],
    ['stays', 'has been protected', ({ hosts }) => protect(hosts)],
    ['stays', 'has protected the target', ({ target }) => protectInstance(target)],
    ['stays', 'has been left for a month', () => cli.aws.clock.advance(30 * build.DAY)],
    ['goes', 'is still meant to go', () => undefined],
  ])('%s whose target’s stack failed to delete, and %s', async (fate, _, change) => {
    const hosts = build.addStack(cli.account, 'hosts');
    const { arn, target } = addBalancerFor((network) => build.addInstance(network, { stack: hosts }));
    build.addCustomResource(hosts, 'Guard', { refuses: 'No.', dependsOn: [target] });
    expect([hosts.deleteAndWait(), cli.account.exists(target)]).toEqual(['DELETE_FAILED', true]);
    change({ hosts, target });

    const { status } = await cli.runOnMany('delete pr-1-* --yes');
    expect([status, cli.account.exists(arn)]).toEqual(fate === 'stays' ? [1, true] : [0, false]);
  });

  test('goes with another that serves its stack’s instance, while that stack’s delete is slow', async () => {
    const network = build.addNetwork(cli.account);
    const stacks = stacksNamed('a', 'b');
    for (const [stack, other] of [stacks, stacks.toReversed()])
      build.addClassicBalancer(network, {
        name: stack.name,
        stack,
        targets: [build.addInstance(network, { stack: other })],
      });
    addSlowResource(stacks[0], 30 * MINUTE, { dependsOn: [...stacks[0].resources.keys()] });
    delay(stacks[1], 20 * MINUTE);

    const { status } = await cli.runOnMany('delete pr-1-* --yes');
    expect([status, areDeleted(stacks)]).toEqual([0, true]);
  });

  test('stays whose target’s stack is not chosen', async () => {
    const { web } = addBalancerFor((network) =>
      build.addInstance(network, { stack: build.addStack(cli.account, 'hosts') }),
    );

    const { status } = await cli.runOnMany('delete pr-1-* --yes');
    expect([status, web.status]).toEqual([1, LIVE]);
  });

  test.each([
    ['its stack is updated', ({ hosts }) => update(hosts)],
    ['its stack is protected', ({ hosts }) => protect(hosts)],
    ['its stack is imported from', () => build.addStack(cli.account, 'storefront', { imports: ['host'] })],
    ['it gets termination protection', ({ target }) => protectInstance(target)],
  ])('stays for a target when, after the plan, %s', async (_, change) => {
    // Only four stacks are diagnosed at once, so the load balancer's is read after the target's.
    const [hosts] = stacksNamed('hosts', ...[...'12345678'].map((digit) => `jobs${digit}`));
    const { web, arn, target } = addBalancerFor((network) => build.addInstance(network, { stack: hosts }));
    hosts.exports.host = target;

    await deleteAfter(() => change({ hosts, target }));
    expect([...statusesOf([hosts, web]), cli.account.exists(arn)]).toEqual([LIVE, LIVE, true]);
  });

  test.each([
    ['stays for', protect, LIVE],
    ['goes with', () => undefined, 'DELETE_COMPLETE'],
  ])('%s the nodes of a chosen stack’s cluster, as that stack does', async (_, change, expected) => {
    const [eks] = stacksNamed('eks');
    const { web } = addBalancerFor((network) => {
      const { name } = build.addCluster(network, { stack: eks });
      return build.addInstance(network, {
        tags: { [`kubernetes.io/cluster/${name}`]: 'owned', 'eks:cluster-name': name },
      });
    });

    await cli.runOnMany('delete pr-1-*', { answers: [() => (change(eks), 'y'), 'y'] });
    expect(statusesOf([eks, web])).toEqual([expected, expected]);
  });
});
