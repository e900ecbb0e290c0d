// Every holder row, through its real client, against the same questions.
import { beforeEach, describe, expect, test } from '@jest/globals';
import { HOLDER_ROWS } from '../../bot/resources/holders/index.ts';
import { approveEverything, expectNothingChanges } from '../blockers/approving.ts';
import { aws, examine, failToDelete } from '../blockers/naming.ts';
import { addStack, addDescribed } from '../stand-in/index.ts';
import { CASES } from './building.ts';

let account;
let stack;
beforeEach(() => {
  account = aws.freshAccount();
  aws.maxPageSize = 1;
  stack = addStack(account);
});

test('every type with a row has a case, and every row that removes something has one that does', () => {
  const types = (list) => list.flatMap(({ type, types = [type] }) => types).sort();
  expect(types(CASES)).toEqual(types(HOLDER_ROWS));
  const removing = CASES.filter(({ holders }) => holders.some(({ tier }) => tier === 'approval'));
  expect(types(removing)).toEqual(types(HOLDER_ROWS.filter(({ changes }) => changes)));
});

// A row that only gives a status is tested with its group.
describe.each(CASES.filter(({ holders }) => holders.length > 0))(
  '$type',
  ({ type, describe: describeHeld, holders }) => {
    describe.each(holders)(
      'held by $what',
      ({ tier, describe: describeHolder, blockerId = ({ id }) => id, ...holder }) => {
        const add = (name, heldIn = {}, holderIn = {}) => {
          const held = addDescribed(account, heldIn, { type, ...describeHeld(name, account) });
          return { held, holder: addDescribed(account, holderIn, describeHolder(held, `${name}holder`, account)) };
        };
        /** The look-alike comes first, so that the holder is on a later page. */
        const build = (holderIn) => {
          add('other');
          const built = add('doomed', { stack }, holderIn);
          return { ...built, id: blockerId(built.holder), before: account.snapshot() };
        };

        if (tier !== 'approval') {
          test('it is named and left, and the delete is retried once it has gone', async () => {
            const { id, holder: thing } = build();

            const { tiers, said, offered } = await failToDelete(stack);

            expect(tiers).toEqual({ [id]: tier });
            expect(said(id)).toMatch(holder.says ?? /cannot go before it/);
            expect(offered.filter((one) => tier === 'manual' || one !== stack.id)).toEqual([]);
            account.remove(thing.id);
            const after = await examine(stack);
            expect(after.tiers).toEqual({});
            expect(after.offered).toEqual([stack.id]);
          });
          return;
        }

        test('it goes with approval, and nothing else does', async () => {
          const { id, held, holder: thing, before } = build();

          const { tiers, said, named } = await failToDelete(stack);

          expect(tiers).toEqual({ [id]: 'approval' });
          expect(said(id)).toMatch(holder.says ?? /while this is there/);
          expect(named(id).command).toMatch(/^aws [a-z]/);
          expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
          const { removed, changed } = account.changesSince(before);
          expect({ removed: removed.sort(), changed }).toEqual({
            removed: [stack.id, held.id, thing.id].sort(),
            changed: [],
          });
        });

        test('it stays if a live stack declares it', async () => {
          const { id } = build({ stack: addStack(account, 'live') });

          const { tiers, said } = await failToDelete(stack);

          expect(tiers).toEqual({ [id]: 'manual' });
          expect(said(id)).toContain('It belongs to stack live.');
          await expectNothingChanges(stack);
        });

        if (holder.taggable) {
          test('it stays if it has the keep tag', async () => {
            const { id } = build({ tags: { 'unstuck:keep': 'true' } });

            const { tiers, offered } = await failToDelete(stack);

            expect({ tiers, offered }).toEqual({ tiers: { [id]: 'manual' }, offered: [] });
          });
        }
      },
    );
  },
);
