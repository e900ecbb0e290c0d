import * as z from 'zod';
import { capabilitiesOf, type ClusterMember, fargateProfilesOf, nodegroupsOf } from '../../aws/cluster-members.ts';
import { CLUSTER_TYPES, describeCluster, FARGATE_PROFILE_TYPES } from '../../aws/eks.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { Ref } from '../../core/facts.ts';
import { FARGATE_PROFILE, MEMBER_ID, NODE_GROUP } from '../../resources/eks.ts';
import type { DiagnosisContext } from '../context.ts';
import { awsCommand, failedWith, type Finding, type Identity, type Kind, ofType } from '../kind.ts';
import { hasFailed } from '../resource-status.ts';

const KIND = 'cluster-member';
const KEEPS_CLUSTER = 'EKS keeps the cluster for as long as it exists.';
const ONE_AT_A_TIME = 'EKS deletes a cluster’s Fargate profiles one at a time, and all of them before the cluster.';

const profileSchema = z.union([
  z.object({ ClusterName: z.string() }).transform((properties) => properties.ClusterName),
  z.object({ Config: z.object({ clusterName: z.string() }) }).transform((properties) => properties.Config.clusterName),
]);

/** The cluster and name of one of the stack's Fargate profiles, if they can be told. */
export async function profileOf(
  resource: Resource,
  context: DiagnosisContext,
): Promise<{ cluster: string; name: string } | undefined> {
  const physicalId = context.memberFor(resource)?.physicalId ?? '';
  const [, cluster, name] = MEMBER_ID.exec(physicalId) ?? [];
  if (cluster && name) return { cluster, name };
  const declared = profileSchema.safeParse(await context.properties(resource)).data;
  return declared && physicalId ? { cluster: declared, name: physicalId } : undefined;
}

/** `ref` is how CloudFormation's own type would name it. */
function outsider(
  context: DiagnosisContext,
  member: ClusterMember,
  noun: string,
  action: string,
  ref: Ref,
  ...aliases: Identity[]
): Finding {
  const label = `${noun} ${member.name}`;
  const finding = { kind: KIND, id: member.arn, label, identities: [ref, ...aliases, { id: member.arn }] };
  if (member.deleting) return { ...finding, tier: 'wait', evidence: ['It is being deleted.'] };
  // A refused DeleteCluster may be all that saved a live cluster.
  if (!context.hasStack) return { ...finding, tier: 'manual', evidence: [KEEPS_CLUSTER] };
  return {
    ...finding,
    tier: 'approval',
    evidence: ['It was made outside the stack, and EKS keeps the cluster for as long as it exists.'],
    step: {
      summary: `Delete ${label} and stop its pods`,
      impact: 'disrupts',
      touches: [ref],
      affects: [],
      permissions: [{ actions: [action], resources: [member.arn] }],
      run: async (aws) => void (await member.remove(aws)),
    },
  };
}

async function profilesHolding(cluster: string, context: DiagnosisContext): Promise<Finding[]> {
  const profiles = await fargateProfilesOf(context.aws, cluster);
  const queue = profiles.filter(({ deleting }) => deleting).map(({ arn }) => arn);
  return profiles.map((profile) => {
    const finding = outsider(
      context,
      profile,
      'Fargate profile',
      'eks:DeleteFargateProfile',
      { type: FARGATE_PROFILE, id: `${cluster}|${profile.name}` },
      { type: 'Custom::AWSCDK-EKS-FargateProfile', id: profile.name },
    );
    const own = finding.identities?.some((identity) => context.member(identity)?.disposition === 'pending');
    if (own || profile.deleting) return finding;
    const after = [...queue];
    queue.push(profile.arn);
    return { ...finding, after, evidence: [...finding.evidence, ONE_AT_A_TIME] };
  });
}

async function holdingCluster(name: string, context: DiagnosisContext): Promise<Finding[]> {
  const cluster = await describeCluster(context.aws, name);
  if (!cluster || cluster.status === 'DELETING') return [];
  const itself = { kind: KIND, id: cluster.arn ?? name, identities: [] };
  // What is in a newer cluster of that name is not this stack's concern.
  if (await context.clusters.isReplaced(name)) return [];
  const [nodegroups, profiles, capabilities] = await Promise.all([
    nodegroupsOf(context.aws, name),
    profilesHolding(name, context),
    capabilitiesOf(context.aws, name),
  ]);

  return [
    ...(cluster.status === 'UPDATING'
      ? [
          {
            ...itself,
            label: `an update of cluster ${name}`,
            tier: 'wait' as const,
            evidence: ['EKS finishes it first.'],
          },
        ]
      : []),
    ...nodegroups.map((group) =>
      outsider(context, group, 'node group', 'eks:DeleteNodegroup', { type: NODE_GROUP, id: `${name}/${group.name}` }),
    ),
    ...profiles,
    ...capabilities.map(({ arn = '', capabilityName = '', status }): Finding => ({
      kind: KIND,
      id: arn,
      label: `capability ${capabilityName}`,
      tier: status === 'DELETING' ? 'wait' : 'manual',
      evidence: [KEEPS_CLUSTER],
      command: awsCommand(
        context,
        'eks',
        'delete-capability',
        '--cluster-name',
        name,
        '--capability-name',
        capabilityName,
      ),
    })),
  ];
}

/** One of the stack's own profiles fails if another is being deleted at that moment. */
async function holdingProfile(resource: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const own = hasFailed(resource) ? await profileOf(resource, context) : undefined;
  const profiles = own ? await fargateProfilesOf(context.aws, own.cluster) : [];
  return profiles
    .filter(({ deleting }) => deleting)
    .map(({ arn, name }) => ({
      kind: KIND,
      id: arn,
      label: `Fargate profile ${name}`,
      tier: 'wait',
      evidence: ['It is being deleted.', ONE_AT_A_TIME],
      identities: [],
    }));
}

export const clusterMember: Kind = {
  name: KIND,
  summary:
    'A node group or Fargate profile made outside the stack, a capability or an update, holding the stack’s cluster. Those of any other cluster are only named',
  tiers: ['approval', 'wait', 'manual'],
  reads: [
    'eks:DescribeFargateProfile',
    'eks:DescribeNodegroup',
    'eks:ListCapabilities',
    'eks:ListFargateProfiles',
    'eks:ListNodegroups',
  ],
  changes: ['eks:DeleteFargateProfile', 'eks:DeleteNodegroup'],
  prevention:
    'Declare node groups and Fargate profiles together with their cluster, each profile depending on the one before.',
  explains: failedWith(
    /nodegroups|Fargate ?Profile|capabilit|update.*progress|in use/i,
    ...CLUSTER_TYPES,
    ...FARGATE_PROFILE_TYPES,
  ),
  holders: {
    of: ofType(...CLUSTER_TYPES, ...FARGATE_PROFILE_TYPES),
    find: (resource, context) =>
      CLUSTER_TYPES.includes(resource.type)
        ? holdingCluster(context.refOf(resource).id, context)
        : holdingProfile(resource, context),
  },
};
