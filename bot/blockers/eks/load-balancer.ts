import {
  type LoadBalancer,
  deleteLoadBalancer,
  hasDeletionProtection,
  readLoadBalancer,
  targetsOf,
} from '../../aws/load-balancers.ts';
import { endpointServices, securityGroupsIn, type NetworkInterface, interfacesAt } from '../../aws/network.ts';
import { taggedFor } from '../../aws/tagged.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { ClusterTie } from '../../core/cluster.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { listOf } from '../../core/words.ts';
import { type Finding, type Kind, ofType } from '../kind.ts';
import { securityGroupFinding } from '../network/security-group.ts';
import { MONTHLY } from '../network/prices.ts';
import { releasedInterface } from '../network/unowned-interface.ts';
import { CLUSTER_LEFTOVERS, type DiagnosisContext } from '../context.ts';
import { withFailedLookup } from '../unknown.ts';
import { claimedBy, isLeftBy } from './leftovers.ts';
import { targetGroup, targetGroupFinding } from './target-group.ts';
import { existingTargets, losesTraffic } from './targets.ts';

const KIND = 'load-balancer';
const ACTION = 'elasticloadbalancing:DeleteLoadBalancer';
const DESCRIPTION = /^ELB ([-a-zA-Z0-9]{1,32}|(?:app|net|gwy)\/[-a-zA-Z0-9]{1,32}\/[0-9a-f]+)$/;

function madeFor({ tags }: LoadBalancer, cluster: ClusterTie): string {
  const service = tags['kubernetes.io/service-name'] ?? tags['service.k8s.aws/stack'];
  const ingress = tags['ingress.k8s.aws/stack'];
  const object = service ? ` for Service ${service}` : ingress ? ` for Ingress ${ingress}` : '';
  return `Cluster ${cluster.name} made it${object}.`;
}

async function servicesInFront({ arn }: LoadBalancer, context: DiagnosisContext): Promise<Finding[]> {
  if (!/loadbalancer\/(net|gwy)\//.test(arn)) return [];
  return (await endpointServices(context.aws))
    .filter((service) =>
      [...(service.NetworkLoadBalancerArns ?? []), ...(service.GatewayLoadBalancerArns ?? [])].includes(arn),
    )
    .map(({ ServiceId: id = '', ServiceName }) => ({
      kind: KIND,
      id,
      label: `endpoint service ${id}`,
      tier: 'manual',
      evidence: [`It offers the load balancer to other VPCs and accounts as ${ServiceName}.`],
      link: context.place.link('vpcconsole', `EndpointServiceDetails:serviceId=${id}`),
    }));
}

/** The cluster's target groups and security groups that only this balancer uses. */
async function companionsOf(balancer: LoadBalancer, cluster: string, context: DiagnosisContext): Promise<Finding[]> {
  const { arn, vpcId = '' } = balancer;
  const isOwnInterface = ({ Description }: NetworkInterface): boolean =>
    Description === `ELB ${arn.split('loadbalancer/')[1]}`;
  const targetGroups = balancer.targetGroups
    .filter(({ tags, balancerArns }) => claimedBy(cluster, tags) && balancerArns.length <= 1)
    .map(async (group) => [{ ...(await targetGroupFinding(group, context)), follows: arn }]);
  const groups = (await securityGroupsIn(context.aws, vpcId))
    .filter(({ GroupId, Tags }) => balancer.groupIds.includes(GroupId) && claimedBy(cluster, tagsOf(Tags)))
    .map(async (group) => {
      const members = await interfacesAt(context.aws, vpcId, group.GroupId);
      return group.GroupName !== 'default' && members.every(isOwnInterface)
        ? [await securityGroupFinding(group, context)]
        : [];
    });
  return (await Promise.all([...targetGroups, ...groups])).flat().map((finding) => ({ ...finding, leftoverOf: arn }));
}

async function judge(balancer: LoadBalancer, found: Finding, context: DiagnosisContext): Promise<Finding[]> {
  const { arn, tags, vpcId = '', createdAt } = balancer;
  const [cluster, services] = await Promise.all([
    context.clusters.tieOf(tags, { vpcId, createdAt }),
    servicesInFront(balancer, context),
  ]);
  const finding = {
    ...found,
    cluster,
    evidence: [cluster ? madeFor(balancer, cluster) : 'No Kubernetes cluster owns it.'],
  };
  const saying = (...more: string[]): Finding => ({ ...finding, evidence: [...finding.evidence, ...more] });
  const others = services.filter((service) => context.member(service)?.disposition !== 'pending');
  if (others.length > 0) return [saying(`It is behind ${listOf(others.map(({ label }) => label))}.`), ...others];
  if (!cluster) return [finding];
  if (cluster.standing === 'live') return [saying('That cluster exists.')];

  const [protectedFromDeletion, registered] = await Promise.all([
    !balancer.classic && hasDeletionProtection(context.aws, arn),
    Promise.all(balancer.targetGroups.map((group) => targetsOf(context.aws, group.arn))),
  ]);
  if (protectedFromDeletion) return [{ ...finding, protection: 'It has deletion protection.' }];
  if (cluster.standing === 'doomed' || cluster.standing === 'deleting') {
    return [{ ...saying('It is looked at again once that cluster is gone.'), tier: 'wait' }];
  }

  const instances = balancer.instanceIds.map((instanceId) => ({ id: instanceId, healthy: false }));
  const targets = await existingTargets([...instances, ...registered.flat()], vpcId, context);
  const gone = cluster.standing === 'gone';
  const described = saying(
    gone ? 'That cluster is gone.' : 'That may be a live cluster outside EKS, or an earlier one with the same name.',
    targets.length > 0 ? `Its targets ${listOf(targets)} still exist.` : 'None of its targets exists.',
  );
  if (!gone && targets.length > 0) return [described];

  const companions = await companionsOf(balancer, cluster.name, context);
  const step = {
    summary: `Delete ${finding.label}`,
    permissions: [{ actions: [ACTION], resources: [arn] }],
    risks: targets.map(losesTraffic),
    companions: companions.map((companion) => companion.id),
    run: (aws: DiagnosisContext['aws']) => deleteLoadBalancer(aws, balancer),
  };
  const after = services.map((service) => service.id);
  return [{ ...described, tier: gone && targets.length === 0 ? 'auto' : 'approval', step, after }, ...companions];
}

async function describe(balancer: LoadBalancer, context: DiagnosisContext): Promise<Finding[]> {
  const { arn, name, classic } = balancer;
  const identity = { type: `AWS::ElasticLoadBalancing${classic ? '' : 'V2'}::LoadBalancer`, id: classic ? name : arn };
  if (context.member(identity)?.disposition === 'pending') return [];
  const found: Finding = {
    kind: KIND,
    id: arn,
    label: `load balancer ${name}`,
    tier: 'manual',
    evidence: [],
    identities: [identity],
    tags: balancer.tags,
    workloadIn: balancer.vpcId,
    monthlyCost: classic ? MONTHLY.classicBalancer : MONTHLY.balancer,
    link: context.place.link('ec2', `LoadBalancers:search=${name}`),
  };
  return judge(balancer, found, context).catch((error: unknown) => [withFailedLookup(found)(error)]);
}

async function identify(eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  const path = DESCRIPTION.exec(eni.Description ?? '')?.[1];
  const balancer = await readLoadBalancer(
    context.aws,
    context.place.arn('elasticloadbalancing', `loadbalancer/${path}`),
  );
  return balancer?.vpcId === eni.VpcId
    ? describe(balancer, context)
    : [releasedInterface(eni, context, 'load balancer')];
}

async function leftBy({ id: name }: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const arns = (await taggedFor(context.aws, name)).filter((arn) => arn.includes(':loadbalancer/'));
  const findings = arns.map(async (arn) => {
    const balancer = await readLoadBalancer(context.aws, arn);
    const cluster = balancer && (await context.clusters.tieOf(balancer.tags, balancer));
    return balancer && isLeftBy(name)({ cluster }) ? describe(balancer, context) : [];
  });
  return (await Promise.all(findings)).flat();
}

export const loadBalancer: Kind = {
  name: KIND,
  summary:
    'A load balancer: deleted unattended if its cluster and all its targets are gone. Only Kubernetes’ are ever offered',
  tiers: ['auto', 'approval', 'wait', 'manual'],
  reads: [
    'ec2:DescribeVpcEndpointServiceConfigurations',
    'elasticloadbalancing:DescribeLoadBalancerAttributes',
    'elasticloadbalancing:DescribeLoadBalancers',
    ...targetGroup.reads,
  ],
  changes: [ACTION],
  prevention: targetGroup.prevention,
  holders: { of: ofType(CLUSTER_LEFTOVERS), find: leftBy },
  interfaces: {
    claims: (eni) => eni.RequesterManaged === true && DESCRIPTION.test(eni.Description ?? ''),
    identify,
  },
};
