// Whether a chosen stack is still set to go, for another stack that counts on that before its turn.
import { type Aws, inRegion } from '../../aws/aws.ts';
import type { Actionable } from '../../core/blocker.ts';
import { holdingBack, stepsOf } from '../../core/teardown.ts';
import { diagnoseIn, type DiagnoseOptions } from '../diagnose.ts';
import { placeOfArn } from '../resolve.ts';
import { nameIn } from '../verify/owner.ts';
import { heldBy } from './dependencies.ts';

/** A sentence, if a full check finds that it cannot go. `mayDestroy` says which steps have consent to destroy data. */
export async function whyStackStays(
  reading: Aws,
  id: string,
  options: DiagnoseOptions,
  mayDestroy: (step: Actionable) => boolean,
): Promise<string | undefined> {
  const stack = await inRegion(reading, placeOfArn(id).region, (aws) =>
    diagnoseIn(aws, { type: 'stack', id }, options),
  );
  const { name, protection } = stack.diagnosis.subject;
  const [holder] = holdingBack(stack);
  if (holder) return protection ?? holder.unknown ?? `Stack ${name} can no longer go, because of ${holder.label}.`;
  const earlier = options.teardown?.order.allBefore(id);
  const unplanned = heldBy(stack.diagnosis).find(({ first, givesWay }) => !givesWay && !earlier?.has(first));
  if (unplanned) return `Stack ${name} now has to wait for stack ${nameIn(unplanned.first)}, which ${unplanned.why}.`;
  const hasNewData = stepsOf(stack).some((blocker) => blocker.step.destroys && !mayDestroy(blocker));
  return hasNewData ? `Stack ${name} has data that the plan did not show.` : undefined;
}
