import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Aws } from '../../bot/aws/aws.ts';
import { Graph } from '../../bot/core/graph.ts';
import { emptyMemory } from '../../bot/core/memory.ts';
import { planFor } from '../../bot/core/plan.ts';
import { approvalFor } from '../../bot/core/rules/approval.ts';
import { diagnose } from '../../bot/engine/diagnose.ts';
import * as build from '../stand-in/index.ts';
import { blueprints, stuckAccount } from './blueprints.ts';
import { approvalOf, BOT, runBot } from './bot.ts';

const FAULTS = [
  (call) => build.denied(call),
  (call) => build.throttled(call),
  () => build.timedOut(),
  (call, turn) => build.garbled(call, build.GARBLED_FORMS[turn % build.GARBLED_FORMS.length]),
];

const keyOf = ({ action, input }) => JSON.stringify([action, input]);

/** The steps that would be taken now, under each sort of consent, and the risks that their approver is shown. */
function takenIn(diagnosis, now) {
  return ['nothing', 'steps', 'data'].flatMap((consent) => {
    const { ready, skips } = planFor(diagnosis, [approvalOf(diagnosis, consent, now)], now);
    const steps = [...ready, ...(ready.some(({ step }) => step.retry) ? skips : [])];
    return steps.map(({ key, step }) => ({ consent, key, risks: step.risks ?? [] }));
  });
}

/** A retry that only waits its turn behind other steps is not refused. One that something still holds is. */
function refusalOf({ consent, key, risks }, healthy, now) {
  const blocker = healthy.blockers.find((one) => one.key === key);
  const approvals = [approvalOf(healthy, consent, now)];
  if (!blocker?.step) return 'it has no such step';
  if (blocker.tier !== 'auto' && !approvalFor(blocker, approvals, now)) return `it is ${blocker.tier}`;
  if (!(blocker.step.risks ?? []).every((risk) => risks.includes(risk))) return 'it has more risks';
  const holders = new Graph(healthy.blockers).prerequisitesOf(blocker).filter(({ step }) => !step?.skip);
  return holders.length > 0 && !blocker.step.skip ? `${holders[0].label} goes first` : undefined;
}

async function check(aws, { blueprint, passes, offset }, tally) {
  const { account, root } = stuckAccount(aws, blueprint);
  if (blueprint.startsEarly) aws.clock.advance(5 * build.MINUTE);
  const { memory } = await runBot(root, emptyMemory(), 'nothing', { passes });
  const reader = new Aws({ ...account.clientConfig, maxAttempts: 1 });
  const now = aws.clock.now();
  const read = async () =>
    (await diagnose(reader, { type: 'stack', id: root.id }, { actor: BOT, memory, now })).diagnosis;

  aws.calls.length = 0;
  const healthy = await read();
  for (const [index, failing] of [...new Set(aws.calls.map(keyOf))].sort().entries()) {
    const turn = index + offset;
    const lift = aws.before((call) => {
      if (keyOf(call) === failing) throw FAULTS[turn % FAULTS.length](call, Math.floor(turn / FAULTS.length));
    });
    // A diagnosis that fails outright allows nothing.
    const faulty = await read()
      .catch(() => undefined)
      .finally(lift);
    const taken = faulty ? takenIn(faulty, now) : [];
    for (const step of taken) {
      const refusal = refusalOf(step, healthy, now);
      assert.ok(
        !refusal,
        `Failing ${failing} allows "${step.key}" with ${step.consent} approved. Otherwise ${refusal}.`,
      );
    }
    tally.reads++;
    if (taken.length > 0) tally.stillActing++;
  }
  reader.close();
}

/** Returns how many reads were failed, and after how many of those some step was still allowed. */
export async function checkFailedReads({ accounts, seed }) {
  const aws = await build.startAws();
  const tally = { reads: 0, stillActing: 0 };
  const cases = fc.record({ blueprint: blueprints, passes: fc.constantFrom(0, 0, 1, 2), offset: fc.nat(100) });
  try {
    await fc.assert(
      fc.asyncProperty(cases, (one) => check(aws, one, tally)),
      { numRuns: accounts, seed, includeErrorInReport: true, endOnFailure: true },
    );
  } finally {
    await aws.close();
  }
  return tally;
}
