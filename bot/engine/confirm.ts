// A large or throttled diagnosis can take minutes. Before a step on one, what people use to say no is read again.
import type { Aws } from '../aws/aws.ts';
import { describeStack, type KnownStack } from '../aws/stacks.ts';
import { taggedWith } from '../aws/tagged.ts';
import type { DiagnosisContext } from '../blockers/context.ts';
import type { Step } from '../core/blocker.ts';
import { dataStoresIn } from '../core/retry.ts';
import { KEEP_TAG } from '../core/tags.ts';
import { inspect, type InspectionResult } from '../resources/index.ts';

const stackState = (stack?: KnownStack): string =>
  JSON.stringify([stack?.StackStatus, stack?.EnableTerminationProtection, stack?.Tags]);

const resourceState = (found: InspectionResult): string =>
  JSON.stringify(typeof found === 'string' ? found : [found.tags, found.protection, found.age]);

/** Whether the root stack, what the step touches, and what has the keep tag are as the diagnosis found them. */
export async function isAsDiagnosed(
  { aws: earlier, tree, place }: DiagnosisContext,
  aws: Aws,
  step: Step,
): Promise<boolean> {
  const hasNoNewKeep = async (): Promise<boolean> => {
    const known = new Set((await taggedWith(earlier, KEEP_TAG)).map(({ arn }) => arn));
    return (await taggedWith(aws, KEEP_TAG)).every(({ arn }) => known.has(arn));
  };
  // A retry's data stores are where a mistake costs most. The tag index covers the rest of what it deletes.
  const dataStores = dataStoresIn(step.retry?.wouldDelete ?? []);
  const answers = await Promise.all([
    !tree || describeStack(aws, tree.root.StackId).then((root) => stackState(root) === stackState(tree.root)),
    hasNoNewKeep(),
    ...[...step.checked, ...dataStores].map(
      async ({ ref }) =>
        resourceState(await inspect(aws, ref, place)) === resourceState(await inspect(earlier, ref, place)),
    ),
  ]);
  return answers.every(Boolean);
}
