import type { Permission } from '../core/blocker.ts';

const MAX_POLICY_LENGTH = 2048;

/** A policy needs a statement, and this call needs no permission anyway. */
const NOTHING: Permission = { actions: ['sts:GetCallerIdentity'], resources: ['*'] };

/**
 * Names can hold `*`, `?` and `${`, which IAM would read as wildcards and variables. Only a `*` that stands alone, or
 * that is the whole of the last segments, as in `bucket/*`, is meant as one.
 */
function literally(resource: string): string {
  // A stack's name cannot hold them, so in its ARN they are always meant.
  if (/^arn:[a-z-]+:cloudformation:/.test(resource)) return resource;
  const [, name = '', wildcard = ''] = /^(.*?)(^\*|(?:[/:]\*)*)$/s.exec(resource) ?? [];
  return name.replace(/[*?$]/g, (character) => `\${${character}}`) + wildcard;
}

function policyText(permissions: Permission[]): string {
  const granted = permissions.filter(({ actions, resources }) => actions.length > 0 && resources.length > 0);
  return JSON.stringify({
    Version: '2012-10-17',
    Statement: (granted.length > 0 ? granted : [NOTHING]).map(({ actions, resources, condition }) => ({
      Effect: 'Allow',
      Action: actions,
      Resource: [...new Set(resources)].map(literally),
      Condition: condition,
    })),
  });
}

export const fitsSessionPolicy = (permissions: Permission[]): boolean =>
  policyText(permissions).length <= MAX_POLICY_LENGTH;

export function sessionPolicy(permissions: Permission[]): string {
  const policy = policyText(permissions);
  if (policy.length > MAX_POLICY_LENGTH) {
    throw new Error(`The step’s session policy has ${policy.length} characters, and AWS allows ${MAX_POLICY_LENGTH}.`);
  }
  return policy;
}
