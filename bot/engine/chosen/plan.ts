// Checks every chosen stack, in one reading of each region. It changes nothing, and no step is taken on it.
import pMap from 'p-map';
import type { Regions } from '../../aws/regions.ts';
import { hasGone, readTree, type StackTree } from '../../aws/stack-tree.ts';
import { required } from '../../aws/required.ts';
import type { KnownStack } from '../../aws/stacks.ts';
import type { Choice } from '../../core/choice.ts';
import { emptyMemory, type Memory } from '../../core/memory.ts';
import { Order } from '../../core/order.ts';
import type { PlannedStack } from '../../core/teardown.ts';
import { diagnoseIn, type PlaceInTeardown } from '../diagnose.ts';
import { findStack, placeOfArn } from '../resolve.ts';
import { deletionsIn } from '../retry/index.ts';
import { droppedBy } from '../subjects.ts';
import { withCycles } from './cycle.ts';
import { declaredIn, heldBy, referencesAmong } from './dependencies.ts';
import { versionOf } from './version.ts';

const STACKS_AT_ONCE = 8;

interface ReadStack extends Pick<PlaceInTeardown, 'dropped'> {
  id: string;
  tree: StackTree;
}

export interface CheckedStack extends PlannedStack, ReadStack {
  memory: Memory;
}

export interface Teardown extends Pick<PlaceInTeardown, 'order' | 'versions'> {
  /** In the order in which they go. */
  stacks: CheckedStack[];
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
  const read = async ({ StackId: id }: KnownStack): Promise<ReadStack> => {
    // A listing leaves out a stack's termination protection.
    const tree = await readTree(regionOf(id), await findStack(regionOf(id), id));
    const dropped = (await droppedBy(regionOf(id), tree)).flatMap(({ toDelete }) => toDelete);
    return { id, tree, dropped };
  };
  const all = await pMap(chosen, read, limit);
  const trees = all.map(({ tree }) => tree);
  const order = new Order();
  const versions = new Map(all.map(({ id, tree }) => [id, versionOf(tree)]));
  const examine = async (stack: ReadStack) => {
    const { id, tree, dropped } = stack;
    const otherTrees = trees.filter((other) => other !== tree);
    const teardown = { otherTrees, order, versions, dropped };
    const options = { actor: { type: 'user' as const, choseAt: now }, memory: emptyMemory(), now, teardown };
    const { diagnosis, remaining, memory } = await diagnoseIn(regionOf(id), { type: 'stack', id }, options);
    return { ...stack, diagnosis, memory, ...deletionsIn(required(remaining, 'the stack’s resources')) };
  };
  let checked = 0;
  const first = await pMap(all, (stack) => examine(stack).finally(() => onChecked(++checked)), limit);

  const existing = trees.filter((tree) => !hasGone(tree));
  const references = referencesAmong(existing);
  const assembled = choice.assemblies.flatMap(({ stacks }) => stacks);
  const found = [
    ...declaredIn(assembled, existing, reading.home.region),
    ...first.flatMap(({ diagnosis }) => heldBy(diagnosis)),
    ...references,
  ];
  for (const dependency of found.toSorted((a, b) => Number(a.givesWay ?? false) - Number(b.givesWay ?? false)))
    order.add(dependency);

  // What a stack cannot wait for is judged anew. Nearly all of that has been read already.
  const waitsForLater = ({ id, diagnosis }: (typeof first)[number]): boolean =>
    heldBy(diagnosis).some((dependency) => dependency.givesWay && order.allAfter(id).includes(dependency.first));
  const examined = await pMap(first, (stack) => (waitsForLater(stack) ? examine(stack) : stack), limit);
  const needed = [
    ...examined.flatMap(({ diagnosis }) => heldBy(diagnosis)),
    ...references.filter(({ givesWay }) => !givesWay),
  ];
  const cycles = needed.filter((dependency) => !order.add(dependency));

  const depths = order.depths(examined.map(({ id }) => id));
  const stacks = examined.map((stack) => ({
    ...stack,
    diagnosis: withCycles(stack.diagnosis, cycles, 'Update one of the two so that it no longer uses the other.'),
    retained: stack.tree.members
      .filter(({ disposition, mayBeDeleted }) => disposition === 'kept' && !mayBeDeleted)
      .map(({ resource }) => resource),
    after: order.before(stack.id),
    stage: (depths.get(stack.id) ?? 0) + 1,
  }));
  const byName = (a: CheckedStack, b: CheckedStack): number =>
    a.diagnosis.subject.name.localeCompare(b.diagnosis.subject.name, 'en', { numeric: true });
  return { stacks: stacks.toSorted((a, b) => a.stage - b.stage || byName(a, b)), order, versions };
}
