// The plan of `unstuck delete`.
import type { Actionable, Blocker } from './blocker.ts';
import type { Diagnosis, Resource } from './diagnosis.ts';
import type { Dependency } from './order.ts';
import { dataStoresIn, type Deletions } from './retry.ts';

export interface PlannedStack extends Deletions {
  diagnosis: Diagnosis;
  retained: Resource[];
  /** The stacks that go directly before it. */
  after: Dependency[];
  /** Stacks with the same number can go at the same time. It starts at 1. */
  stage: number;
}

/** What a cluster or a deleted stack has left is no reason to keep any stack, unless it holds one. */
export const holdingBack = ({ diagnosis: { subject, blockers } }: Pick<PlannedStack, 'diagnosis'>): Blocker[] =>
  subject.phase === 'deleted'
    ? []
    : blockers.filter(({ tier, blocks, step }) => tier === 'manual' && (blocks.length > 0 || step?.retry));

export const canGo = (stack: PlannedStack): boolean => holdingBack(stack).length === 0;

/** Also those that have to wait for a cluster or for another stack. */
export const stepsOf = ({ diagnosis }: Pick<PlannedStack, 'diagnosis'>): Actionable[] =>
  diagnosis.blockers.filter(
    (blocker): blocker is Actionable => blocker.step !== undefined && blocker.tier !== 'manual',
  );

export const destroysData = (stack: PlannedStack): boolean =>
  dataStoresIn(stack.wouldDelete).length > 0 || stepsOf(stack).some(({ step }) => step.destroys !== undefined);
