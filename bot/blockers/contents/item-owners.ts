// Records, tables, indexes and saved queries can be resources of a stack in their own right.
import type { Aws } from '../../aws/aws.ts';
import { ownerLookup } from '../../aws/stack-index.ts';
import {
  type Claim,
  claimedBy,
  type ClaimSearch,
  foreignClaims,
  keptClaims,
  pendingClaims,
  searchClaims,
} from '../claims.ts';
import type { Finding } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';
import type { Item, ItemSource } from './item-source.ts';

export interface OwnerTypes<Thing> {
  kind: string;
  types: string[];
  made: (claim: Claim, thing: Thing) => Promise<boolean> | boolean;
  /** The physical ids to ask CloudFormation about, if there are too many stacks to read them all. */
  idsToAsk: (things: Thing[]) => string[];
}

/** For items whose `version` is the id by which CloudFormation knows them. */
export const BY_ID: Pick<OwnerTypes<Item>, 'made' | 'idsToAsk'> = {
  made: ({ member }, { version }) => member.physicalId === version,
  idsToAsk: (items) => items.flatMap(({ version }) => version ?? []),
};

/** CloudFormation names only one stack for an id, so asking it does not replace the search. */
async function suspectsFor(context: DiagnosisContext, types: string[], ids: string[]): Promise<ClaimSearch> {
  const { claims, unchecked } = await searchClaims(context, types);
  if (!unchecked) return { claims };
  const stackOf = ownerLookup(context.aws, { leaked: 0, others: ids.length });
  const owners = new Set(await Promise.all(ids.map((id) => stackOf(id))));
  const named = await foreignClaims(
    context,
    types,
    [...owners].filter((owner) => owner !== undefined),
  );
  return { claims: [...named, ...claims], unchecked };
}

/**
 * Leaves out what the stack has yet to delete itself. What it retains, or another stack owns, is a blocker of its own.
 * Only the rest, `unowned`, may be emptied. The offer must say what is `unchecked`.
 */
export async function splitByOwner<Thing extends Item>(
  context: DiagnosisContext,
  things: Thing[],
  { kind, types, made, idsToAsk }: OwnerTypes<Thing>,
) {
  const makerAmong = async (claims: Claim[], thing: Thing): Promise<Claim | undefined> => {
    for (const claim of claims) if (await made(claim, thing)) return claim;
    return undefined;
  };
  const owned: Finding[] = [];
  /** Gives the things that none of these claims made. */
  const setAsideOwned = async (claims: Claim[], some: Thing[]): Promise<Thing[]> => {
    const rest: Thing[] = [];
    for (const thing of some) {
      const claim = await makerAmong(claims, thing);
      const { noun, name, version } = thing;
      if (!claim) rest.push(thing);
      else if (claim.member.disposition === 'kept' || !context.isOwnStack(claim.member.resource.stack.id))
        owned.push({
          id: name,
          kind,
          scope: version,
          label: `${noun} ${name}`,
          ...(await claimedBy(claim)),
        });
    }
    return rest;
  };
  const others = await setAsideOwned([...keptClaims(context, types), ...pendingClaims(context, types)], things);
  const { claims = [], unchecked } = others.length > 0 ? await suspectsFor(context, types, idsToAsk(others)) : {};
  return { unowned: await setAsideOwned(claims, others), owned, unchecked };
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
