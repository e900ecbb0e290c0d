import { expect, test } from '@jest/globals';
import { checkRandomAccounts } from './random-accounts.ts';

const accounts = Number(process.env.ACCOUNTS ?? 50);

test('in random accounts, nothing alive changes and everything abandoned that blocks goes', async () => {
  const { cleared, held } = await checkRandomAccounts({ accounts, seed: 1 });

  expect(Math.min(cleared, held)).toBeGreaterThan(accounts * 0.15);
}, 900_000);
