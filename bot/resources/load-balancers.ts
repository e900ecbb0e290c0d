import { unless } from '../aws/errors.ts';
import {
  hasDeletionProtection,
  listenersOf,
  type LoadBalancer,
  readLoadBalancer,
  readTargetGroup,
} from '../aws/load-balancers.ts';
import { type Dependent, type Inspection, partOfType, type Row } from './row.ts';

export const CLASSIC_LOAD_BALANCER = 'AWS::ElasticLoadBalancing::LoadBalancer';
export const LOAD_BALANCER = 'AWS::ElasticLoadBalancingV2::LoadBalancer';
export const LISTENER_RULE = 'AWS::ElasticLoadBalancingV2::ListenerRule';
export const TARGET_GROUP = 'AWS::ElasticLoadBalancingV2::TargetGroup';

const reads = (...calls: string[]): string[] =>
  ['DescribeTags', ...calls].map((call) => `elasticloadbalancing:${call}`);

const basicsOf = ({ arn, name, tags, vpcId, createdAt }: LoadBalancer): Inspection => ({
  arn,
  name,
  tags,
  vpcId,
  protection: null,
  age: createdAt === undefined ? 'untold' : { createdAt: new Date(createdAt) },
  data: null,
  dependents: [],
});

export const LOAD_BALANCER_ROWS: Row[] = [
  {
    types: [CLASSIC_LOAD_BALANCER],
    noun: 'load balancer',
    reads: reads('DescribeLoadBalancers'),
    async inspect(aws, { id }, place) {
      const balancer = await readLoadBalancer(aws, place.arn('elasticloadbalancing', `loadbalancer/${id}`));
      return balancer ? basicsOf(balancer) : 'not-found';
    },
  },
  {
    types: [LOAD_BALANCER],
    noun: 'load balancer',
    reads: reads(
      'DescribeListeners',
      'DescribeLoadBalancerAttributes',
      'DescribeLoadBalancers',
      'DescribeRules',
      'DescribeTargetGroups',
    ),
    async inspect(aws, { id }) {
      const balancer = await readLoadBalancer(aws, id);
      const details =
        balancer &&
        (await unless(
          'LoadBalancerNotFoundException',
          Promise.all([hasDeletionProtection(aws, id), listenersOf(aws, id)]),
        ));
      if (!balancer || !details) return 'not-found';
      const [isProtected, { listeners, rules }] = details;
      return {
        ...basicsOf(balancer),
        protection: isProtected ? 'It has deletion protection.' : null,
        age: 'generated-id',
        startedAt: balancer.createdAt === undefined ? undefined : new Date(balancer.createdAt),
        dependents: [
          ...balancer.targetGroups.map(({ arn }): Dependent => ({ type: TARGET_GROUP, id: arn, relation: 'user' })),
          ...listeners.map(partOfType('AWS::ElasticLoadBalancingV2::Listener')),
          ...rules.map(partOfType(LISTENER_RULE)),
        ],
      };
    },
    unprotect: {
      command: (arn) => [
        ...['elbv2', 'modify-load-balancer-attributes', '--load-balancer-arn', arn],
        ...['--attributes', 'Key=deletion_protection.enabled,Value=false'],
      ],
    },
  },
  {
    types: [TARGET_GROUP],
    noun: 'target group',
    reads: reads('DescribeTargetGroups'),
    async inspect(aws, { id }) {
      const group = await readTargetGroup(aws, id);
      if (!group) return 'not-found';
      const { arn, name, tags, vpcId } = group;
      return { arn, name, tags, vpcId, protection: null, age: 'generated-id', data: null, dependents: [] };
    },
  },
];
