import { detailsOf, unlessGone } from '../../aws/iam-entities.ts';
import { STACK_TYPE } from '../../aws/stacks.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { awsCommand, type Kind } from '../kind.ts';

export const isRootStack = ({ type, stack }: Resource): boolean => type === STACK_TYPE && stack === undefined;

export const serviceRole: Kind = {
  name: 'service-role',
  summary: 'The stack’s service role no longer exists',
  tiers: ['manual'],
  reads: ['iam:GetRole'],
  prevention: 'Delete a service role, or the CDK’s bootstrap stack, only after every stack that uses it.',
  holders: {
    of: isRootStack,
    find: async ({ id }, context) => {
      const { RoleARN: arn, StackStatusReason: reason = '' } = context.tree?.root ?? {};
      if (!arn || context.subject.phase === 'deleting' || context.subject.phase === 'deleted') return [];
      const role = await unlessGone(detailsOf(context.aws, { sort: 'role', id: arn.split('/').at(-1) ?? '' }));
      const refusedAt = context.toDelete.reduce((latest, { stack }) => Math.max(latest, stack?.since ?? 0), 0);
      const stillRefused = reason.includes('cannot be assumed') && (role?.createdAt?.getTime() ?? 0) < refusedAt;
      if (role && !stillRefused) return [];
      return [
        {
          kind: 'service-role',
          id: arn,
          label: `service role ${arn}`,
          tier: 'manual',
          identities: [],
          evidence: [
            `CloudFormation deletes the stack with this role, which ${role ? 'it could not assume' : 'does not exist'}.`,
            'Restore the role under the same name, or delete the stack with another.',
          ],
          command: awsCommand(
            context,
            'cloudformation',
            'delete-stack',
            '--stack-name',
            id,
            '--role-arn',
            'ANOTHER_ROLE_ARN',
          ),
        },
      ];
    },
  },
};

export const stackProtection: Kind = {
  name: 'stack-protection',
  summary: 'Termination protection or the keep tag on the stack, which makes everything in it `manual`',
  tiers: ['manual'],
  reads: [],
  prevention: 'Lift a stack’s protection on purpose before deleting it.',
  holders: {
    of: isRootStack,
    find: ({ id, label }, context) => {
      const { protection, phase } = context.subject;
      if (protection === undefined || phase === 'deleted') return Promise.resolve([]);
      const lift = ['update-termination-protection', '--no-enable-termination-protection', '--stack-name', id];
      const command = context.tree?.root.EnableTerminationProtection
        ? awsCommand(context, 'cloudformation', ...lift)
        : undefined;
      return Promise.resolve([
        {
          kind: 'stack-protection',
          id,
          label: `the protection of ${label}`,
          tier: 'manual',
          evidence: [protection],
          identities: [],
          command,
        },
      ]);
    },
  },
};
