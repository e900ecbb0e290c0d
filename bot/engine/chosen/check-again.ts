// Whether a chosen stack is still set to go, for another stack that counts on that before its turn.
import type { Aws } from '../../aws/aws.ts';
import type { StackTree } from '../../aws/stack-tree.ts';
import type { Actionable } from '../../core/blocker.ts';
import { holdingBack, stepsOf } from '../../core/teardown.ts';
import { diagnoseIn, type DiagnoseOptions } from '../diagnose.ts';
import { findStack } from '../resolve.ts';
import { protectionOf } from '../subjects.ts';
import { nameIn } from '../verify/owner.ts';
import { heldBy } from './dependencies.ts';

/** A sentence, if one call shows that the root stack has been protected or updated since the plan read it as `earlier`. */
export async function whyRootStays(aws: Aws, earlier: StackTree): Promise<string | undefined> {
  const root = await findStack(aws, earlier.root.StackId);
  const isUpdated = root.LastUpdatedTime?.getTime() !== earlier.root.LastUpdatedTime?.getTime();
  return (
    protectionOf({ root, stacks: [root], members: [] }) ??
    (isUpdated ? `Stack ${root.StackName} has been updated.` : undefined)
  );
}

/** A sentence, if a full check finds that it cannot go as the plan showed. It throws if a look-up failed. */
export async function whyStackStays(
  aws: Aws,
  id: string,
  options: DiagnoseOptions,
  hasConsent: (step: Actionable) => boolean,
): Promise<string | undefined> {
  const stack = await diagnoseIn(aws, { type: 'stack', id }, options);
  const { name, phase, protection } = stack.diagnosis.subject;
  if (protection) return protection;
  // What is slow to delete is going all the same.
  const holders = holdingBack(stack).filter(({ reportOnly }) => !reportOnly || phase !== 'deleting');
  const unknown = holders.find((holder) => holder.unknown !== undefined)?.unknown;
  if (unknown) throw new Error(unknown);
  if (holders[0]) return `Stack ${name} can no longer go, because of ${holders[0].label}.`;

  const earlier = options.teardown?.order.allBefore(id);
  const unplanned = heldBy(stack.diagnosis).find(({ first, givesWay }) => !givesWay && !earlier?.has(first));
  if (unplanned && phase !== 'deleting')
    return `Stack ${name} now has to wait for stack ${nameIn(unplanned.first)}, which ${unplanned.why}.`;
  const unapproved = stepsOf(stack).find((blocker) => blocker.tier === 'approval' && !hasConsent(blocker));
  return unapproved && `Stack ${name} now needs an approval that the plan did not ask for: ${unapproved.step.summary}.`;
}
