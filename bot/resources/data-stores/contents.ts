// Whether a container is empty, and roughly what it holds, from one small page of its contents.
import { required } from '../../aws/required.ts';
import { count } from '../../core/words.ts';
import type { StoredData } from '../row.ts';

export const SAMPLE_SIZE = 100;

export interface Sample<Item> {
  items: Item[] | undefined;
  /** Whether another page follows. */
  more: boolean;
}

/** "3 images". A service that says zero may only be behind, so that is left unsaid. */
export const amountOf = (amount: number | undefined, noun: string, plural?: string): string | undefined =>
  amount ? count(amount, noun, plural) : undefined;

/** Null only if the listing is complete and empty. */
export function contentsOf<Item>(
  { items, more }: Sample<Item>,
  noun: [string, string?],
  timesOf: (item: Item) => (Date | undefined)[] = () => [],
): StoredData | null {
  const listed = required(items, 'the contents');
  const amount = amountOf(listed.length, ...noun);
  if (more) return { amount: amount && `at least ${amount}`, items: SAMPLE_SIZE + 1 };
  if (!amount) return null;
  const times = listed.flatMap(timesOf).map(Number).filter(Number.isFinite);
  return { amount, items: listed.length, lastUsedAt: times.length > 0 ? new Date(Math.max(...times)) : undefined };
}

/** The first page that has anything on it, or the last. AWS may give empty pages before the end. */
export async function sample<Page, Item>(
  pages: AsyncIterable<Page>,
  read: (page: Page) => [items: Item[] | undefined, token: string | undefined],
): Promise<Sample<Item>> {
  for await (const page of pages) {
    const [items, token] = read(page);
    if (items?.length !== 0 || !token) return { items, more: Boolean(token) };
  }
  throw new Error('AWS’s listing ended early');
}
