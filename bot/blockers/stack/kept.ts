import { tagsOfAllWith } from '../../aws/tagged.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { KEEP_TAG, keepTagIn, STACK_TAG, type Tags } from '../../core/tags.ts';
import type { Finding, Kind } from '../kind.ts';
import { locate } from '../network/locate.ts';
import { NETWORK_TYPES } from '../network/removal.ts';
import type { DiagnosisContext } from '../context.ts';
import { isRootStack } from './stack-itself.ts';

const KIND = 'kept-resource';

function keeping({ id, label, stack }: Resource, tags?: Tags): Finding[] {
  const protection = keepTagIn(tags);
  const evidence = stack ? ['It has no Retain policy, so the stack would delete it once it is free to go on.'] : [];
  return protection
    ? [{ kind: KIND, id, label, tier: 'manual', evidence, identities: [], protection, holdsStack: Boolean(stack) }]
    : [];
}

/** The tag index covers most services in one call. It lags, so networking is also asked about directly. */
async function keptMembers(context: DiagnosisContext): Promise<Finding[]> {
  if (context.subject.phase === 'deleted' || context.subject.phase === 'live') return [];
  return (await tagsOfAllWith(context.aws, KEEP_TAG)).flatMap((tags) => {
    const resource = context.toDelete.find(
      ({ stack }) =>
        stack !== undefined &&
        stack.id === tags[STACK_TAG] &&
        stack.logicalId === tags['aws:cloudformation:logical-id'],
    );
    return resource ? keeping(resource, tags) : [];
  });
}

export const keptResource: Kind = {
  name: KIND,
  summary: 'A resource that is meant to go, but is tagged `unstuck:keep`. Nothing is done that would let it be deleted',
  tiers: ['manual'],
  reads: ['tag:GetResources'],
  prevention: 'Give a resource that must outlive its stack a Retain policy as well as the keep tag.',
  holders: {
    of: (resource) => isRootStack(resource) || (resource.vpcId === undefined && NETWORK_TYPES.includes(resource.type)),
    find: async (resource, context) => {
      if (isRootStack(resource)) return keptMembers(context);
      const judgedElsewhere = context.subject.phase === 'deleted' || (context.subject.phase === 'live' && context.tree);
      return judgedElsewhere ? [] : keeping(resource, (await locate(resource, context))?.tags);
    },
  },
};
