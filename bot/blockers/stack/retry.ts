import { createHash } from 'node:crypto';
import { CloudFormationClient, DeleteStackCommand } from '@aws-sdk/client-cloudformation';
import type { Aws } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { OWN_TOKEN_PREFIX } from '../../aws/stack-history.ts';
import type { StackTree } from '../../aws/stack-tree.ts';
import { describeStack, eventsOf, type KnownStack, STACK_TYPE } from '../../aws/stacks.ts';
import type { Permission, Skip } from '../../core/blocker.ts';
import { listOf } from '../../core/words.ts';
import { awsCommand, type Finding, type Kind } from '../kind.ts';
import { locate } from '../network/locate.ts';
import { actionsToRemove, NETWORK_TYPES, permissionToRemove } from '../network/removal.ts';
import type { DiagnosisContext } from '../context.ts';
import { hasFailed } from '../skip.ts';
import { isRootStack } from './stack-itself.ts';

const KIND = 'retry';
const DELETE = 'cloudformation:DeleteStack';
/** What CloudFormation reads while it deletes networking. */
const NETWORK_READS = [
  'ec2:DescribeAddresses',
  'ec2:DescribeInternetGateways',
  'ec2:DescribeNatGateways',
  'ec2:DescribeNetworkAcls',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeRouteTables',
  'ec2:DescribeSecurityGroups',
  'ec2:DescribeSubnets',
  'ec2:DescribeVpcEndpoints',
  'ec2:DescribeVpcs',
];
/** More ARNs than this would not fit in a session policy. */
const MAX_ARNS = 10;

const isRetryable = ({ StackStatus }: KnownStack): boolean =>
  StackStatus === 'DELETE_FAILED' || StackStatus === 'ROLLBACK_FAILED';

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

function withinLimit(arns: string[]): string[] {
  const unique = [...new Set(arns)];
  return unique.length <= MAX_ARNS ? unique : [...new Set(unique.map((arn) => arn.replace(/\/.*/, '/*')))];
}

/** Without a service role, CloudFormation deletes with the caller's session. */
async function networkPermissions(context: DiagnosisContext): Promise<Permission[]> {
  const needed = await Promise.all(
    context.pending(...NETWORK_TYPES).map(async ({ resource }) => {
      const found = await locate(resource, context);
      return found ? [permissionToRemove(context, { ...found, type: resource.type })] : [];
    }),
  );
  const actions = [...new Set(needed.flat().flatMap((permission) => permission.actions))];
  const resources = withinLimit(needed.flat().flatMap((permission) => permission.resources));
  return actions.length > 0
    ? [
        { actions, resources },
        { actions: NETWORK_READS, resources: ['*'] },
      ]
    : [];
}

async function describe(tree: StackTree, context: DiagnosisContext): Promise<Finding[]> {
  const stack = stackToRetry(tree);
  if (!stack || context.subject.phase === 'deleting' || context.subject.phase === 'live') return [];
  const { actor } = context;
  const failed = context.toDelete.filter(hasFailed);
  // A role that the bot has passed stays on the stack, and is no less borrowed for that.
  const hasServiceRole = Boolean(stack.RoleARN) && (actor.type === 'user' || stack.RoleARN !== actor.stackDeletionRole);
  const left = tree.members.filter(({ disposition }) => disposition === 'pending').map(({ resource }) => resource.type);
  const onlyNetworkingLeft = left.every((type) => [...NETWORK_TYPES, STACK_TYPE, 'AWS::CDK::Metadata'].includes(type));
  const borrowed = actor.type === 'bot' && !hasServiceRole;
  const role = borrowed ? actor.stackDeletionRole : undefined;
  const unfinished = tree.stacks.filter(({ StackStatus }) => StackStatus !== 'DELETE_COMPLETE');
  const deletable = borrowed && !role ? unfinished : unfinished.filter(isRetryable);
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
        retry: { needsFree: [context.subject.id, ...failed.map(({ id }) => id)], hasServiceRole, onlyNetworkingLeft },
        permissions: [
          { actions: [DELETE], resources: withinLimit(deletable.map(({ StackId }) => StackId)) },
          ...(role ? [{ actions: ['iam:PassRole'], resources: [role] }] : []),
          ...(borrowed && !role && onlyNetworkingLeft ? await networkPermissions(context) : []),
        ],
        run: (aws, { skips }) => retry(stack, skips, role, context, aws),
      },
    },
  ];
}

export const stackRetry: Kind = {
  name: KIND,
  summary: 'The failed delete itself: retried, never forced, once every failure is understood and nothing holds it',
  tiers: ['auto', 'approval', 'manual'],
  reads: [],
  changes: [DELETE, ...actionsToRemove(...NETWORK_TYPES), ...NETWORK_READS],
  prevention: 'What held the stack has gone since; deleting that first next time lets the first attempt succeed.',
  holders: { of: isRootStack, find: async (_root, context) => (context.tree ? describe(context.tree, context) : []) },
};
