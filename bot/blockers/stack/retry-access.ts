// The permissions under which a retry runs.
import type { StackTree } from '../../aws/stack-tree.ts';
import { isRetryable, STACK_TYPE } from '../../aws/stacks.ts';
import type { Permission } from '../../core/blocker.ts';
import type { DiagnosisContext } from '../context.ts';
import { locate } from '../network/locate.ts';
import { actionsToRemove, NETWORK_TYPES, permissionToRemove } from '../network/removal.ts';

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

export const RETRY_ACTIONS = [DELETE, ...actionsToRemove(...NETWORK_TYPES), ...NETWORK_READS];

export interface RetryAccess {
  permissions: Permission[];
  /** The role to pass to a stack that has none of its own. */
  roleArn?: string;
  /** The bot's own role could delete all that is left. */
  onlyNetworkingLeft: boolean;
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

export async function retryAccess(
  context: DiagnosisContext,
  tree: StackTree,
  hasServiceRole: boolean,
): Promise<RetryAccess> {
  const { actor } = context;
  const left = tree.members.filter(({ disposition }) => disposition === 'pending').map(({ resource }) => resource.type);
  const onlyNetworkingLeft = left.every((type) => [...NETWORK_TYPES, STACK_TYPE, 'AWS::CDK::Metadata'].includes(type));
  const borrowed = actor.type === 'bot' && !hasServiceRole;
  const roleArn = borrowed ? actor.stackDeletionRole : undefined;
  const unfinished = tree.stacks.filter(({ StackStatus }) => StackStatus !== 'DELETE_COMPLETE');
  const deletable = borrowed && !roleArn ? unfinished : unfinished.filter(isRetryable);
  const permissions = [
    { actions: [DELETE], resources: withinLimit(deletable.map(({ StackId }) => StackId)) },
    ...(roleArn ? [{ actions: ['iam:PassRole'], resources: [roleArn] }] : []),
    ...(borrowed && !roleArn && onlyNetworkingLeft ? await networkPermissions(context) : []),
  ];
  return { permissions, roleArn, onlyNetworkingLeft };
}
