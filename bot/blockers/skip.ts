import type { Skip } from '../core/blocker.ts';
import type { Resource } from '../core/diagnosis.ts';
import type { Finding } from './kind.ts';
import type { DiagnosisContext } from './context.ts';

export const hasFailed = ({ stack }: Resource): boolean => stack?.status === 'DELETE_FAILED';

export const isHanging = ({ stack }: Resource, context: DiagnosisContext): boolean =>
  stack?.status === 'DELETE_IN_PROGRESS' && context.now - stack.since >= context.hangAfter;

/** The part of a finding that leaves a stack's resource out of the next retry. */
export function skipping(
  resource: Resource,
  nature: Skip['nature'],
): Pick<Finding, 'id' | 'label' | 'scope' | 'identities' | 'step'> {
  const { id, label, stack } = resource;
  return {
    id,
    label,
    scope: stack?.id,
    identities: [],
    step: stack && {
      summary: `Skip ${label} when the delete is retried`,
      permissions: [],
      skip: { stackId: stack.id, logicalId: stack.logicalId, nature },
    },
  };
}
