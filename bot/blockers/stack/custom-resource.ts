import { fargateProfilesOf } from '../../aws/cluster-members.ts';
import { CLUSTER_TYPES, describeCluster, FARGATE_PROFILE_TYPES } from '../../aws/eks.ts';
import { isCustom } from '../../aws/stack-tree.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { DiagnosisContext } from '../context.ts';
import { profileOf } from '../eks/cluster-member.ts';
import type { Kind } from '../kind.ts';
import { hasFailed, isHanging, skipping } from '../resource-status.ts';
import { exists } from './existence.ts';

const KIND = 'custom-resource';

export const standsForRealThing = ({ type }: Resource): boolean =>
  [...CLUSTER_TYPES, ...FARGATE_PROFILE_TYPES].includes(type);

/** The Kubernetes kind has the CDK's manifests, charts and patches. */
const isOrdinary = ({ type }: Resource): boolean =>
  isCustom(type) && !/^Custom::AWSCDK-EKS-(Kubernetes|HelmChart)/.test(type);

const unanswered = ({ stack }: Resource): boolean =>
  /did not receive a response|failed to stabilize/.test(stack?.reason ?? '');

async function isDeleting(resource: Resource, context: DiagnosisContext): Promise<boolean> {
  if (CLUSTER_TYPES.includes(resource.type)) {
    return (await describeCluster(context.aws, context.refOf(resource).id))?.status === 'DELETING';
  }
  const own = await profileOf(resource, context);
  const profiles = own ? await fargateProfilesOf(context.aws, own.cluster) : [];
  return profiles.some(({ name, deleting }) => deleting && name === own?.name);
}

export const customResource: Kind = {
  name: KIND,
  summary:
    'Any other custom resource that fails or never answers: skipped in the retry, unless it stands for a cluster or profile',
  tiers: ['approval', 'wait', 'manual'],
  reads: [],
  prevention: 'Make a custom resource’s provider answer every Delete, and give the resource a short ServiceTimeout.',
  explains: (resource) => isOrdinary(resource) && (!standsForRealThing(resource) || unanswered(resource)),
  holders: {
    of: isOrdinary,
    find: async (resource, context) => {
      const real = standsForRealThing(resource);
      // A cluster takes a long time to delete, and one that refuses has its own blockers.
      const stuck = real
        ? hasFailed(resource) && unanswered(resource)
        : hasFailed(resource) || isHanging(resource, context);
      if (!stuck || (real && (await exists(resource, context)) === false)) return [];
      if (real && (await isDeleting(resource, context))) {
        const evidence = ['Its provider gave up waiting, but EKS is deleting it.'];
        return [{ kind: KIND, id: resource.id, label: resource.label, identities: [], tier: 'wait', evidence }];
      }
      const { reason, cdkPath } = resource.stack ?? {};
      const evidence = [
        hasFailed(resource)
          ? `AWS says: ${reason ?? 'nothing'}`
          : 'Its provider has not answered, and CloudFormation waits up to an hour.',
        ...(real ? [] : [`Whatever this ${resource.type} made may be left behind if it is skipped.`]),
        ...(cdkPath ? [`In the CDK app it is ${cdkPath}.`] : []),
      ];
      return [{ kind: KIND, ...skipping(resource), tier: 'approval', evidence }];
    },
  },
};
