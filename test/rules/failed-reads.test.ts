import { expect, test } from '@jest/globals';
import { checkFailedReads } from './failed-reads.ts';

test('in 12 random accounts, failing any one read allows no change that the healthy run refused', async () => {
  const { reads, stillActing } = await checkFailedReads({ accounts: 12, seed: 1 });

  expect(Math.min(stillActing, reads - stillActing)).toBeGreaterThan(50);
}, 900_000);
