import { FARGATE_PROFILE_TYPES } from '../../aws/eks.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { Ref } from '../../core/facts.ts';
import { capitalised } from '../../core/words.ts';
import { FARGATE_PROFILE } from '../../resources/eks.ts';
import { inspect } from '../../resources/index.ts';
import type { DiagnosisContext } from '../context.ts';
import { profileOf } from '../eks/cluster-member.ts';

/** The real resource behind one of the stack's. The CDK's Fargate profile does not name its cluster in its physical id. */
export async function realResourceOf(resource: Resource, context: DiagnosisContext): Promise<Ref> {
  if (resource.type === 'AWS::Glue::Database') {
    const { CatalogId } = await context.properties(resource);
    if (/^\d{12}/.test(String(CatalogId)) && String(CatalogId) !== context.place.account)
      throw new Error(`${capitalised(resource.label)} is in another catalog than the account’s own`);
  }
  const profile = FARGATE_PROFILE_TYPES.includes(resource.type) ? await profileOf(resource, context) : undefined;
  return profile ? { type: FARGATE_PROFILE, id: `${profile.cluster}|${profile.name}` } : context.refOf(resource);
}

/** Whether a stack's resource exists, by its own service's word. Nothing if Unstuck has no way to ask. */
export async function exists(resource: Resource, context: DiagnosisContext): Promise<boolean | undefined> {
  const result = await inspect(context.aws, await realResourceOf(resource, context), context.place);
  return result === 'no-row' ? undefined : result !== 'not-found';
}
