import pMap from 'p-map';
import type { Aws } from '../../aws/aws.ts';
import { count } from '../../core/words.ts';
import type { RunContext } from '../kind.ts';

export interface Item {
  /** "object version". */
  noun: string;
  name: string;
  /** Tells apart items of one name. */
  version?: string;
  bytes?: number;
  writtenAt?: Date;
}

/** Things in a container that are listed and removed in one way. */
export interface ItemSource {
  pages: (aws: Aws) => AsyncIterable<Item[]>;
  /** Removes one batch, and throws if any of it stays. */
  remove: (aws: Aws, items: Item[]) => Promise<unknown>;
  batchSize: number;
}

/** S3 allows 3,500 deletes a second under one prefix, and a batch of 1,000 takes it about a second. */
const BATCHES_AT_ONCE = 4;
const REPORT_EVERY = 10_000;

export async function* itemsOf<Page>(pages: AsyncIterable<Page>, items: (page: Page) => Item[]): AsyncIterable<Item[]> {
  for await (const page of pages) yield items(page);
}

/** For the calls that answer 200 and list what they did not delete. */
export function refuseLeftovers(reasons: (string | undefined)[]): void {
  if (reasons.length > 0) throw new Error(`AWS refused to delete ${count(reasons.length, 'item')}: ${reasons[0]}`);
}

interface Listing {
  pages: number;
  first?: Item;
  stopped: boolean;
}

/** Lists the source once, removing as it goes. Only the batches under way are in memory. */
async function deleteListed(aws: Aws, source: ItemSource, outOfTime: () => boolean, removed: (amount: number) => void) {
  const result: Listing = { pages: 0, stopped: false };
  // The batches under way are awaited after a failure, so that nothing is deleted once the step has ended.
  const failures: unknown[] = [];
  async function* batches(): AsyncIterable<Item[]> {
    try {
      for await (const items of source.pages(aws)) {
        result.pages++;
        result.first ??= items[0];
        for (let start = 0; start < items.length; start += source.batchSize) {
          result.stopped = outOfTime();
          if (result.stopped || failures.length > 0) return;
          yield items.slice(start, start + source.batchSize);
        }
      }
    } catch (error) {
      failures.push(error);
    }
  }
  const remove = (batch: Item[]) =>
    source.remove(aws, batch).then(
      () => removed(batch.length),
      (error: unknown) => void failures.push(error),
    );
  await pMap(batches(), remove, { concurrency: BATCHES_AT_ONCE });
  if (failures.length > 0) throw failures[0];
  return result;
}

/** Empties the sources in order. It keeps no cursor: what is left is whatever a new listing shows. */
export async function empty(aws: Aws, sources: ItemSource[], runContext: RunContext): Promise<'unfinished' | void> {
  let total = 0;
  let reported = 0;
  const report = (): void => {
    if (total > reported) runContext.progress(`Deleted ${count(total, 'item')}.`);
    reported = total;
  };
  const removed = (amount: number): void => {
    total += amount;
    if (total - reported >= REPORT_EVERY) report();
  };

  try {
    for (const source of sources) {
      for (let earlier: Item | undefined; ;) {
        const { pages, first, stopped } = await deleteListed(aws, source, runContext.outOfTime, removed);
        if (stopped) return 'unfinished';
        // Deleting under a listing can cut it short or make it skip, so only a listing of one page is trusted.
        if (pages <= 1 || !first) break;
        if (first.name === earlier?.name && first.version === earlier.version) {
          throw new Error(`AWS still lists ${first.noun} ${first.name} after deleting it`);
        }
        earlier = first;
      }
    }
  } finally {
    report();
  }
}
