// Deletes the stacks of a confirmed plan, each as soon as those before it have gone.
import { required } from '../aws/required.ts';
import { hasGone, type StackTree } from '../aws/stack-tree.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import type { Dependency } from '../core/order.ts';
import { type Approval, approvalFor } from '../core/rules/approval.ts';
import { stepsOf } from '../core/teardown.ts';
import { namesAmong } from '../core/verdict.ts';
import { listOf } from '../core/words.ts';
import { withCycles } from '../engine/chosen/cycle.ts';
import { heldBy } from '../engine/chosen/dependencies.ts';
import type { CheckedStack, Teardown } from '../engine/chosen/plan.ts';
import { nameIn } from '../engine/verify/owner.ts';
import { approvalOf, type Consents } from './consent.ts';
import { authorityFor, type ConfirmedTeardown } from './delete-authority.ts';
import type { TargetProgress } from './progress.ts';
import type { Run } from './run.ts';
import { type Chosen, type Outcome, seeThrough, type TargetState } from './see-through.ts';

export interface Confirmation {
  at: number;
  consents: Consents;
}

interface Entry {
  id: string;
  name: string;
  planned: CheckedStack;
  state: TargetState;
  display: TargetProgress;
  /** Whether it was deleted. What it left may still be being cleared. */
  isGone: Promise<boolean>;
  settle: (isGone: boolean) => void;
}

/** The plan's order may have been only the better one, and a new plan would give it up. */
const NEW_CYCLE_ADVICE = 'That was not so when the plan was made. Run the same command again for a new plan.';

function entryFor(planned: CheckedStack, state: TargetState, name: string, { progress }: Run): Entry {
  const { id } = planned.diagnosis.subject;
  let settle: Entry['settle'] = () => undefined;
  const isGone = new Promise<boolean>((resolve) => (settle = resolve));
  return { id, name, planned, state, display: progress.add(name), isGone, settle };
}

export async function deleteAll(
  run: Run,
  teardown: Teardown,
  stacks: { planned: CheckedStack; state: TargetState }[],
  { at, consents }: Confirmation,
): Promise<void> {
  const { order } = teardown;
  const nameOf = namesAmong(stacks.map(({ planned }) => planned.diagnosis));
  const entries = new Map(
    stacks.map(({ planned, state }) => [
      planned.diagnosis.subject.id,
      entryFor(planned, state, nameOf(planned.diagnosis), run),
    ]),
  );
  /** The stacks that have gone, or are still expected to. What any other has is judged as a stranger's. */
  const trees = new Map<string, StackTree>([...entries.values()].map(({ id, planned }) => [id, planned.tree]));

  const isDeleted = ({ id }: Entry): boolean => {
    const tree = trees.get(id);
    return tree !== undefined && hasGone(tree);
  };

  const awaitStacks = async ({ display }: Entry, dependencies: Dependency[]): Promise<boolean> => {
    const ids = [...new Set(dependencies.map(({ first }) => first))];
    display.enter('waiting for others', `after ${listOf(ids.map(nameIn), 2)}`);
    const outcomes = ids.flatMap((id) => entries.get(id)?.isGone ?? []);
    // One that stays is enough to know, and other stacks must stop counting on this one then.
    const areGone = await new Promise<boolean>((resolve) => {
      for (const outcome of outcomes) void outcome.then((isGone) => isGone || resolve(false));
      void Promise.all(outcomes).then((all) => resolve(all.every(Boolean)));
    });
    display.enter('under way', 'Checking.');
    return areGone;
  };

  /** A step may come up with another stack than the one that the plan showed it with. A name is unique only in its region. */
  const planApproval = (region: string): Approval =>
    approvalOf(
      stacks.flatMap(({ planned }) => (planned.diagnosis.subject.region === region ? stepsOf(planned) : [])),
      at,
    );

  const confirmed: ConfirmedTeardown = {
    ...teardown,
    confirmedAt: at,
    trees,
    now: () => run.terminal.now(),
    memoryOf: (id) => required(entries.get(id), 'the stack').state.memory,
    hasConsent: (step, region) =>
      consents.approveUnseen(step) || approvalFor(step, [planApproval(region)], run.terminal.now()) !== undefined,
  };

  const chosenFor = (entry: Entry): Chosen => ({
    approvals: [planApproval(entry.planned.diagnosis.subject.region)],
    authority: () => authorityFor(entry.planned, confirmed),
    onReading({ tree }) {
      if (tree) trees.set(entry.id, tree);
      if (!isDeleted(entry)) return;
      order.remove(entry.id);
      entry.settle(true);
    },
    async awaitOthers(diagnosis: Diagnosis) {
      const dependencies = heldBy(diagnosis);
      // No stack waits for one that has gone.
      const cycles = isDeleted(entry) ? [] : dependencies.filter((one) => !order.add(one));
      if (cycles.length > 0) entry.state.diagnosis = withCycles(diagnosis, cycles, NEW_CYCLE_ADVICE);
      else await awaitStacks(entry, dependencies);
      return cycles.length === 0;
    },
  });

  const outcomeFor = async (entry: Entry): Promise<Outcome> => {
    const { name, planned, state, display } = entry;
    if (!isDeleted(entry) && !(await awaitStacks(entry, planned.after))) return 'left';
    return seeThrough(run, {
      state,
      display,
      consent: consents.forTarget({ name, region: planned.diagnosis.subject.region, hasBegun: true }),
      chosen: chosenFor(entry),
    });
  };

  const remove = async (entry: Entry): Promise<void> => {
    try {
      entry.state.outcome = await outcomeFor(entry);
      if (entry.state.outcome === 'finished' && entries.size > 1) entry.display.note('Deleted.');
    } finally {
      if (!isDeleted(entry)) trees.delete(entry.id);
      entry.display.enter(entry.state.outcome === 'finished' ? 'finished' : 'stopped');
      entry.settle(false);
    }
  };

  // Those that most stacks are waiting for take the first turns.
  const weights = new Map([...entries.keys()].map((id) => [id, order.allAfter(id).length]));
  const byWeight = (a: Entry, b: Entry): number => (weights.get(b.id) ?? 0) - (weights.get(a.id) ?? 0);
  await run.together([...entries.values()].toSorted(byWeight).map(remove));
}
