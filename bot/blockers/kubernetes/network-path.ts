import type { Resource } from '../../core/diagnosis.ts';
import { listOf } from '../../core/words.ts';
import type { DiagnosisContext } from '../context.ts';

/** What the CDK's kubectl handler, a function in the VPC, needs in order to reach the cluster and to answer. */
const PATH_TYPES = ['SecurityGroupIngress', 'SecurityGroupEgress', 'NatGateway', 'Route', 'VPCEndpoint'].map(
  (type) => `AWS::EC2::${type}`,
);

/** Explains a time-out by what the stack had already deleted. */
export function pathWentFirst({ stack }: Resource, context: DiagnosisContext): string[] {
  const gaveUpAt = stack?.status === 'DELETE_FAILED' ? stack.since : context.now;
  const timedOut = stack?.status !== 'DELETE_FAILED' || /did not receive a response/.test(stack.reason ?? '');
  const gone = (context.tree?.members ?? [])
    .filter(({ disposition, resource }) => disposition === 'deleted' && PATH_TYPES.includes(resource.type))
    .filter(({ resource }) => resource.stack.since <= gaveUpAt)
    .map(({ resource }) => resource.label);
  if (!timedOut || gone.length === 0) return [];
  return [
    `The stack deleted ${listOf(gone, 3)} first. If the CDK’s kubectl handler reached the cluster that way, ` +
      'it is cut off, and every further attempt will time out too.',
  ];
}
