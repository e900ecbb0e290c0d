import { createHash } from 'node:crypto';
import type { StackTree } from '../../aws/stack-tree.ts';

/** Changes with any update of the stack, or of one that is nested in it. */
export function versionOf({ stacks, members }: StackTree): string {
  const state = [
    stacks.map(({ StackId, StackStatus, LastUpdatedTime }) => `${StackId} ${StackStatus} ${Number(LastUpdatedTime)}`),
    members.map(({ resource, physicalId, disposition }) => `${resource.stack.logicalId} ${physicalId} ${disposition}`),
  ];
  return createHash('sha256').update(state.flat().sort().join('\n')).digest('hex');
}
