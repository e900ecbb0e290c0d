import { createHash } from 'node:crypto';
import { CloudFormationClient, DeleteStackCommand } from '@aws-sdk/client-cloudformation';
import type { Aws } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { OWN_TOKEN_PREFIX } from '../../aws/stack-history.ts';
import type { StackTree } from '../../aws/stack-tree.ts';
import { describeStack, eventsOf, isRetryable, type KnownStack } from '../../aws/stacks.ts';
import type { Skip } from '../../core/blocker.ts';
import { listOf } from '../../core/words.ts';
import { awsCommand, type Finding, type Kind } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';
import { hasFailed } from '../skip.ts';
import { RETRY_ACTIONS, retryAccess } from './retry-access.ts';
import { isRootStack } from './stack-itself.ts';

const KIND = 'retry';

/** The root, or a failed child that a forced delete of the root left. */
function stackToRetry({ root, stacks }: StackTree): KnownStack | undefined {
  if (root.StackStatus !== 'DELETE_COMPLETE') return isRetryable(root) ? root : undefined;
  return stacks.find(({ StackStatus }) => StackStatus === 'DELETE_FAILED');
}

/** One token per failure, so that repeating the call after a crash starts no second delete. */
async function tokenFor(aws: Aws, stackId: string): Promise<string> {
  let latest = '';
  for await (const { EventId = '' } of eventsOf(aws, stackId)) {
    latest = EventId;
    break;
  }
  return OWN_TOKEN_PREFIX + createHash('sha256').update(`${stackId} ${latest}`).digest('hex').slice(0, 32);
}

async function retry(
  top: KnownStack,
  skips: Skip[],
  RoleARN: string | undefined,
  context: DiagnosisContext,
  fixer: Aws,
): Promise<'unfinished' | void> {
  // Only its own stack can retain a resource, so children go first. The tree lists them after their parents.
  const skipsIn = ({ StackId, StackStatus }: KnownStack): string[] =>
    StackStatus === 'DELETE_FAILED'
      ? skips.filter(({ stackId }) => stackId === StackId).map(({ logicalId }) => logicalId)
      : [];
  const rolledBack = top.StackStatus === 'ROLLBACK_FAILED';
  const stack = (rolledBack ? top : context.tree?.stacks.findLast((one) => skipsIn(one).length > 0)) ?? top;

  const reader = context.aws.fresh();
  const [topNow, stackNow, token] = await Promise.all([
    describeStack(reader, top.StackId),
    describeStack(reader, stack.StackId),
    tokenFor(reader, stack.StackId),
  ]);
  if (topNow?.StackStatus !== top.StackStatus || stackNow?.StackStatus !== stack.StackStatus) return 'unfinished';

  const retained = [...new Set(skipsIn(stack))];
  const command = new DeleteStackCommand({
    StackName: stack.StackId,
    RetainResources: retained.length > 0 ? retained : undefined,
    ClientRequestToken: token,
    RoleARN,
  });
  await unless('TokenAlreadyExistsException', fixer.client(CloudFormationClient).send(command));
  // Nothing can be retained until a plain delete has failed.
  if (stack !== top || (rolledBack && skips.length > 0)) return 'unfinished';
}

async function describe(tree: StackTree, context: DiagnosisContext): Promise<Finding[]> {
  const stack = stackToRetry(tree);
  if (!stack || context.subject.phase === 'deleting' || context.subject.phase === 'live') return [];
  const { actor } = context;
  const failed = context.toDelete.filter(hasFailed);
  // A role that the bot has passed stays on the stack, and is no less borrowed for that.
  const hasServiceRole = Boolean(stack.RoleARN) && (actor.type === 'user' || stack.RoleARN !== actor.stackDeletionRole);
  const access = await retryAccess(context, tree, hasServiceRole);
  return [
    {
      kind: KIND,
      id: stack.StackId,
      label: `the failed delete of stack ${stack.StackName}`,
      tier: 'auto',
      identities: [],
      leftoverOf: context.subject.id,
      evidence: [
        failed.length > 0
          ? `It stopped at ${listOf(failed.map(({ label }) => label))}.`
          : 'It stopped before any resource.',
      ],
      command: awsCommand(context, 'cloudformation', 'delete-stack', '--stack-name', stack.StackId),
      step: {
        summary: `Retry the delete of stack ${stack.StackName}`,
        retry: {
          needsFree: [context.subject.id, ...failed.map(({ id }) => id)],
          hasServiceRole,
          onlyNetworkingLeft: access.onlyNetworkingLeft,
        },
        permissions: access.permissions,
        run: (aws, { skips }) => retry(stack, skips, access.roleArn, context, aws),
      },
    },
  ];
}

export const stackRetry: Kind = {
  name: KIND,
  summary: 'The failed delete itself: retried, never forced, once every failure is understood and nothing holds it',
  tiers: ['auto', 'approval', 'manual'],
  reads: [],
  changes: RETRY_ACTIONS,
  prevention: 'What held the stack has gone since; deleting that first next time lets the first attempt succeed.',
  holders: { of: isRootStack, find: async (_root, context) => (context.tree ? describe(context.tree, context) : []) },
};
