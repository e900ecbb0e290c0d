import assert from 'node:assert/strict';
import fc from 'fast-check';
import { emptyMemory } from '../../bot/core/memory.ts';
import * as build from '../stand-in/index.ts';
import { blueprints, stuckAccount } from './blueprints.ts';
import { runBot } from './bot.ts';

async function check(aws, blueprint, tally) {
  const { account, root, network, ids, held, hasWorkload, hasData, isStale, rescue } = stuckAccount(aws, blueprint);
  let memory = emptyMemory();
  const before = account.snapshot();
  const touched = (watched) => {
    const { removed, changed } = account.changesSince(before);
    return [...removed, ...changed].filter((id) => watched.includes(id));
  };
  const gone = (watched) => watched.filter((id) => before.has(id) && !account.exists(id));
  const run = async (consent) => {
    const result = await runBot(root, memory, consent);
    memory = result.memory;
    assert.deepEqual(touched(ids.alive), [], `Something alive changed, with ${consent} approved.`);
    return result;
  };

  if (rescue) {
    await run('nothing');
    rescue();
  }
  await run('nothing');
  assert.deepEqual(gone([...ids.approval, ...ids.data]), [], 'Something went unapproved.');
  if (rescue) assert.equal(root.status, 'DELETE_FAILED', 'A stack that was being rescued was retried unasked.');
  const needsNobody =
    ids.approval.length === 0 &&
    !hasData &&
    !blueprint.abandoned.includes('silent custom resource') &&
    !held &&
    !isStale &&
    !rescue;
  if (needsNobody) assert.equal(root.status, 'DELETE_COMPLETE', 'The stack needed nobody, and is not gone.');

  await run('steps');
  if (isStale)
    assert.deepEqual(gone(ids.data), [], 'Data that nobody had just asked to delete went with an ordinary approval.');
  const { outlook } = await run('data');
  if (hasWorkload && !blueprint.startsEarly)
    assert.deepEqual(touched([network.gateway]), [], 'A workload lost its gateway.');
  if (!held) {
    assert.deepEqual(
      [...ids.own, ...ids.unattended, ...ids.approval].filter(account.exists),
      [],
      'Something abandoned is left.',
    );
    assert.equal(outlook, 'finished');
  }
  tally[held ? 'held' : 'cleared']++;
}

/** Returns how many accounts were cleared, and how many were held by something alive. */
export async function checkRandomAccounts({ accounts, seed }) {
  const aws = await build.startAws();
  const tally = { cleared: 0, held: 0 };
  try {
    await fc.assert(
      fc.asyncProperty(blueprints, (blueprint) => check(aws, blueprint, tally)),
      { numRuns: accounts, seed, includeErrorInReport: true },
    );
  } finally {
    await aws.close();
  }
  return tally;
}
