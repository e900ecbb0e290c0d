import type { Cluster } from '@aws-sdk/client-eks';
import { describeCluster } from '../../aws/eks.ts';
import type { DiagnosisContext } from '../context.ts';

export type ClusterState = { is: 'gone' } | { is: 'unknown'; why: string } | { is: 'there'; cluster: Cluster };

/** What has become of the cluster that a custom resource names. A failed look-up throws. */
export async function stateOf(name: string | undefined, context: DiagnosisContext): Promise<ClusterState> {
  if (name === undefined) return { is: 'unknown', why: 'The stack does not tell which cluster it is in.' };
  if ((await context.clusters.standingOf(name)) === 'gone') return { is: 'gone' };
  const cluster = await describeCluster(context.aws, name);
  if (!cluster) return { is: 'unknown', why: `EKS knows no cluster ${name}, and it was not this stack’s.` };

  const madeSince = (cluster.createdAt?.getTime() ?? 0) > (context.clusters.record(name)?.deletedAt ?? Infinity);
  return madeSince || (await context.clusters.isReplaced(name))
    ? { is: 'unknown', why: `The name ${name} now belongs to another cluster.` }
    : { is: 'there', cluster };
}
