import * as classic from '@aws-sdk/client-elastic-load-balancing';
import * as v2 from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Tags } from '../core/tags.ts';
import { type Aws, collect, once } from './aws.ts';
import { unless } from './errors.ts';
import { incomplete, required } from './required.ts';
import { tagsOf } from './tags.ts';

// The SDK calls a missing classic balancer an access point.
const MISSING = [
  'AccessPointNotFoundException',
  'LoadBalancerNotFound',
  'LoadBalancerNotFoundException',
  'TargetGroupNotFoundException',
];
const MAX_TAG_LOOKUPS = 20;

export interface LoadBalancer {
  arn: string;
  name: string;
  classic: boolean;
  vpcId?: string;
  createdAt?: number;
  groupIds: string[];
  subnetIds?: string[];
  /** Only a classic balancer lists its targets itself. */
  instanceIds: string[];
  targetGroups: TargetGroup[];
  tags: Tags;
}

export interface TargetGroup {
  arn: string;
  name: string;
  vpcId?: string;
  balancerArns: string[];
  tags: Tags;
}

export interface RegisteredTarget {
  id: string;
  healthy: boolean;
}

const elb = (aws: Aws) => aws.client(classic.ElasticLoadBalancingClient);
const elbv2 = (aws: Aws) => aws.client(v2.ElasticLoadBalancingV2Client);

async function tagsByArn(aws: Aws, arns: string[]): Promise<Map<string | undefined, Tags>> {
  const tags = new Map<string | undefined, Tags>();
  for (let start = 0; start < arns.length; start += MAX_TAG_LOOKUPS) {
    const ResourceArns = arns.slice(start, start + MAX_TAG_LOOKUPS);
    const { TagDescriptions = [] } = await elbv2(aws).send(new v2.DescribeTagsCommand({ ResourceArns }));
    for (const { ResourceArn, Tags } of TagDescriptions) tags.set(ResourceArn, tagsOf(Tags));
  }
  return tags;
}

const targetGroupFrom = (group: v2.TargetGroup, tags: Map<string | undefined, Tags>): TargetGroup => ({
  arn: group.TargetGroupArn ?? '',
  name: group.TargetGroupName ?? '',
  vpcId: group.VpcId,
  balancerArns: group.LoadBalancerArns ?? [],
  tags: required(tags.get(group.TargetGroupArn), 'the target group’s tags'),
});

/** Those that this pass has read together with their load balancer. */
const listedTargetGroups = once(() => Promise.resolve(new Map<string, TargetGroup>()));

async function readClassic(aws: Aws, arn: string, name: string): Promise<LoadBalancer> {
  const names = { LoadBalancerNames: [name] };
  const [{ LoadBalancerDescriptions: [found] = [] }, { TagDescriptions }] = await Promise.all([
    elb(aws).send(new classic.DescribeLoadBalancersCommand(names)),
    elb(aws).send(new classic.DescribeTagsCommand(names)),
  ]);
  if (!found) throw incomplete('the load balancer');
  return {
    arn,
    name,
    classic: true,
    vpcId: found.VPCId,
    createdAt: found.CreatedTime?.getTime(),
    groupIds: found.SecurityGroups ?? [],
    subnetIds: found.Subnets,
    instanceIds: (found.Instances ?? []).flatMap(({ InstanceId }) => InstanceId ?? []),
    targetGroups: [],
    tags: tagsOf(required(TagDescriptions?.[0], 'the load balancer’s tags').Tags),
  };
}

async function readV2(aws: Aws, arn: string): Promise<LoadBalancer> {
  const [{ LoadBalancers: [found] = [] }, groups] = await Promise.all([
    elbv2(aws).send(new v2.DescribeLoadBalancersCommand({ LoadBalancerArns: [arn] })),
    collect(
      v2.paginateDescribeTargetGroups({ client: elbv2(aws) }, { LoadBalancerArn: arn }),
      (page) => page.TargetGroups,
    ),
  ]);
  if (!found) throw incomplete('the load balancer');
  const tags = await tagsByArn(aws, [arn, ...groups.flatMap(({ TargetGroupArn }) => TargetGroupArn ?? [])]);
  const targetGroups = groups.map((group) => targetGroupFrom(group, tags));
  for (const group of targetGroups) (await listedTargetGroups(aws)).set(group.arn, group);
  return {
    arn,
    name: found.LoadBalancerName ?? '',
    classic: false,
    vpcId: found.VpcId,
    createdAt: found.CreatedTime?.getTime(),
    groupIds: found.SecurityGroups ?? [],
    subnetIds: found.AvailabilityZones?.flatMap(({ SubnetId }) => SubnetId ?? []),
    instanceIds: [],
    targetGroups,
    tags: required(tags.get(arn), 'the load balancer’s tags'),
  };
}

export const readLoadBalancer = once((aws, arn: string) => {
  const [, name = '', ...rest] = arn.split('/');
  return unless(MISSING, rest.length === 0 ? readClassic(aws, arn, name) : readV2(aws, arn));
});

export const readTargetGroup = once(async (aws, arn: string) => {
  const listed = (await listedTargetGroups(aws)).get(arn);
  if (listed) return listed;
  const read = Promise.all([
    elbv2(aws).send(new v2.DescribeTargetGroupsCommand({ TargetGroupArns: [arn] })),
    tagsByArn(aws, [arn]),
  ]);
  const answers = await unless(MISSING, read);
  return answers && targetGroupFrom(required(answers[0].TargetGroups?.[0], 'the target group'), answers[1]);
});

export const targetsOf = once(async (aws, TargetGroupArn: string): Promise<RegisteredTarget[]> => {
  const { TargetHealthDescriptions = [] } = await elbv2(aws).send(
    new v2.DescribeTargetHealthCommand({ TargetGroupArn }),
  );
  return TargetHealthDescriptions.map(({ Target, TargetHealth }) => ({
    id: Target?.Id ?? '',
    healthy: TargetHealth?.State === 'healthy',
  }));
});

export const hasDeletionProtection = once(async (aws, LoadBalancerArn: string): Promise<boolean> => {
  const { Attributes = [] } = await elbv2(aws).send(new v2.DescribeLoadBalancerAttributesCommand({ LoadBalancerArn }));
  const setting = Attributes.find(({ Key }) => Key === 'deletion_protection.enabled');
  return required(setting?.Value, 'the load balancer’s deletion protection') !== 'false';
});

/** The ARNs of a load balancer's listeners, and of their rules apart from the default ones. */
export const listenersOf = once(async (aws, LoadBalancerArn: string) => {
  const paging = { client: elbv2(aws) };
  const listeners = await collect(v2.paginateDescribeListeners(paging, { LoadBalancerArn }), (page) =>
    page.Listeners?.flatMap(({ ListenerArn }) => ListenerArn ?? []),
  );
  const rules = listeners.map((arn) => rulesOf(aws, arn));
  return { listeners, rules: (await Promise.all(rules)).flat() };
});

export async function deleteLoadBalancer(aws: Aws, { classic: isClassic, name, arn }: LoadBalancer): Promise<void> {
  await unless(
    MISSING,
    isClassic
      ? elb(aws).send(new classic.DeleteLoadBalancerCommand({ LoadBalancerName: name }))
      : elbv2(aws).send(new v2.DeleteLoadBalancerCommand({ LoadBalancerArn: arn })),
  );
}

export async function deleteTargetGroup(aws: Aws, TargetGroupArn: string): Promise<void> {
  await unless(MISSING, elbv2(aws).send(new v2.DeleteTargetGroupCommand({ TargetGroupArn })));
}

/** The ARNs of a listener's rules, but for its default. Only an Application Load Balancer's listeners have any. */
export const rulesOf = once(async (aws, ListenerArn: string): Promise<string[]> => {
  if (!ListenerArn.includes(':listener/app/')) return [];
  const rules = collect(v2.paginateDescribeRules({ client: elbv2(aws) }, { ListenerArn }), (page) =>
    page.Rules?.flatMap(({ RuleArn, IsDefault }) => (RuleArn && !IsDefault ? RuleArn : [])),
  );
  return (await unless('ListenerNotFoundException', rules)) ?? [];
});
