// The one sentence of advice that a diagnosis ends with.
import { SECURITY_GROUP } from '../blockers/network/locate.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { isStaying } from '../core/rules/retry.ts';
import { ALL_KINDS } from './kinds.ts';

const MOVE_MEMBERS_FIRST =
  'To replace a security group, make the new one and move its members before deleting the old one.';
const CREATE_BEFORE_DESTROY = 'In Terraform, set create_before_destroy and name_prefix on it.';

/** Nothing but security groups is being deleted, and a workload that stays is in one. */
function isGroupInUse({ subject, resources, blockers }: Diagnosis): boolean {
  const groupIds = resources.filter(({ type }) => type === SECURITY_GROUP).map(({ id }) => id);
  return (
    subject.type !== 'stack' &&
    groupIds.length === resources.length &&
    !subject.parts?.some(({ type }) => type === 'cluster') &&
    blockers.some(
      (blocker) => blocker.runsIn && isStaying(blocker) && blocker.blocks.some((id) => groupIds.includes(id)),
    )
  );
}

/** `tool` is what the delete was called with, if that is known. */
export function preventionFor(diagnosis: Diagnosis, tool = 'Terraform'): string | undefined {
  if (isGroupInUse(diagnosis))
    return /^(Terraform|OpenTofu)/.test(tool) ? `${MOVE_MEMBERS_FIRST} ${CREATE_BEFORE_DESTROY}` : MOVE_MEMBERS_FIRST;
  const { blockers } = diagnosis;
  // What is only waited for has done no harm, and what nobody is deleting has had no first time.
  const causes = blockers.filter(({ proposedTier, hypothetical }) => proposedTier !== 'wait' && !hypothetical);
  // The kinds run from causes to their side effects.
  const [advice] = ALL_KINDS.flatMap(({ name, prevention: usual }) =>
    causes.filter(({ kind }) => kind === name).flatMap(({ prevention = usual }) => prevention ?? []),
  );
  const lacksPermission = blockers.some(({ unknown }) => unknown?.startsWith('The permission '));
  return advice ?? (lacksPermission ? 'Give Unstuck every read permission that its manual lists.' : undefined);
}
