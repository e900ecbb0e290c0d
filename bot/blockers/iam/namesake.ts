import type { Kind } from '../kind.ts';
import { awaitsRetry, namesakeInTheWay } from '../namesake.ts';
import { ENTITY_READS } from './attachment.ts';
import { detailsOf, principalOf, TYPES, unlessGone } from './entities.ts';

export const entityNamesake: Kind = {
  name: 'iam-namesake',
  summary:
    'A role, user, group or policy that a retry would delete, but that is tagged to stay or is a newer one of that name',
  tiers: ['manual'],
  reads: ENTITY_READS,
  prevention: 'Let CloudFormation name roles and policies, and finish deleting a stack before using its names again.',
  holders: {
    of: (resource) => Object.values(TYPES).includes(resource.type),
    async find(resource, context) {
      if (!awaitsRetry(context, resource)) return [];
      const details = await unlessGone(
        detailsOf(context.aws, principalOf(resource) ?? { sort: 'policy', id: resource.id }),
      );
      if (!details) return [];
      return namesakeInTheWay(context, resource, entityNamesake.name, {
        tags: details.tags,
        createdAt: () => details.createdAt,
      });
    },
  },
};
