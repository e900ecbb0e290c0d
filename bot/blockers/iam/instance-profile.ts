import * as iam from '@aws-sdk/client-iam';
import { iamOf, instanceProfileNamed, listed, TYPES, unlessGone } from '../../aws/iam-entities.ts';
import { type Instance, instancesBy } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { listOf } from '../../core/words.ts';
import { INSTANCE_PROFILE } from '../../resources/iam.ts';
import type { DiagnosisContext } from '../context.ts';
import { awsCommand, type Change, failedWith, type Finding, type Kind, ofType, withoutStep } from '../kind.ts';
import { hasFailed } from '../resource-status.ts';

const KIND = 'iam-instance-profile';

const REMOVE = 'iam:RemoveRoleFromInstanceProfile';
const DELETE = 'iam:DeleteInstanceProfile';
/** EKS makes one for each managed node group, and deletes it with the group. */
const NODE_GROUP_PROFILE = /^eks-[\da-f-]{36}$/;
/** IAM is global, so Karpenter notes which region's cluster a profile is for. */
const REGION_TAG = 'topology.kubernetes.io/region';

/** Each has the physical id of what launched an instance, and terminates it. */
const LAUNCHER_TAGS = [
  'aws:autoscaling:groupName',
  'aws:ec2:fleet-id',
  'aws:ec2spot:fleet-request-id',
  'aws:elasticmapreduce:job-flow-id',
  'elasticbeanstalk:environment-name',
];

/** Whether the stack, or the end of one of its clusters, takes the instance along. */
async function isGoing(context: DiagnosisContext, { InstanceId, Tags, VpcId, LaunchTime }: Instance): Promise<boolean> {
  const tags = tagsOf(Tags);
  const owners = [InstanceId, ...LAUNCHER_TAGS.map((key) => tags[key])];
  if (owners.some((id) => id && context.member({ id })?.disposition === 'pending')) return true;
  const tie = await context.clusters.tieOf(tags, { vpcId: VpcId, createdAt: LaunchTime?.getTime() });
  return tie !== undefined && tie.standing !== 'live' && tie.standing !== 'unknown';
}

function removal(RoleName: string, InstanceProfileName: string, arn: string, deletes: boolean): Change {
  return {
    summary: deletes
      ? `Delete instance profile ${InstanceProfileName}`
      : `Remove role ${RoleName} from instance profile ${InstanceProfileName}`,
    impact: 'removes',
    touches: [
      { type: INSTANCE_PROFILE, id: InstanceProfileName },
      { type: TYPES.role, id: RoleName },
    ],
    affects: [],
    risks: deletes ? ['The profile itself is deleted.'] : [],
    record: `Instance profile ${arn} held role ${RoleName}.`,
    permissions: [{ actions: deletes ? [REMOVE, DELETE] : [REMOVE], resources: [arn] }],
    async run(aws) {
      await unlessGone(
        iamOf(aws).send(new iam.RemoveRoleFromInstanceProfileCommand({ InstanceProfileName, RoleName })),
      );
      if (deletes) await unlessGone(iamOf(aws).send(new iam.DeleteInstanceProfileCommand({ InstanceProfileName })));
    },
  };
}

async function usersOf(
  profileArn: string,
  context: DiagnosisContext,
): Promise<{ users: Instance[]; staying: string[] }> {
  const instances = await instancesBy(context.aws, 'iam-instance-profile.arn', profileArn);
  const users = instances.filter(({ State }) => State?.Name !== 'shutting-down');
  const going = await Promise.all(users.map((instance) => isGoing(context, instance)));
  return { users, staying: users.filter((_, index) => !going[index]).map(({ InstanceId }) => InstanceId) };
}

const stayingUser = (id: string, role: Resource, profile: string, { place }: DiagnosisContext): Finding => ({
  id,
  kind: KIND,
  scope: role.id,
  label: `instance ${id}`,
  tier: 'manual',
  evidence: [`It gets its credentials from role ${role.id}, through instance profile ${profile}.`],
  link: place.link('ec2', `InstanceDetails:instanceId=${id}`),
});

/** IAM lets the stack delete its own profile while an instance uses it, so only this finding keeps it. */
async function examineOwn(context: DiagnosisContext, role: Resource, name: string): Promise<Finding[]> {
  const arn = (await instanceProfileNamed(context.aws, name))?.Arn;
  return arn ? (await usersOf(arn, context)).staying.map((id) => stayingUser(id, role, name, context)) : [];
}

async function examine(context: DiagnosisContext, role: Resource, name: string): Promise<Finding[]> {
  const profile = await instanceProfileNamed(context.aws, name);
  if (!profile?.Arn) return [];
  const tags = tagsOf(profile.Tags);
  const createdAt = profile.CreateDate?.getTime();
  const tie = await context.clusters.tieOf(tags, { createdAt });
  const karpenters = tie?.standing === 'gone' && name.startsWith(`${tie.name}_`);
  const region = tags[REGION_TAG] ?? context.place.region;

  const { users, staying } = await usersOf(profile.Arn, context);

  const finding: Finding = {
    id: name,
    kind: KIND,
    scope: role.id,
    label: `instance profile ${name}`,
    tier: 'manual',
    identities: [{ id: name, type: INSTANCE_PROFILE }],
    tags,
    evidence: [`It contains role ${role.id}, and the stack will not take that out.`],
  };
  const inUse = (why: string): Finding => withoutStep(finding, 'manual', why);
  if (region !== context.place.region) return [inUse(`It is for a cluster in ${region}.`)];
  if (staying.length > 0)
    return [inUse(`It is in use by ${listOf(staying)}.`), ...staying.map((id) => stayingUser(id, role, name, context))];
  const words = ['remove-role-from-instance-profile', '--instance-profile-name', name, '--role-name', role.id];
  return [
    {
      ...finding,
      evidence: [
        ...finding.evidence,
        ...(karpenters ? [`Karpenter made it for cluster ${tie.name}, which is gone.`] : []),
      ],
      after: users.map(({ InstanceId }) => InstanceId),
      tier: 'approval',
      command: awsCommand(context, 'iam', ...words),
      step: removal(role.id, name, profile.Arn, karpenters),
    },
  ];
}

export const instanceProfile: Kind = {
  name: KIND,
  summary:
    'An instance profile that holds the stack’s role. The role is taken out; a deleted cluster’s Karpenter profile goes too',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['iam:GetInstanceProfile', 'iam:GetRole', 'iam:ListInstanceProfilesForRole'],
  changes: [REMOVE, DELETE],
  optIn: 'iam',
  prevention: 'Delete Karpenter’s EC2NodeClasses before the cluster, or give them an instance profile from the stack.',
  explains: failedWith(/must remove roles from instance profile/i, TYPES.role),
  holders: {
    of: ofType(TYPES.role),
    async find(role, context) {
      const pages = iam.paginateListInstanceProfilesForRole({ client: iamOf(context.aws) }, { RoleName: role.id });
      const nodeGroupsToGo = !hasFailed(role) && context.pending('AWS::EKS::Nodegroup').length > 0;
      const profiles = (await listed(pages, (page) => page.InstanceProfiles))
        .flatMap(({ InstanceProfileName }) => InstanceProfileName ?? [])

        .filter((name) => !(nodeGroupsToGo && NODE_GROUP_PROFILE.test(name)));
      const isOwn = (id: string): boolean => context.member({ id, type: INSTANCE_PROFILE })?.disposition === 'pending';
      return (
        await Promise.all(profiles.map((name) => (isOwn(name) ? examineOwn : examine)(context, role, name)))
      ).flat();
    },
  },
};
