// A diagnosis can take minutes. Before a step on such a one, what can be read quickly is read again.
import { isDeepStrictEqual } from 'node:util';
import type { Aws } from '../aws/aws.ts';
import { describeStack } from '../aws/stacks.ts';
import { taggedWith } from '../aws/tagged.ts';
import { tagsOf } from '../aws/tags.ts';
import type { DiagnosisContext } from '../blockers/context.ts';
import type { Step } from '../core/blocker.ts';
import type { Ref } from '../core/facts.ts';
import { dataStoresIn } from '../core/retry.ts';
import { KEEP_TAG } from '../core/tags.ts';
import { SECOND } from '../core/time.ts';
import { inspect } from '../resources/index.ts';
import { networkProbe } from './poll.ts';

/** A diagnosis that one call held up for this long is not slow from its size, so the next one may be quick. */
const MAX_STALL = 30 * SECOND;
/** The step has a minute for its first change. The tag index covers the rest. */
const MAX_RESOURCES_READ = 20;

async function hasChanged(context: DiagnosisContext, aws: Aws, step: Step): Promise<boolean> {
  const { aws: earlier, tree, subject, place, toDelete } = context;
  const stackDiffers = async (): Promise<boolean> => {
    const stack = await describeStack(aws, subject.id);
    const isNowProtected = stack?.EnableTerminationProtection === true;
    return (
      isNowProtected || stack?.StackStatus !== subject.status || !isDeepStrictEqual(tagsOf(stack?.Tags), subject.tags)
    );
  };
  const hasNewKeep = async (): Promise<boolean> => {
    // If the diagnosis could not read the index, it has allowed only steps that do not depend on it.
    const known = (await taggedWith(earlier, KEEP_TAG).catch(() => undefined))?.map(({ arn }) => arn);
    return known !== undefined && (await taggedWith(aws, KEEP_TAG)).some(({ arn }) => !known.includes(arn));
  };
  const stateOf = async (reading: Aws, ref: Ref): Promise<unknown> => {
    const found = await inspect(reading, ref, place);
    return typeof found === 'string' ? found : [found.tags, found.protection, found.age];
  };
  const refs = [
    ...step.checked.map(({ ref }) => ref),
    ...(tree ? [] : toDelete),
    ...dataStoresIn(step.retry?.wouldDelete ?? []).map(({ ref }) => ref),
  ];
  const answers = await Promise.all([
    subject.type === 'stack' && stackDiffers(),
    tree !== undefined && hasNewKeep(),
    networkProbe(context, [])(aws),
    ...refs
      .slice(0, MAX_RESOURCES_READ)
      .map(async (ref) => !isDeepStrictEqual(await stateOf(aws, ref), await stateOf(earlier, ref))),
  ]);
  return answers.includes(true);
}

/** Why the step has to wait for another diagnosis, as a sentence. Nothing if it may be taken. */
export async function whyOutdated(context: DiagnosisContext, step: Step, actBy: number): Promise<string | undefined> {
  if ((context.aws.calls?.longestStall ?? 0) > MAX_STALL) return 'AWS held the diagnosis up for too long.';
  const isChanged = await hasChanged(context, context.aws.fresh({ actBy }), step);
  return isChanged ? 'The account changed during the diagnosis.' : undefined;
}
