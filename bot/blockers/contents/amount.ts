import { hash } from 'node:crypto';
import type { Aws } from '../../aws/aws.ts';
import { DAY, minuteOf } from '../../core/time.ts';
import { count, listOf } from '../../core/words.ts';
import type { Item, ItemSource } from './item-source.ts';

export interface Amount {
  byNoun: Map<string, number>;
  items: number;
  bytes: number;
  /** When the newest of the counted items was written, if AWS tells. */
  newest?: number;
  /** The count stopped before the end. */
  partial: boolean;
}

/** Five calls to S3, in every diagnosis. */
const MAX_COUNTED = 5000;
const UNITS = ['bytes', 'kB', 'MB', 'GB', 'TB', 'PB'];
const ITEM_STEPS = [10, 100, 1000];
const IDLE_DAYS = [1, 30];
/** An approval stores its risks, so it names only so many items. */
const MAX_NAMED = 200;
const BYTE_STEPS = [1e7, 1e9, 1e10, 1e11, 1e12];

export function amountOf(items: Item[], partial = false): Amount {
  const byNoun = new Map<string, number>();
  for (const { noun } of items) byNoun.set(noun, (byNoun.get(noun) ?? 0) + 1);
  const bytes = items.reduce((sum, { bytes = 0 }) => sum + bytes, 0);
  const newest = items.reduce((latest, { writtenAt }) => Math.max(latest, writtenAt?.getTime() ?? 0), 0);
  return { byNoun, items: items.length, bytes, newest: newest || undefined, partial };
}

export async function measure(aws: Aws, sources: ItemSource[]): Promise<Amount> {
  const counted: Item[] = [];
  for (const source of sources) {
    for await (const items of source.pages(aws)) {
      counted.push(...items);
      if (counted.length >= MAX_COUNTED) return amountOf(counted, true);
    }
  }
  return amountOf(counted);
}

function size(bytes: number): string {
  if (bytes < 1000) return count(bytes, 'byte');
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), UNITS.length - 1);
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${UNITS[power]}`;
}

/** "20 object versions and 1 delete marker (3.2 MB)". */
export function inWords({ byNoun, bytes, partial }: Amount): string {
  const plural = (noun: string) => noun.replace(/x$/, 'xe').replace(/y$/, 'ie') + 's';
  const counts = listOf([...byNoun].map(([noun, amount]) => count(amount, noun, plural(noun))));
  const counted = bytes > 0 ? `${counts} (${size(bytes)})` : counts;
  return partial ? `at least ${counted}, and possibly far more` : counted;
}

export function lastWrite({ newest, partial }: Amount): string {
  if (newest === undefined) return 'AWS does not tell when it was last written to.';
  return `The newest item${partial ? ' of those counted' : ''} was written on ${minuteOf(newest)}.`;
}

/**
 * Every step on the scale that the amount may have passed. A growing amount gains risks, which ends its approval; a
 * shrinking one only loses them. An idle container that is written to again gains one too.
 */
export function risksOf({ items, bytes, newest = 0, partial }: Amount, now: number): string[] {
  const recent = IDLE_DAYS.filter((days) => partial || now - newest < days * DAY);
  return [
    ...ITEM_STEPS.filter((step) => partial || items > step).map((step) => `may destroy over ${count(step, 'item')}`),
    ...BYTE_STEPS.filter((step) => partial || bytes > step).map((step) => `may destroy over ${size(step)}`),
    ...recent.map((days) => `may destroy what was written in the last ${count(days, 'day')}`),
    ...(partial ? ['may destroy more than was counted'] : []),
  ];
}

/** For items that are each something by themselves, such as records: a new or changed one needs a new approval. */
export const risksOfEach = (items: Item[]): string[] =>
  items.length > MAX_NAMED
    ? [`may destroy over ${count(MAX_NAMED, 'item')}`]
    : items.map((item) => `destroys ${hash('sha1', JSON.stringify(item)).slice(0, 12)}`);
