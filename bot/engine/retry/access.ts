// The permissions under which a retry runs.
import type { Member, StackTree } from '../../aws/stack-tree.ts';
import { isRetryable } from '../../aws/stacks.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { actionsToRemove, NETWORK_TYPES } from '../../blockers/network/removal.ts';
import type { Permission } from '../../core/blocker.ts';
import { DELETE_HANDLERS, isHandled } from './delete-handlers.ts';
import { grantFor } from './handler-grants.ts';
import { DELETE_STACK, type RetryNeeds, retryPermissions } from './policy.ts';

/** The fixer role has the rest of what the delete handlers call only through CloudFormation. */
export const RETRY_ACTIONS = [DELETE_STACK, ...actionsToRemove(...NETWORK_TYPES)];

export interface RetryAccess {
  permissions: Permission[];
  /** The role to pass to a stack that has none of its own. */
  roleArn?: string;
  /** The bot's own role could delete all that is left. */
  onlyNetworkingLeft: boolean;
}

type HandlerNeeds = Pick<RetryNeeds, 'grants' | 'reads'>;

/** What CloudFormation calls to delete these. Nothing means that the bot may not delete one of them. */
async function handlerNeeds(left: Member[], context: DiagnosisContext): Promise<HandlerNeeds | undefined> {
  const handled = left.flatMap((member) =>
    isHandled(member.resource.type) ? [{ member, type: member.resource.type }] : [],
  );
  if (handled.length < left.length) return undefined;
  const grants = await Promise.all(handled.map(({ member, type }) => grantFor(member, type, context)));
  if (!grants.every((grant) => grant !== undefined)) return undefined;
  return { grants, reads: handled.flatMap(({ type }) => DELETE_HANDLERS[type].reads) };
}

/** Throws if the bot's session cannot hold the permissions, so that no such retry is ever offered. */
export async function retryAccess(
  context: DiagnosisContext,
  tree: StackTree,
  hasServiceRole: boolean,
): Promise<RetryAccess> {
  const { actor, place } = context;
  const left = tree.members.filter(({ mayBeDeleted }) => mayBeDeleted);
  // A skip is made on the stack that has the resource, which may be any that has failed.
  const stacks = context.awaitsFirstDelete ? [tree.root] : tree.stacks.filter(isRetryable);
  const allHandled = left.every(({ resource }) => isHandled(resource.type));
  if (actor.type === 'user') {
    const resources = stacks.map(({ StackId }) => StackId);
    return { permissions: [{ actions: [DELETE_STACK], resources }], onlyNetworkingLeft: allHandled };
  }

  const roleArn = hasServiceRole ? undefined : actor.stackDeletionRole;
  // With no role at all, CloudFormation deletes with the caller's session.
  const usesSession = !hasServiceRole && !roleArn;
  const handlers = usesSession ? await handlerNeeds(left, context) : undefined;
  const permissions = retryPermissions({ place, root: tree.root, stacks, roleArn, grants: [], reads: [], ...handlers });
  if (!permissions) {
    throw new Error(
      `Unstuck may not retry stack ${tree.root.StackName}: too many of its nested stacks have failed for one session policy. Retry it yourself`,
    );
  }
  return { permissions, roleArn, onlyNetworkingLeft: usesSession ? handlers !== undefined : allHandled };
}
