// What each diagnosis of a confirmed `unstuck delete` is told about the other chosen stacks.
import { type Aws, inRegion } from '../aws/aws.ts';
import { hasGone, type StackTree } from '../aws/stack-tree.ts';
import type { Actionable } from '../core/blocker.ts';
import type { Memory } from '../core/memory.ts';
import { whyRootStays, whyStackStays } from '../engine/chosen/check-again.ts';
import type { CheckedStack, Teardown } from '../engine/chosen/plan.ts';
import { nameIn } from '../engine/verify/owner.ts';
import type { Authority } from './reading.ts';

export interface ConfirmedTeardown extends Teardown {
  confirmedAt: number;
  /** The stacks that have gone, or are still expected to, as they were last read. */
  trees: Map<string, StackTree>;
  now(): number;
  memoryOf(id: string): Memory;
  hasConsent(step: Actionable, region: string): boolean;
}

/** For one reading. `diagnosed` has the stacks that it has checked in full, so that two can count on each other. */
export function authorityFor(
  stack: CheckedStack,
  teardown: ConfirmedTeardown,
  diagnosed = new Set([stack.id]),
): Authority {
  const { stacks, order, versions, trees } = teardown;

  async function checkAgain(reading: Aws, id: string, isInFull: boolean): Promise<string | undefined> {
    const [planned, latest] = [stacks.find((one) => one.id === id), trees.get(id)];
    if (!planned || !latest) return `Stack ${nameIn(id)} has been left.`;
    if (hasGone(latest) || (!isInFull && latest.root.StackStatus === 'DELETE_IN_PROGRESS')) return undefined;
    const { region } = planned.diagnosis.subject;
    if (!isInFull) return inRegion(reading, region, (aws) => whyRootStays(aws, planned.tree));
    const options = {
      ...authorityFor(planned, teardown, diagnosed),
      memory: teardown.memoryOf(id),
      now: teardown.now(),
    };
    return whyStackStays(reading, id, options, (step) => teardown.hasConsent(step, region));
  }

  /** Those that go before it can be many, so each gets one call here, and its full check at its own turn. */
  async function whyStays(reading: Aws, rootId: string): Promise<string | undefined> {
    const ids = [rootId, ...order.allBefore(rootId)].filter((id) => !diagnosed.has(id));
    diagnosed.add(rootId);
    return (await Promise.all(ids.map((id) => checkAgain(reading, id, id === rootId)))).find(Boolean);
  }

  const otherTrees = [...trees].flatMap(([id, tree]) => (id === stack.id ? [] : [tree]));
  return {
    actor: { type: 'user', choseAt: teardown.confirmedAt },
    teardown: { order, versions, dropped: stack.dropped, otherTrees, whyStays },
  };
}
