import type { DiagnosisContext } from '../context.ts';
import type { Change, Finding } from '../kind.ts';
import { type Removable, removal } from './removal.ts';

interface Circumstances {
  deleting?: boolean;
  /** It defaults to the one EC2 call that removes it. */
  step?: Change;
  /** It holds a subnet or gateway that somebody is deleting without a stack. Such a caller never comes to the VPC. */
  holdsBareTarget?: boolean;
}

function whyItGoes(vpcId: string, context: DiagnosisContext): string {
  if (!context.isDoomed(vpcId)) return `It serves ${vpcId}, and goes only once no workload is left there.`;
  if (!context.hasStack) return `EC2 does not delete ${vpcId} while this is in it.`;
  const fate = context.subject.phase === 'live' ? 'would go with the stack' : 'is being deleted';
  return `It was made outside the stack, in ${vpcId}, which ${fate}.`;
}

/** Networking that no stack made may go only together with its VPC, or once that is empty: other subnets may rely on it. */
export function outsideNetworking(
  kind: string,
  thing: Removable & { vpcId: string },
  context: DiagnosisContext,
  { deleting = false, step, holdsBareTarget = false }: Circumstances = {},
): Finding {
  const { id, label, vpcId } = thing;
  const finding = { kind, id, label, vpcId, serves: [{ vpcId }] };
  if (deleting) return { ...finding, tier: 'wait', evidence: ['It is being deleted.'] };
  if (!context.isDoomed(vpcId) && !holdsBareTarget) {
    const fate = context.hasStack ? 'which is staying' : 'and nobody has asked to delete that';
    return { ...finding, tier: 'manual', evidence: [`It serves ${vpcId}, ${fate}.`] };
  }
  return { ...finding, tier: 'approval', evidence: [whyItGoes(vpcId, context)], step: step ?? removal(context, thing) };
}
