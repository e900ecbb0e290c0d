import { describe, expect, test } from '@jest/globals';
import { emptyMemory, rememberCluster } from '../../bot/core/memory.ts';
import { planFor } from '../../bot/core/plan.ts';
import { approve, offerOf, offersIn, spend } from '../../bot/core/rules/approval.ts';
import { applyRules } from '../../bot/core/rules/index.ts';
import { addEksSite, addSite, KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { diagnoseAsBot } from './bot.ts';

const cli = useCommandLine();
const { DAY, HOUR } = build;

const asBot = (target, options) => diagnoseAsBot(cli, target, options);

/** A failed stack whose only blocker would go unattended. */
function leakingStack({ stackOptions, leak } = {}) {
  const site = addSite(cli.account, stackOptions);
  const leaked = build.addLeakedLambdaInterface(site.network, { groups: [site.group], ...leak });
  return { ...site, leaked };
}

describe('rule 1: intent', () => {
  test('a failure older than a day needs approval, even after a retry by Unstuck', async () => {
    const { stack, leaked } = leakingStack();
    stack.deleteAndWait();
    cli.aws.clock.advance(DAY);
    stack.deleteAndWait({ token: 'unstuck-0123' });

    expect(await cli.diagnose(stack)).toMatchObject({ tiers: { [leaked]: 'approval' }, retry: 'approval' });
    stack.deleteAndWait();
    expect(await cli.diagnose(stack)).toMatchObject({ tiers: { [leaked]: 'auto' }, retry: 'auto' });
  });

  test('a bare resource needs approval, and is left for its caller to delete', async () => {
    const network = build.addNetwork(cli.account);
    const leaked = build.addLeakedLambdaInterface(network);

    expect(await cli.fix(network.subnets[0], '--auto')).toMatchObject({ status: 1, removed: [] });
    expect(await cli.fix(network.subnets[0], '--yes')).toMatchObject({ status: 0, removed: [leaked] });
  });

  test('a cluster’s leftovers go unattended only if the bot saw it deleted', async () => {
    const cluster = build.addCluster(build.addNetwork(cli.account));
    const { arn } = build.addKubernetesClassicBalancer(cluster.network, { cluster });
    build.deleteClusterAndWait(cluster);
    const memory = rememberCluster(emptyMemory(), { name: cluster.name, deleteSeenAt: cli.aws.clock.now() });

    expect((await asBot(cluster.arn)).tiers[arn]).toBe('approval');
    expect((await asBot(cluster.arn, { memory })).tiers[arn]).toBe('auto');
  });

  test('a delete from before the bot was deployed needs approval', async () => {
    const { stack, leaked } = leakingStack();
    stack.deleteAndWait();

    expect((await asBot(stack.id, { watchingSince: cli.aws.clock.now() })).tiers[leaked]).toBe('approval');
  });
});

describe('rule 2: never delete a live stack', () => {
  test('what would block a future delete is shown, and nothing is offered', async () => {
    const { stack, leaked } = leakingStack();

    const { blockers } = await cli.diagnose(stack);
    expect(blockers).toEqual([expect.objectContaining({ id: leaked, tier: 'manual' })]);
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('only what the last update failed to delete gets steps, and the stack is not retried', async () => {
    const { stack, network, group, leaked } = leakingStack();
    const other = build.addLeakedLambdaInterface(network, { subnet: network.subnets[1] });
    stack.updateAndWait({ remove: [group] });

    expect((await cli.diagnose(stack)).tiers).toEqual({ [leaked]: 'approval', [other]: 'manual', [group]: 'manual' });
    expect(await cli.fix(stack, '--yes')).toMatchObject({ removed: [leaked], changed: [] });
  });

  test('an unused version that the update left on a dropped group is offered, and its function stays', async () => {
    const { stack, network, group } = addSite(cli.account);
    const handler = build.addFunction(network, { stack });
    const old = build.addVersion(network, handler, { groups: [group] });
    build.addLambdaInterface(network, { groups: [group] });
    stack.updateAndWait({ remove: [group] });

    expect((await cli.diagnose(stack)).tiers[old]).toBe('approval');
    await cli.fix(stack, '--yes');
    expect([old, handler].map(cli.account.exists)).toEqual([false, true]);
  });

  test('a group that its stack knows by name is still that stack’s', async () => {
    const network = build.addNetwork(cli.account);
    const stack = build.addStack(cli.account);
    const group = build.addGroup(network, { name: 'web' });
    const remove = (call) => call('ec2', 'DeleteSecurityGroup', { GroupId: group });
    stack.add({ logicalId: 'Web', type: 'AWS::EC2::SecurityGroup', physicalId: 'web', thing: group, delete: remove });
    cli.account.stackResources.delete(group);
    const leaked = build.addLeakedLambdaInterface(network, { groups: [group] });

    expect(await cli.refuses(group)).toBe(true);
    stack.deleteAndWait();
    expect((await cli.diagnose(stack)).tiers).toEqual({ [leaked]: 'auto' });
  });

  test('a failed child of a live root is never retried', async () => {
    const stack = build.addStack(cli.account);
    const child = stack.nest('Old');
    build.addCustomResource(child, 'Hook', { refuses: 'no' });
    stack.updateAndWait({ remove: [child.id] });

    expect([child.status, (await cli.diagnose(child)).tiers]).toEqual(['DELETE_FAILED', { Hook: 'manual' }]);
    expect(await cli.refuses(child)).toBe(true);
  });

  test('a failed rollback is deleted only once approved', async () => {
    const { stack } = leakingStack();
    build.addCustomResource(stack, 'Hook', { refuses: 'no' });
    stack.rollBackAndWait();

    expect(await cli.fix(stack, '--auto')).toMatchObject({ status: 1, removed: [] });
    expect((await cli.fix(stack, '--yes')).status).toBe(0);
  });
});

describe('rule 3: never force', () => {
  test('the CDK’s cluster resource is not skipped while the cluster exists', async () => {
    const { stack, cluster } = addEksSite(cli.account, { type: build.CDK_CLUSTER });
    Object.assign(stack.resource('Cluster'), {
      delete: () => undefined,
      timeoutReason: 'CloudFormation did not receive a response from your Custom Resource.',
    });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ Cluster: 'manual' });
    expect([await cli.refuses(stack), cli.account.exists(cluster.arn)]).toEqual([true, true]);
  });
});

test('rule 3: a cluster that EKS is still deleting is waited for, and only then skipped', async () => {
  const { stack, cluster } = addEksSite(cli.account, { type: build.CDK_CLUSTER });
  Object.assign(stack.resource('Cluster'), {
    delete: () => undefined,
    timeoutReason: 'CloudFormation did not receive a response from your Custom Resource.',
  });
  stack.deleteAndWait();
  cli.account.call('eks', 'DeleteCluster', { name: cluster.name });

  expect((await cli.diagnose(stack)).tiers.Cluster).toBe('wait');
  expect((await cli.fix(stack, '--auto')).status).toBe(0);
});

describe('rule 4: protection is a no', () => {
  test.each([
    ['the keep tag on the blocker', () => leakingStack({ leak: { tags: { 'Unstuck:Keep': '' } } }), () => undefined],
    ['the keep tag on the stack', () => leakingStack({ stackOptions: { tags: KEEP } }), () => undefined],
    [
      'the keep tag on all that it holds',
      leakingStack,
      ({ group, network }) => [group, network.subnets[0], network.vpc].forEach((id) => cli.account.tag(id, KEEP)),
    ],
    ['termination protection', leakingStack, ({ stack }) => (stack.data.EnableTerminationProtection = true)],
  ])('%s', async (_name, add, protect) => {
    const site = add();
    site.stack.deleteAndWait();
    protect(site);

    expect((await cli.diagnose(site.stack)).tiers[site.leaked]).toBe('manual');
    expect(await cli.refuses(site.stack)).toBe(true);
  });

  test.each([
    ['JSON', undefined],
    [
      'YAML with a condition',
      'Resources:\n  Vpc: {}\n  Spare:\n    Type: AWS::EC2::SecurityGroup\n    DeletionPolicy: !If [Prod, Retain, Delete]\n',
    ],
  ])('a Retain policy in %s, before the stack has come to that resource', async (_name, templateBody) => {
    const { stack, network } = addSite(cli.account);
    const spare = build.addGroup(network, { stack, name: 'Spare', retain: true });
    build.addCustomResource(stack, 'Hook', { refuses: 'no', dependsOn: [spare] });
    stack.templateBody = templateBody;
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers[spare]).toBe('manual');
    await cli.fix(stack, '--yes');
    expect(cli.account.exists(spare)).toBe(true);
  });

  test('a retained resource stays once its stack is deleted, and what a forced delete left does not', async () => {
    const { stack, network } = addSite(cli.account);
    const [older, forced] = [build.addStack(cli.account, 'older'), build.addStack(cli.account, 'forced')];
    const retained = build.addGroup(network, { stack: older, retain: true });
    const abandoned = build.addGroup(network, { stack: forced });
    build.addLeakedLambdaInterface(network, { groups: [abandoned] });
    [older, forced, stack].forEach((one) => one.deleteAndWait());
    forced.deleteAndWait({ force: true });

    const { tiers, evidence } = await cli.diagnose(stack);
    expect([tiers[retained], tiers[abandoned]]).toEqual(['manual', 'manual']);
    expect(evidence(retained)).toContain('retained by stack older');
    cli.account.remove(retained);
    expect((await cli.diagnose(stack)).tiers[abandoned]).toBe('approval');
  });

  test('the keep tag on a volume that would go with a node keeps the node', async () => {
    const { stack, network, cluster } = addEksSite(cli.account);
    const node = build.addKarpenterNode(network, { cluster });
    const volume = build.addInstanceVolume(cli.account, node);
    stack.deleteAndWait();
    expect((await cli.diagnose(stack)).out).toContain(`${volume} will be deleted with it`);
    cli.account.tag(volume, KEEP);

    expect((await cli.diagnose(stack)).tiers[node]).toBe('manual');
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('a conditional policy does not hide a resource that the stack has tried to delete', async () => {
    const { stack, group, leaked } = leakingStack();
    stack.templateBody = 'Resources:\n  AppGroup:\n    DeletionPolicy: !If [Prod, Retain, Delete]\n';
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).blockers[0]).toMatchObject({
      id: leaked,
      tier: 'auto',
      blocks: expect.arrayContaining([group]),
    });
  });

  test('the bot’s own stack', async () => {
    const { stack, leaked } = leakingStack();
    stack.deleteAndWait();

    expect((await asBot(stack.id, { ownStackIds: [stack.id] })).tiers).toEqual({
      [leaked]: 'manual',
      [stack.id]: 'manual',
    });
  });
});

describe('rule 5: another stack’s resource', () => {
  test('stays, even without CloudFormation’s tags and with every mark of a leak', async () => {
    const { stack, leaked } = leakingStack();
    build
      .addStack(cli.account, 'owner')
      .add({ logicalId: 'Eni', type: 'AWS::EC2::NetworkInterface', physicalId: leaked });
    cli.account.find(leaked).tags = {};
    stack.deleteAndWait();

    const diagnosis = await cli.diagnose(stack);
    expect([diagnosis.tiers, diagnosis.evidence(leaked)]).toEqual([
      { [leaked]: 'manual' },
      expect.stringContaining('stack owner'),
    ]);
    expect(await cli.refuses(stack)).toBe(true);
  });
});

describe('rule 5: a deleted cluster’s load balancer that something live hangs on', () => {
  const live = () => ({ stack: build.addStack(cli.account, 'reports') });
  const liveCluster = (network) => build.addCluster(network, { name: 'green' });
  const addTarget = ({ targetGroup }, id) => cli.account.find(targetGroup).data.Targets.push(id);

  test.each([
    [
      'a live stack’s target group',
      (network, { arn }) => build.addListenerRule(network, arn, { targetGroup: build.addTargetGroup(network, live()) }),
    ],
    ['a live stack’s rule that answers by itself', (network, { arn }) => build.addListenerRule(network, arn, live())],
    ['a live stack’s instance', (network, balancer) => addTarget(balancer, build.addInstance(network, live()))],
    [
      'the next cluster’s target group',
      (network, { arn }) =>
        build.addListenerRule(network, arn, {
          targetGroup: build.addTargetGroup(network, { tags: { 'elbv2.k8s.aws/cluster': liveCluster(network).name } }),
        }),
    ],
    [
      'the next cluster’s node',
      (network, balancer) => addTarget(balancer, build.addKarpenterNode(network, { cluster: liveCluster(network) })),
    ],
    [
      'a pod of the next cluster',
      (network, balancer) => {
        const pod = build.addManagedInterface(network, { groups: [liveCluster(network).group] });
        addTarget(balancer, cli.account.find(pod).data.PrivateIpAddress);
      },
    ],
  ])('stays for %s', async (_name, hangOn) => {
    const network = build.addNetwork(cli.account);
    const stack = build.addStack(cli.account);
    const cluster = build.addCluster(network, { stack });
    const balancer = build.addControllerBalancer(network, { cluster, type: 'application', targets: [] });
    hangOn(network, balancer);
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers[balancer.arn]).toBe('manual');
    await cli.fix(stack, '--yes', '--destroy-data');
    expect([balancer.arn, balancer.targetGroup].map(cli.account.exists)).toEqual([true, true]);
  });
});

test('rule 5: among hundreds of leaks, the one that a stack owns is found without a call for each', async () => {
  const { stack, network, leaked } = leakingStack();
  for (let more = 0; more < 200; more++) build.addLeakedLambdaInterface(network);
  build
    .addStack(cli.account, 'owner')
    .add({ logicalId: 'Eni', type: 'AWS::EC2::NetworkInterface', physicalId: leaked });
  stack.deleteAndWait();

  expect((await cli.diagnose(stack)).evidence(leaked)).toContain('stack owner');
  expect(cli.aws.calls.length).toBeLessThan(40);
});

describe('rule 6: unknown is not absent', () => {
  test.each([
    'cloudformation:DescribeStackEvents',
    'cloudformation:DescribeStackResources',
    'cloudformation:GetTemplate',
    'ec2:DescribeNetworkInterfaces',
    'ec2:DescribeSubnets',
    'ec2:DescribeInternetGateways',
    'lambda:ListFunctions',
  ])('without %s, the stack stays and the permission is named', async (action) => {
    const { stack, network } = addSite(cli.account);
    build.addLeakedLambdaInterface(network, { publicAddress: true });
    stack.deleteAndWait();
    cli.aws.deny(action);

    const { status, out } = await cli.diagnose(stack);
    expect([status, out]).toEqual([1, expect.stringContaining(`The permission ${action} is missing.`)]);
    expect((await cli.fix(stack, '--yes')).status).toBe(1);
    expect(cli.aws.mutations.filter(({ operation }) => operation === 'DeleteStack')).toEqual([]);
    // The interface also holds the VPC, which does not depend on these two.
    if (!/Gateways|Subnets/.test(action)) expect(cli.aws.mutations).toEqual([]);
  });

  test.each([
    'eks:DescribeCluster',
    'elasticloadbalancing:DescribeTargetHealth',
    'elasticloadbalancing:DescribeLoadBalancerAttributes',
  ])('without %s, a dead cluster’s balancer stays', async (action) => {
    const { stack, network, cluster } = addEksSite(cli.account);
    const { arn } = build.addControllerBalancer(network, { cluster });
    stack.deleteAndWait();
    cli.aws.deny(action);

    expect((await cli.diagnose(stack)).evidence(arn)).toContain(action);
    expect(await cli.refuses(stack)).toBe(true);
  });
});

describe('rule 7: a tag is a claim', () => {
  test('a live cluster’s leftovers stay, but for the interfaces that its CNI has leaked', async () => {
    const network = build.addNetwork(cli.account);
    const cluster = build.addCluster(network, { name: 'payments' });
    const stack = build.addStack(cli.account);
    const from = build.addGroup(network, { stack });
    const rule = build.addRule(network, cluster.group, { from });
    const eni = build.addCniInterface(network, { cluster, groups: [build.addGroup(network, { stack })] });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [rule]: 'manual', [eni]: 'approval' });
    expect(await cli.fix(stack, '--auto')).toMatchObject({ removed: [] });
    expect(await cli.fix(stack, '--yes')).toMatchObject({ removed: [eni], changed: [] });
  });

  test.each([
    ['security group', (network, tags) => build.addGroup(network, { name: 'nodes', tags })],
    ['classic load balancer', (network, tags) => build.addClassicBalancer(network, { tags }).arn],
    ['network load balancer', (network, tags) => build.addBalancer(network, { tags }).arn],
    ['target group', (network, tags) => build.addTargetGroup(network, { tags })],
  ])('a %s with only the owned tag needs approval', async (_name, add) => {
    const { stack, network, cluster } = addEksSite(cli.account);
    const id = add(network, build.ownedBy(cluster));
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers[id]).toBe('approval');
    await cli.fix(stack, '--auto');
    expect(cli.account.exists(id)).toBe(true);
  });

  test('an instance with only the owned tag is no node, and one in the cluster’s security group is', async () => {
    const { stack, network, cluster } = addEksSite(cli.account);
    const tags = build.ownedBy(cluster);
    const bastion = build.addInstance(network, { tags });
    const node = build.addInstance(network, { tags, groups: [cluster.group] });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers[bastion]).toBe('manual');
    expect(await cli.refuses(stack)).toBe(true);
    cli.account.remove(bastion);
    expect((await cli.diagnose(stack)).tiers[node]).toBe('approval');
  });

  test('the cluster of a stack that was deleted in the last day is known to be gone', async () => {
    const { stack, network } = addSite(cli.account);
    const eks = build.addStack(cli.account, 'eks');
    const cluster = build.addCluster(network, { stack: eks });
    const node = build.addKarpenterNode(network, { cluster, groups: [cluster.group] });
    [eks, stack].forEach((one) => one.deleteAndWait());

    expect((await cli.diagnose(stack)).tiers[node]).toBe('approval');
    cli.aws.clock.advance(DAY);
    expect((await cli.diagnose(stack)).tiers[node]).toBe('manual');
  });

  test('emptying is not offered for a newer bucket under the stack’s name', async () => {
    const stack = build.addStack(cli.account);
    cli.account.remove(build.addBucket(cli.account, { stack }).id);
    build.addBucket(cli.account, { items: build.objectVersions(3), age: HOUR });
    stack.deleteAndWait();

    const { blockers } = await cli.diagnose(stack);
    expect(blockers.find(({ kind }) => kind === 'bucket-contents')).toMatchObject({
      tier: 'manual',
      evidence: expect.arrayContaining([expect.stringMatching(/^It is newer than the stack’s record/)]),
    });
  });

  test.each([
    ['was made before the cluster', { age: 30 * DAY }, () => undefined],
    [
      'names a cluster that has a namesake in another VPC now',
      {},
      ({ name }) => build.addCluster(build.addNetwork(cli.account), { name, age: 0 }),
    ],
  ])('an idle balancer that %s needs approval', async (_name, options, afterwards) => {
    const { stack, network, cluster } = addEksSite(cli.account);
    const { arn } = build.addKubernetesClassicBalancer(network, { cluster, ...options });
    stack.deleteAndWait();
    afterwards(cluster);

    expect((await cli.diagnose(stack)).tiers[arn]).toBe('approval');
  });

  test('a volume made after the cluster had gone is not its', async () => {
    const { stack, cluster } = addEksSite(cli.account);
    const ours = build.addClaimVolume(cli.account, { cluster });
    stack.deleteAndWait();
    cli.aws.clock.advance(HOUR);
    build.addClaimVolume(cli.account, { cluster, age: 0 });

    expect((await cli.diagnose(stack)).tiers).toEqual({ [ours]: 'approval' });
  });
});

describe('rule 8: no futile damage', () => {
  test('nothing is cleared from a group that a live instance holds anyway', async () => {
    const network = build.addNetwork(cli.account);
    const stack = build.addStack(cli.account);
    const groups = [build.addGroup(network, { stack })];
    const [instance, leaked] = [
      build.addInstance(network, { groups }),
      build.addLeakedLambdaInterface(network, { groups }),
    ];
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [instance]: 'manual', [leaked]: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('a balancer that holds the gateway stays while a private workload relies on that gateway', async () => {
    const { stack, network, cluster } = addEksSite(cli.account);
    const { arn } = build.addKubernetesClassicBalancer(network, { cluster, subnets: [network.subnets[1]] });
    build.addDatabase(network);
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).evidence(arn)).toContain('could cut off');
    expect(await cli.refuses(stack)).toBe(true);
  });

  /** The stack fails at a custom resource, with its cluster and gateway still to go. */
  function failingEarly(addNode) {
    const { stack, network, cluster } = addEksSite(cli.account);
    build.addCustomResource(stack, 'Hook', { refuses: 'no', dependsOn: [cluster.arn, `IGW|${network.vpc}`] });
    const node = addNode(network, cluster);
    stack.deleteAndWait();
    return { stack, node };
  }

  test.each([
    ['is protected', () => ({ protected: true })],
    ['is another stack’s', () => ({ stack: build.addStack(cli.account, 'nodes') })],
  ])('a node of the doomed cluster keeps its gateway if it %s', async (_name, options) => {
    const { stack, node } = failingEarly((network, cluster) =>
      build.addKarpenterNode(network, { cluster, ...options() }),
    );

    expect(await cli.diagnose(stack)).toMatchObject({ tiers: { [node]: 'manual' }, retry: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('the gateway stays if the VPC’s workloads cannot be listed', async () => {
    const { stack } = failingEarly((network) => build.addInstance(network));
    cli.aws.deny('ec2:DescribeNetworkInterfaces');

    expect(await cli.refuses(stack)).toBe(true);
  });

  test('a VPC that another stack’s group holds keeps its endpoint, and its stack is not retried', async () => {
    const { stack, network, leaked } = leakingStack();
    const theirs = build.addGroup(network, { stack: build.addStack(cli.account, 'billing') });
    const endpoint = build.addEndpoint(network);
    stack.deleteAndWait();

    expect(await cli.diagnose(stack)).toMatchObject({
      tiers: { [theirs]: 'manual', [endpoint.id ?? endpoint]: 'manual' },
      retry: 'manual',
    });
    expect(await cli.fix(stack, '--yes')).toMatchObject({ status: 1, removed: [leaked], changed: [] });
  });

  test('no pod is stopped and no bucket emptied while the retry is held back anyway', async () => {
    const { stack, network, cluster } = addEksSite(cli.account);
    const nodes = build.addNodeGroup(cluster);
    build.addBucket(cli.account, { stack, items: build.objectVersions(3) });
    build.addInstance(network, { publicAddress: true });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toMatchObject({ [nodes]: 'manual', 'demo-logs': 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('a retry that would take the NAT gateway from a workload that holds nothing is withheld', async () => {
    const network = build.addNetwork(cli.account);
    const stack = build.addStack(cli.account);
    const nat = build.addNatGateway(network, { stack });
    build.addCustomResource(stack, 'Hook', { refuses: 'no', dependsOn: [nat.id] });
    build.addRouteTable(network, { subnets: [network.subnets[1]], routes: [{ NatGatewayId: nat.id }] });
    const worker = build.addInstance(network, { subnet: network.subnets[1] });
    stack.deleteAndWait();

    expect(await cli.diagnose(stack)).toMatchObject({ tiers: { [worker]: 'manual', Hook: 'manual' }, retry: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });
});

describe('rule 9: only what blocks', () => {
  test('a leak beside the blocked group stays, and a rule in a group that stays needs approval', async () => {
    const network = build.addNetwork(cli.account);
    const stack = build.addStack(cli.account);
    const group = build.addGroup(network, { stack });
    const elsewhere = build.addLeakedLambdaInterface(network);
    const rule = build.addRule(network, build.addGroup(network), { from: group });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [rule]: 'approval' });
    await cli.fix(stack, '--yes');
    expect([stack.status, cli.account.exists(elsewhere)]).toEqual(['DELETE_COMPLETE', true]);
  });

  test('a step for something that holds nothing is refused, whatever kind proposes it', () => {
    const stray = {
      key: 'k',
      id: 'eni-1',
      kind: 'k',
      label: 'x',
      tier: 'auto',
      blocks: [],
      evidence: [],
      step: { summary: 'Delete', permissions: [], impact: 'removes', checked: [] },
    };
    const subject = { type: 'stack', id: 'demo', phase: 'failed', requestedAt: 0 };

    expect(
      applyRules([stray], {
        subject,
        resources: [],
        remaining: [],
        actor: { type: 'user' },
        memory: emptyMemory(),
        now: 0,
      })[0].tier,
    ).toBe('manual');
  });
});

describe('rule 10: an approval is for one plan', () => {
  async function approved() {
    const { stack, network, cluster } = addEksSite(cli.account);
    const balancer = build.addControllerBalancer(network, { cluster, targets: ['192.168.4.4'] });
    stack.deleteAndWait();
    const { diagnosis } = await asBot(stack.id);
    const approvals = [approve(offerOf(offersIn(diagnosis.blockers).ordinary), 'U1', cli.aws.clock.now())];
    const ready = async (given = approvals) =>
      planFor((await asBot(stack.id)).diagnosis, given, cli.aws.clock.now()).ready;
    return { network, balancer, approvals, ready };
  }

  test('it covers the steps that were shown, and not one that is new', async () => {
    const { network, balancer, ready } = await approved();
    build.addNatGateway(network);

    expect((await ready()).map(({ id }) => id)).toEqual([balancer.arn]);
  });

  test('it does not cover a step that has become riskier', async () => {
    const { balancer, ready } = await approved();
    cli.account.find(balancer.targetGroup).data.Targets.push('192.168.4.5');

    expect(await ready()).toEqual([]);
  });

  test('it is used once, and expires', async () => {
    const { approvals, ready } = await approved();
    expect(
      await ready(
        spend(
          approvals,
          (await ready()).map(({ key }) => key),
        ),
      ),
    ).toEqual([]);
    cli.aws.clock.advance(12 * HOUR);
    expect(await ready()).toEqual([]);
  });
});

describe('rule 11: nobody borrows the bot’s permissions', () => {
  test('a resource that failed for lack of authorisation stays, and so do its blockers', async () => {
    const network = build.addNetwork(cli.account);
    const stack = build.addStack(cli.account);
    const group = build.addGroup(network, { stack });
    const leaked = build.addLeakedLambdaInterface(network, { groups: [group] });
    stack.resource(group).delete = () =>
      build.refuse('UnauthorizedOperation', 'You are not authorized to perform this operation.');
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [group]: 'manual', [leaked]: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('without a service role, the bot asks before it retries, and the command line does not', async () => {
    const { stack } = leakingStack({ stackOptions: { roleArn: null } });
    stack.deleteAndWait();

    expect([(await asBot(stack.id)).tiers[stack.id], (await cli.diagnose(stack)).retry]).toEqual(['approval', 'auto']);
  });

  test('a role that the bot passed earlier does not become the stack’s own', async () => {
    const stackDeletionRole = build.addRole(cli.account, { name: 'deleter' });
    const { stack } = leakingStack({ stackOptions: { roleArn: stackDeletionRole } });
    stack.deleteAndWait();

    expect((await asBot(stack.id, { stackDeletionRole })).tiers[stack.id]).toBe('approval');
  });

  test('with more than networking left, the bot needs a role to pass', async () => {
    const { stack, group } = leakingStack({ stackOptions: { roleArn: null } });
    stack.dependOn(group, [build.addVolume(cli.account, { stack })]);
    stack.deleteAndWait();

    expect((await asBot(stack.id)).tiers[stack.id]).toBe('manual');
    expect((await asBot(stack.id, { stackDeletionRole: cli.account.arn('iam', 'role/deleter') })).tiers[stack.id]).toBe(
      'approval',
    );
  });
});
