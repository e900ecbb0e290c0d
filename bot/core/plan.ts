import { type Actionable, type Blocker, type Impact, isActionable } from './blocker.ts';
import { type Diagnosis, isFinished } from './diagnosis.ts';
import type { CheckedResource } from './facts.ts';
import { Graph } from './graph.ts';
import { dataStoresIn } from './retry.ts';
import { type Approval, approvalFor } from './rules/approval.ts';

/**
 * - `progressing`: something will change without a person.
 * - `needs-person`: nothing will, until somebody approves or acts.
 */
export type Outlook = 'finished' | 'progressing' | 'needs-person';

export interface Plan {
  /** Allowed, and nothing is in the way. They do not depend on each other. */
  ready: Actionable[];
  /** The allowed skips, which the retry carries out. */
  skips: Actionable[];
  /** A chosen stack's delete, where only leaked interfaces are in its way. It is taken once all of `ready` is done. */
  last?: Actionable;
  outlook: Outlook;
}

const LEAST_HARM_FIRST: Impact[] = ['none', 'removes', 'disrupts', 'destroys'];

/** Rule 2: nothing is done to a chosen stack unless its delete is set to follow. */
function forChosenStack(plan: Plan, request: Actionable | undefined, graph: Graph, going: Set<Blocker>): Plan {
  if (!request || !going.has(request)) return { ready: [], skips: [], outlook: plan.outlook };
  const inTheWay = graph.prerequisitesOf(request);
  const withImpact = (impact: Impact): Actionable[] => plan.ready.filter(({ step }) => step.impact === impact);
  const leaks = withImpact('none');
  // What is waited for may stay after all.
  if (inTheWay.some(({ tier }) => tier === 'wait')) return { ...plan, ready: leaks };
  if ([...inTheWay, ...plan.ready].every((blocker) => leaks.some((leak) => leak === blocker)))
    return { ...plan, last: request };
  // Any step may fail, so each degree of harm comes only once the lesser ones are done.
  return { ...plan, ready: LEAST_HARM_FIRST.map(withImpact).find(({ length }) => length > 0) ?? [] };
}

export function planFor(diagnosis: Diagnosis, approvals: Approval[], now: number): Plan {
  const { subject, blockers } = diagnosis;
  if (blockers.some(({ afterStacks }) => afterStacks)) return { ready: [], skips: [], outlook: 'progressing' };
  const graph = new Graph(blockers);
  const allowed = blockers
    .filter(isActionable)
    .filter((blocker) => blocker.tier === 'auto' || approvalFor(blocker, approvals, now));
  const skips = allowed.filter(({ step }) => step.skip);
  const direct = allowed.filter(({ step }) => !step.skip && !step.retry);
  const retry = allowed.find(({ step }) => step.retry);

  // Blockers come with prerequisites first, so one sweep finds all that will go by themselves.
  const allowedSet = new Set<Blocker>(allowed);
  const going = new Set<Blocker>();
  for (const blocker of blockers) {
    const moves = allowedSet.has(blocker) || blocker.tier === 'wait';
    const unhindered = graph.prerequisitesOf(blocker).every((other) => going.has(other));
    if (moves && unhindered && !graph.awaitsStack(blocker)) going.add(blocker);
  }

  const underway = direct.filter((blocker) => going.has(blocker));
  const ready = underway.filter((blocker) => graph.prerequisitesOf(blocker).length === 0);
  // Each retry takes CloudFormation up to 20 minutes to fail, so it goes after all that can go first.
  if (retry && underway.length === 0) {
    const onlySkipsLeft = graph.prerequisitesOf(retry).every((other) => skips.some((skip) => skip === other));
    if (onlySkipsLeft) ready.push(retry);
  }

  const progressing =
    subject.phase === 'deleting' ||
    underway.length > 0 ||
    (retry !== undefined && going.has(retry)) ||
    (blockers.length > 0 && blockers.every((blocker) => going.has(blocker) && !blocker.step?.skip));
  if (isFinished(diagnosis)) return { ready, skips, outlook: 'finished' };
  const request = blockers.find(({ step }) => step?.retry?.isRequest);
  const plan: Plan = {
    ready,
    skips,
    outlook: (request ? going.has(request) : progressing) ? 'progressing' : 'needs-person',
  };
  return request ? forChosenStack(plan, retry, graph, going) : plan;
}

export const isEmptiedBy = (steps: Blocker[], { ref }: CheckedResource): boolean =>
  steps
    .flatMap(({ step }) => (step?.destroys ? step.checked : []))
    .some((one) => one.ref.type === ref.type && one.ref.id === ref.id);

/** A retry that needs approval for its data stores needs none once they are all empty. */
function isFreedByEmptying({ tier, step }: Blocker, steps: Blocker[]): boolean {
  if (!step?.retry || tier !== 'approval') return false;
  const dataStores = dataStoresIn(step.retry.wouldDelete);
  return dataStores.length > 0 && dataStores.every((dataStore) => isEmptiedBy(steps, dataStore));
}

/** What goes unattended once these steps have been taken, and only then. */
export function stepsThatFollow({ blockers }: Diagnosis, steps: Blocker[]): Blocker[] {
  const graph = new Graph(blockers);
  const taken = new Set(steps.map(({ key }) => key));
  const letsStackGoOn = steps.some(({ step }) => step?.retry ?? step?.skip);
  // Blockers come with prerequisites first.
  return blockers.filter((blocker) => {
    const { key, tier, step, follows } = blocker;
    const waited = [...graph.prerequisitesOf(blocker), ...(follows ? graph.standingFor(follows) : [])];
    const isUnattended =
      tier === 'auto' || (tier === 'wait' && blocker.proposedTier === 'auto') || isFreedByEmptying(blocker, steps);
    const isLetGo = waited.some((other) => taken.has(other.key)) || (letsStackGoOn && graph.awaitsStack(blocker));
    if (!step || taken.has(key) || !isUnattended || !(isLetGo || (step.retry && steps.length > 0))) return false;
    taken.add(key);
    return true;
  });
}
