// The rules that judge a blocker by its neighbours: would removing it do any good?
import { type Blocker, isActionable } from '../blocker.ts';
import { manual, needsApproval, type Rule } from './rule.ts';

const isManual = ({ tier }: Blocker): boolean => tier === 'manual';

const isCostly = ({ step }: Blocker): boolean => step?.destroys !== undefined || step?.disrupts === true;

/** Rule 8, first part. */
export const noFutileDamage: Rule = ({ subject }, blockers, graph) => {
  const stuckBecauseOf = new Map<string, Blocker>();
  for (const blocker of blockers.filter(isManual)) {
    for (const id of blocker.type ? [blocker.id, ...blocker.blocks] : blocker.blocks) {
      if (!stuckBecauseOf.has(id)) stuckBecauseOf.set(id, blocker);
    }
  }
  const holdsEverything = subject.type === 'stack' ? stuckBecauseOf.get(subject.id) : undefined;
  const retry = blockers.find(({ step }) => step?.retry);
  const holdsRetry = retry && graph.prerequisitesOf(retry).find(isManual);

  return (blocker) => {
    if (!blocker.step) return undefined;
    const holders = blocker.blocks.map((id) => stuckBecauseOf.get(id));
    const obstacle =
      holdsEverything ??
      (isCostly(blocker) ? holdsRetry : undefined) ??
      graph.prerequisitesOf(blocker).find(isManual) ??
      (holders.every(Boolean) ? holders[0] : undefined);
    return obstacle && manual(`This would be of no use while ${obstacle.label} stays.`);
  };
};

/** Rule 8, second part. */
export const keepWorkloadsConnected: Rule = ({ subject, resources }, blockers) => {
  const staying = new Map(blockers.filter(isManual).map((blocker) => [blocker.workloadIn, blocker]));
  staying.delete(undefined);
  const connectivity = resources.filter(({ connects }) => staying.has(connects));
  const connectivityIds = new Set(connectivity.map(({ id }) => id));

  return (blocker) => {
    if (!blocker.step) return undefined;
    // While CloudFormation is at work, freeing anything may let it go on to the connectivity.
    const unleashes =
      blocker.step.retry !== undefined ||
      blocker.step.skip !== undefined ||
      isCostly(blocker) ||
      subject.phase === 'deleting' ||
      blocker.blocks.some((id) => connectivityIds.has(id));
    const workload = staying.get(blocker.connects) ?? (unleashes ? staying.get(connectivity[0]?.connects) : undefined);
    return workload && manual(`This could cut off ${workload.label}, which is staying in ${workload.workloadIn}.`);
  };
};

/** Rule 8, last part. */
export const ownersTier: Rule = (_situation, _blockers, graph) => (blocker) => {
  const owner = blocker.follows === undefined ? undefined : graph.standingFor(blocker.follows)[0];
  return owner && { tier: owner.tier, why: `It goes with ${owner.label}.` };
};

/** Rule 9. */
export const onlyWhatBlocks: Rule = ({ resources }, _blockers, graph) => {
  const doomed = new Set(resources.map(({ id }) => id));
  return ({ blocks, leftoverOf, step, partOf }) => {
    if (step && !step.retry && blocks.length === 0 && leftoverOf === undefined) {
      return manual('It holds nothing that is being deleted.');
    }
    if (partOf === undefined || doomed.has(partOf)) return undefined;
    const goesUnattended = graph.standingFor(partOf).some((whole) => isActionable(whole) && whole.tier === 'auto');
    return goesUnattended
      ? undefined
      : needsApproval('The group that has it is not being deleted unattended, so a person decides.');
  };
};
