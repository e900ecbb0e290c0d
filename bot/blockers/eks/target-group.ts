import {
  deleteTargetGroup,
  readLoadBalancer,
  readTargetGroup,
  type TargetGroup,
  targetsOf,
} from '../../aws/load-balancers.ts';
import { taggedFor } from '../../aws/tagged.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { TARGET_GROUP } from '../../resources/load-balancers.ts';
import { CLUSTER_LEFTOVERS, COMPANION, type DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, ofType } from '../kind.ts';
import { isLeftBy } from './leftovers.ts';
import { describeTargets, effectOn, existingTargets } from './targets.ts';

const KIND = 'target-group';
const ACTION = 'elasticloadbalancing:DeleteTargetGroup';

export async function targetGroupFinding(group: TargetGroup, context: DiagnosisContext): Promise<Finding> {
  const { arn, vpcId = '', tags } = group;
  const label = `target group ${group.name}`;
  const targets = await existingTargets(await targetsOf(context.aws, arn), vpcId, context);
  return {
    kind: KIND,
    id: arn,
    label,
    tags,
    cluster: await context.clusters.tieOf(tags, { vpcId }),
    tier: targets.ids.length > 0 ? 'approval' : 'auto',
    evidence: [describeTargets(targets)],
    after: group.balancerArns,
    step: {
      summary: `Delete ${label}`,
      permissions: [{ actions: [ACTION], resources: [arn] }],
      touches: [{ type: TARGET_GROUP, id: arn }],
      ...effectOn(targets),
      run: (aws) => deleteTargetGroup(aws, arn),
    },
  };
}

/** Those without a balancer. The others are reported with theirs. */
async function unattached(arns: string[], context: DiagnosisContext): Promise<Finding[]> {
  const groups = await Promise.all(arns.map((arn) => readTargetGroup(context.aws, arn)));
  const free = groups.filter((group) => group !== undefined).filter(({ balancerArns }) => balancerArns.length === 0);
  return Promise.all(free.map((group) => targetGroupFinding(group, context)));
}

async function find({ type, id }: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const isTargetGroup = (arn: string): boolean => arn.includes(':targetgroup/');
  if (type === COMPANION)
    return (await unattached([id].filter(isTargetGroup), context)).filter(({ cluster }) => cluster);
  const arns = await taggedFor(context.aws, id);
  const balancers = await Promise.all(
    arns.filter((arn) => arn.includes(':loadbalancer/')).map((arn) => readLoadBalancer(context.aws, arn)),
  );
  const attached = new Set(balancers.flatMap((balancer) => balancer?.targetGroups ?? []).map(({ arn }) => arn));
  const others = arns.filter((arn) => isTargetGroup(arn) && !attached.has(arn));
  return (await unattached(others, context)).filter(isLeftBy(id));
}

export const targetGroup: Kind = {
  name: KIND,
  summary: 'A target group of a deleted cluster, or of a load balancer that is being removed',
  tiers: ['auto', 'approval'],
  reads: [
    'elasticloadbalancing:DescribeTags',
    'elasticloadbalancing:DescribeTargetGroups',
    'elasticloadbalancing:DescribeTargetHealth',
  ],
  changes: [ACTION],
  prevention:
    'Delete LoadBalancer Services and Ingresses, and wait for their balancers to go, before deleting the cluster.',
  holders: { of: ofType(CLUSTER_LEFTOVERS, COMPANION), find },
};
