import { STACK_TYPE } from '../../aws/stacks.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { saysUnauthorised, unwrapReason } from '../../core/reason.ts';
import type { DiagnosisContext } from '../context.ts';
import type { Finding, Kind } from '../kind.ts';
import { hasFailed, skipping } from '../resource-status.ts';
import { exists } from './existence.ts';

const KIND = 'failure';

/** EC2 words its refusal to release an address that a service holds as if a permission were missing. */
const lackedAuthorisation = ({ type, stack }: Resource): boolean =>
  saysUnauthorised(stack?.reason ?? '') &&
  !(type === 'AWS::EC2::EIP' && stack?.reason?.includes('permission to access the specified'));

function inAwsWords({ id, label, stack }: Resource, ...more: string[]): Finding {
  return {
    kind: KIND,
    id,
    label,
    scope: stack?.id,
    tier: 'manual',
    identities: [],
    evidence: [
      stack?.reason ? `AWS says: ${stack.reason}` : 'AWS gave no reason.',
      ...more,
      ...(stack?.cdkPath ? [`In the CDK app it is ${stack.cdkPath}.`] : []),
    ],
  };
}

/** A stack can fail without any one resource failing. */
function stackFailure({ id, label }: Resource, context: DiagnosisContext): Finding[] {
  const reason = unwrapReason(context.tree?.root.StackStatusReason ?? '');
  const explained = context.toDelete.some(hasFailed) || reason === '' || /^(The following resource|Role )/.test(reason);
  if (context.subject.phase !== 'failed' || explained) return [];
  return [{ kind: KIND, id, label, tier: 'manual', identities: [], evidence: [`AWS says: ${reason}`] }];
}

export const vanished: Kind = {
  name: 'vanished',
  summary: 'A resource that fails although its service says that it does not exist: skipped in the retry',
  tiers: ['auto'],
  reads: [],
  prevention: 'Remove a resource from its template instead of deleting it by hand.',
};

/** Looks at every failed resource, so that none that the other kinds cannot explain goes unreported. */
export const failure = (kinds: Kind[]): Kind => ({
  name: KIND,
  summary: 'A failure for lack of authorisation, or of any kind not listed here: AWS’s reason, and the CDK path',
  tiers: ['manual'],
  reads: [],
  prevention: 'Try the stack’s delete in a test account, with the role that deletes it in production.',
  holders: {
    of: (resource) => hasFailed(resource) || (resource.type === STACK_TYPE && !resource.stack),
    find: async (resource, context) => {
      if (!resource.stack) return stackFailure(resource, context);
      if (lackedAuthorisation(resource)) {
        return [
          inAwsWords(resource, 'Whoever deletes the stack lacks a permission, and Unstuck lends nobody its own.'),
        ];
      }
      // A nested stack's other failures are those of its resources.
      if (resource.type === STACK_TYPE) return [];
      if ((await exists(resource, context)) === false) {
        const evidence = ['Its delete failed, but its service says that it does not exist.'];
        const skip: Finding = { kind: vanished.name, ...skipping(resource), tier: 'auto', evidence };
        return context.subject.phase === 'live' ? [] : [skip];
      }
      return kinds.some(({ explains }) => explains?.(resource)) ? [] : [inAwsWords(resource)];
    },
  },
});
