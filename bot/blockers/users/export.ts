import type { Aws } from '../../aws/aws.ts';
import { readTree } from '../../aws/stack-tree.ts';
import {
  describeStack,
  exportsOf,
  importerNames,
  type KnownStack,
  listResources,
  STACK_TYPE,
} from '../../aws/stacks.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { listOf } from '../../core/words.ts';
import { awsCommand, type Finding, type Kind, ofType } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';

/** Each stack that is followed costs a call per export. Direct importers are named however many there are. */
const MAX_STACKS_FOLLOWED = 25;

interface Importer {
  name: string;
  stackId: string;
  /** The stack that a person would delete: a nested importer goes with its root. */
  root: KnownStack;
  exporter: string;
  exports: string[];
}

/** A nested stack goes with its root, unless the root is being deleted and retains it. */
async function rootOf(aws: Aws, stack: KnownStack): Promise<KnownStack | undefined> {
  const root = stack.RootId ? await describeStack(aws, stack.RootId) : stack;
  if (root === stack || root?.StackStatus !== 'DELETE_IN_PROGRESS') return root;
  return (await readTree(aws, root)).stacks.some(({ StackId }) => StackId === stack.StackId) ? root : stack;
}

export async function importersOf(aws: Aws, exporter: KnownStack): Promise<Importer[]> {
  const exports = exportsOf(exporter);
  const namesByExport = await Promise.all(exports.map((name) => importerNames(aws, name)));
  const importers = [...new Set(namesByExport.flat())].map(async (name) => {
    const stack = await describeStack(aws, name);
    const root = stack && (await rootOf(aws, stack));
    const imported = exports.filter((_, index) => namesByExport[index]?.includes(name));
    return stack && root
      ? [{ name, stackId: stack.StackId, root, exporter: exporter.StackName, exports: imported }]
      : [];
  });
  return (await Promise.all(importers)).flat();
}

/** The importers of a stack and of the stacks nested in it. */
async function importersOfTree(aws: Aws, stackId: string): Promise<Importer[]> {
  const [stack, resources] = await Promise.all([describeStack(aws, stackId), listResources(aws, stackId)]);
  const children = resources.flatMap((row) => (row.ResourceType === STACK_TYPE && row.PhysicalResourceId) || []);
  const nested = children.map((child) => importersOfTree(aws, child));
  return (await Promise.all([stack ? importersOf(aws, stack) : [], ...nested])).flat();
}

/** Every importer, direct or not, each after those that import from it. */
async function inDeletionOrder(
  { aws, otherChosen }: DiagnosisContext,
  exporter: KnownStack,
): Promise<{ order: Importer[]; complete: boolean }> {
  const ownRoot = exporter.RootId ?? exporter.StackId;
  const followed = new Set<string>();
  const order = new Map<string, Importer>();
  const visit = async (importers: Importer[], exportingRoot: string): Promise<void> => {
    for (const importer of importers) {
      const rootId = importer.root.StackId;
      if (rootId === ownRoot || rootId === exportingRoot) continue;
      // A chosen stack has a diagnosis of its own.
      if (!otherChosen.treeWith(rootId) && !followed.has(rootId) && followed.add(rootId).size <= MAX_STACKS_FOLLOWED) {
        await visit(await importersOfTree(aws, rootId), rootId);
      }
      // A stack that imports directly as well is reported for that.
      if (!order.has(importer.name) || exportingRoot === ownRoot) order.set(importer.name, importer);
    }
  };
  await visit(await importersOf(aws, exporter), ownRoot);
  return { order: [...order.values()], complete: followed.size <= MAX_STACKS_FOLLOWED };
}

async function find(resource: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const known = context.tree?.stacks.find(({ StackId }) => StackId === resource.id);
  const exporter = known ?? (await describeStack(context.aws, resource.id));
  if (!exporter || exporter.StackStatus === 'DELETE_COMPLETE') return [];
  const { order, complete } = await inDeletionOrder(context, exporter);
  const roots = [...new Set(order.map(({ root }) => root.StackName))];
  const advice = [
    `Remove the import, or delete in this order: ${[...roots, context.subject.name].join(', then ')}.`,
    ...(complete ? [] : [`Only the first ${MAX_STACKS_FOLLOWED} stacks were checked for importers of their own.`]),
  ];

  return order.map(({ name, stackId, root, exporter, exports }, index) => {
    const deleting = root.StackStatus === 'DELETE_IN_PROGRESS';
    return {
      id: name,
      kind: 'export-in-use',
      label: `stack ${name}`,
      tier: deleting ? 'wait' : 'manual',
      evidence: [
        `It imports ${listOf(exports)} from stack ${exporter}.`,
        ...(root.StackName === name ? [] : [`It is nested in stack ${root.StackName}.`]),
        ...(deleting ? ['It is being deleted.'] : []),
        ...(index === 0 ? advice : []),
      ],
      identities: [{ type: STACK_TYPE, id: stackId }],
      link: context.place.stackLink(root.StackId),
      command: deleting
        ? undefined
        : awsCommand(context, 'cloudformation', 'delete-stack', '--stack-name', root.StackId),
    };
  });
}

export const exportInUse: Kind = {
  name: 'export-in-use',
  summary: 'A stack that imports one of the stack’s exports, with the order in which to delete the importers',
  tiers: ['wait', 'manual'],
  reads: ['cloudformation:ListImports'],
  prevention: 'Delete or update the importing stacks first, or share values through SSM parameters.',
  holders: { of: ofType(STACK_TYPE), find },
  explains: ({ type, stack }) => type === STACK_TYPE && /export .* as it is in use by/i.test(stack?.reason ?? ''),
};
