import { DAY } from '../clock.ts';
import { classicArn } from '../services/load-balancers.ts';
import { addManagedInterface } from './interfaces.ts';
import type { Network } from './network.ts';
import { place } from './stacks.ts';

const scheme = (internal: boolean) => (internal ? 'internal' : 'internet-facing');

/** `targets` are instance ids, which need not exist. */
export function addClassicBalancer(network: Network, options = {}) {
  const { account, vpc } = network;
  const {
    name = 'web',
    groups = [],
    targets = [],
    subnets = network.subnets,
    internal = false,
    age = 2 * DAY,
    interfacesLinger,
  } = options;
  const arn = classicArn(account, name);
  const interfaces = subnets.map((subnet) =>
    addManagedInterface(network, {
      description: `ELB ${name}`,
      attachedTo: 'amazon-elb',
      subnet,
      groups,
      owner: arn,
      publicAddress: !internal,
    }),
  );
  const data = {
    LoadBalancerName: name,
    DNSName: `${name}.${account.region}.elb.example`,
    Scheme: scheme(internal),
    VPCId: vpc,
    Subnets: [...subnets],
    SecurityGroups: groups,
    Instances: targets.map((InstanceId) => ({ InstanceId })),
    CreatedTime: account.clock.date(-age),
  };
  account.add('classic-balancer', arn, data, {
    tags: options.tags,
    uses: [...subnets, ...groups],
    internal: { interfacesLinger },
  });
  place(options, {
    logicalId: name,
    type: 'AWS::ElasticLoadBalancing::LoadBalancer',
    physicalId: name,
    thing: arn,
    dependsOn: [`IGW|${vpc}`],
    delete: (call) => call('elastic-load-balancing', 'DeleteLoadBalancer', { LoadBalancerName: name }),
  });
  return { arn, name, groups, interfaces };
}

/** `targets` are instance ids or addresses, which need not exist. */
export function addTargetGroup(
  { account, vpc }: Network,
  { name = 'targets', targets = [], unhealthy = false, ...options } = {},
) {
  const arn = account.arn('elasticloadbalancing', `targetgroup/${name}/${account.cloud.hex(16)}`);
  const TargetType =
    { 'i-': 'instance', ar: targets[0]?.includes(':lambda:') ? 'lambda' : 'alb' }[targets[0]?.slice(0, 2)] ?? 'ip';
  const data = {
    TargetGroupArn: arn,
    TargetGroupName: name,
    VpcId: vpc,
    TargetType,
    Targets: targets,
    Unhealthy: unhealthy,
  };
  account.add('target-group', arn, data, { tags: options.tags, uses: [vpc] });
  place(options, {
    logicalId: 'TargetGroup',
    type: 'AWS::ElasticLoadBalancingV2::TargetGroup',
    physicalId: arn,
    delete: (call) => call('elastic-load-balancing-v2', 'DeleteTargetGroup', { TargetGroupArn: arn }),
  });
  return arn;
}

/** A `network` or `application` balancer, with a new target group unless it is given one, or `false`. */
export function addBalancer(network: Network, options = {}) {
  const { account, vpc } = network;
  const {
    name = 'api',
    type = 'network',
    groups = [],
    subnets = network.subnets,
    internal = false,
    age = 2 * DAY,
  } = options;
  const { tags, targets, unhealthy, stack, interfacesLinger } = options;
  const targetGroup = options.targetGroup ?? addTargetGroup(network, { name, tags, targets, unhealthy, stack });
  const path = `${type.slice(0, 3)}/${name}/${account.cloud.hex(16)}`;
  const arn = account.arn('elasticloadbalancing', `loadbalancer/${path}`);
  const held = type === 'network' ? { type: 'network_load_balancer' } : { attachedTo: 'amazon-elb' };
  const interfaces = subnets.map((subnet) =>
    addManagedInterface(network, {
      description: `ELB ${path}`,
      subnet,
      groups,
      owner: arn,
      publicAddress: !internal,
      ...held,
    }),
  );
  const data = {
    LoadBalancerArn: arn,
    LoadBalancerName: name,
    DNSName: `${name}.elb.${account.region}.example`,
    Type: type,
    Scheme: scheme(internal),
    State: { Code: 'active' },
    VpcId: vpc,
    AvailabilityZones: subnets.map((SubnetId) => ({
      SubnetId,
      ZoneName: account.find(SubnetId).data.AvailabilityZone,
    })),
    SecurityGroups: groups,
    CreatedTime: account.clock.date(-age),
    DeletionProtection: options.protected ?? false,
  };
  account.add('balancer', arn, data, {
    tags,
    uses: [...subnets, ...groups, targetGroup].filter(Boolean),
    internal: { interfacesLinger },
  });
  place(options, {
    logicalId: name,
    type: 'AWS::ElasticLoadBalancingV2::LoadBalancer',
    physicalId: arn,
    dependsOn: [`IGW|${vpc}`],
    delete: (call) => call('elastic-load-balancing-v2', 'DeleteLoadBalancer', { LoadBalancerArn: arn }),
  });
  return { arn, name, targetGroup, groups, interfaces };
}

/** A rule on an application balancer's first listener. It forwards to `targetGroup`, or else answers by itself. */
export function addListenerRule({ account }: Network, balancerArn: string, { targetGroup, ...options } = {}) {
  const ListenerArn = `${balancerArn.replace(':loadbalancer/', ':listener/')}/0`;
  const RuleArn = `${ListenerArn.replace(':listener/', ':listener-rule/')}/${account.cloud.hex(16)}`;
  const balancer = account.find(balancerArn);
  if (targetGroup) account.setUses(balancer, [...balancer.uses, targetGroup]);
  account.add('listener-rule', RuleArn, { RuleArn, ListenerArn, IsDefault: false }, { partOf: balancerArn });
  place(options, {
    logicalId: 'ListenerRule',
    type: 'AWS::ElasticLoadBalancingV2::ListenerRule',
    physicalId: RuleArn,
    delete: () => account.remove(RuleArn),
  });
  return RuleArn;
}

export function addEndpointService({ account }: Network, balancerArn: string) {
  const ServiceId = account.newId('vpce-svc');
  const ServiceName = `com.amazonaws.vpce.${account.region}.${ServiceId}`;
  const data = { ServiceId, ServiceName, ServiceState: 'Available', NetworkLoadBalancerArns: [balancerArn] };
  return account.add('vpc-endpoint-service', ServiceId, data, { uses: [balancerArn] }).id;
}
