// Whether what loses a load balancer or a stage is going to outlive that, given the stack that has it.
import { readTree, type StackTree } from '../../aws/stack-tree.ts';
import { describeStack } from '../../aws/stacks.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { identitiesOfInstance } from '../../blockers/eks/instance.ts';
import { LOGICAL_ID_TAG, STACK_TAG, type Tags } from '../../core/tags.ts';
import { whyStackMayStay } from '../chosen/still-going.ts';

/** It counts what made the resource, such as an Auto Scaling group, and a nested stack that is retained as a whole. */
function mayRetain({ stacks, members, gaps = [] }: StackTree, stackId: string, id: string, tags: Tags): boolean {
  if (gaps.length > 0 || stacks.every(({ StackId }) => StackId !== stackId)) return true;
  const ids = identitiesOfInstance(id, tags).map((identity) => identity.id);
  return members.some(
    ({ physicalId, disposition, resource: { stack } }) =>
      disposition === 'kept' &&
      (ids.includes(physicalId) || (stack.id === tags[STACK_TAG] && stack.logicalId === tags[LOGICAL_ID_TAG])),
  );
}

/** A stack that somebody is deleting, or has chosen to, may itself be waiting for this one. So it is not waited for. */
export async function staysWithStack(
  context: DiagnosisContext,
  stackId: string,
  id: string,
  tags: Tags = {},
): Promise<boolean> {
  const { aws, otherChosen } = context;
  const chosen = otherChosen.treeWith(stackId);
  if (chosen) return mayRetain(chosen, stackId, id, tags) || (await whyStackMayStay(stackId, context)) !== undefined;
  const root = await describeStack(aws, (await describeStack(aws, stackId))?.RootId ?? stackId);
  return !root?.StackStatus?.startsWith('DELETE_') || mayRetain(await readTree(aws, root), stackId, id, tags);
}
