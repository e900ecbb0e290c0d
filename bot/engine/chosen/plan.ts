// Checks every chosen stack, in one reading of each region. It changes nothing, and no step is taken on it.
import pMap from 'p-map';
import type { Regions } from '../../aws/regions.ts';
import { readTree, type StackTree } from '../../aws/stack-tree.ts';
import { required } from '../../aws/required.ts';
import type { KnownStack } from '../../aws/stacks.ts';
import type { Choice } from '../../core/choice.ts';
import { emptyMemory, type Memory } from '../../core/memory.ts';
import { Order } from '../../core/order.ts';
import type { PlannedStack } from '../../core/teardown.ts';
import { diagnoseIn } from '../diagnose.ts';
import { findStack, placeOfArn } from '../resolve.ts';
import { deletionsIn } from '../retry/index.ts';
import { withCycles } from './cycle.ts';
import { declaredIn, heldBy, referencesAmong } from './dependencies.ts';
import { versionOf } from './version.ts';

const STACKS_AT_ONCE = 8;

export interface CheckedStack extends PlannedStack {
  tree: StackTree;
  version: string;
  memory: Memory;
}

export interface Teardown {
  /** In the order in which they go. */
  stacks: CheckedStack[];
  order: Order;
}

export async function planTeardown(
  reading: Regions,
  chosen: KnownStack[],
  choice: Choice,
  now: number,
  onChecked: (count: number) => void,
): Promise<Teardown> {
  const regionOf = (id: string) => reading.in(placeOfArn(id).region);
  const limit = { concurrency: STACKS_AT_ONCE };
  // A listing leaves out a stack's termination protection.
  const trees = await pMap(
    chosen,
    async ({ StackId: id }) => readTree(regionOf(id), await findStack(regionOf(id), id)),
    limit,
  );
  let checked = 0;
  const examine = async (tree: StackTree) => {
    const id = tree.root.StackId;
    const otherTrees = trees.filter((other) => other !== tree);
    const options = { actor: { type: 'user' as const, choseAt: now }, memory: emptyMemory(), now, otherTrees };
    const { diagnosis, remaining, memory } = await diagnoseIn(regionOf(id), { type: 'stack', id }, options);
    onChecked(++checked);
    return { id, tree, diagnosis, memory, ...deletionsIn(required(remaining, 'the stack’s resources')) };
  };
  const examined = await pMap(trees, examine, limit);

  const order = new Order();
  const cycles = examined.flatMap(({ diagnosis }) => heldBy(diagnosis)).filter((dependency) => !order.add(dependency));
  // What the account shows comes first. The rest gives way where it says otherwise.
  const existing = trees.filter(({ root }) => root.StackStatus !== 'DELETE_COMPLETE');
  const assembled = choice.assemblies.flatMap(({ stacks }) => stacks);
  for (const dependency of [...declaredIn(assembled, existing, reading.home.region), ...referencesAmong(existing)])
    order.add(dependency);

  const depths = order.depths(examined.map(({ id }) => id));
  const stacks = examined.map(({ id, diagnosis, ...rest }) => ({
    ...rest,
    diagnosis: withCycles(diagnosis, cycles),
    retained: rest.tree.members
      .filter(({ disposition, mayBeDeleted }) => disposition === 'kept' && !mayBeDeleted)
      .map(({ resource }) => resource),
    version: versionOf(rest.tree),
    after: order.before(id),
    stage: (depths.get(id) ?? 0) + 1,
  }));
  const byName = (a: CheckedStack, b: CheckedStack): number =>
    a.diagnosis.subject.name.localeCompare(b.diagnosis.subject.name, 'en', { numeric: true });
  return { stacks: stacks.toSorted((a, b) => a.stage - b.stage || byName(a, b)), order };
}
