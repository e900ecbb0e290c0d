// Whether what loses a load balancer or a stage is going to outlive that, given the stack that has it.
import { lastDeleteRequest } from '../../aws/stack-history.ts';
import { readTree, type StackTree } from '../../aws/stack-tree.ts';
import { describeStack } from '../../aws/stacks.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { identitiesOfInstance } from '../../blockers/eks/instance.ts';
import { INTENT_LASTS } from '../../core/rules/permission.ts';
import { LOGICAL_ID_TAG, STACK_TAG, type Tags } from '../../core/tags.ts';
import type { Inspection } from '../../resources/row.ts';
import { protectionOf } from '../subjects.ts';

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

/** The tree that has this stack, if somebody's request to delete it still stands. */
async function treeBeingDeleted({ aws, now }: DiagnosisContext, stackId: string): Promise<StackTree | undefined> {
  const root = await describeStack(aws, (await describeStack(aws, stackId))?.RootId ?? stackId);
  if (!root?.StackStatus?.startsWith('DELETE_')) return undefined;
  const [tree, requestedAt = 0] = await Promise.all([readTree(aws, root), lastDeleteRequest(aws, root.StackId)]);
  return protectionOf(tree) || now - requestedAt > INTENT_LASTS ? undefined : tree;
}

/** A stack that somebody is deleting, or has chosen to, may itself be waiting for this one. So it is not waited for. */
export async function staysWithStack(
  context: DiagnosisContext,
  stackId: string,
  id: string,
  { tags = {}, protection }: Partial<Inspection> = {},
): Promise<boolean> {
  const { aws, otherChosen } = context;
  const chosen = otherChosen.treeWith(stackId);
  const tree = chosen ?? (await treeBeingDeleted(context, stackId));
  if (!tree || protection || mayRetain(tree, stackId, id, tags)) return true;
  return chosen !== undefined && (await otherChosen.whyMayStay(aws, chosen.root.StackId)) !== undefined;
}
