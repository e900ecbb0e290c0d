import pMap from 'p-map';
import type { Aws } from './aws.ts';
import { listResources, stackOwning, liveStackIds } from './stacks.ts';

export type OwnerLookup = (physicalId: string) => Promise<string | undefined>;

/** Up to this many ids are simply asked about one by one. */
const FEW = 50;
const STACKS_AT_ONCE = 5;

/**
 * Tells which stack has a physical id. CloudFormation answers only a few calls a second, so with more ids to ask
 * about than there are stacks, every stack is read once instead.
 */
export function ownerLookup(aws: Aws, expected: number): OwnerLookup {
  const oneByOne: OwnerLookup = (id) => stackOwning(aws, id);
  if (expected <= FEW) return oneByOne;

  async function choose(): Promise<OwnerLookup> {
    const stacks = await liveStackIds(aws);
    if (stacks.length > expected) return oneByOne;
    const owners = new Map<string | undefined, string>();
    const read = async (StackId: string): Promise<void> => {
      for (const { PhysicalResourceId } of await listResources(aws, StackId)) owners.set(PhysicalResourceId, StackId);
    };
    await pMap(stacks, read, { concurrency: STACKS_AT_ONCE });
    return (id) => Promise.resolve(owners.get(id));
  }

  let chosen: Promise<OwnerLookup> | undefined;
  return async (id) => (await (chosen ??= choose()))(id);
}
