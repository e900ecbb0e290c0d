import type { Finding } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';
import { removal, type Removable } from './removal.ts';

/** Plumbing made outside the stack may go only together with its VPC: until then, other subnets may rely on it. */
export function outsideNetworking(
  kind: string,
  thing: Omit<Removable, 'type'> & { vpcId: string },
  context: DiagnosisContext,
  deleting = false,
): Finding {
  const finding = { kind, id: thing.id, label: thing.label, vpcId: thing.vpcId, connects: thing.vpcId };
  if (deleting) return { ...finding, tier: 'wait', evidence: ['It is being deleted.'] };
  return context.isDoomed(thing.vpcId)
    ? {
        ...finding,
        tier: 'approval',
        evidence: [`It was made outside the stack, in ${thing.vpcId}, which is being deleted.`],
      }
    : { ...finding, tier: 'manual', evidence: [`It serves ${thing.vpcId}, which is staying.`] };
}

/** The same, for what one EC2 call removes. */
export function removableNetworking(
  kind: string,
  thing: Removable & { vpcId: string },
  context: DiagnosisContext,
  deleting = false,
): Finding {
  const finding = outsideNetworking(kind, thing, context, deleting);
  return finding.tier === 'approval' ? { ...finding, step: removal(context, thing) } : finding;
}
