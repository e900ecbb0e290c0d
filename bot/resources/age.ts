// CloudFormation knows a table or a role only by its name, and somebody may have deleted it and used the name again.
import type { Aws } from '../aws/aws.ts';
import { recordOf } from '../aws/stack-history.ts';
import { describeStack } from '../aws/stacks.ts';
import type { Resource } from '../core/diagnosis.ts';
import { STACK_TAG } from '../core/tags.ts';
import type { Inspection } from './row.ts';

/** Whether what has the physical id now is what the stack made. */
export async function isSameAsRecorded(
  aws: Aws,
  stack: NonNullable<Resource['stack']>,
  physicalId: string,
  { age, tags }: Pick<Inspection, 'age' | 'tags'>,
): Promise<boolean | 'untold'> {
  if (age === 'generated-id') return true;
  const hasStackTag = tags[STACK_TAG] === stack.id;
  if (age === 'untold') return hasStackTag || 'untold';
  if ('changedAt' in age && hasStackTag) return true;

  // An exact creation time counts for more than the tag, which a restore can copy.
  const madeBy = ('createdAt' in age ? age.createdAt : age.changedAt).getTime();
  const record = await recordOf(aws, stack, physicalId);
  if (madeBy > record.at) return record.is === 'interrupted' && hasStackTag;
  const hasFailedOnIt = record.is === 'interrupted' && !hasStackTag;
  if (hasFailedOnIt && madeBy < Number((await describeStack(aws, stack.id))?.CreationTime))
    throw new Error(`The stack failed to create ${physicalId}, and what has that name is older than the stack`);
  return record.is !== 'earlier' || hasStackTag || 'untold';
}
