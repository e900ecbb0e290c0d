import pMap from 'p-map';
import type { Aws } from './aws.ts';
import { listResources, newestStacks, stackOwning } from './stacks.ts';

/** `isNeverDeclared` is for what only Lambda or the VPC CNI makes. */
export type OwnerLookup = (physicalId: string, isNeverDeclared?: boolean) => Promise<string | undefined>;

/** Up to this many ids are simply asked about one by one. */
const FEW = 50;
/** What no template declares needs no look-up. A few cost little, and are asked about all the same. */
const FEW_LEAKED = 10;
const STACKS_AT_ONCE = 5;

/** Tells which stack has a physical id, given how many leaked interfaces and other things are to be asked about. */
export function ownerLookup(aws: Aws, { leaked, others }: { leaked: number; others: number }): OwnerLookup {
  const stackOf = lookupFor(aws, others);
  return (id, isNeverDeclared) => (isNeverDeclared && leaked > FEW_LEAKED ? Promise.resolve(undefined) : stackOf(id));
}

/** CloudFormation answers only a few calls a second, so with more ids than stacks, every stack is read once instead. */
function lookupFor(aws: Aws, expected: number): OwnerLookup {
  const oneByOne: OwnerLookup = (id) => stackOwning(aws, id);
  if (expected <= FEW) return oneByOne;

  async function choose(): Promise<OwnerLookup> {
    const { stacks, complete } = await newestStacks(aws, 'live');
    if (!complete || stacks.length > expected) return oneByOne;
    const owners = new Map<string | undefined, string>();
    const read = async ({ StackId = '' }): Promise<void> => {
      for (const { PhysicalResourceId, ResourceStatus } of await listResources(aws, StackId))
        if (ResourceStatus !== 'DELETE_COMPLETE') owners.set(PhysicalResourceId, StackId);
    };
    await pMap(stacks, read, { concurrency: STACKS_AT_ONCE });
    return (id) => Promise.resolve(owners.get(id));
  }

  let chosen: Promise<OwnerLookup> | undefined;
  return async (id) => (await (chosen ??= choose()))(id);
}
