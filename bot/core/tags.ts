export type Tags = Record<string, string>;

/** Only CloudFormation can write this tag. */
export const STACK_TAG = 'aws:cloudformation:stack-id';

export const LOGICAL_ID_TAG = 'aws:cloudformation:logical-id';

export const KEEP_TAG = 'unstuck:keep';

/** The tag counts whatever its value or case: somebody who typed it meant the thing to stay. */
export const hasKeepTag = (tags: Tags): boolean =>
  Object.keys(tags).some((key) => key.trim().toLowerCase() === KEEP_TAG);
