// The rules that judge a step by what the engine found out about each resource that it touches.
import type { Blocker } from '../blocker.ts';
import type { ClusterTie } from '../cluster.ts';
import { type CheckedResource, type Owner, unknownsIn, valueOf } from '../facts.ts';
import { capitalised } from '../words.ts';
import { type Limit, manual, needsApproval, type Rule, strictestOf, wait } from './rule.ts';

/** Its reason speaks of the resource as "It". */
type Objection = (checked: CheckedResource) => Limit | undefined;

/** Why a resource with this owner must not be deleted. */
export function objectionToOwner(owner?: Owner): Limit | undefined {
  if (owner?.is === 'retained') return manual(`It is retained by stack ${owner.stack}.`);
  if (owner?.is === 'other-account') return manual(`It belongs to account ${owner.account}.`);
  if (owner?.is !== 'other-stack') return undefined;
  if (owner.goesWith) return wait(`It belongs to stack ${owner.stack}, which goes first.`);
  return owner.deleting
    ? wait(`It belongs to stack ${owner.stack}, which is being deleted.`)
    : manual(`It belongs to stack ${owner.stack}.`);
}

const ofLiveCluster = ({ name }: ClusterTie): string => `It belongs to cluster ${name}, which exists.`;

const isProtected: Objection = ({ facts }) => {
  const owner = valueOf(facts.owner);
  if (owner?.is === 'retained') return objectionToOwner(owner);
  const protection = valueOf(facts.protection);
  return protection ? manual(protection.why) : undefined;
};

const hasOtherOwner: Objection = ({ facts }) => {
  const owner = valueOf(facts.owner);
  return owner?.is === 'retained' ? undefined : objectionToOwner(owner);
};

const isNewer: Objection = ({ facts }) =>
  valueOf(facts.sameAsRecorded) === false
    ? manual('It is newer than the stack’s record of it, so its name has been used again.')
    : undefined;

const cutsOffLiveCluster: Objection = ({ effect, facts }) => {
  const cluster = valueOf(facts.cluster);
  return effect === 'affected' && cluster?.standing === 'live' ? manual(ofLiveCluster(cluster)) : undefined;
};

/** Why a resource must not be deleted or cut off, if that is known. */
export const objectionTo: Objection = (checked) =>
  strictestOf([isProtected, hasOtherOwner, isNewer, cutsOffLiveCluster].map((objection) => objection(checked)));

/** Puts a resource's name in place of "It". */
export const naming = ({ label }: CheckedResource, limit?: Limit): Limit | undefined =>
  limit && { ...limit, why: limit.why.replace(/^It(s?) /, (_, s) => `${capitalised(label)}${s ? '’s' : ''} `) };

const checkedBy = ({ step }: Blocker): CheckedResource[] => step?.checked ?? [];

const judgeEach = (blocker: Blocker, objection: Objection): Limit | undefined =>
  strictestOf(
    checkedBy(blocker).map((checked, index) => {
      // The first is the blocker itself.
      const limit = objection(checked);
      return index === 0 ? limit : naming(checked, limit);
    }),
  );

/** Rule 4. */
export const protection: Rule = () => (blocker) => judgeEach(blocker, isProtected);

/** Rule 5. */
export const otherOwners: Rule = () => (blocker) => judgeEach(blocker, hasOtherOwner);

/** Rule 6. */
export const unknownIsNotAbsent: Rule = () => (blocker) => {
  const why = unknownsIn(checkedBy(blocker))[0]?.why ?? blocker.unknown;
  return why === undefined ? undefined : manual(why);
};

/** Rule 7: a name is not an identity. */
export const reusedName: Rule = () => (blocker) => judgeEach(blocker, isNewer);

export const clusterLimitOn = (blocker: Blocker): Limit | undefined =>
  judgeEach(blocker, ({ effect, facts }) => {
    const cluster = valueOf(facts.cluster);
    // The proof for a leaked interface is that its node has gone, whatever has become of its cluster.
    const isLeaked = blocker.step?.impact === 'none';
    switch (cluster?.standing) {
      case undefined:
        return undefined;
      case 'live':
        return (isLeaked ? needsApproval : manual)(ofLiveCluster(cluster));
      case 'doomed':
      case 'deleting':
        return wait(`It belongs to cluster ${cluster.name}, which has yet to go.`);
      case 'unknown':
        return isLeaked
          ? undefined
          : needsApproval(`Its tags name cluster ${cluster.name}, which is not known to be a deleted EKS cluster.`);
      case 'gone':
        return cluster.marked || isLeaked || effect === 'affected'
          ? undefined
          : needsApproval(
              'It has the cluster’s tag, but no mark of a controller or of EKS. A person may have made it.',
            );
    }
  });

/** Rule 7: a tag is a claim. `standingOf` weighs it. */
export const clusterClaims: Rule = () => clusterLimitOn;
