import type { Permission } from '../core/blocker.ts';

const MAX_POLICY_LENGTH = 2048;

/** A policy needs a statement, and this call needs no permission anyway. */
const NOTHING: Permission = { actions: ['sts:GetCallerIdentity'], resources: ['*'] };

/**
 * Names can hold `*`, `?` and `${`, which IAM would read as wildcards and variables. Only a `*` that stands alone, or
 * that is the whole of the last segments, as in `bucket/*`, is meant as one.
 */
function literally(resource: string): string {
  const [, name = '', wildcard = ''] = /^(.*?)(^\*|(?:[/:]\*)*)$/s.exec(resource) ?? [];
  return name.replace(/[*?$]/g, (character) => `\${${character}}`) + wildcard;
}

export function sessionPolicy(permissions: Permission[]): string {
  const granted = permissions.filter(({ actions, resources }) => actions.length > 0 && resources.length > 0);
  const policy = JSON.stringify({
    Version: '2012-10-17',
    Statement: (granted.length > 0 ? granted : [NOTHING]).map(({ actions, resources }) => ({
      Effect: 'Allow',
      Action: actions,
      Resource: [...new Set(resources)].map(literally),
    })),
  });
  if (policy.length > MAX_POLICY_LENGTH) {
    throw new Error(`The step’s session policy has ${policy.length} characters, and AWS allows ${MAX_POLICY_LENGTH}.`);
  }
  return policy;
}
