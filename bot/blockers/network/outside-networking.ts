import { activePeerings, attachedVpcIds, vpnGatewaysBy } from '../../aws/network.ts';
import { listOf } from '../../core/words.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Change, type Finding, withoutStep } from '../kind.ts';
import { VPC } from './locate.ts';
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
  const change = step ?? removal(context, thing);
  // The keep tag on a VPC that stays keeps its ways in and out too.
  const affects = [
    ...change.affects,
    ...(context.isDoomed(vpcId) ? [] : [{ type: VPC, id: vpcId, ownerHasSay: false as const }]),
  ];
  return { ...finding, tier: 'approval', evidence: [whyItGoes(vpcId, context)], step: { ...change, affects } };
}

/** A VPC that stays can have no workload of its own, and keep an endpoint or a private NAT gateway for other networks. */
export async function unlessUsedFromOutside(
  finding: Finding,
  vpcId: string,
  context: DiagnosisContext,
): Promise<Finding> {
  if (!finding.step || context.isDoomed(vpcId)) return finding;
  const { aws } = context;
  const [peerings, gateways] = await Promise.all([activePeerings(aws), vpnGatewaysBy(aws, 'attachment.vpc-id', vpcId)]);
  const ways = [
    ...peerings
      .filter((peering) => [peering.RequesterVpcInfo, peering.AccepterVpcInfo].some((end) => end?.VpcId === vpcId))
      .map(({ VpcPeeringConnectionId: id }) => `peering connection ${id}`),
    ...gateways
      .filter((gateway) => attachedVpcIds(gateway).includes(vpcId))
      .map(({ VpnGatewayId: id }) => `virtual private gateway ${id}`),
  ];
  const evidence = [`Workloads in other networks may use it, through ${listOf(ways)}.`];
  return ways.length > 0 ? { ...withoutStep(finding, 'manual'), evidence } : finding;
}
