import { groupIdsOf, type NetworkInterface } from '../../aws/network.ts';
import type { Member } from '../../aws/stack-tree.ts';
import { listOf } from '../../core/words.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, withoutStep } from '../kind.ts';
import { hasFailed } from '../resource-status.ts';
import { justDeleted, withEvidence } from './owner.ts';

/** Some physical ids are ARNs that end in the id, and a cache's nodes are numbered after it. */
const answersTo = ({ physicalId }: Member, id: string): boolean =>
  [id, id.replace(/(-\d{4})?-\d{3}$/, '')].includes(physicalId) || physicalId.endsWith(`/${id}`);

/** The stack's resources that could have made an interface, given the id in its description if there is one. */
export function ownCandidates(
  context: DiagnosisContext,
  types: string[],
  id?: string,
): { pending: Member[]; deleted: Member[] } {
  const fits = (member: Member): boolean => id === undefined || answersTo(member, id);
  return { pending: context.pending(...types).filter(fits), deleted: justDeleted(context, types).filter(fits) };
}

function holdsFailure(eni: NetworkInterface, context: DiagnosisContext): boolean {
  const held = [eni.VpcId, eni.SubnetId, ...groupIdsOf(eni)];
  return context.toDelete.some((resource) => hasFailed(resource) && held.includes(resource.id));
}

/** For an interface whose owner is not confirmed, when the stack has something that makes such interfaces. */
export function perhapsOwn(
  finding: Finding,
  own: Member[],
  eni: NetworkInterface,
  context: DiagnosisContext,
): Finding[] {
  const { phase } = context.subject;
  const doubt = `It may belong to the stack’s own ${listOf(own.map(({ resource }) => resource.label))}`;
  // After a failure a guess is not enough: a retry could cut off a stranger.
  if (holdsFailure(eni, context) || (phase !== 'live' && phase !== 'deleting')) {
    return [withEvidence(finding, `${doubt}. If it does, delete the stack again.`)];
  }
  return phase === 'live' ? [] : [withoutStep(finding, 'wait', `${doubt}, and go with it.`)];
}
