// Whether a chosen stack is still set to go, for whatever counts on that before the stack's own check.
import type { Aws } from '../../aws/aws.ts';
import { readTree, type StackTree } from '../../aws/stack-tree.ts';
import { exportsOf, importerNames } from '../../aws/stacks.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { arnOf } from '../../resources/catalog.ts';
import { findStack, isBeingDeleted } from '../resolve.ts';
import { protectionOf } from '../subjects.ts';
import { isIndexedAsKept } from '../verify/tag-index.ts';
import { versionOf } from './version.ts';

/** A sentence, if the stack has been protected, updated or imported from since it was read as `earlier`. */
export async function whyStackMayStay(
  aws: Aws,
  earlier: StackTree,
  context: DiagnosisContext,
): Promise<string | undefined> {
  const tree = await readTree(aws, await findStack(aws, earlier.root.StackId));
  const { root, stacks, members } = tree;
  if (protectionOf(tree)) return protectionOf(tree);
  if (!isBeingDeleted(root) && versionOf(tree) !== versionOf(earlier))
    return `Stack ${root.StackName} has been updated.`;

  const chosen = [tree, ...(context.tree ? [context.tree] : []), ...context.otherChosen.trees].flatMap((one) =>
    one.stacks.filter(({ StackStatus }) => StackStatus !== 'DELETE_COMPLETE').map(({ StackName }) => StackName),
  );
  const importers = await Promise.all(stacks.flatMap(exportsOf).map((name) => importerNames(aws, name)));
  const stranger = importers.flat().find((name) => !chosen.includes(name));
  if (stranger) return `Stack ${stranger} imports from stack ${root.StackName}.`;

  for (const { disposition, physicalId: id, resource } of members) {
    const ref = { type: resource.type, id };
    if (
      disposition === 'pending' &&
      (await isIndexedAsKept({ aws }, { ...ref, arn: arnOf(ref, context.place), stack: resource.stack }))
    )
      return `Stack ${root.StackName} has ${resource.label}, which is to be kept.`;
  }
  return undefined;
}
