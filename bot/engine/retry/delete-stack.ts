import { createHash, randomUUID } from 'node:crypto';
import { CloudFormationClient, DeleteStackCommand } from '@aws-sdk/client-cloudformation';
import type { Aws } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { OWN_TOKEN_PREFIX } from '../../aws/stack-history.ts';
import { describeStack, eventsOf, type KnownStack } from '../../aws/stacks.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import type { Skip } from '../../core/blocker.ts';
import { explainRefusal } from './refusal.ts';

/** One token per failure, so that repeating the call after a crash starts no second delete. */
async function tokenFor(aws: Aws, stackId: string): Promise<string> {
  let latest = '';
  for await (const { EventId = '' } of eventsOf(aws, stackId)) {
    latest = EventId;
    break;
  }
  return OWN_TOKEN_PREFIX + createHash('sha256').update(`${stackId} ${latest}`).digest('hex').slice(0, 32);
}

interface DeleteOptions {
  skips: Skip[];
  roleArn?: string;
  /** It is a person's request. Its token must not look like a retry's, to this release or to a deployed older one. */
  isRequest: boolean;
}

const isUnchanged = (now: KnownStack | undefined, { StackStatus, LastUpdatedTime }: KnownStack): boolean =>
  now?.StackStatus === StackStatus && now?.LastUpdatedTime?.getTime() === LastUpdatedTime?.getTime();

/** Calls DeleteStack, unless the stack has changed since it was read. */
export async function deleteStack(
  top: KnownStack,
  { skips, roleArn: RoleARN, isRequest }: DeleteOptions,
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

  const reader = context.aws.fresh({ actBy: fixer.calls?.limits.actBy });
  const [topNow, stackNow, token] = await Promise.all([
    describeStack(reader, top.StackId),
    describeStack(reader, stack.StackId),
    isRequest ? `requested-with-unstuck-${randomUUID()}` : tokenFor(reader, stack.StackId),
  ]);
  if (!isUnchanged(topNow, top) || !isUnchanged(stackNow, stack)) return 'unfinished';

  const retained = [...new Set(skipsIn(stack))];
  const command = new DeleteStackCommand({
    StackName: stack.StackId,
    RetainResources: retained.length > 0 ? retained : undefined,
    ClientRequestToken: token,
    RoleARN,
  });
  await unless('TokenAlreadyExistsException', fixer.client(CloudFormationClient).send(command)).catch(explainRefusal);
  // Nothing can be retained until a plain delete has failed.
  if (stack !== top || (rolledBack && skips.length > 0)) return 'unfinished';
}
