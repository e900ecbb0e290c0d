import { describe, expect, it } from '@jest/globals';
import { KINDS } from '../../bot/blockers/index.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { callerIn } from './caller.ts';
import { addEksVpc, addLeftovers } from './eks-vpc.ts';

const cli = useCommandLine();
const fix = (...words) => cli.runOnMany(`fix ${words.join(' ')}`);

const defaultRoute = (target) => ({ DestinationCidrBlock: '0.0.0.0/0', ...target });

describe('fix VPC', () => {
  it('leaves the VPC ready for its own delete, and only with approval', async () => {
    addLeftovers(addEksVpc(cli.account, 'neighbour'));
    const before = cli.account.snapshot();
    const network = build.addNetwork(cli.account);
    build.addRouteTable(network, { subnets: network.subnets });
    build.addAcl(network, { subnets: network.subnets });
    build.addGuardDuty(network);
    build.addEndpoint(network, { groups: [build.addGroup(network)] });
    const nat = build.addNatGateway(network);
    const [{ AllocationId }] = cli.account.find(nat.id).data.NatGatewayAddresses;

    expect(await cli.fix(network.vpc, '--auto')).toMatchObject({ status: 1, removed: [] });
    const { status, out } = await cli.fix(network.vpc, '--yes');
    expect(status).toBe(0);
    expect(out).not.toMatch(/stack/i);
    expect(cli.account.exists(network.vpc)).toBe(true);
    expect(callerIn(cli.account)(network.vpc)).toEqual([]);
    expect(cli.account.changesSince(before)).toEqual({ removed: [], changed: [], added: [AllocationId] });
  });

  it.each([
    ['an instance', (network) => build.addInstance(network)],
    ['a function with no interface', (network) => build.addFunction(network, { groups: [build.addGroup(network)] })],
    ['a kept subnet', (network) => build.addSubnet(network, { tags: { 'unstuck:keep': '' } })],
    ['a kept gateway', (network) => cli.account.tag(network.gateway, { 'unstuck:keep': '' })],
    ['a stack’s subnet', (network) => build.addSubnet(network, { stack: build.addStack(cli.account) })],
    [
      'a stack’s attachment of the gateway',
      ({ vpc }) =>
        build
          .addStack(cli.account)
          .add({ logicalId: 'Attachment', type: 'AWS::EC2::VPCGatewayAttachment', physicalId: `IGW|${vpc}` }),
    ],
    [
      'a stack’s route to the gateway',
      (network) =>
        build.addRoute(network, build.mainRouteTable(network), {
          route: defaultRoute({ GatewayId: network.gateway }),
          stack: build.addStack(cli.account),
        }),
    ],
    [
      'a stack’s association of a subnet',
      (network) =>
        build.addRouteTableAssociation(network, build.mainRouteTable(network), network.subnets[0], {
          stack: build.addStack(cli.account),
        }),
    ],
    [
      'a stack’s association of a network ACL',
      (network) =>
        build.addAclAssociation(network, build.addAcl(network), network.subnets[0], {
          stack: build.addStack(cli.account),
        }),
    ],
    ['a VPN gateway', (network) => build.addVpnGateway(network)],
    [
      'another VPC’s group',
      (network) => build.addGroupAssociation(network, build.addGroup(build.addNetwork(cli.account))),
    ],
  ])('removes nothing beside %s', async (_name, add) => {
    const network = build.addNetwork(cli.account);
    add(network);
    expect(await cli.refuses(network.vpc)).toBe(true);
  });

  it('removes a subnet that no stack made from a stack’s VPC, but not one that the stack retains', async () => {
    const [stack, retaining] = ['demo', 'retaining'].map((name) => build.addStack(cli.account, name));
    const subnet = build.addSubnet(build.addNetwork(stack));
    build.addSubnet(build.addNetwork(retaining), { stack: retaining, retain: true });
    [stack, retaining].forEach((one) => one.deleteAndWait());

    expect(await cli.refuses(retaining)).toBe(true);
    expect((await cli.diagnose(stack)).tiers).toEqual({ [subnet]: 'approval' });
    expect((await cli.fix(stack, '--yes')).status).toBe(0);
  });
});

it.each([build.addVpnGateway, build.addEgressOnlyGateway])(
  'delete keeps a subnet of a VPC that %p will hold',
  async (add) => {
    const network = build.addNetwork(build.addStack(cli.account, 'demo'));
    build.addSubnet(network);
    add(network);
    expect((await cli.runOnMany('delete demo --yes')).status).toBe(1);
    expect(cli.aws.mutations).toEqual([]);
  },
);

describe('a cluster’s ARN among the targets', () => {
  function failedDestroy() {
    const site = addEksVpc(cli.account);
    const left = addLeftovers(site);
    build.deleteClusterAndWait(site.cluster);
    return { ...site, ...left };
  }

  it('is suggested for the leftovers of a cluster that EKS does not know', async () => {
    const { network, cluster } = failedDestroy();
    const command = `Run: unstuck fix ${network.vpc} ${cluster.arn} --region eu-west-1`;
    expect((await cli.run(['diagnose', network.vpc])).out).toContain(command);
    expect(await cli.fix(network.vpc, '--yes')).toMatchObject({
      status: 1,
      removed: [],
      out: expect.stringContaining(command),
    });
    expect((await cli.diagnose(network.vpc)).unknownClusters).toEqual([cluster.arn]);
  });

  it('is suggested for a name that matches nothing', async () => {
    const { cluster } = failedDestroy();
    expect(await cli.run(['fix', 'shop', '--yes'])).toMatchObject({
      status: 2,
      err: expect.stringContaining(`unstuck diagnose ${cluster.arn}`),
    });
  });

  it('counts for all of them, and each step is taken once, with approval', async () => {
    const { network, cluster } = failedDestroy();
    expect(await fix(network.vpc, cluster.arn, '--auto')).toMatchObject({ status: 1, removed: [] });
    const { status, out } = await fix(cluster.arn, network.vpc, '--yes');
    expect(status).toBe(0);
    expect(out).toContain('another tool manages it (ManagedBy: terraform)');
    const calls = cli.aws.mutations.map(({ action, input }) => JSON.stringify([action, input]));
    expect(calls).toEqual([...new Set(calls)]);
    expect(callerIn(cli.account)(network.vpc)).toEqual([]);
  });

  it('waits for a cluster that is still being deleted', async () => {
    const site = addEksVpc(cli.account);
    addLeftovers(site);
    callerIn(cli.account)(site.cluster.arn);
    expect((await fix(site.network.vpc, site.cluster.arn, '--yes')).status).toBe(0);
    expect(callerIn(cli.account)(site.network.vpc)).toEqual([]);
  });

  it('never counts for a namesake in another VPC, even once its own traces have gone', async () => {
    const { network, cluster } = failedDestroy();
    build.addGroup(network, { tags: { 'aws:eks:cluster-name': 'shop' } });
    const other = build.addNetwork(cli.account);
    const node = build.addKarpenterNode(other, { cluster: 'shop' });
    expect((await fix(network.vpc, other.vpc, cluster.arn, '--yes')).status).toBe(1);
    expect([node, ...other.subnets, network.subnets[0]].map(cli.account.exists)).toEqual([true, true, true, false]);
  });

  function addNamesake() {
    const network = build.addNetwork(cli.account);
    const node = build.addKarpenterNode(network, { cluster: 'shop' });
    const { arn } = build.addControllerBalancer(network, { cluster: 'shop', targets: [node] });
    return [node, arn, build.addClaimVolume(cli.account, { cluster: 'shop' })];
  }

  it('counts only in the named VPC, where only tags tell its own from a namesake’s', async () => {
    const { network, cluster } = failedDestroy();
    const staying = addNamesake();
    expect((await fix(network.vpc, cluster.arn, '--yes')).status).toBe(0);
    expect(staying.map(cli.account.exists)).toEqual([true, true, true]);
    expect(callerIn(cli.account)(network.vpc)).toEqual([]);
  });

  it.each([
    [
      'its own group is still there',
      ({ network, cluster }) => {
        build.addCniInterface(network, { cluster, groups: [cluster.group] });
        build.deleteClusterAndWait(cluster);
      },
    ],
    ['it is still being deleted', ({ cluster }) => callerIn(cli.account)(cluster.arn)],
  ])('leaves a volume that may be a namesake’s, where %s', async (_name, deleteCluster) => {
    const site = addEksVpc(cli.account);
    const staying = addNamesake();
    deleteCluster(site);
    expect((await fix(site.network.vpc, site.cluster.arn, '--yes')).status).toBe(0);
    expect(staying.map(cli.account.exists)).toEqual([true, true, true]);
  });

  it('does not lead to a VPC that still has an earlier namesake’s EKS group', async () => {
    const { network, cluster } = failedDestroy();
    const other = build.addNetwork(cli.account);
    build.addGroup(other, { tags: { 'aws:eks:cluster-name': 'shop' } });
    build.addKarpenterNode(other, { cluster: 'shop' });
    expect(await fix(network.vpc, cluster.arn, '--yes')).toMatchObject({ status: 1, removed: [], changed: [] });
  });

  it('does not lead to a namesake’s VPC where it has left no trace in the named one', async () => {
    const network = build.addNetwork(cli.account, { subnets: 0, gateway: false });
    const staying = addNamesake();
    const { status, out } = await fix(network.vpc, cli.account.arn('eks', 'cluster/shop'), '--yes');
    expect([status, ...staying.map(cli.account.exists)]).toEqual([1, true, true, true]);
    expect(out).toContain('may not have been in the VPC of the other targets');
  });

  it('does not delete a group that is itself a target', async () => {
    const { nodeGroup, node, cluster } = failedDestroy();
    expect((await fix(nodeGroup, cluster.arn, '--yes')).status).toBe(0);
    expect([node, nodeGroup].map(cli.account.exists)).toEqual([false, true]);
  });

  it('counts for nothing while the cluster is live', async () => {
    const site = addEksVpc(cli.account);
    addLeftovers(site);
    expect(await fix(site.network.vpc, site.cluster.arn, '--yes')).toMatchObject({
      status: 1,
      removed: [],
      changed: [],
    });
  });
});

describe.each([
  ['an endpoint', (network) => build.addEndpoint(network), (network) => network.subnets[0]],
  ['GuardDuty’s endpoint', (network) => build.addGuardDuty(network).endpoint, (network) => network.subnets[0]],
  ['a NAT gateway', (network) => build.addNatGateway(network), (network) => network.subnets[0]],
  ['a NAT gateway', (network) => build.addNatGateway(network), (network) => network.gateway],
  ['a regional NAT gateway', (network) => build.addRegionalNatGateway(network), (network) => network.gateway],
])('%s that holds a bare subnet or gateway (%#)', (_name, add, targetOf) => {
  function site() {
    const network = build.addNetwork(cli.account);
    const way = add(network);
    return { network, way: way.id ?? way, target: targetOf(network), far: build.addSubnet(network) };
  }

  it('goes with approval if the VPC has no workload', async () => {
    const { network, way, target } = site();
    expect((await cli.diagnose(target)).tiers).toEqual({ [way]: 'approval' });
    const { status, out } = await cli.fix(target, '--yes');
    expect([status, cli.aws.mutations.length]).toEqual([0, 1]);
    expect(out).not.toMatch(/stack|staying/);
    expect([way, target, network.vpc].map(cli.account.exists)).toEqual([false, true, true]);
  });

  it.each([
    ['an instance', (network, subnet) => build.addInstance(network, { subnet, stopped: true })],
    [
      'an idle function',
      (network, subnet) => build.addFunction(network, { subnets: [subnet], groups: [build.addGroup(network)] }),
    ],
    [
      'an idle balancer',
      (network, subnet) => build.addControllerBalancer(network, { cluster: 'kops', subnets: [subnet], internal: true }),
    ],
  ])('stays for %s in another subnet', async (_workload, addWorkload) => {
    const { network, target, far } = site();
    addWorkload(network, far);
    expect(await cli.refuses(target)).toBe(true);
  });

  it('stays if the VPC has the keep tag', async () => {
    const { network, target } = site();
    cli.account.tag(network.vpc, { 'unstuck:keep': '' });
    expect(await cli.refuses(target)).toBe(true);
  });

  it('stays if the VPC’s workloads cannot be listed', async () => {
    const { network, target } = site();
    build.addGroup(network);
    cli.aws.deny('lambda:ListFunctions');
    expect(await cli.refuses(target)).toBe(true);
  });

  it('goes only after a workload that AWS is releasing', async () => {
    const { network, way, target, far } = site();
    const eni = build.addLambdaInterface(network, {
      subnet: far,
      groups: [network.defaultGroup],
      releaseAfter: 20 * build.MINUTE,
    });
    cli.aws.before(({ mutating }) => expect(mutating && cli.account.exists(eni)).toBe(false));
    expect((await cli.fix(target, '--yes')).status).toBe(0);
    expect([cli.account.exists(way), cli.aws.mutations.length]).toEqual([false, 1]);
  });
});

describe('an endpoint of a VPC with no workload stays', () => {
  it.each([
    ['a peered VPC', (network) => build.addPeering(build.addNetwork(cli.account), network)],
    ['a VPN', (network) => build.addVpnGateway(network)],
    ['a transit gateway', (network) => build.addTransitGatewayAttachment(network)],
  ])('if %s can reach it', async (_name, connect) => {
    const network = build.addNetwork(cli.account);
    build.addEndpoint(network);
    connect(network);
    expect(await cli.refuses(network.subnets[0])).toBe(true);
  });

  it('if it holds only a security group', async () => {
    const network = build.addNetwork(cli.account);
    const group = build.addGroup(network);
    build.addEndpoint(network, { groups: [group] });
    expect(await cli.refuses(group)).toBe(true);
  });
});

describe('a NAT gateway of a VPC with no workload stays', () => {
  it('if it is private, and a VPN can reach it', async () => {
    const network = build.addNetwork(cli.account);
    cli.account.find(build.addNatGateway(network).id).data.ConnectivityType = 'private';
    build.addVpnGateway(network);
    expect(await cli.refuses(network.subnets[0])).toBe(true);
  });

  it('if a stack has a route to it', async () => {
    const network = build.addNetwork(cli.account);
    const route = defaultRoute({ NatGatewayId: build.addNatGateway(network).id });
    build.addRoute(network, build.mainRouteTable(network), { route, stack: build.addStack(cli.account) });
    expect(await cli.refuses(network.subnets[0])).toBe(true);
  });

  it('if a stack has attached the gateway that it holds', async () => {
    const network = build.addNetwork(cli.account);
    build.addNatGateway(network);
    build
      .addStack(cli.account)
      .add({ logicalId: 'Attachment', type: 'AWS::EC2::VPCGatewayAttachment', physicalId: `IGW|${network.vpc}` });
    expect(await cli.refuses(network.gateway)).toBe(true);
  });
});

describe('rule 8', () => {
  it.each([
    ['a controller’s', (network) => build.addControllerBalancer(network, { cluster: 'kops', type: 'application' })],
    ['a classic', (network) => build.addKubernetesClassicBalancer(network, { cluster: 'kops' })],
  ])(
    'keeps %s balancer, its group and a rule on that, beside an instance that holds the subnet',
    async (_name, add) => {
      const network = build.addNetwork(cli.account);
      build.addRule(network, build.addGroup(network), { from: add(network).group });
      build.addInstance(network);
      expect(await cli.refuses(network.subnets[0])).toBe(true);
    },
  );
});

it('leaves a balancer’s own group to whoever is deleting that group', async () => {
  const network = build.addNetwork(cli.account);
  const { arn, group } = build.addControllerBalancer(network, { cluster: 'kops' });
  expect((await cli.fix(group, '--yes')).status).toBe(0);
  expect([arn, group].map(cli.account.exists)).toEqual([false, true]);
});

it('speaks of Karpenter only for its nodes', async () => {
  const network = build.addNetwork(cli.account);
  build.addInstance(network);
  build.addKarpenterNode(network, { cluster: 'shop', subnet: network.subnets[1] });
  expect((await cli.diagnose(network.subnets[0])).prevention).not.toContain('Karpenter');
  expect((await cli.diagnose(network.subnets[1])).prevention).toContain('NodePools');
});

it('does not speak of a stack for a bare resource that is kept', async () => {
  const { status, out } = await cli.run([
    'diagnose',
    build.addNetwork(cli.account, { tags: { 'unstuck:keep': '' } }).vpc,
  ]);
  expect([status, out]).toEqual([1, expect.not.stringMatching(/\bstack/i)]);
});

it('has no advice on stacks for what can hold a bare resource', () => {
  const types = [
    'VPC',
    'Subnet',
    'SecurityGroup',
    'InternetGateway',
    'RouteTable',
    'NetworkAcl',
    'NatGateway',
    'NetworkInterface',
  ];
  const bare = [...types.map((type) => ({ type: `AWS::EC2::${type}`, id: '' })), { type: 'AWS::EKS::Cluster', id: '' }];
  const kinds = KINDS.filter((kind) => kind.interfaces ?? bare.some((resource) => kind.holders?.of(resource)));
  expect(kinds.length).toBeGreaterThan(15);
  expect(
    kinds.filter(({ prevention = '' }) => /stack|CloudFormation/.test(prevention)).map(({ name }) => name),
  ).toEqual([]);
});
