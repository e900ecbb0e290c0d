// The rules that judge a blocker by its neighbours: would removing it do any good?
import { type Blocker, isActionable, isCostly } from '../blocker.ts';
import { serves } from '../connectivity.ts';
import type { Resource } from '../diagnosis.ts';
import { type Limit, manual, needsApproval, type Rule, wait } from './rule.ts';

const isManual = ({ tier }: Blocker): boolean => tier === 'manual';

/** Where a failed look-up is the obstacle, the reader needs the look-up and not the obstacle. */
const heldBy = ({ unknown, label }: Blocker, consequence: (label: string) => string): Limit =>
  manual(unknown ?? consequence(label));

/** Rule 8: what only frees something that is staying anyway. */
export const noFutileDamage: Rule = ({ subject }, blockers, graph) => {
  const stuckBecauseOf = new Map<string, Blocker>();
  for (const blocker of blockers.filter(isManual)) {
    for (const id of blocker.type ? [blocker.id, ...blocker.blocks] : blocker.blocks) {
      if (!stuckBecauseOf.has(id)) stuckBecauseOf.set(id, blocker);
    }
  }
  const holdsStack = subject.type === 'stack' ? graph.holdersOf(subject.id) : [];
  const holdsEverything = holdsStack.find((holder) => isManual(holder) && !holder.fromRetryCheck);
  const retry = blockers.find(({ step }) => step?.retry);
  const holdsRetry = retry && graph.prerequisitesOf(retry).find(isManual);
  // What goes only because another blocker does, such as a load balancer's own group, is no reason to remove anything.
  const companions = new Set(
    blockers
      .filter(({ leftoverOf = '', blocks }) => blocks.length === 0 && graph.standingFor(leftoverOf).length > 0)
      .map(({ id }) => id),
  );

  return (blocker) => {
    if (!blocker.step) return undefined;
    const holders = blocker.blocks
      .filter((id) => stuckBecauseOf.has(id) || !companions.has(id))
      .map((id) => stuckBecauseOf.get(id));
    const obstacle =
      holdsEverything ??
      (isCostly(blocker) ? holdsRetry : undefined) ??
      graph.prerequisitesOf(blocker).find(isManual) ??
      (holders.every(Boolean) ? holders[0] : undefined);
    return obstacle && heldBy(obstacle, (label) => `This would not help while ${label} stays.`);
  };
};

const goesWithRetry = ({ step }: Blocker): boolean => step?.retry !== undefined || step?.skip !== undefined;

/** Rule 8: a VPC that cannot be deleted keeps its networking. */
export const keepHeldVpc: Rule = ({ resources }, blockers, graph) => {
  const vpcIds = [...resources, ...blockers].filter(({ isVpc }) => isVpc).map(({ id }) => id);
  const held = vpcIds.flatMap((vpcId) => {
    const holder = graph.holdersOf(vpcId).find(isManual);
    return holder ? [{ vpcId, holder }] : [];
  });
  const remaining = new Set(resources.map(({ id }) => id));

  return (blocker) => {
    if (!blocker.step) return undefined;
    const mayBeRetried = goesWithRetry(blocker) || isCostly(blocker);
    const vpc = held.find(({ vpcId }) => (mayBeRetried && remaining.has(vpcId)) || serves(blocker.serves, [{ vpcId }]));
    return vpc && heldBy(vpc.holder, (label) => `${vpc.vpcId} is staying, because ${label} holds it.`);
  };
};

const keepConnected =
  (isStaying: (workload: Blocker) => boolean, limitFor: (workload: Blocker) => Limit): Rule =>
  ({ subject, resources }, blockers) => {
    const staying = blockers.filter((blocker) => isStaying(blocker) && blocker.runsIn);
    const servedBy = (thing: Blocker | Resource): Blocker | undefined =>
      thing.serves && staying.find(({ runsIn }) => serves(thing.serves, runsIn));
    const connectivity = new Map(resources.map((resource) => [resource.id, servedBy(resource)]));
    const atRisk =
      [...connectivity.values()].find(Boolean) ??
      staying.find(({ blocks }) => blocks.some((id) => connectivity.has(id)));

    return (blocker) => {
      if (!blocker.step) return undefined;
      // While CloudFormation is at work, freeing anything may let it go on to what the workload needs.
      const letsStackGoOn = goesWithRetry(blocker) || isCostly(blocker) || subject.phase === 'deleting';
      const workload =
        servedBy(blocker) ??
        blocker.blocks.map((id) => connectivity.get(id)).find(Boolean) ??
        (letsStackGoOn ? atRisk : undefined);
      return workload && limitFor(workload);
    };
  };

/** Rule 8: a workload that is staying keeps its ways in and out, its subnets and its security groups. */
export const keepWorkloadsConnected: Rule = keepConnected(isManual, (workload) =>
  heldBy(workload, (label) => `This could cut off ${label}, which is staying.`),
);

/** Rule 8: so does one that is only guessed to be the stack's own, for as long as it is there. */
export const waitForGuessedWorkloads: Rule = keepConnected(
  ({ mayBeStaying = false }) => mayBeStaying,
  ({ label }) => wait(`This could cut off ${label}, which may be staying.`),
);

/** Rule 8: a later run must still find a workload that is staying. */
export const keepSignOfWorkload: Rule = (_situation, blockers) => {
  const workloads = blockers.filter((blocker) => isManual(blocker) && blocker.seenThrough);
  return ({ id, step }) => {
    const workload = step && workloads.find(({ seenThrough }) => seenThrough?.includes(id));
    return workload && manual(`It is the only sign in its VPC of ${workload.label}, which is staying.`);
  };
};

/** Rule 8: an interface takes its owner's tier. */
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
