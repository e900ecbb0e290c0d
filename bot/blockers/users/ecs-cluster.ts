import type { Service, Task } from '@aws-sdk/client-ecs';
import { byIds, instancesBy } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { DiagnosisContext } from '../context.ts';
import { awsCommand } from '../kind.ts';
import * as ecs from '../owners/ecs.ts';
import { identitiesOf, type Owner } from '../owners/owner.ts';
import { namedUsers } from './named-user.ts';

const CLUSTER = 'AWS::ECS::Cluster';
/** Its physical id is the cluster's name. */
const ASSOCIATIONS = 'AWS::ECS::ClusterCapacityProviderAssociations';
const WORKLOAD_READS = ['ecs:DescribeServices', 'ecs:DescribeTasks', 'ecs:ListServices', 'ecs:ListTasks'];

/** The services, and the tasks that no service keeps running. */
async function workloadsIn(
  context: DiagnosisContext,
  cluster: string,
  counts: (one: Service | Task) => boolean,
): Promise<Owner[]> {
  const [services, tasks] = await Promise.all([
    ecs.servicesIn(context.aws, cluster),
    ecs.tasksIn(context.aws, cluster, 'RUNNING'),
  ]);
  return [
    ...services.filter(counts).map(({ serviceName = '', status }) => ({
      ...ecs.serviceOwner(context, cluster, serviceName),
      leaving: status === 'DRAINING',
    })),
    ...tasks.filter((task) => counts(task) && !ecs.serviceNameOf(task)).map((task) => ecs.taskOwner(context, task)),
  ];
}

async function hostsOf(context: DiagnosisContext, cluster: string): Promise<Owner[]> {
  const hosts = await ecs.containerInstancesIn(context.aws, cluster);
  const ids = hosts.flatMap(({ ec2InstanceId }) => ec2InstanceId ?? []);
  const instances = await byIds(context.aws, instancesBy, ids);

  return hosts.map(({ containerInstanceArn: arn = '', ec2InstanceId: id = arn, capacityProviderName: provider }) => {
    const instance = instances.find(({ InstanceId }) => InstanceId === id);
    const group = tagsOf(instance?.Tags)['aws:autoscaling:groupName'];
    return {
      id,
      label: `container instance ${id}`,
      identities: [
        { id },
        ...(group ? identitiesOf(group, 'AWS::AutoScaling::AutoScalingGroup') : []),
        // ECS's own managed instances go with their provider.
        ...(provider && instance?.Operator?.Managed ? identitiesOf(provider, 'AWS::ECS::CapacityProvider') : []),
      ],
      leaving: instance?.State?.Name === 'shutting-down',
      facts: group ? [`Auto Scaling group ${group} launched it.`] : [],
      link: ecs.ecsLink(context, `${cluster}/containerInstances`),
      command: awsCommand(
        context,
        'ecs',
        'deregister-container-instance',
        '--cluster',
        cluster,
        '--container-instance',
        arn,
      ),
    };
  });
}

export const ecsClusterUser = namedUsers({
  name: 'ecs-cluster-user',
  summary: 'A service, task or container instance in the stack’s ECS cluster',
  reads: [...WORKLOAD_READS, 'ecs:DescribeContainerInstances', 'ecs:ListContainerInstances'],
  prevention: 'Keep an ECS cluster’s services and capacity in its stack, or remove them before deleting it.',
  types: [CLUSTER],
  refusal: /cannot be deleted while|ClusterContains/i,
  usersOf: async ({ id }, context) =>
    (await Promise.all([workloadsIn(context, id, () => true), hostsOf(context, id)])).flat(),
});

const usesProvider = (one: Service & Task): boolean =>
  Boolean(one.capacityProviderStrategy?.length || one.capacityProviderName);

async function clustersWith(context: DiagnosisContext, provider: string): Promise<Owner[]> {
  const clusters = await ecs.allClusters(context.aws);
  return clusters
    .filter(({ capacityProviders }) => capacityProviders?.includes(provider))
    .map(({ clusterName: id = '' }) => ({
      id,
      label: `ECS cluster ${id}`,
      identities: identitiesOf(id, CLUSTER, ASSOCIATIONS),
      link: ecs.ecsLink(context, id),
    }));
}

export const capacityProviderUser = namedUsers({
  name: 'capacity-provider-user',
  summary: 'A cluster, service or task that uses the stack’s ECS capacity provider',
  reads: [...WORKLOAD_READS, 'ecs:DescribeClusters', 'ecs:ListClusters'],
  prevention: 'Make each ECS service depend on its cluster’s capacity provider associations.',
  types: ['AWS::ECS::CapacityProvider', ASSOCIATIONS],
  refusal: /in use|associated with cluster/i,
  usersOf: ({ id, type }, context) =>
    type === ASSOCIATIONS ? workloadsIn(context, id, usesProvider) : clustersWith(context, id),
});
