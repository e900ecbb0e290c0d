// Whether a chosen stack is still set to go, for whatever counts on that before the stack's own check.
import { type Aws, inRegion } from '../../aws/aws.ts';
import { required } from '../../aws/required.ts';
import { hasGone, readTree, type StackTree } from '../../aws/stack-tree.ts';
import { describeStack, exportsOf, importerNames } from '../../aws/stacks.ts';
import { DiagnosisContext } from '../../blockers/context.ts';
import { realResourceOf } from '../../blockers/stack/existence.ts';
import { inspect } from '../../resources/index.ts';
import { findStack, isBeingDeleted, placeOfArn } from '../resolve.ts';
import { protectionOf } from '../subjects.ts';
import { nameIn } from '../verify/owner.ts';
import { factsWithoutRow, factsWithRow } from '../verify/stack-resource.ts';
import { versionOf } from './version.ts';

/** A sentence, if there is a reason. */
type Why = Promise<string | undefined>;

const firstOf = async (reasons: Why[]): Why => (await Promise.all(reasons)).find(Boolean);

/** An importer goes if somebody is deleting it, or if the plan has it before this stack. */
async function whyImportStays(aws: Aws, { root }: StackTree, name: string, { otherChosen }: DiagnosisContext): Why {
  const importer = await describeStack(aws, name);
  const rootId = importer?.RootId ?? importer?.StackId;
  if (rootId === undefined || rootId === root.StackId) return undefined;
  if (otherChosen.teardown.order.allBefore(root.StackId).has(rootId)) return undefined;
  const isGoing = (await describeStack(aws, rootId))?.StackStatus === 'DELETE_IN_PROGRESS';
  return isGoing ? undefined : `Stack ${name} imports from stack ${root.StackName}.`;
}

/** Whether the stack has been protected, updated or imported from since the plan. It takes few calls. */
export async function whyStackDiffersFromPlan(aws: Aws, stackId: string, context: DiagnosisContext): Why {
  const tree = await readTree(aws, await findStack(aws, stackId));
  const { root, stacks } = tree;
  if (protectionOf(tree)) return protectionOf(tree);
  if (!isBeingDeleted(root) && versionOf(tree) !== context.otherChosen.teardown.versions.get(stackId))
    return `Stack ${root.StackName} has been updated.`;
  const importers = await Promise.all(stacks.flatMap(exportsOf).map((name) => importerNames(aws, name)));
  return firstOf([...new Set(importers.flat())].map((name) => whyImportStays(aws, tree, name, context)));
}

async function whyResourceStays(aws: Aws, stackId: string, outer: DiagnosisContext): Why {
  const tree = await readTree(aws, await findStack(aws, stackId));
  const toDelete = tree.members.filter(({ mayBeDeleted }) => mayBeDeleted).map(({ resource }) => resource);
  const context = new DiagnosisContext({ ...outer, aws, place: placeOfArn(stackId), tree, toDelete });
  return firstOf(
    toDelete.map(async (resource) => {
      const ref = await realResourceOf(resource, context);
      const found = await inspect(aws, ref, context.place);
      if (found === 'not-found') return undefined;
      const { protection } = await (found === 'no-row'
        ? factsWithoutRow(context, resource, ref)
        : factsWithRow(context, resource, ref, found));
      if (!protection.known) return protection.why;
      return protection.value ? `Stack ${tree.root.StackName} has ${resource.label}, which is protected.` : undefined;
    }),
  );
}

function whyItselfMayStay(stackId: string, context: DiagnosisContext): Why {
  const earlier = context.otherChosen.teardown.otherTrees.find(({ root }) => root.StackId === stackId);
  if (!earlier) return Promise.resolve(`Stack ${nameIn(stackId)} has been left.`);
  if (hasGone(earlier)) return Promise.resolve(undefined);
  return inRegion(
    context.aws,
    placeOfArn(stackId).region,
    async (aws) => (await whyStackDiffersFromPlan(aws, stackId, context)) ?? whyResourceStays(aws, stackId, context),
  );
}

const reasons = new WeakMap<DiagnosisContext, Map<string, Why>>();

/** Another chosen stack stays if it has changed, has a protected resource, or has to go after a stack that stays. */
export function whyStackMayStay(stackId: string, context: DiagnosisContext): Why {
  const { otherChosen, subject } = context;
  const { StackId: rootId } = required(otherChosen.treeWith(stackId), 'the stack').root;
  // While the plan is made, every stack gets its own check before any is touched.
  if (!otherChosen.teardown.isConfirmed) return Promise.resolve(undefined);
  const known = reasons.get(context) ?? new Map<string, Why>();
  reasons.set(context, known);
  const ids = [rootId, ...otherChosen.teardown.order.allBefore(rootId)].filter((id) => id !== subject.id);
  for (const id of ids) if (!known.has(id)) known.set(id, whyItselfMayStay(id, context));
  return firstOf(ids.flatMap((id) => known.get(id) ?? []));
}
