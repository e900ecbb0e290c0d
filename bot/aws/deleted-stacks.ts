import pMap from 'p-map';
import type { Aws } from './aws.ts';
import { CLUSTER_TYPES } from './eks.ts';
import { readTree, type StackTree } from './stack-tree.ts';
import { describeStack, listResources, newestStacks } from './stacks.ts';

/** A cluster of a stack that goes unread stays unknown, which only makes its leftovers' tiers stricter. */
const MAX_STACKS_READ = 25;
const STACKS_AT_ONCE = 4;

/** The latest stack that was deleted since a time, and had a cluster of this name. */
export async function deletedStackWithCluster(aws: Aws, name: string, since: number): Promise<StackTree | undefined> {
  const recent = (await newestStacks(aws, 'deleted')).stacks
    .filter(({ DeletionTime }) => Number(DeletionTime) >= since)
    .toSorted((a, b) => Number(b.DeletionTime) - Number(a.DeletionTime))
    .slice(0, MAX_STACKS_READ);
  const hadCluster = async ({ StackId = '' }): Promise<string[]> =>
    (await listResources(aws, StackId)).some(
      ({ PhysicalResourceId, ResourceType = '' }) =>
        PhysicalResourceId === name && CLUSTER_TYPES.includes(ResourceType),
    )
      ? [StackId]
      : [];
  const [stackId] = (await pMap(recent, hadCluster, { concurrency: STACKS_AT_ONCE })).flat();
  const stack = stackId === undefined ? undefined : await describeStack(aws, stackId);
  return stack && readTree(aws, stack);
}
