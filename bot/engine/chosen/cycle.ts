import type { Kind } from '../../blockers/kind.ts';
import type { Blocker } from '../../core/blocker.ts';
import type { Diagnosis } from '../../core/diagnosis.ts';
import type { Dependency } from '../../core/order.ts';
import { keyOf } from '../discover.ts';
import { nameIn } from '../verify/owner.ts';

export const CYCLE: Kind = {
  name: 'stack-cycle',
  summary: 'For `unstuck delete`: a chosen stack that has to go both before and after another',
  tiers: ['manual'],
  reads: [],
};

/** `cycles` are the dependencies that no order can meet. */
export function withCycles(diagnosis: Diagnosis, cycles: Dependency[], advice: string): Diagnosis {
  const { subject, blockers } = diagnosis;
  const own = cycles.filter(({ then }) => then === subject.id).toReversed();
  const entries = [...new Map(own.map((cycle) => [cycle.first, cycle])).values()].map(({ first, why }): Blocker => ({
    key: keyOf({ kind: CYCLE.name, id: first }),
    kind: CYCLE.name,
    id: first,
    label: `stack ${nameIn(first)}`,
    tier: 'manual',
    blocks: [subject.id],
    evidence: [`It has to go first, since it ${why}, but ${subject.name} also has to go before it.`, advice],
  }));
  return { ...diagnosis, blockers: [...entries, ...blockers] };
}
