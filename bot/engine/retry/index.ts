// The retry of a failed delete, or a chosen stack's first. It is no blocker of a kind: the engine makes it from what the stack has yet to delete.
import type { Aws } from '../../aws/aws.ts';
import { CLUSTER_TYPES } from '../../aws/eks.ts';
import { failedToCreate } from '../../aws/stack-history.ts';
import type { StackTree } from '../../aws/stack-tree.ts';
import { isRetryable, type KnownStack } from '../../aws/stacks.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { awsCommand, type Kind, type Run } from '../../blockers/kind.ts';
import { hasFailed } from '../../blockers/resource-status.ts';
import { failedLookup } from '../../blockers/unknown.ts';
import type { Blocker } from '../../core/blocker.ts';
import { hasChosen, type Situation } from '../../core/diagnosis.ts';
import { type CheckedResource, valueOf } from '../../core/facts.ts';
import {
  dataStoresIn,
  describeDataStore,
  type Deletions,
  describeDeletions,
  type Retry,
  risksOfRetry,
} from '../../core/retry.ts';
import { objectionTo } from '../../core/rules/checked.ts';
import { missingIntent } from '../../core/rules/permission.ts';
import { listOf, nounFor } from '../../core/words.ts';
import { keyOf } from '../discover.ts';
import type { Failure } from '../reports/failures.ts';
import { RETRY_ACTIONS, retryAccess } from './access.ts';
import { deleteStack } from './delete-stack.ts';

export const RETRY_KIND: Kind = {
  name: 'retry',
  summary:
    'The failed delete itself: retried, never forced, once nothing holds it and all that it would delete has been checked',
  tiers: ['auto', 'approval', 'manual'],
  reads: [],
  changes: RETRY_ACTIONS,
};

export const FIRST_DELETE_KIND: Kind = {
  name: 'delete',
  summary: 'The delete of a live stack, checked as a retry is. Only `unstuck delete` has it, and never the bot',
  tiers: ['approval', 'manual'],
  reads: [],
};

export function deletionsIn(remaining: CheckedResource[]): Deletions {
  const wouldDelete = remaining.filter(({ effect }) => effect === 'deleted');
  const clusters = wouldDelete.filter(({ ref }) => CLUSTER_TYPES.includes(ref.type)).map(({ label }) => label);
  return { wouldDelete, clusters };
}

/** The root, or a failed child that a forced delete of the root left. */
function stackToRetry(
  { root, stacks }: StackTree,
  { subject, awaitsFirstDelete }: DiagnosisContext,
): KnownStack | undefined {
  if (awaitsFirstDelete) return root;
  if (subject.phase === 'deleting' || subject.phase === 'live') return undefined;
  if (root.StackStatus !== 'DELETE_COMPLETE') return isRetryable(root) ? root : undefined;
  return stacks.find(({ StackStatus }) => StackStatus === 'DELETE_FAILED');
}

function evidenceFor(retry: Retry, { members }: StackTree, { toDelete, perhapsDeleted }: DiagnosisContext): string[] {
  const failed = toDelete.filter(hasFailed).map(({ label }) => label);
  const retained = members
    .filter(({ disposition, mayBeDeleted }) => disposition === 'kept' && !mayBeDeleted)
    .map(({ resource }) => `${nounFor(resource.type)} ${resource.id}`);
  const undecided = perhapsDeleted.map(({ label }) => label);
  const untold = retry.wouldDelete
    .filter(({ facts }) => valueOf(facts.sameAsRecorded) === 'untold')
    .map(({ label }) => label);
  return [
    ...(retry.isFirst
      ? []
      : [failed.length > 0 ? `It stopped at ${listOf(failed)}.` : 'It stopped before any resource.']),
    describeDeletions(retry),
    ...(retained.length > 0 ? [`Retained: ${listOf(retained)}.`] : []),
    ...(undecided.length > 0
      ? [`Not checked: whether the stack retains ${listOf(undecided)}, since the deletion policy cannot be evaluated.`]
      : []),
    ...(untold.length > 0
      ? [`Not checked: whether the name of ${listOf(untold)} has been used again, since AWS gives no creation time.`]
      : []),
  ];
}

/** Data that nobody has just asked to delete may be in use. A stack that was never created has none that is. */
async function destroysData(retry: Retry, stack: KnownStack, situation: Situation, aws: Aws): Promise<boolean> {
  if (dataStoresIn(retry.wouldDelete).length === 0) return false;
  // Choosing a stack is no consent to lose its data.
  if (hasChosen(situation.actor)) return true;
  if (missingIntent(situation) === undefined) return false;
  return !(await failedToCreate(aws, stack.RootId ?? stack.StackId));
}

export interface PlannedRetry {
  blocker: Blocker;
  run?: Run;
}

async function plan(
  stack: KnownStack,
  tree: StackTree,
  context: DiagnosisContext,
  situation: Situation,
  failures: Failure[],
): Promise<PlannedRetry> {
  const { actor, subject, toDelete, aws } = context;
  // A role that the bot has passed stays on the stack, and is no less borrowed for that.
  const hasServiceRole = Boolean(stack.RoleARN) && (actor.type === 'user' || stack.RoleARN !== actor.stackDeletionRole);
  const access = await retryAccess(context, tree, hasServiceRole);
  const isFirst = context.awaitsFirstDelete;
  const kind = (isFirst ? FIRST_DELETE_KIND : RETRY_KIND).name;
  // The first DeleteStack for a chosen stack is the person's own request, and any later one is Unstuck's retry.
  const { attempts } = situation.memory;
  const isRequest = isFirst || (hasChosen(actor) && !attempts[FIRST_DELETE_KIND.name] && !attempts[RETRY_KIND.name]);
  const retry: Retry = {
    ...(isRequest && { isFirst, isRequest }),
    needsFree: [subject.id, ...toDelete.filter((resource) => isRequest || hasFailed(resource)).map(({ id }) => id)],
    unrecognised: failures.flatMap(({ resource: { id, label }, cause = { is: 'unrecognised', isRepeated: false } }) =>
      cause.is === 'unrecognised' ? [{ id, label, isRepeated: cause.isRepeated }] : [],
    ),
    hasServiceRole,
    onlyNetworkingLeft: access.onlyNetworkingLeft,
    ...deletionsIn(situation.remaining),
  };
  const destroys = await destroysData(retry, stack, situation, aws);
  // What must stay comes with no recipe for destroying it.
  const mustStay = subject.protection !== undefined || situation.remaining.some(objectionTo);
  const blocker: Blocker = {
    key: keyOf({ kind, id: stack.StackId }),
    kind,
    id: stack.StackId,
    label: `the ${isFirst ? '' : 'failed '}delete of stack ${stack.StackName}`,
    tier: 'auto',
    blocks: [],
    leftoverOf: subject.id,
    evidence: evidenceFor(retry, tree, context),
    command:
      mustStay || isFirst
        ? undefined
        : awsCommand(context, 'cloudformation', 'delete-stack', '--stack-name', stack.StackId),
    step: {
      summary: `${isFirst ? 'Delete' : 'Retry the delete of'} stack ${stack.StackName}`,
      permissions: access.permissions,
      impact: destroys ? 'destroys' : 'removes',
      destroys: destroys ? listOf(dataStoresIn(retry.wouldDelete).map(describeDataStore), Infinity) : undefined,
      risks: risksOfRetry(retry, destroys),
      checked: [],
      retry,
    },
  };
  return {
    blocker,
    run: (fixer, { skips }) => deleteStack(stack, { skips, roleArn: access.roleArn, isRequest }, context, fixer),
  };
}

/** Nothing unless a delete or a rollback has failed, or a person has chosen the stack. */
export async function planRetry(
  context: DiagnosisContext,
  situation: Situation,
  failures: Failure[],
): Promise<PlannedRetry | undefined> {
  const { tree, subject } = context;
  const stack = tree && stackToRetry(tree, context);
  if (!tree || !stack) return undefined;
  return plan(stack, tree, context, situation, failures).catch((error: unknown): PlannedRetry => {
    const { kind, id, label, unknown } = failedLookup(error);
    return {
      blocker: {
        key: keyOf({ kind, id }),
        kind,
        id,
        label,
        unknown,
        tier: 'manual',
        evidence: [],
        blocks: [subject.id],
      },
    };
  });
}
