// A retry is a delete of everything that the stack has yet to delete.
import { type CheckedResource, valueOf } from './facts.ts';
import { dateOf } from './time.ts';
import { count, listOf } from './words.ts';

export interface Retry {
  /** It is no retry, but the first delete of a live stack that a person has chosen. The same rules judge it. */
  isFirst?: boolean;
  /** It is the request of a person who has chosen the stack, which is live or has failed before. */
  isRequest?: boolean;
  /** The failed resources and their stacks, or all that a chosen stack has: nothing may hold these. */
  needsFree: string[];
  /** The failures that Unstuck does not know, and whether each has outlasted one of its retries unchanged. */
  unrecognised: { id: string; label: string; isRepeated: boolean }[];
  hasServiceRole: boolean;
  onlyNetworkingLeft: boolean;
  /** Every resource that still exists and that it would delete, apart from the stacks themselves. */
  wouldDelete: CheckedResource[];
  /** The labels of the clusters among them. */
  clusters: string[];
}

export const dataStoresIn = (checked: CheckedResource[]): CheckedResource[] =>
  checked.filter(({ effect, facts }) => effect === 'deleted' && valueOf(facts.dataStore));

/** "DynamoDB table orders (4,000,000 items, last used on 2026-03-01)". */
export function describeDataStore({ label, facts }: CheckedResource): string {
  const { amount, lastUsedAt } = valueOf(facts.dataStore) ?? {};
  const details = [amount, lastUsedAt && `last used on ${dateOf(lastUsedAt)}`].filter(Boolean);
  return details.length > 0 ? `${label} (${details.join(', ')})` : label;
}

export type Deletions = Pick<Retry, 'wouldDelete' | 'clusters'>;

/** Names each data store and cluster, and counts the rest. */
export function listDeletions({ wouldDelete, clusters }: Deletions): string {
  const named = [...dataStoresIn(wouldDelete).map(describeDataStore), ...clusters];
  const others = wouldDelete.length - named.length;
  const rest = others > 0 ? [count(others, named.length > 0 ? 'other resource' : 'resource')] : [];
  return listOf([...named, ...rest], Infinity);
}

export function describeDeletions(retry: Retry): string {
  const actor = retry.isFirst ? 'CloudFormation' : 'The retry';
  return retry.wouldDelete.length === 0
    ? `${actor} has no resource left to delete.`
    : `${actor} deletes ${listDeletions(retry)}.`;
}

const ITEM_STEPS = [10, 100];

/**
 * An approval covers a retry only with the data stores that were shown, and ends if a container fills up. A retry with
 * none has no risks, so an approval from a release that did not look for data stores covers only such a retry.
 */
export const risksOfRetry = ({ wouldDelete, unrecognised }: Retry, destroysData: boolean): string[] => [
  ...unrecognised.map(({ id }) => `retries ${id}, whose failure is not recognised`),
  ...dataStoresIn(wouldDelete).flatMap(({ ref, facts }) => {
    const risk = `${destroysData ? 'destroys' : 'deletes'} ${ref.type} ${ref.id}`;
    const passed = ITEM_STEPS.filter((step) => (valueOf(facts.dataStore)?.items ?? 0) > step);
    return [risk, ...passed.map((step) => `${risk} with over ${step} items`)];
  }),
];
