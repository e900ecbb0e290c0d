import { describe, expect, test } from '@jest/globals';
import { addSite } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { diagnoseAsBot } from './bot.ts';

const cli = useCommandLine();

/** Fails at a custom resource, before it has tried any of the others. */
function failEarly(stack) {
  build.addCustomResource(stack, 'Hook', { refuses: 'no', dependsOn: [...stack.resources.keys()] });
  stack.deleteAndWait();
}

/** Each puts a way out in the stack, and gives the target of a route to it. */
const WAYS = {
  'transit gateway attachment': (network, stack) => ({
    TransitGatewayId: build.addTransitGatewayAttachment(network, { stack }).gateway,
  }),
  peering: (network, stack) => ({
    VpcPeeringConnectionId: build.addPeering(build.addNetwork(cli.account), network, { stack }),
  }),
  'VPN attachment': (network, stack) => ({ GatewayId: build.addVpnGateway(network, { attachedBy: stack }) }),
  'VPN connection': (network, stack) => {
    const VpnGatewayId = build.addVpnGateway(network);
    build.addThing(cli.account, 'vpn', 'vpn-1', {
      stack,
      type: 'AWS::EC2::VPNConnection',
      properties: { VpnGatewayId },
    });
    return { GatewayId: VpnGatewayId };
  },
  'NAT gateway': (network, stack) => ({ NatGatewayId: build.addNatGateway(network, { stack }).id }),
  'NAT instance': (network, stack) => {
    const InstanceId = build.addInstance(network, { stack });
    cli.account.find(InstanceId).data.SourceDestCheck = false;
    return { InstanceId };
  },
  'route behind somebody else’s NAT gateway': (network, stack) => {
    const [subnet] = network.subnets;
    const route = { DestinationCidrBlock: '0.0.0.0/0', GatewayId: network.gateway };
    build.addRoute(network, build.addRouteTable(network, { subnets: [subnet] }), { stack, route });
    return { NatGatewayId: build.addNatGateway(network, { subnet }).id };
  },
};

describe.each(Object.entries(WAYS))('rule 8: the stack’s %s, in a VPC that stays', (_name, addWay) => {
  function withInstanceIn(subnetIndex) {
    const stack = build.addStack(cli.account);
    const network = build.addNetwork(cli.account, { subnets: 3 });
    build.addRouteTable(network, { subnets: [network.subnets[1]], routes: [addWay(network, stack)] });
    const instance = build.addInstance(network, { subnet: network.subnets[subnetIndex] });
    failEarly(stack);
    return { stack, instance };
  }

  test('stays for a workload whose subnet it serves', async () => {
    const { stack, instance } = withInstanceIn(1);

    expect(await cli.diagnose(stack)).toMatchObject({ tiers: { [instance]: 'manual' }, retry: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('goes if the workload is in another subnet', async () => {
    const { stack, instance } = withInstanceIn(2);

    expect([(await cli.fix(stack, '--yes')).status, cli.account.exists(instance)]).toEqual([0, true]);
  });
});

describe('rule 8: a workload keeps', () => {
  test('the Client VPN of its VPC', async () => {
    const stack = build.addStack(cli.account);
    const network = build.addNetwork(cli.account);
    const properties = { SubnetId: network.subnets[0] };
    build.addThing(cli.account, 'vpn', 'cvpn-assoc-1', {
      stack,
      type: 'AWS::EC2::ClientVpnTargetNetworkAssociation',
      properties,
    });
    build.addInstance(network, { subnet: network.subnets[1] });
    failEarly(stack);

    expect(await cli.refuses(stack)).toBe(true);
  });

  test.each([
    ['0.0.0.0/0', true],
    ['10.7.0.0/16', false],
  ])('a transit gateway’s route for %s to another VPC: %s', async (DestinationCidrBlock, isKept) => {
    const stack = build.addStack(cli.account);
    const hub = build.addTransitGatewayAttachment(build.addNetwork(cli.account), { stack });
    const properties = { TransitGatewayAttachmentId: hub.id, DestinationCidrBlock };
    build.addThing(cli.account, 'transit-route', 'route-1', {
      stack,
      type: 'AWS::EC2::TransitGatewayRoute',
      properties,
    });
    const spoke = build.addNetwork(cli.account);
    cli.account.find(build.addTransitGatewayAttachment(spoke).id).data.TransitGatewayId = hub.gateway;
    build.addRouteTable(spoke, { subnets: spoke.subnets, routes: [{ TransitGatewayId: hub.gateway }] });
    build.addInstance(spoke);
    failEarly(stack);

    expect((await cli.diagnose(stack)).retry === 'manual').toBe(isKept);
  });
});

const IDLE = {
  function: (network, options) => build.addFunction(network, { name: 'monthly', ...options }),
  'aliased version': (network, { stack, groups }) =>
    build.addVersion(network, build.addFunction(network, { stack }), { alias: 'live', groups }),
  'Kafka mapping': (network, options) => build.addKafkaMapping(network, options),
};

describe.each(Object.entries(IDLE))('rule 8: a %s with no interface', (_name, add) => {
  test('keeps the VPC that it is configured for', async () => {
    const { stack, network } = addSite(cli.account);
    const id = add(network, { groups: [build.addGroup(network)] });
    failEarly(stack);

    expect(await cli.diagnose(stack)).toMatchObject({ tiers: { [id]: 'manual' }, retry: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('keeps the stack’s security group in a VPC that stays', async () => {
    const stack = build.addStack(cli.account);
    const network = build.addNetwork(cli.account);
    build.addGroup(network);
    add(network, { groups: [build.addGroup(network, { stack })] });
    failEarly(stack);

    expect(await cli.refuses(stack)).toBe(true);
  });

  test('keeps its way out', async () => {
    const stack = build.addStack(cli.account);
    const network = build.addNetwork(cli.account);
    build.addRoute(network, build.mainRouteTable(network), {
      route: { NatGatewayId: build.addNatGateway(network, { stack }).id },
    });
    add(network, { groups: [build.addGroup(network)] });
    failEarly(stack);

    expect(await cli.refuses(stack)).toBe(true);
  });

  test('is no blocker if it is the stack’s own', async () => {
    const { stack, network, group } = addSite(cli.account);
    build.addGroup(network);
    add(network, { stack, groups: [group] });
    failEarly(stack);

    expect((await cli.fix(stack, '--yes')).status).toBe(0);
  });
});

describe('rule 8: Lambda', () => {
  test('a Kafka mapping’s interface is not taken for one that is draining or leaked', async () => {
    const { stack, network, group } = addSite(cli.account);
    const mapping = build.addKafkaMapping(network, { groups: [group] });
    build.addLeakedLambdaInterface(network, {
      groups: [group],
      description: `AWS Lambda VPC ENI-SMK-${cli.account.id}-${mapping}`,
    });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [mapping]: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  function withIdleFunction(addInterface) {
    const { stack, network, group } = addSite(cli.account);
    build.addFunction(network, { name: 'monthly', groups: [build.addGroup(network, { stack })] });
    const eni = addInterface(network, { groups: [group] });
    failEarly(stack);
    return { stack, eni };
  }

  test('a leaked interface stays while it is the only sign of a function', async () => {
    expect(await cli.refuses(withIdleFunction(build.addLeakedLambdaInterface).stack)).toBe(true);
  });

  test('the bot remembers a function after Lambda has released the interface that led to it', async () => {
    const { stack, eni } = withIdleFunction(build.addLambdaInterface);
    const { memory } = await diagnoseAsBot(cli, stack.id);
    cli.account.remove(eni);

    expect((await diagnoseAsBot(cli, stack.id, { memory })).tiers[stack.id]).toBe('manual');
  });

  test('a function that the stack retains keeps its VPC', async () => {
    const { stack, network, group } = addSite(cli.account);
    build.addFunction(network, { stack, retain: true, groups: [group] });
    failEarly(stack);

    expect(await cli.refuses(stack)).toBe(true);
  });

  test('an old version that nothing routes to is no workload', async () => {
    const { stack, network } = addSite(cli.account);
    build.addVersion(network, build.addFunction(network), { groups: [build.addGroup(network)] });
    failEarly(stack);

    expect((await cli.fix(stack, '--yes')).status).toBe(0);
  });

  test('functions are not listed for a VPC with no sign of one', async () => {
    const { stack } = addSite(cli.account);
    failEarly(stack);
    await cli.diagnose(stack);

    expect(cli.aws.calls.filter(({ sdk }) => sdk === 'lambda')).toEqual([]);
  });
});
