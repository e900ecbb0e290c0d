import { paginateListEntitiesForPolicy, type PolicyUsageType } from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import {
  detailsOf,
  type Entity,
  iamOf,
  labelOf,
  listed,
  type Principal,
  PRINCIPAL_SORTS,
  PRINCIPAL_TYPES,
  principalOf,
  TYPES,
  unlessGone,
} from '../../aws/iam-entities.ts';
import { stackOwning } from '../../aws/stacks.ts';
import { capitalised } from '../../core/words.ts';
import { foreignClaims, names } from '../claims.ts';
import type { DiagnosisContext } from '../context.ts';
import { failedWith, type Finding, type Kind, ofType } from '../kind.ts';
import { type Attachment, ENTITY_READS, outside } from './attachment.ts';
import { attachedArns, CALLS, denies, managedDocument } from './policies.ts';

const KIND = 'iam-attached-policy';
const HELD = [...PRINCIPAL_TYPES, TYPES.policy];

function principalsWith(aws: Aws, PolicyArn: string, PolicyUsageFilter: PolicyUsageType): Promise<Principal[]> {
  const pages = paginateListEntitiesForPolicy({ client: iamOf(aws) }, { PolicyArn, PolicyUsageFilter });
  return listed(pages, ({ PolicyRoles = [], PolicyUsers = [], PolicyGroups = [] }) => [
    ...PolicyRoles.map(({ RoleName = '' }): Principal => ({ sort: 'role', id: RoleName })),
    ...PolicyUsers.map(({ UserName = '' }): Principal => ({ sort: 'user', id: UserName })),
    ...PolicyGroups.map(({ GroupName = '' }): Principal => ({ sort: 'group', id: GroupName })),
  ]);
}

function attachment(
  context: DiagnosisContext,
  principal: Principal,
  arn: string,
  heldEnd: 'principal' | 'policy',
): Attachment {
  const policy: Entity = { sort: 'policy', id: arn };
  const { sort, id: name } = principal;
  const [held, other] = heldEnd === 'policy' ? [policy, principal] : [principal, policy];
  // Where both ends are the stack's, each finds the same blocker.
  const named = context.isDoomed(name) ? policy : other;
  return {
    id: named.id,
    kind: KIND,
    scope: `${sort}/${name} ${arn}`,
    label: `${labelOf(policy)} on ${labelOf(principal)}`,
    evidence: [
      `${capitalised(labelOf(policy))} is attached to ${labelOf(principal)}, and the stack will not detach it.`,
    ],
    held,
    other,
    makers: [TYPES[sort], TYPES.policy],
    async madeBy(claim, unsure) {
      const { physicalId } = claim.member;
      if (physicalId !== name && physicalId !== arn) return false;
      const properties = await claim.properties();
      return physicalId === name
        ? names(claim, properties.ManagedPolicyArns, arn, unsure)
        : names(claim, properties[`${capitalised(sort)}s`], name, unsure);
    },
    async suspects() {
      const owner =
        arn.includes(':iam::aws:') && other === policy ? undefined : await stackOwning(context.aws, other.id);
      return { claims: await foreignClaims(context, [TYPES[other.sort]], owner ? [owner] : []) };
    },
    inspect: async () => ({
      widens: denies(await managedDocument(context.aws, arn)) ? 'The policy denies something.' : undefined,
      record: `${arn} was attached to ${labelOf(principal)}.`,
    }),
    removal: {
      summary: `Detach ${labelOf(policy)} from ${labelOf(principal)}`,
      action: `iam:Detach${capitalised(sort)}Policy`,
      on: principal,
      command: [`detach-${sort}-policy`, `--${sort}-name`, name, '--policy-arn', arn],
      run: (aws) => CALLS[sort].detach(iamOf(aws), name, arn),
    },
  };
}

/** Lifting a boundary always widens access, so there is no step. The stack's own roles and users are dropped. */
const bounded = (principal: Principal, arn: string): Finding => ({
  id: principal.id,
  kind: KIND,
  scope: `boundary ${principal.sort} ${arn}`,
  label: labelOf(principal),
  tier: 'manual',
  identities: [{ id: principal.id, type: TYPES[principal.sort] }],
  evidence: [
    `It has ${labelOf({ sort: 'policy', id: arn })} as its permissions boundary. Removing that would widen its access.`,
  ],
});

export const attachedPolicy: Kind = {
  name: KIND,
  summary:
    'A managed policy on the stack’s role, user or group, or the stack’s policy on another. Detached, never deleted',
  tiers: ['approval', 'wait', 'manual'],
  reads: [
    ...ENTITY_READS,
    ...PRINCIPAL_SORTS.map((sort) => `iam:ListAttached${capitalised(sort)}Policies`),
    'iam:GetPolicyVersion',
    'iam:ListEntitiesForPolicy',
  ],
  changes: PRINCIPAL_SORTS.map((sort) => `iam:Detach${capitalised(sort)}Policy`),
  optIn: 'iam',
  prevention: 'Attach policies in the template, and exempt the stack’s roles from tools that attach their own.',
  explains: failedWith(
    /must detach all policies|policy attached to entities|policy used as a permissions boundary/i,
    ...HELD,
  ),
  holders: {
    of: ofType(...HELD),
    async find(resource, context) {
      const principal = principalOf(resource);
      if (principal) {
        const arns = await attachedArns(context.aws, principal);
        return outside(
          context,
          resource,
          arns.map((arn) => attachment(context, principal, arn, 'principal')),
        );
      }
      const arn = resource.id;
      const policy = await unlessGone(detailsOf(context.aws, { sort: 'policy', id: arn }));
      if (!policy) return [];
      const [users, limited] = await Promise.all([
        principalsWith(context.aws, arn, 'PermissionsPolicy'),
        policy.isBoundary ? principalsWith(context.aws, arn, 'PermissionsBoundary') : [],
      ]);
      const attachments = users.map((user) => attachment(context, user, arn, 'policy'));
      return [...(await outside(context, resource, attachments)), ...limited.map((one) => bounded(one, arn))];
    },
  },
};
