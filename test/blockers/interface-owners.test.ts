import { beforeEach, describe, expect, test } from '@jest/globals';
import * as build from '../stand-in/index.ts';
import { aws, examine, failToDelete } from './naming.ts';

let account, stack, network, group;

beforeEach(() => {
  account = aws.freshAccount();
  stack = build.addStack(account);
  network = build.addNetwork(stack);
  group = build.addGroup(network, { stack });
});

const owner = (kind, id, type, eni, data) => (options) =>
  build.addInterfaceOwner(network, kind, id, { type, eni, groups: [group], data: data?.(), ...options });

const inVpc = () => ({ subnets: network.subnets, securityGroups: [group] });
const agent = (kind, type, idField, networkField) =>
  owner(kind, 'helper-x1', `AWS::BedrockAgentCore::${type}`, { type: 'agentic_ai' }, () => ({
    [idField]: 'helper-x1',
    status: 'READY',
    networkConfiguration: { networkMode: 'VPC', [networkField]: inVpc() },
  }));

/** Each builds an owner, in a stack or not, and returns the id that should be named. */
const OWNERS = {
  database: (options) => build.addDatabase(network, { groups: [group], ...options }).name,
  'database cluster': owner(
    'database-cluster',
    'ledger',
    'AWS::RDS::DBCluster',
    { description: 'RDSNetworkInterface' },
    () => ({
      DBClusterIdentifier: 'ledger',
      Engine: 'aurora-postgresql',
      Status: 'available',
      VpcSecurityGroups: [{ VpcSecurityGroupId: group }],
    }),
  ),
  'database proxy': owner(
    'database-proxy',
    'pool',
    'AWS::RDS::DBProxy',
    { description: 'Network interface for DBProxy pool' },
    () => ({ DBProxyName: 'pool' }),
  ),
  cache: (options) => build.addCache(network, { groups: [group], ...options }),
  'search domain': owner(
    'domain',
    'catalogue',
    'AWS::OpenSearchService::Domain',
    { description: 'ES catalogue' },
    () => ({
      VPCOptions: { VPCId: network.vpc },
    }),
  ),
  'resolver endpoint': owner(
    'resolver-endpoint',
    'rslvr-in-0a1b',
    'AWS::Route53Resolver::ResolverEndpoint',
    { description: 'Route 53 Resolver: rslvr-in-0a1b:rni-0c2d' },
    () => ({ Direction: 'INBOUND', Status: 'OPERATIONAL' }),
  ),
  'ECS service': (options) =>
    build.addEcsService(network, build.addEcsCluster(account), { groups: [group], ...options }).service,
  'transit gateway attachment'(options) {
    const { id } = build.addTransitGatewayAttachment(network);
    options?.stack.add({ logicalId: 'Attachment', type: 'AWS::EC2::TransitGatewayAttachment', physicalId: id });
    return id;
  },
  'VPC origin'(options) {
    const { arn } = build.addBalancer(network, { ...options, internal: true });
    const data = () => ({ Id: 'vo_edge', Name: 'edge', OriginEndpointArn: arn });
    return owner('vpc-origin', 'vo_edge', 'AWS::CloudFront::VpcOrigin', { type: 'cloudfront_managed' }, data)(options);
  },
  'AgentCore runtime': agent('agent-runtime', 'Runtime', 'agentRuntimeId', 'networkModeConfig'),
  'AgentCore browser': agent('agent-browser', 'BrowserCustom', 'browserId', 'vpcConfig'),
  'AgentCore code interpreter': agent('agent-interpreter', 'CodeInterpreterCustom', 'codeInterpreterId', 'vpcConfig'),
  directory: owner('directory', 'd-93671b', 'AWS::DirectoryService::SimpleAD', {
    description: 'AWS created network interface for directory d-93671b',
  }),
  'resource gateway'(options) {
    const physicalId = account.arn('vpc-lattice', 'resourcegateway/rgw-07aa');
    const eni = { description: 'Resource Gateway Interface rgw-07aa' };
    return owner('gateway', 'rgw-07aa', 'AWS::VpcLattice::ResourceGateway', eni)({ physicalId, ...options });
  },
};

describe.each(Object.entries(OWNERS))('%s', (_, addOwner) => {
  test('is named, and nothing is offered that could cut it off', async () => {
    const id = addOwner();
    build.addLeakedLambdaInterface(network, { groups: [network.defaultGroup] });
    const { named, offered } = await failToDelete(stack);
    expect(named(id)).toMatchObject({ tier: 'manual', runsIn: [{ vpcId: network.vpc }] });
    expect(named(id).unknown).toBeUndefined();
    expect(named(id).link).toMatch(/^https:\/\/console\.aws\.amazon\.com\//);
    expect(named(id).blocks).toContain(network.subnets[0]);
    expect(offered).toEqual([]);
  });

  test('is no blocker of the live stack that has it', async () => {
    addOwner({ stack });
    expect((await examine(stack)).blockers).toEqual([]);
  });
});

describe('databases', () => {
  test('a retained one is named as retained', async () => {
    build.addDatabase(network, { groups: [group], stack, retain: true });
    const { tiers, said } = await failToDelete(stack);
    expect(tiers).toEqual({ orders: 'manual' });
    expect(said('orders')).toMatch(/retain/i);
  });

  test('one of another stack is named with that stack', async () => {
    build.addDatabase(network, { groups: [group], stack: build.addStack(account, 'billing') });
    expect((await failToDelete(stack)).said('orders')).toContain('stack billing');
  });

  test('two with the same subnets and groups are both named, as a doubt', async () => {
    for (const name of ['orders', 'refunds']) build.addDatabase(network, { name, groups: [group] });
    build.addDatabase(build.addNetwork(account), { name: 'elsewhere' });
    const { tiers, said } = await failToDelete(stack);
    expect(tiers).toEqual({ orders: 'manual', refunds: 'manual' });
    expect(said('orders')).toContain('could belong to any of orders and refunds');
  });

  test('the stack’s own does not hide a stranger that looks the same', async () => {
    build.addDatabase(network, { groups: [group], stack });
    build.addDatabase(network, { name: 'refunds', groups: [group] });
    expect((await examine(stack)).tiers).toEqual({ refunds: 'manual' });
  });

  test('one that is being deleted is waited for', async () => {
    build.addDatabase(network, { groups: [group], data: { DBInstanceStatus: 'deleting' } });
    expect((await failToDelete(stack)).tiers).toEqual({ orders: 'wait' });
  });

  test('a denied look-up names the permission, and still counts as a workload', async () => {
    const [eni] = build.addDatabase(network, { groups: [group] }).interfaces;
    aws.deny('rds:*');
    const { named, offered } = await failToDelete(stack);
    expect(named(eni)).toMatchObject({ tier: 'manual', runsIn: [{ vpcId: network.vpc }] });
    expect(named(eni).unknown).toContain('rds:DescribeDBInstances');
    expect(offered).toEqual([]);
  });
});

describe('an interface whose service lists no owner', () => {
  const description = 'ES catalogue';

  test('is manual while it is attached', async () => {
    build.addManagedInterface(network, { description });
    expect((await failToDelete(stack)).tiers).toEqual({ catalogue: 'manual' });
  });

  test('needs approval once it is detached', async () => {
    const eni = build.addInterface(network, { description });
    expect((await failToDelete(stack)).tiers).toEqual({ [eni]: 'approval' });
  });

  test('is not offered if the service could not be asked', async () => {
    build.addInterface(network, { description });
    aws.deny('es:*');
    const { tiers, offered } = await failToDelete(stack);
    expect(tiers).toEqual({ catalogue: 'manual' });
    expect(offered).toEqual([]);
  });

  test('is waited for just after the stack deleted such an owner, but not for ever', async () => {
    build.addThing(account, 'domain', 'catalogue', { type: 'AWS::OpenSearchService::Domain', stack });
    build.addManagedInterface(network, { description });
    expect((await failToDelete(stack)).tiers).toEqual({ catalogue: 'wait' });
    aws.clock.advance(build.HOUR);
    expect((await examine(stack)).tiers).toEqual({ catalogue: 'manual' });
  });

  test('is taken for a task of the stack’s own service only until a delete fails', async () => {
    build.addThing(account, 'service', 'web', { type: 'AWS::ECS::Service', stack, refusal: 'Busy.', held: () => true });
    const eni = build.addManagedInterface(network, { description: account.arn('ecs', 'attachment/5e1f') });
    expect((await examine(stack)).blockers).toEqual([]);
    expect((await failToDelete(stack)).tiers[eni]).toBe('manual');
  });

  test('is waited for if it is AgentCore’s, and no runtime has its groups', async () => {
    const eni = build.addManagedInterface(network, { type: 'agentic_ai', groups: [group] });
    const networkModeConfig = { subnets: network.subnets, securityGroups: [group, network.defaultGroup] };
    account.add('agent-runtime', 'other', { agentRuntimeId: 'other', networkConfiguration: { networkModeConfig } });
    const { tiers, said } = await failToDelete(stack);
    expect(tiers).toEqual({ [eni]: 'wait' });
    expect(said(eni)).toContain('8 hours');
  });
});

test('a detached interface that a live search domain keeps in reserve is not offered', async () => {
  account.add('domain', 'catalogue', { VPCOptions: { VPCId: network.vpc } });
  build.addInterface(network, { description: 'ES catalogue' });
  const { tiers, offered } = await failToDelete(stack);
  expect(tiers).toEqual({ catalogue: 'manual' });
  expect(offered).toEqual([]);
});

test('an instance is named, whatever its interface is described as', async () => {
  const instance = build.addInstance(network);
  account.partsOf(instance, 'network-interface')[0].data.Description = 'RDSNetworkInterface';
  expect((await failToDelete(stack)).tiers).toEqual({ [instance]: 'manual' });
});

describe('ECS tasks', () => {
  test('one without a service comes with the command that stops it, and one that is stopping is waited for', async () => {
    const cluster = build.addEcsCluster(account);
    const running = build.addEcsTask(network, cluster);
    const stopping = build.addEcsTask(network, cluster, {
      data: { desiredStatus: 'STOPPED', lastStatus: 'DEPROVISIONING' },
    });
    const { tiers, named } = await failToDelete(stack);
    expect(tiers).toEqual({ [running]: 'manual', [stopping]: 'wait' });
    expect(named(running).command).toContain(`aws ecs stop-task --cluster apps --task ${running}`);
  });

  test('the search stops at 20 clusters and says so, unless the interface’s tag names the cluster', async () => {
    const clusters = Array.from({ length: 25 }, (_, n) => build.addEcsCluster(account, { name: `team-${n}` }));
    const task = build.addEcsTask(network, clusters[24]);
    const [{ id: eni }] = account.partsOf(task);
    expect((await failToDelete(stack)).named(eni).unknown).toContain('first 20 ECS clusters');
    account.tag(eni, { 'aws:ecs:clusterName': 'team-24' });
    expect((await examine(stack)).tiers).toEqual({ [task]: 'manual' });
  });
});

describe('services that are recognised without being asked', () => {
  test.each(
    [
      ['Glue', { description: 'Attached to Glue using role: arn:aws:iam::111122223333:role/crawler' }],
      [
        'SageMaker',
        { description: '[DO NOT DELETE] ENI managed by SageMaker for Studio Domain(d-q7x2) - 1' },
        'd-q7x2',
      ],
      [
        'SageMaker',
        {
          description:
            '[Do not delete] Network Interface created to access resources in your VPC for SageMaker Notebook Instance churn',
        },
        'churn',
      ],
      ['Redshift', { description: 'RedshiftNetworkInterface' }],
      ['DMS', { description: 'DMSNetworkInterface' }],
      ['DAX', { description: 'DAX hot-a' }],
      ['EMR', { description: 'AWS ElasticMapReduce j-2AXXG' }, 'j-2AXXG'],
      ['API Gateway', { description: 'ENI managed by APIGateway' }],
      ['API Gateway', { type: 'api_gateway_managed' }],
      ['CloudHSM', { description: 'CloudHsm ENI for hsm-k4t' }, 'hsm-k4t'],
      ['FSx', { description: '[Do not detach or untag] Amazon FSx network interface for fs-0b3c' }, 'fs-0b3c'],
      [
        'EC2 Instance Connect',
        { type: 'ec2_instance_connect_endpoint', description: 'EC2 Instance Connect Endpoint eice-05d' },
        'eice-05d',
      ],
      ['CodeConnections', { type: 'aws_codestar_connections_managed' }],
      ['Global Accelerator', { type: 'global_accelerator_managed' }],
      ['IoT Core', { type: 'iot_rules_managed' }],
      ['QuickSight', { type: 'quicksight' }],
      ['Elastic VMware Service', { type: 'evs' }],
    ].map(([service, marks, owner]) => ({ service, marks, owner })),
  )('$service: $marks', async ({ service, marks, owner }) => {
    const eni = build.addManagedInterface(network, marks);
    const { tiers, said, offered } = await failToDelete(stack);
    expect(tiers).toEqual({ [owner ?? eni]: 'manual' });
    expect(said(owner ?? eni)).toContain(`points to ${service}.`);
    expect(offered).toEqual([]);
  });

  test('an interface that Glue leaked needs approval, and one that Redshift holds in reserve is left', async () => {
    const leaked = build.addInterface(network, { description: 'Attached to Glue using role: crawler' });
    expect((await failToDelete(stack)).tiers).toEqual({ [leaked]: 'approval' });
    const reserved = build.addInterface(network, { description: 'RedshiftNetworkInterface', requesterManaged: true });
    expect((await examine(stack)).tiers).toEqual({ [leaked]: 'manual', [reserved]: 'manual' });
  });

  test('a nameless interface is taken for the stack’s own only until a delete fails', async () => {
    build.addThing(account, 'warehouse', 'sales', {
      type: 'AWS::Redshift::Cluster',
      stack,
      refusal: 'Busy.',
      held: () => true,
    });
    const eni = build.addManagedInterface(network, { description: 'RedshiftNetworkInterface', groups: [group] });
    expect((await examine(stack)).blockers).toEqual([]);
    const { tiers, said } = await failToDelete(stack);
    expect(tiers[eni]).toBe('manual');
    expect(said(eni)).toContain('may belong to the stack’s own cluster Warehouse');
  });

  test('the stack’s own directory does not hide another', async () => {
    OWNERS.directory({ stack });
    build.addManagedInterface(network, { description: 'AWS created network interface for directory d-0000aa' });
    expect((await examine(stack)).tiers).toEqual({ 'd-0000aa': 'manual' });
  });
});
