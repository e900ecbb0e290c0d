import type { DistributionSummary } from '@aws-sdk/client-cloudfront';
import { cacheBehaviorsOf, distributions } from '../../aws/distributions.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { DiagnosisContext } from '../context.ts';
import type { Finding, Kind } from '../kind.ts';
import { findingFor } from '../owners/owner.ts';
import { hasFailed } from '../resource-status.ts';
import { distributionOwner } from './distribution.ts';

const NAME = 'edge-replica';

/**
 * Only another delete shows whether the replicas have gone. So the blocker lapses an hour after each failure, which
 * spreads the stack's retries over the few hours that CloudFront takes.
 */
const retryAfter = (context: DiagnosisContext): number => 4 * context.hangAfter;

const isReplicated = (resource: Resource): boolean =>
  resource.type.startsWith('AWS::Lambda::') &&
  hasFailed(resource) &&
  /replicated function/.test(resource.stack?.reason ?? '');

/** `id` is a function's name, or a version's ARN. */
const runs = (distribution: DistributionSummary, id: string): boolean =>
  cacheBehaviorsOf(distribution)
    .flatMap((behaviour) => behaviour.LambdaFunctionAssociations?.Items ?? [])
    .some(({ LambdaFunctionARN: arn }) => arn === id || arn?.includes(`:function:${id}:`));

async function find({ id, label, stack }: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const users = (await distributions(context.aws))
    .filter((distribution) => runs(distribution, id))
    .map(({ Id = '' }) => findingFor(NAME, distributionOwner(context, Id), `It runs ${label}, so the replicas stay.`));
  if (context.now - (stack?.since ?? 0) >= retryAfter(context)) return users;
  const replicas: Finding = {
    id,
    kind: NAME,
    label: `edge replicas of ${label}`,
    tier: 'wait',
    waitEndsAt: (stack?.since ?? 0) + retryAfter(context),
    evidence: [
      'CloudFront removes them within a few hours of the last distribution letting go.',
      'The delete can be tried again an hour after it failed.',
    ],
    identities: [],
  };
  return [...users, replicas];
}

export const edgeReplica: Kind = {
  name: NAME,
  summary: 'Replicas of a Lambda@Edge function, and the distributions that still run it',
  tiers: ['wait', 'manual'],
  reads: ['cloudfront:ListDistributions'],
  prevention: 'Keep Lambda@Edge functions in a stack of their own, and delete it some hours after the distribution.',
  holders: { of: isReplicated, find },
  explains: isReplicated,
};
