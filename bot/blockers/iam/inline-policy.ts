import {
  iamOf,
  labelOf,
  type Principal,
  PRINCIPAL_SORTS,
  PRINCIPAL_TYPES,
  principalOf,
  TYPES,
} from '../../aws/iam-entities.ts';
import { capitalised } from '../../core/words.ts';
import { entriesOf, names, searchClaims } from '../claims.ts';
import type { DiagnosisContext } from '../context.ts';
import { failedWith, type Kind, ofType } from '../kind.ts';
import { type Attachment, ENTITY_READS, outside } from './attachment.ts';
import { CALLS, denies, inlineDocument, inlineNames } from './policies.ts';

const KIND = 'iam-inline-policy';
const actionsFor = (action: (sort: string) => string): string[] => PRINCIPAL_SORTS.map(capitalised).map(action);

function attachment(context: DiagnosisContext, principal: Principal, policy: string): Attachment {
  const { sort, id: name } = principal;
  const Sort = capitalised(sort);
  const policyTypes = ['AWS::IAM::Policy', `AWS::IAM::${Sort}Policy`];
  return {
    id: policy,
    kind: KIND,
    scope: `${sort}/${name}`,
    label: `inline policy ${policy} of ${labelOf(principal)}`,
    evidence: [`${capitalised(labelOf(principal))} has the inline policy ${policy}, and the stack will not delete it.`],
    held: principal,
    makers: [TYPES[sort], ...policyTypes],
    async madeBy(claim, unsure) {
      const { resource, physicalId, declared } = claim.member;
      if (resource.type === TYPES[sort]) {
        const policies = physicalId === name ? entriesOf((await claim.properties()).Policies) : [];
        return policies.some((entry) => names(claim, entry.PolicyName ?? {}, policy, unsure));
      }
      // Nearly every stack has such resources, so the template rules them out before any events are read.
      if (typeof declared.PolicyName === 'string' && !names(claim, declared.PolicyName, policy)) return false;
      const properties = await claim.properties();
      const targets = properties[`${Sort}s`] ?? properties[`${Sort}Name`];
      return names(claim, properties.PolicyName, policy, unsure) && names(claim, targets, name);
    },
    suspects: () => searchClaims(context, policyTypes),
    async inspect() {
      const document = await inlineDocument(context.aws, principal, policy);
      return {
        widens: denies(document) ? 'The policy denies something.' : undefined,
        record: JSON.stringify(document),
      };
    },
    removal: {
      summary: `Delete inline policy ${policy} of ${labelOf(principal)}`,
      action: `iam:Delete${Sort}Policy`,
      on: principal,
      command: [`delete-${sort}-policy`, `--${sort}-name`, name, '--policy-name', policy],
      run: (aws) => CALLS[sort].deleteInline(iamOf(aws), name, policy),
    },
  };
}

export const inlinePolicy: Kind = {
  name: KIND,
  summary: 'An inline policy that somebody added to the stack’s role, user or group. The audit trail keeps its text',
  tiers: ['approval', 'wait', 'manual'],
  reads: [
    ...ENTITY_READS,
    ...actionsFor((sort) => `iam:List${sort}Policies`),
    ...actionsFor((sort) => `iam:Get${sort}Policy`),
  ],
  changes: actionsFor((sort) => `iam:Delete${sort}Policy`),
  optIn: 'iam',
  prevention: 'Grant permissions in the template, so that the stack takes them away again.',
  explains: failedWith(/must delete policies/i, ...PRINCIPAL_TYPES),
  holders: {
    of: ofType(...PRINCIPAL_TYPES),
    async find(resource, context) {
      const principal = principalOf(resource);
      if (!principal) return [];
      const policies = await inlineNames(context.aws, principal);
      return outside(
        context,
        resource,
        policies.map((policy) => attachment(context, principal, policy)),
      );
    },
  },
};
