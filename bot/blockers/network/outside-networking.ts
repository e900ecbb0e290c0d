import type { DiagnosisContext } from '../context.ts';
import type { Change, Finding } from '../kind.ts';
import { type Removable, removal } from './removal.ts';

/**
 * Networking made outside the stack may go only together with its VPC: until then, other subnets may rely on it.
 * The step defaults to the one EC2 call that removes it.
 */
export function outsideNetworking(
  kind: string,
  thing: Removable & { vpcId: string },
  context: DiagnosisContext,
  { deleting = false, step }: { deleting?: boolean; step?: Change } = {},
): Finding {
  const { id, label, vpcId } = thing;
  const finding = { kind, id, label, vpcId, serves: [{ vpcId }] };
  if (deleting) return { ...finding, tier: 'wait', evidence: ['It is being deleted.'] };
  if (!context.isDoomed(vpcId))
    return { ...finding, tier: 'manual', evidence: [`It serves ${vpcId}, which is staying.`] };
  const fate = context.subject.phase === 'live' ? 'would go with the stack' : 'is being deleted';
  const evidence = [`It was made outside the stack, in ${vpcId}, which ${fate}.`];
  return { ...finding, tier: 'approval', evidence, step: step ?? removal(context, thing) };
}
