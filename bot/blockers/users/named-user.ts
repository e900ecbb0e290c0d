import type { Resource } from '../../core/diagnosis.ts';
import { failedWith, type Finding, type Identity, type Kind, ofType } from '../kind.ts';
import { findingFor, justDeleted, type Owner } from '../owners/owner.ts';
import type { DiagnosisContext } from '../context.ts';

interface Use extends Pick<Kind, 'name' | 'summary' | 'reads' | 'prevention'> {
  /** The CloudFormation types of the resource that is used. */
  types: string[];
  /** How AWS words its refusal to delete it. */
  refusal: RegExp;
  usersOf: (resource: Resource, context: DiagnosisContext) => Promise<Owner[]>;
}

/** Services go on listing a user for some minutes after CloudFormation has deleted it. */
export const wasJustDeleted = (identities: Identity[], context: DiagnosisContext): boolean =>
  justDeleted(context).some(({ physicalId, resource }) =>
    identities.some(
      ({ id, type }) =>
        id === physicalId && (type === undefined || type === resource.type || context.isOwnStack(resource.stack.id)),
    ),
  );

/** A kind that names whatever uses one of the stack's resources. */
export function namedUsers({ types, refusal, usersOf, ...description }: Use): Kind {
  const find = async (resource: Resource, context: DiagnosisContext): Promise<Finding[]> =>
    (await usersOf(resource, context)).map((user) => {
      const leaving = user.leaving || wasJustDeleted(user.identities, context);
      return findingFor(description.name, { ...user, leaving }, `It uses ${resource.label}.`);
    });
  return {
    ...description,
    tiers: ['wait', 'manual'],
    // Blockers that the stack does not own are looked into by their own kinds.
    holders: { of: (resource) => resource.stack !== undefined && ofType(...types)(resource), find },
    explains: failedWith(refusal, ...types),
  };
}
