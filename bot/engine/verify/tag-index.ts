// The region's tag index covers most types, with no code for any of them. It lags, so a row's own answer comes first.
import { parse } from '@aws-sdk/util-arn-parser';
import { indexedTags, type Tagged, taggedWith } from '../../aws/tagged.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { Ref } from '../../core/facts.ts';
import { KEEP_TAG, LOGICAL_ID_TAG, STACK_TAG, type Tags } from '../../core/tags.ts';
import { arnOf, mayBeOfType } from '../../resources/catalog.ts';

/** Global services keep their tags in the index of one region. */
const GLOBAL_INDEXES: Record<string, string> = {
  aws: 'us-east-1',
  'aws-cn': 'cn-northwest-1',
  'aws-us-gov': 'us-gov-west-1',
};

/** The tags that the index has for a resource, if its ARN can be told. */
export async function tagsByArn(ref: Ref, { aws, place }: DiagnosisContext): Promise<Tags> {
  const arn = arnOf(ref, place);
  if (!arn) return {};
  const { service, region, accountId } = parse(arn);
  if (accountId !== '' && accountId !== place.account) return {};
  return indexedTags(aws, arn, region || (service === 's3' ? undefined : GLOBAL_INDEXES[place.partition]));
}

/** Whether the index lists it among what has the keep tag. Without an ARN, any of its service's that ends in its id counts. */
export async function isIndexedAsKept(
  { aws }: Pick<DiagnosisContext, 'aws'>,
  { type, id, arn, stack }: Ref & { arn?: string; stack?: Resource['stack'] },
): Promise<boolean> {
  const hasItsId = (kept: Tagged): boolean =>
    arn
      ? kept.arn === arn
      : id !== '' && [`:${id}`, `/${id}`].some((end) => kept.arn.endsWith(end)) && mayBeOfType(kept.arn, type);
  const hasItsStackTags = ({ tags }: Tagged): boolean =>
    stack !== undefined && tags[STACK_TAG] === stack.id && tags[LOGICAL_ID_TAG] === stack.logicalId;
  return (await taggedWith(aws, KEEP_TAG)).some((kept) => hasItsId(kept) || hasItsStackTags(kept));
}
