import { describeCluster } from '../../aws/eks.ts';
import { memberIdsOf, type SecurityGroup, securityGroupsBy, securityGroupsIn } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { CLUSTER_LEFTOVERS, COMPANION, type DiagnosisContext } from '../context.ts';
import { claimedBy, isLeftBy, leftoversIn } from '../eks/leftovers.ts';
import { type Finding, type Kind, ofType } from '../kind.ts';
import { isGuardDutyGroup } from './guardduty.ts';
import { SECURITY_GROUP, VPC } from './locate.ts';
import { actionsToRemove, removal } from './removal.ts';

const KIND = 'security-group';
/** These services remove their group together with its last member. */
const SERVICE_MADE = /^(CloudFront-VPCOrigins-Service-SG|GlobalAccelerator|d-[0-9a-f]+_controllers)$/;

export async function securityGroupFinding(group: SecurityGroup, context: DiagnosisContext): Promise<Finding> {
  const { GroupId: id, VpcId: vpcId = '' } = group;
  const label = `security group ${group.GroupName}`;
  const tags = tagsOf(group.Tags);
  const cluster = await context.clusters.tieOf(tags, { vpcId, name: group.GroupName });
  const finding = {
    kind: KIND,
    id,
    label,
    type: SECURITY_GROUP,
    vpcId,
    tags,
    cluster,
    tier: 'approval' as const,
    evidence: [context.hasStack ? 'It was made outside the stack.' : 'Nothing shows that it is abandoned.'],
    after: await memberIdsOf(context.aws, vpcId, id),
    link: context.place.link('ec2', `SecurityGroup:groupId=${id}`),
    step: removal(context, { type: SECURITY_GROUP, id, label }),
  };
  if (isGuardDutyGroup(group)) {
    return {
      ...finding,
      kind: 'guardduty',
      tier: 'auto',
      evidence: ['GuardDuty made it for its endpoint in this VPC.'],
    };
  }
  if (cluster?.standing !== 'gone') return finding;
  return {
    ...finding,
    tier: 'auto',
    evidence: [`It is tagged as cluster ${cluster.name}’s, and that cluster is gone.`],
  };
}

/** EKS deletes a cluster's own group together with the cluster. */
async function goesWithCluster({ id, cluster }: Finding, context: DiagnosisContext): Promise<boolean> {
  if (cluster?.standing !== 'doomed') return false;
  return (await describeCluster(context.aws, cluster.name))?.resourcesVpcConfig?.clusterSecurityGroupId === id;
}

async function inVpc(vpcId: string, context: DiagnosisContext): Promise<Finding[]> {
  const groups = (await securityGroupsIn(context.aws, vpcId)).filter(
    ({ GroupName, GroupId }) => GroupName !== 'default' && context.member({ id: GroupId })?.disposition !== 'pending',
  );
  const findings = groups.map(async (group) => {
    const finding = await securityGroupFinding(group, context);
    const goesWithMembers = SERVICE_MADE.test(group.GroupName ?? '') && Boolean(finding.after?.length);
    return goesWithMembers || (await goesWithCluster(finding, context)) ? [] : [finding];
  });
  return (await Promise.all(findings)).flat();
}

async function find({ type, id }: Resource, context: DiagnosisContext): Promise<Finding[]> {
  if (type === VPC) return inVpc(id, context);
  const describe = (groups: SecurityGroup[]): Promise<Finding[]> =>
    Promise.all(
      groups.filter(({ GroupName }) => GroupName !== 'default').map((group) => securityGroupFinding(group, context)),
    );
  if (type === COMPANION)
    return id.startsWith('sg-') ? describe(await securityGroupsBy(context.aws, 'group-id', id)) : [];
  const groups = await leftoversIn(id, context, (vpcId) => securityGroupsIn(context.aws, vpcId));
  return (await describe(groups.filter(({ Tags }) => claimedBy(id, tagsOf(Tags))))).filter(isLeftBy(id));
}

export const securityGroup: Kind = {
  name: KIND,
  summary:
    'A security group made outside the stack: deleted once free, unattended if a controller or EKS made it for a deleted cluster',
  tiers: ['auto', 'approval'],
  reads: ['ec2:DescribeSecurityGroups'],
  changes: actionsToRemove(SECURITY_GROUP),
  prevention: 'Declare security groups together with their VPC, or delete them before it.',
  holders: { of: ofType(VPC, CLUSTER_LEFTOVERS, COMPANION), find },
};
