// Things that live in a network or use a stack's resources, and that the product never changes.
import type { Account } from '../account.ts';
import { MINUTE } from '../clock.ts';
import { refuse } from '../service.ts';
import { releaseInterfaces } from '../services/ec2/interfaces.ts';
import { addManagedInterface } from './interfaces.ts';
import type { Network } from './network.ts';
import { place } from './stacks.ts';

/**
 * Any resource of CloudFormation type `type`. A stack fails to delete it with the wording `refusal` while `held()`,
 * which by default means that something `uses` it.
 */
export function addThing(account: Account, kind: string, id: string, options = {}) {
  const { type, data = {}, uses = [], physicalId = id, properties, refusal, tags } = options;
  const { held = () => account.usersOf(id).some((user) => user.kind !== 'network-interface') } = options;
  account.add(kind, id, data, { uses, tags });
  place(options, {
    logicalId: kind,
    type,
    physicalId,
    thing: id,
    properties,
    delete() {
      if (refusal && held()) refuse('Refused', refusal);
      releaseInterfaces(account, id, 2 * MINUTE);
      account.remove(id);
    },
  });
  return id;
}

/** A thing with one interface, which `eni` describes, in the first subnet. */
export function addInterfaceOwner(
  network: Network,
  kind: string,
  id: string,
  { eni, groups = [], uses = [], ...options },
) {
  addManagedInterface(network, { groups, owner: id, ...eni });
  return addThing(network.account, kind, id, { ...options, uses: [...uses, ...network.subnets, ...groups] });
}

/** A replication group of one node. */
export function addCache(network: Network, { name = 'sessions', groups = [], subnetGroup, ...options } = {}) {
  const data = {
    CacheClusterId: `${name}-001`,
    ReplicationGroupId: name,
    Engine: 'valkey',
    CacheClusterStatus: 'available',
    CacheSubnetGroupName: subnetGroup,
    SecurityGroups: groups.map((SecurityGroupId) => ({ SecurityGroupId })),
  };
  const eni = { description: `ElastiCache ${data.CacheClusterId}` };
  const type = 'AWS::ElastiCache::ReplicationGroup';
  return addInterfaceOwner(network, 'cache', name, {
    type,
    data,
    eni,
    groups,
    uses: [subnetGroup ?? []].flat(),
    ...options,
  });
}

export function addEcsCluster(account: Account, { name = 'apps', capacityProviders = [], ...options } = {}) {
  const clusterArn = account.arn('ecs', `cluster/${name}`);
  return addThing(account, 'ecs-cluster', clusterArn, {
    type: 'AWS::ECS::Cluster',
    physicalId: name,
    data: { clusterArn, clusterName: name, capacityProviders, status: 'ACTIVE' },
    uses: capacityProviders,
    refusal: 'The Cluster cannot be deleted while Services are active.',
    ...options,
  });
}

export function addEcsTask(network: Network, clusterArn: string, { groups = [], service, data: more } = {}) {
  const { account } = network;
  const taskArn = `${clusterArn.replace(':cluster/', ':task/')}/${account.cloud.hex(32)}`;
  const attachment = account.cloud.uuid();
  const data = {
    taskArn,
    clusterArn,
    taskDefinitionArn: account.arn('ecs', 'task-definition/web:7'),
    group: service ? `service:${service.split('/').at(-1)}` : 'family:web',
    desiredStatus: 'RUNNING',
    lastStatus: 'RUNNING',
    attachments: [{ id: attachment, type: 'ElasticNetworkInterface' }],
    ...more,
  };
  account.add('ecs-task', taskArn, data, { uses: [clusterArn], partOf: service });
  addManagedInterface(network, {
    description: account.arn('ecs', `attachment/${attachment}`),
    groups,
    partOf: taskArn,
  });
  return taskArn;
}

/** With one task. */
export function addEcsService(
  network: Network,
  clusterArn: string,
  { name = 'web', groups = [], provider, ...options } = {},
) {
  const service = `${clusterArn.replace(':cluster/', ':service/')}/${name}`;
  const capacityProviderStrategy = provider && [{ capacityProvider: provider }];
  addThing(network.account, 'ecs-service', service, {
    type: 'AWS::ECS::Service',
    data: { serviceArn: service, serviceName: name, status: 'ACTIVE', capacityProviderStrategy },
    uses: [clusterArn, ...network.subnets, ...groups],
    ...options,
  });
  return { service, task: addEcsTask(network, clusterArn, { groups, service }) };
}
