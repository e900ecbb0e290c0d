// What incidents tell each other of deleted clusters.
//
// Which stack deleted one: CloudFormation stops saying so once the stack has gone, and the CDK's custom cluster
// has no stack tag. So a stack's incident indexes its clusters in the table, and the stack's own records confirm it.
import type { Aws } from '../aws/aws.ts';
import { clustersIn } from '../aws/cluster-vpcs.ts';
import { Place } from '../aws/place.ts';
import { readTree } from '../aws/stack-tree.ts';
import { describeStack } from '../aws/stacks.ts';
import type { ClusterRecord } from '../core/cluster.ts';
import type { Memory } from '../core/memory.ts';
import type { Target } from '../core/target.ts';
import { MINUTE } from '../core/time.ts';
import { isBeingDeleted } from '../engine/resolve.ts';
import type { Store } from './ports/store.ts';
import type { IncidentAccess } from './reconcile-context.ts';
import type { Incident } from './state/incident.ts';

/** Between CloudTrail's clock and CloudFormation's. */
const CLOCK_SLACK = MINUTE;

export async function indexClusters(
  store: Pick<Store, 'indexCluster'>,
  context: IncidentAccess<'clusterIndexed'>,
): Promise<void> {
  const { target, memory, indexedClusters } = context.incident;
  if (target.type !== 'stack') return;
  for (const { name } of memory.clusters.filter(({ name }) => !indexedClusters.includes(name))) {
    await store.indexCluster(new Place(target.account, target.region).clusterArn(name), target);
    context.apply.clusterIndexed(name);
  }
}

/** The root stack that still had this cluster when DeleteCluster was called. A later cluster of the same name has none. */
export async function stackThatDeleted(
  store: Pick<Store, 'indexedStack'>,
  aws: Aws,
  clusterArn: string,
  { name, deleteSeenAt }: ClusterRecord,
): Promise<Required<Target> | undefined> {
  if (deleteSeenAt === undefined) return undefined;
  const stack = await store.indexedStack(clusterArn);
  const root = stack && (await describeStack(aws, stack.id));
  if (!root || !isBeingDeleted(root) || (root.CreationTime?.getTime() ?? Infinity) > deleteSeenAt) return undefined;
  const hadIt = clustersIn(await readTree(aws, root)).some(
    ({ physicalId, resource }) => physicalId === name && deleteSeenAt <= resource.stack.since + CLOCK_SLACK,
  );
  return hadIt ? stack : undefined;
}

/** Tells the other incidents of each cluster that this reading has found gone. Without its VPC, its name would claim too much. */
export async function shareDeletedClusters(
  store: Pick<Store, 'shareCluster'>,
  { target, memory: earlier }: Incident,
  { clusters }: Memory,
): Promise<void> {
  const isComplete = ({ deletedAt, vpcIds }: ClusterRecord): boolean => deletedAt !== undefined && vpcIds !== undefined;
  const isShared = ({ name, deletedAt }: ClusterRecord): boolean =>
    earlier.clusters.some((known) => known.name === name && known.deletedAt === deletedAt && isComplete(known));
  for (const cluster of clusters.filter((one) => isComplete(one) && !isShared(one)))
    await store.shareCluster(target, cluster);
}
