export type Tags = Record<string, string>;

/** Only CloudFormation can write this tag. */
export const STACK_TAG = 'aws:cloudformation:stack-id';

export const LOGICAL_ID_TAG = 'aws:cloudformation:logical-id';

export const KEEP_TAG = 'unstuck:keep';

/** The tag counts whatever its value or case: somebody who typed it meant the thing to stay. */
export const hasKeepTag = (tags: Tags): boolean =>
  Object.keys(tags).some((key) => key.trim().toLowerCase() === KEEP_TAG);

const OWNER_KEY =
  /(^|[:/])(owner|owned[-_ ]?by|team|squad|contact|maintainer|created[-_ ]?by|managed[-_ ]?by)([-_ ]?(e-?mail|name|team))?$/i;
const MAX_OWNER_TAGS = 4;

/** The tags that say whom to ask about a thing. */
export const ownerTagsIn = (tags: Tags): Tags =>
  Object.fromEntries(
    Object.entries(tags)
      .filter(([key, value]) => value !== '' && OWNER_KEY.test(key.trim()))
      .slice(0, MAX_OWNER_TAGS),
  );

/** "sg-0a1b2c3d (web-prod)". */
export const withNameTag = (id: string, { Name }: Tags): string => (Name?.trim() ? `${id} (${Name.trim()})` : id);

const MANAGER_KEY = /(^|[:/])(managed|provisioned|deployed)[-_ ]?(by|with)$|^(provisioner|iac|tool)$/i;
const TOOL_KEY = /^(terraform|opentofu|terragrunt|pulumi|crossplane)\b|^(alpha\.)?eksctl\.io\//i;

/** The tag that says that some tool manages a thing, as "ManagedBy: terraform". Karpenter's only names the cluster. */
export const managerTagIn = (tags: Tags): string | undefined =>
  Object.entries(tags)
    .filter(([key, value]) => !key.startsWith('karpenter.sh/') && !/^(|false|no|none|manual)$/i.test(value.trim()))
    .find(([key]) => MANAGER_KEY.test(key.trim()) || TOOL_KEY.test(key.trim()))
    ?.join(': ');
