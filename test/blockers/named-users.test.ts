import { beforeEach, describe, expect, test } from '@jest/globals';
import * as build from '../stand-in/index.ts';
import { aws, examine, failToDelete } from './naming.ts';

let account, stack, network;

beforeEach(() => {
  account = aws.freshAccount();
  stack = build.addStack(account);
  network = build.addNetwork(account);
});

/** A resource of the stack, refused with AWS's own words while something uses it. */
const used = (kind, id, type, refusal, more) => build.addThing(account, kind, id, { stack, type, refusal, ...more });

/** Makes an existing thing hold a resource, as a resource of type `type` if there is a stack to put it in. */
function using(id, resource, { stack: owner } = {}, type = undefined) {
  account.setUses(account.find(id), [...account.find(id).uses, resource]);
  if (type) owner?.add({ logicalId: 'User', type, physicalId: id, delete: () => account.remove(id) });
  return id;
}

function addCertificate(InUseBy) {
  const refusal = 'Certificate arn:aws:acm:… in account 111122223333 is in use.';
  const more = {
    data: { InUseBy },
    held: () => InUseBy.some((arn) => account.exists(arn) || !arn.includes(account.id)),
  };
  return used(
    'certificate',
    account.arn('acm', 'certificate/c1'),
    'AWS::CertificateManager::Certificate',
    refusal,
    more,
  );
}

const IN_USE = 'The specified capacity provider is in use and cannot be removed.';

function addCidrBlock(association, subnetRange, options) {
  const subnet = build.addSubnet(network, options);
  Object.assign(account.find(network.vpc).data, association);
  Object.assign(account.find(subnet).data, subnetRange);
  const refusal = 'The vpc has a subnet in CIDR block 100.64.0.0/16, which is in use.';
  return using(subnet, used('block', 'vpc-cidr-assoc-2', 'AWS::EC2::VPCCidrBlock', refusal));
}

/** Each builds a resource of the stack and one user, in the stack or not. It returns the user's id. */
const USES = {
  'database subnet group'(options) {
    const refusal =
      "Cannot delete the subnet group 'orders-subnets' because at least one database instance: orders is still using it.";
    const subnetGroup = used('subnets', 'orders-subnets', 'AWS::RDS::DBSubnetGroup', refusal);
    build.addDatabase(network, { name: 'unrelated' });
    return { id: 'orders', thing: using(build.addDatabase(network, options).arn, subnetGroup) };
  },
  'cache subnet group'(options) {
    const refusal = 'Cache subnet group caches is currently in use by a cache cluster.';
    build.addCache(network, { name: 'unrelated' });
    return build.addCache(network, {
      subnetGroup: used('subnets', 'caches', 'AWS::ElastiCache::SubnetGroup', refusal),
      ...options,
    });
  },
  'ECS cluster with a service': (options) =>
    build.addEcsService(network, build.addEcsCluster(account, { stack }), options).service,
  'ECS cluster with a container instance'(options) {
    const refusal = 'The Cluster cannot be deleted while Container Instances are active or draining.';
    const cluster = build.addEcsCluster(account, { stack, refusal });
    const id = build.addInstance(network, { tags: { 'aws:autoscaling:groupName': 'hosts' } });
    build.addThing(account, 'scaling-group', 'hosts', { type: 'AWS::AutoScaling::AutoScalingGroup', ...options });
    const containerInstanceArn = account.arn('ecs', 'container-instance/apps/1');
    account.add(
      'container-instance',
      containerInstanceArn,
      { containerInstanceArn, ec2InstanceId: id },
      { uses: [cluster], partOf: id },
    );
    return id;
  },
  'capacity provider'(options) {
    const capacityProviders = [used('provider', 'spot', 'AWS::ECS::CapacityProvider', IN_USE)];
    build.addEcsCluster(account, { name: 'unrelated' });
    return { id: 'apps', thing: build.addEcsCluster(account, { capacityProviders, ...options }) };
  },
  'capacity provider associations'(options) {
    const cluster = build.addEcsCluster(account);
    build.addEcsService(network, cluster, { name: 'on-fargate' });
    const { service } = build.addEcsService(network, cluster, { provider: 'spot', ...options });
    return using(service, used('associations', 'apps', 'AWS::ECS::ClusterCapacityProviderAssociations', IN_USE));
  },
  'secondary CIDR block': (options) =>
    addCidrBlock(
      { CidrBlockAssociationSet: [{ AssociationId: 'vpc-cidr-assoc-2', CidrBlock: '100.64.0.0/16' }] },
      { CidrBlock: '100.64.32.0/19' },
      options,
    ),
  'IPv6 CIDR block': (options) =>
    addCidrBlock(
      { Ipv6CidrBlockAssociationSet: [{ AssociationId: 'vpc-cidr-assoc-2', Ipv6CidrBlock: '2001:db8:0:100::/56' }] },
      { Ipv6CidrBlockAssociationSet: [{ Ipv6CidrBlock: '2001:db8:0:101::/64' }] },
      options,
    ),
  'VPC origin'(options) {
    const refusal = 'The specified VPC origin is currently associated with one or more distributions.';
    const uses = [used('vpc-origin', 'vo_edge', 'AWS::CloudFront::VpcOrigin', refusal)];
    return build.addThing(account, 'distribution', 'E2QWRU', {
      type: 'AWS::CloudFront::Distribution',
      uses,
      ...options,
    });
  },
  'file system'(options) {
    const { id, fileSystem: FileSystemId } = build.addMountTarget(network, options);
    const remove = () =>
      account.exists(id) &&
      build.refuse(
        'FileSystemInUse',
        `The file system '${FileSystemId}' cannot be deleted because it has mount targets.`,
      );
    stack.add({ logicalId: 'Files', type: 'AWS::EFS::FileSystem', physicalId: FileSystemId, delete: remove });
    return id;
  },
  'transit gateway'(options) {
    const { id } = build.addTransitGatewayAttachment(network);
    build.addTransitGatewayAttachment(build.addNetwork(account));
    const gateway = account.find(id).data.TransitGatewayId;
    used('hub', gateway, 'AWS::EC2::TransitGateway', `${gateway} has non-deleted VPC Attachments: ${id}.`);
    return using(id, gateway, options, 'AWS::EC2::TransitGatewayAttachment');
  },
  'Elastic IP'(options) {
    const { id, address, interfaces } = build.addNatGateway(network);
    account.setUses(account.find(interfaces[0]), [address]);
    const refusal = 'API: ec2:disassociateAddress You do not have permission to access the specified resource.';
    const physicalId = account.find(address).data.PublicIp;
    stack.add({
      logicalId: 'Address',
      type: 'AWS::EC2::EIP',
      physicalId,
      thing: address,
      delete: () => build.refuse('AuthFailure', refusal),
    });
    return { id: using(id, address, options, 'AWS::EC2::NatGateway'), thing: interfaces[0] };
  },
  'load balancer behind an endpoint service'(options) {
    const { arn } = build.addBalancer(network, { stack });
    build.addEndpointService(network, build.addBalancer(network, { name: 'unrelated' }).arn);
    return using(build.addEndpointService(network, arn), arn, options, 'AWS::EC2::VPCEndpointService');
  },
  certificate(options) {
    const { arn } = build.addBalancer(network, options);
    const users = [arn];
    addCertificate(users);
    return { id: arn, release: () => users.pop() };
  },
};

describe.each(Object.entries(USES))('%s', (name, addUse) => {
  test('names its user, and is retried only once that has gone', async () => {
    const use = addUse();
    const { id = use, thing = id, release = () => account.remove(thing) } = use;
    const { tiers, named, offered } = await failToDelete(stack);
    expect(tiers).toEqual({ [id]: 'manual' });
    expect(named(id).link).toBeDefined();
    expect(offered).toEqual([]);

    release();
    const tier = name === 'file system' ? 'approval' : 'auto';
    expect(await examine(stack)).toMatchObject({ blockers: [], retry: { tier } });
  });

  test('is not held by what the stack will remove itself', async () => {
    addUse({ stack });
    expect((await examine(stack)).blockers).toEqual([]);
  });
});

test('a task that no service runs holds an ECS cluster too', async () => {
  const task = build.addEcsTask(network, build.addEcsCluster(account, { stack }));
  expect((await failToDelete(stack)).tiers).toEqual({ [task]: 'manual' });
});

describe('a certificate', () => {
  const awsOwned = 'arn:aws:elasticloadbalancing:eu-west-1:999988887777:loadbalancer/app/prod-dub-1/0a';

  test('of the stack’s own custom domain is no blocker, and is waited for just after that has gone', async () => {
    const certificate = addCertificate([awsOwned]);
    build.addThing(account, 'custom-domain', 'api.example.com', {
      stack,
      type: 'AWS::ApiGateway::DomainName',
      uses: [certificate],
    });
    expect((await examine(stack)).blockers).toEqual([]);
    expect((await failToDelete(stack)).tiers).toEqual({ [awsOwned]: 'wait' });
    aws.clock.advance(build.HOUR);
    expect((await examine(stack)).tiers).toEqual({ [awsOwned]: 'manual' });
  });

  test('on the stack’s own listener is no blocker, but on another load balancer is', async () => {
    const [shared, other] = ['shared', 'other'].map((name) => build.addBalancer(network, { name }).arn);
    addCertificate([shared, other]);
    const listener = `${shared.replace(':loadbalancer/', ':listener/')}/1f`;
    build.addThing(account, 'listener', listener, { stack, type: 'AWS::ElasticLoadBalancingV2::Listener' });
    expect((await examine(stack)).tiers).toEqual({ [other]: 'manual' });
  });
});

describe('Lambda@Edge replicas', () => {
  let version;

  beforeEach(() => {
    version = account.arn('lambda', 'function:redirect:1');
    build.addFunction(network, { name: 'redirect' });
    const refusal = `Lambda was unable to delete ${version} because it is a replicated function.`;
    stack.add({
      logicalId: 'Redirect',
      type: 'AWS::Lambda::Function',
      physicalId: 'redirect',
      gone: () => false,
      delete: () => build.refuse('InvalidParameterValueException', refusal),
    });
  });

  test('are waited for, for an hour after each failure', async () => {
    expect((await examine(stack)).blockers).toEqual([]);
    expect((await failToDelete(stack)).tiers).toEqual({ redirect: 'wait' });
    aws.clock.advance(build.HOUR);
    expect(await examine(stack)).toMatchObject({ blockers: [], retry: { tier: 'auto' } });
    expect((await failToDelete(stack)).tiers).toEqual({ redirect: 'wait' });
  });

  test('are not retried while a distribution still runs the function', async () => {
    const running = (LambdaFunctionARN) => ({ LambdaFunctionAssociations: { Items: [{ LambdaFunctionARN }] } });
    account.add('distribution', 'E1', { Id: 'E1', CacheBehaviors: { Items: [running(version)] } });
    account.add('distribution', 'E2', {
      Id: 'E2',
      DefaultCacheBehavior: running(version.replace('redirect', 'redirect-2')),
    });
    stack.deleteAndWait();
    aws.clock.advance(build.HOUR);
    const { tiers, offered } = await examine(stack);
    expect(tiers).toEqual({ E1: 'manual' });
    expect(offered).toEqual([]);
  });
});
