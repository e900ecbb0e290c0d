// Records, tables, indexes and saved queries can be resources of a stack in their own right.
import type { Aws } from '../../aws/aws.ts';
import { type Claim, claimedBy, type ClaimSearch, keptClaims, pendingClaims, searchClaims } from '../claims.ts';
import type { Finding } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';
import type { Item, ItemSource } from './item-source.ts';

export interface OwnerTypes<Thing> {
  kind: string;
  types: string[];
  made: (claim: Claim, thing: Thing) => Promise<boolean> | boolean;
}

/** For items whose `version` is the id by which CloudFormation knows them. */
export const madeById = ({ member }: Claim, { version }: Item): boolean => member.physicalId === version;

/**
 * Leaves out what the stack has yet to delete itself. What it retains, or another stack owns, is a blocker of its own.
 * Only the rest, `unowned`, may be emptied. The offer must say what is `unchecked`.
 */
export async function splitByOwner<Thing extends Item>(
  context: DiagnosisContext,
  things: Thing[],
  { kind, types, made }: OwnerTypes<Thing>,
) {
  const makerAmong = async (claims: Claim[], thing: Thing): Promise<Claim | undefined> => {
    for (const claim of claims) if (await made(claim, thing)) return claim;
    return undefined;
  };
  const [pending, kept] = [pendingClaims(context, types), keptClaims(context, types)];
  let foreign: ClaimSearch | undefined;
  const unowned: Thing[] = [];
  const owned: Finding[] = [];
  for (const thing of things) {
    const keeper = await makerAmong(kept, thing);
    if (!keeper && (await makerAmong(pending, thing))) continue;
    const claim = keeper ?? (await makerAmong((foreign ??= await searchClaims(context, types)).claims, thing));
    const { noun, name, version } = thing;
    if (claim)
      owned.push({
        id: name,
        kind,
        scope: version,
        label: `${noun} ${name}`,
        identities: [],
        ...(await claimedBy(claim)),
      });
    else unowned.push(thing);
  }
  return { unowned, owned, unchecked: foreign?.unchecked };
}

export async function everyItem(aws: Aws, source: ItemSource): Promise<Item[]> {
  const all: Item[] = [];
  for await (const items of source.pages(aws)) all.push(...items);
  return all;
}

/** The source, cut down to the items that the diagnosis found unowned. Nobody has asked who owns a newer one. */
export function only(unowned: Item[], source: ItemSource): ItemSource {
  const keyOf = ({ name, version }: Item): string => `${name}\n${version}`;
  const keys = new Set(unowned.map(keyOf));
  return {
    ...source,
    async *pages(aws) {
      for await (const items of source.pages(aws)) yield items.filter((item) => keys.has(keyOf(item)));
    },
  };
}
