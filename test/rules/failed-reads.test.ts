import { expect, test } from '@jest/globals';
import { checkFailedReads } from './failed-reads.ts';

/** Each takes about ten times as long as one of the other property's. */
const accounts = Math.ceil(Number(process.env.ACCOUNTS ?? 50) / 10);

test('in random accounts, failing any one read allows no change that the healthy run refused', async () => {
  const { reads, stillActing } = await checkFailedReads({ accounts, seed: 1 });

  expect(Math.min(stillActing, reads - stillActing)).toBeGreaterThan(accounts);
}, 900_000);
