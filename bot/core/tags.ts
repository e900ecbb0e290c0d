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
