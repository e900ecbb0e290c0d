import type { Member } from '../../aws/stack-tree.ts';
import { listOf } from '../../core/words.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, type Identity, withoutStep } from '../kind.ts';
import { hasFailed } from '../resource-status.ts';
import { identityOf, justDeleted, withEvidence } from './owner.ts';

/** Some physical ids are ARNs that end in the id, and a replication group's clusters are numbered after it. */
const answersTo = ({ physicalId, resource }: Member, id: string): boolean =>
  physicalId === id ||
  physicalId.endsWith(`/${id}`) ||
  (resource.type === 'AWS::ElastiCache::ReplicationGroup' && physicalId === id.replace(/(-\d{4})?-\d{3}$/, ''));

/** The stack's resources that could have made an interface, given the id in its description if there is one. */
export function ownCandidates(
  context: DiagnosisContext,
  types: string[],
  id?: string,
): { pending: Member[]; deleted: Member[] } {
  const fits = (member: Member): boolean => id === undefined || answersTo(member, id);
  return { pending: context.pending(...types).filter(fits), deleted: justDeleted(context, types).filter(fits) };
}

/** What a finding goes with, or may go with, in the other chosen stacks. `ids` are its owner's, if they are known. */
export function inOtherStacks(
  { otherChosen }: DiagnosisContext,
  types: string[],
  ids: string[],
): { identities: Identity[]; perhapsMadeBy?: Member[] } {
  const members = otherChosen.pending(...types);
  if (ids.length === 0) return { identities: [], perhapsMadeBy: members };
  return { identities: members.filter((member) => ids.some((id) => answersTo(member, id))).map(identityOf) };
}

/** For an interface or endpoint whose owner is not confirmed. `own` could have made it, and `held` has the ids that it holds. */
export function perhapsOwn(finding: Finding, own: Member[], held: string[], context: DiagnosisContext): Finding[] {
  if (own.length === 0) return [finding];
  const holdsFailure = context.toDelete.some((resource) => hasFailed(resource) && held.includes(resource.id));
  const { phase } = context.subject;
  const doubt = `It may belong to the stack’s own ${listOf(own.map(({ resource }) => resource.label))}`;
  // After a failure a guess is not enough: a retry could cut off a stranger.
  if (holdsFailure || (phase !== 'live' && phase !== 'deleting')) {
    return [withEvidence(finding, `${doubt}. If it does, delete the stack again.`)];
  }
  if (phase === 'deleting')
    return [{ ...withoutStep(finding, 'wait', `${doubt}, and go with it.`), mayBeStaying: true }];
  const perhapsMadeBy = [...own, ...(finding.perhapsMadeBy ?? [])];
  return context.awaitsFirstDelete ? [{ ...withEvidence(finding, `${doubt}.`), perhapsMadeBy }] : [];
}
