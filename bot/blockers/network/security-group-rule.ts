import {
  EC2Client,
  RevokeSecurityGroupEgressCommand,
  RevokeSecurityGroupIngressCommand,
  type SecurityGroupRule,
} from '@aws-sdk/client-ec2';
import { type Aws, once } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { memberIdsOf, rulesIn, type SecurityGroup, securityGroupsIn } from '../../aws/network.ts';
import type { Properties } from '../../aws/template.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { type Claim, entriesOf, foreignClaims, names } from '../claims.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, ofType } from '../kind.ts';
import { SECURITY_GROUP, vpcOf } from './locate.ts';

const KIND = 'group-rule';
const ACTIONS = { ingress: 'ec2:RevokeSecurityGroupIngress', egress: 'ec2:RevokeSecurityGroupEgress' };

/** For each group, the other groups in the VPC with a rule that names it. A peered VPC's rules block nothing. */
const referrersIn = once(async (aws, vpcId: string) => {
  const referrers = new Map<string, SecurityGroup[]>();
  for (const group of await securityGroupsIn(aws, vpcId)) {
    const pairs = [...(group.IpPermissions ?? []), ...(group.IpPermissionsEgress ?? [])].flatMap(
      ({ UserIdGroupPairs = [] }) => UserIdGroupPairs,
    );
    for (const id of new Set(pairs.flatMap(({ GroupId }) => GroupId ?? []))) {
      if (id !== group.GroupId) referrers.set(id, [...(referrers.get(id) ?? []), group]);
    }
  }
  return referrers;
});

const rulesNaming = async (aws: Aws, holder: string, named: string): Promise<SecurityGroupRule[]> =>
  (await rulesIn(aws, holder)).filter((rule) => rule.ReferencedGroupInfo?.GroupId === named);

/** Whether the referrer is in turn held by `groupId`, through rules that the stack will not remove by themselves. */
async function inCycle(
  groupId: string,
  referrerId: string,
  vpcId: string,
  context: DiagnosisContext,
): Promise<boolean> {
  const referrers = await referrersIn(context.aws, vpcId);
  const held = new Set([referrerId]);
  for (const id of held) {
    for (const { GroupId } of referrers.get(id) ?? []) {
      const rules = await rulesNaming(context.aws, GroupId, id);
      if (rules.some((rule) => !context.isDoomed(rule.SecurityGroupRuleId ?? ''))) held.add(GroupId);
    }
  }
  return held.has(groupId);
}

const RULE_TYPES = { ingress: 'AWS::EC2::SecurityGroupIngress', egress: 'AWS::EC2::SecurityGroupEgress' };

/** Whether a stack's template may declare a rule that has no physical id: inside its group, or as an older resource. */
async function mayDeclare(
  stackId: string,
  rule: SecurityGroupRule,
  referredId: string,
  context: DiagnosisContext,
): Promise<boolean> {
  const [type, list] = rule.IsEgress
    ? [RULE_TYPES.egress, 'SecurityGroupEgress']
    : [RULE_TYPES.ingress, 'SecurityGroupIngress'];
  const claims = await foreignClaims(context, [SECURITY_GROUP, type], [stackId]);
  const isUnresolved = (entry: Properties): boolean => Object.keys(entry).some((key) => /^(Ref$|Fn::)/.test(key));
  const mayBeIt = (claim: Claim, entry: Properties): boolean =>
    isUnresolved(entry) ||
    entry.SourceSecurityGroupName !== undefined ||
    names(claim, entry.SourceSecurityGroupId ?? entry.DestinationSecurityGroupId, referredId);

  // A stack that knows the group by its name cannot be told from one whose rules went unread.
  if (!claims.some(({ member }) => member.physicalId === rule.GroupId)) return true;
  for (const claim of claims) {
    const { physicalId, resource } = claim.member;
    const isGroup = resource.type === SECURITY_GROUP;
    if (isGroup ? physicalId !== rule.GroupId : physicalId.startsWith('sgr-')) continue;
    const properties = await claim.properties();
    if ((isGroup ? entriesOf(properties[list]) : [properties]).some((entry) => mayBeIt(claim, entry))) return true;
  }
  return false;
}

function portsOf({ IpProtocol, FromPort, ToPort }: SecurityGroupRule): string {
  if (IpProtocol === '-1') return 'all traffic';
  return `${IpProtocol} ${FromPort === ToPort ? FromPort : `${FromPort}-${ToPort}`}`;
}

function revocation(
  rule: SecurityGroupRule,
  referrer: SecurityGroup,
  blocked: Resource,
  members: string[],
  context: DiagnosisContext,
): Finding {
  const { GroupId, GroupName } = referrer;
  const id = rule.SecurityGroupRuleId ?? '';
  const direction = rule.IsEgress ? 'egress' : 'ingress';
  const label = `${direction} rule ${id} in ${GroupName} (${portsOf(rule)})`;
  const input = { GroupId, SecurityGroupRuleIds: [id] };
  return {
    kind: KIND,
    id,
    label,
    tier: 'auto',
    partOf: GroupId,
    after: members,
    vpcId: referrer.VpcId,
    link: context.place.link('ec2', `SecurityGroup:groupId=${GroupId}`),
    evidence: [
      members.length === 0
        ? `It refers to ${blocked.label}, which has no members, so it admits nothing.`
        : `It refers to ${blocked.label}, and can be revoked only once that has no members.`,
    ],
    step: {
      summary: `Revoke ${label}`,
      impact: 'removes',
      touches: [{ type: RULE_TYPES[direction], id }],
      affects: [
        { type: SECURITY_GROUP, id: GroupId, ownerHasSay: (stackId) => mayDeclare(stackId, rule, blocked.id, context) },
      ],
      permissions: [
        { actions: [ACTIONS[direction]], resources: [context.place.arn('ec2', `security-group/${GroupId}`)] },
      ],
      record: `${GroupId} ${direction}, ${portsOf(rule)}, group ${blocked.id}, description ${JSON.stringify(rule.Description ?? '')}`,
      run: async (aws) => {
        const client = aws.client(EC2Client);
        await unless(
          ['InvalidSecurityGroupRuleId.NotFound', 'InvalidPermission.NotFound', 'InvalidGroup.NotFound'],
          rule.IsEgress
            ? client.send(new RevokeSecurityGroupEgressCommand(input))
            : client.send(new RevokeSecurityGroupIngressCommand(input)),
        );
      },
    },
  };
}

async function find(blocked: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const vpcId = await vpcOf(blocked, context);
  if (!vpcId) return [];
  const members = await memberIdsOf(context.aws, vpcId, blocked.id);
  const untried = blocked.stack !== undefined && !blocked.stack.status.startsWith('DELETE_');
  const findings = ((await referrersIn(context.aws, vpcId)).get(blocked.id) ?? []).map(async (referrer) => {
    // Between two of its own groups CloudFormation finds the order itself, unless they hold each other.
    const own = context.member({ id: referrer.GroupId })?.disposition === 'pending';
    if (own && untried && !(await inCycle(blocked.id, referrer.GroupId, vpcId, context))) return [];
    const rules = await rulesNaming(context.aws, referrer.GroupId, blocked.id);
    return rules.map((rule) => revocation(rule, referrer, blocked, members, context));
  });
  return (await Promise.all(findings)).flat();
}

export const groupRule: Kind = {
  name: KIND,
  summary:
    'A rule that refers to the blocked group: revoked by id once that has no members, unattended if its own group is going too',
  tiers: ['auto', 'approval'],
  reads: ['ec2:DescribeSecurityGroups', 'ec2:DescribeSecurityGroupRules'],
  changes: Object.values(ACTIONS),
  prevention:
    'Declare a rule that refers to a group as a separate resource, together with that group, so that it goes first.',
  holders: { of: ofType(SECURITY_GROUP), find },
};
