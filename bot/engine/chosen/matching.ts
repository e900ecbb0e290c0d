// Finds the root stacks that patterns, assemblies and tags match.
import pMap from 'p-map';
import type { Aws } from '../../aws/aws.ts';
import type { Regions } from '../../aws/regions.ts';
import {
  describeAllStacks,
  describeStack,
  type KnownStack,
  newestStacks,
  wasDeleteCancelled,
} from '../../aws/stacks.ts';
import { tagsOf } from '../../aws/tags.ts';
import { type Choice, hasTags, matchesPattern, MAX_STACKS } from '../../core/choice.ts';
import { TargetError } from '../../core/target.ts';
import { DAY } from '../../core/time.ts';
import { listOf } from '../../core/words.ts';
import { callerAccount, placeOfArn } from '../resolve.ts';

/** CloudFormation lists deleted stacks without their tags, so each takes a call. */
const MAX_DELETED_READ = 100;
const STACKS_AT_ONCE = 4;

/** One part of a choice, in one region. */
interface Selector {
  region: string;
  matches: (name: string) => boolean;
}

export interface Matches {
  live: KnownStack[];
  /** The last stack of each name that no live stack has, if it was deleted in the last day. A run may have been interrupted. */
  deleted: KnownStack[];
  /** Those deleted before that, for a part of the choice that matches nothing else. */
  old: KnownStack[];
}

/** A name in another account must not lead to a namesake in this one. */
export async function checkAccounts(aws: Aws, { targets, assemblies }: Choice): Promise<void> {
  const placed = [
    ...targets.map(({ id, account }) => ({ what: id, account })),
    ...assemblies
      .flatMap(({ stacks }) => stacks)
      .map(({ name, account }) => ({ what: `The assembly’s stack ${name}`, account })),
  ].filter(({ account }) => account !== undefined);
  const caller = placed.length > 0 ? await callerAccount(aws) : undefined;
  const foreign = placed.find(({ account }) => account !== caller);
  if (foreign)
    throw new TargetError(`${foreign.what} is in account ${foreign.account}, but these credentials are for ${caller}.`);
}

export const isTagged = ({ Tags }: KnownStack, { tags }: Choice): boolean => hasTags(tagsOf(Tags), tags);

const rootsIn = async (aws: Aws): Promise<KnownStack[]> =>
  (await describeAllStacks(aws)).filter(({ ParentId, StackStatus }) => !ParentId && StackStatus !== 'DELETE_COMPLETE');

async function deletedIn(aws: Aws, { matches }: Selector, since: number): Promise<KnownStack[]> {
  const names = new Set((await rootsIn(aws)).map(({ StackName }) => StackName));
  const latest = (await newestStacks(aws, 'deleted')).stacks
    .filter(
      ({ ParentId, StackName = '', DeletionTime }) =>
        !ParentId && matches(StackName) && Number(DeletionTime ?? 0) >= since,
    )
    .toSorted((a, b) => Number(b.DeletionTime) - Number(a.DeletionTime))
    .filter(({ StackName = '' }) => !names.has(StackName) && names.add(StackName))
    .slice(0, MAX_DELETED_READ);
  const read = await pMap(latest, ({ StackId = '' }) => describeStack(aws, StackId), { concurrency: STACKS_AT_ONCE });
  return read.filter((stack) => stack !== undefined);
}

/** The parts of a choice that are no exact names, each with the words for it. */
function partsOf(choice: Choice, region: string): { words: string; selectors: Selector[] }[] {
  const { targets, patterns, assemblies } = choice;
  if (targets.length + patterns.length + assemblies.length === 0)
    return [{ words: 'any name', selectors: [{ region, matches: () => true }] }];
  return [
    ...patterns.map((pattern) => ({
      words: `the pattern ${pattern}`,
      selectors: [{ region, matches: (name: string) => matchesPattern(pattern, name) }],
    })),
    ...assemblies.map(({ directory, stacks }) => ({
      words: `the assembly in ${directory} (${listOf(stacks.map(({ name }) => name)) || 'no stacks'})`,
      selectors: stacks.map((stack) => ({
        region: stack.region ?? region,
        matches: (name: string) => name === stack.name,
      })),
    })),
  ];
}

export function describeTags({ tags }: Choice): string {
  const pairs = Object.entries(tags).map(([key, value]) => JSON.stringify(`${key}=${value}`));
  return pairs.length > 0 ? ` with the ${pairs.length > 1 ? 'tags' : 'tag'} ${listOf(pairs, Infinity)}` : '';
}

async function noMatch(regions: Regions, choice: Choice, words: string, selectors: Selector[]): Promise<TargetError> {
  const places = listOf([...new Set(selectors.map(({ region }) => region))], Infinity) || regions.home.region;
  const account = await callerAccount(regions.home);
  const listings = await Promise.all(selectors.map(({ region }) => newestStacks(regions.in(region), 'deleted')));
  const unread = listings.some(({ stacks }) => stacks.length > MAX_DELETED_READ)
    ? ' Only the latest deleted stacks were searched.'
    : '';
  return new TargetError(
    `No root stack in ${places} of account ${account} matches ${words}${describeTags(choice)}. Case matters.${unread}`,
  );
}

/** It throws if a part of the choice matches no stack at all. */
export async function matchingStacks(regions: Regions, choice: Choice, now: number): Promise<Matches> {
  const found = async (selectors: Selector[], find: (aws: Aws, selector: Selector) => Promise<KnownStack[]>) =>
    (await Promise.all(selectors.map((selector) => find(regions.in(selector.region), selector))))
      .flat()
      .filter((stack) => isTagged(stack, choice));
  const parts = partsOf(choice, regions.home.region).map(async ({ words, selectors }): Promise<Matches> => {
    const deletedAfter = (since: number) => found(selectors, (aws, selector) => deletedIn(aws, selector, since));
    const live = await found(selectors, async (aws, { matches }) =>
      (await rootsIn(aws)).filter(({ StackName }) => matches(StackName)),
    );
    const deleted = await deletedAfter(now - DAY);
    const old = live.length + deleted.length > 0 ? [] : await deletedAfter(-Infinity);
    if (live.length + deleted.length + old.length === 0) throw await noMatch(regions, choice, words, selectors);
    return { live, deleted, old };
  });
  const all = await Promise.all(parts);
  const ofAll = (which: keyof Matches): KnownStack[] => unique(all.flatMap((matches) => matches[which]));
  return { live: ofAll('live'), deleted: ofAll('deleted'), old: ofAll('old') };
}

export const unique = (stacks: KnownStack[]): KnownStack[] => [
  ...new Map(stacks.map((stack) => [stack.StackId, stack])).values(),
];

export function checkCount(count: number): void {
  if (count > MAX_STACKS) throw new TargetError(`That chooses ${count} stacks. Narrow it to at most ${MAX_STACKS}.`);
}

/** A stack that matched, and was not selected. */
export interface PassedOver {
  id: string;
  name: string;
  region: string;
  cancelled: boolean;
}

export const asPassedOver = (stack: KnownStack): PassedOver => ({
  id: stack.StackId,
  name: stack.StackName,
  region: placeOfArn(stack.StackId).region,
  cancelled: wasDeleteCancelled(stack),
});
