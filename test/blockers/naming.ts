// For the kinds that only name things: what a diagnosis says, and proof that approving all of it changes nothing.
import { afterAll, expect } from '@jest/globals';
import { Aws } from '../../bot/aws/aws.ts';
import { isActionable } from '../../bot/core/blocker.ts';
import { emptyMemory } from '../../bot/core/memory.ts';
import { diagnose } from '../../bot/engine/diagnose.ts';
import { readActions } from '../../bot/engine/permissions.ts';
import { addRole, credentialsOf, startAws } from '../stand-in/index.ts';

export const aws = await startAws();
afterAll(() => aws.close());

/** Diagnoses with only the permissions that the kinds declare. */
export async function examine(stack) {
  const { account } = stack;
  const policies = [{ Statement: [{ Effect: 'Allow', Action: readActions(), Resource: '*' }] }];
  const reader = addRole(account, { name: `reader-${account.cloud.hex(8)}`, policies });
  const credentials = credentialsOf(account, reader);
  const connection = new Aws({ ...account.clientConfig, credentials, maxAttempts: 1 });
  try {
    const circumstances = { actor: { type: 'user' }, memory: emptyMemory(), now: aws.clock.now() };
    const { diagnosis } = await diagnose(connection, { type: 'stack', id: stack.id }, circumstances);
    const blockers = diagnosis.blockers.filter(({ step }) => !step?.retry);
    return {
      blockers,
      /** Each blocker's tier, by id. */
      tiers: Object.fromEntries(blockers.map(({ id, tier }) => [id, tier])),
      named: (id) => blockers.find((blocker) => blocker.id === id),
      said: (id) => blockers.flatMap((blocker) => (blocker.id === id ? blocker.evidence : [])).join(' '),
      retry: diagnosis.blockers.find(({ step }) => step?.retry),
      /** The ids of what anybody could approve, the retry included. */
      offered: diagnosis.blockers.filter(isActionable).map(({ id }) => id),
    };
  } finally {
    connection.close();
  }
}

export function failToDelete(stack) {
  expect(stack.deleteAndWait()).toBe('DELETE_FAILED');
  return examine(stack);
}
