import { describeFailure } from '../../aws/errors.ts';
import { interfacesAt, interfacesIn, isDetached, type NetworkInterface } from '../../aws/network.ts';
import { type Subnets, unionOf } from '../../core/connectivity.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { DiagnosisContext } from '../context.ts';
import { failedWith, type Finding, type Kind, ofType, withoutStep } from '../kind.ts';
import { unseenWorkloads } from '../unknown.ts';
import {
  GATEWAY_ATTACHMENT,
  INTERNET_GATEWAY,
  NETWORK_ACL,
  NETWORK_INTERFACE,
  ROUTE_TABLE,
  SECURITY_GROUP,
  SUBNET,
  VPC,
  vpcOf,
} from './locate.ts';
import { actionsToRemove } from './removal.ts';
import { UNOWNED_INTERFACE, unownedInterface } from './unowned-interface.ts';

/** A handler that keeps being refused can also end by saying that it ran out of time. */
const HELD = /dependen|mapped public address|in use|timed out|stabiliz|exceeded attempts/i;

const subnetOf = ({ VpcId, SubnetId }: NetworkInterface): Subnets[] => [{ vpcId: VpcId, subnetIds: [SubnetId] }];

/** It may be a workload's even if it is detached. */
const unidentified = (eni: NetworkInterface, context: DiagnosisContext): Finding => ({
  ...withoutStep(unownedInterface(eni, context), 'manual'),
  runsIn: subnetOf(eni),
});

async function ownersOf(eni: NetworkInterface, context: DiagnosisContext, kinds: Kind[]): Promise<Finding[]> {
  if (eni.OwnerId && eni.OwnerId !== context.place.account) {
    return [
      withoutStep(
        unidentified(eni, context),
        'manual',
        `It belongs to account ${eni.OwnerId}, which Unstuck cannot look into.`,
      ),
    ];
  }
  const claimant = kinds.find(({ interfaces }) => interfaces?.claims(eni))?.interfaces;
  try {
    return claimant ? await claimant.identify(eni, context) : [unownedInterface(eni, context)];
  } catch (error) {
    return [{ ...unidentified(eni, context), unknown: describeFailure(error), hasUnknownUser: !isDetached(eni) }];
  }
}

/** Whatever has an interface is a workload, unless it is a way in or out, or the detached interface itself. */
function standingBehind(eni: NetworkInterface, finding: Finding): Finding {
  const id = eni.NetworkInterfaceId;
  const isIdle = finding.serves !== undefined || (finding.id === id && isDetached(eni) && !eni.Operator?.Managed);
  return { ...finding, covers: [id], runsIn: unionOf(finding.runsIn, isIdle ? undefined : subnetOf(eni)) };
}

const identified = new WeakMap<DiagnosisContext, Map<string, Promise<Finding[]>>>();

/** What stands behind these interfaces. */
export async function identifyAll(
  enis: NetworkInterface[],
  context: DiagnosisContext,
  kinds: Kind[],
): Promise<Finding[]> {
  const known = identified.get(context) ?? new Map<string, Promise<Finding[]>>();
  identified.set(context, known);
  const identify = async (eni: NetworkInterface): Promise<Finding[]> =>
    (await ownersOf(eni, context, kinds)).map((finding) =>
      finding.leftoverOf ? finding : standingBehind(eni, finding),
    );
  const findings = enis.map((eni) => {
    const found = known.get(eni.NetworkInterfaceId) ?? identify(eni);
    known.set(eni.NetworkInterfaceId, found);
    return found;
  });
  return (await Promise.all(findings)).flat();
}

async function interfacesHolding(
  resource: Resource,
  vpcId: string,
  context: DiagnosisContext,
): Promise<NetworkInterface[]> {
  if ([SUBNET, SECURITY_GROUP, NETWORK_INTERFACE].includes(resource.type))
    return interfacesAt(context.aws, vpcId, resource.id);
  const all = await interfacesIn(context.aws, vpcId);
  if (resource.type === VPC) return all;
  const isPublic = (eni: NetworkInterface): boolean =>
    [eni, ...(eni.PrivateIpAddresses ?? [])].some(({ Association }) => Association?.PublicIp);
  return resource.id.startsWith('VGW|') ? [] : all.filter(isPublic);
}

/** Finds the interfaces that hold a network resource, and hands each to the kind that knows its owner. */
export const interfaces = (kinds: Kind[]): Kind => ({
  name: UNOWNED_INTERFACE,
  summary:
    'Any other network interface: deleted if detached, waited for if AWS is releasing it, otherwise shown in full',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['ec2:DescribeNetworkInterfaces'],
  changes: actionsToRemove(NETWORK_INTERFACE),
  prevention: 'Delete whatever runs in a VPC before its subnets and security groups.',
  explains: failedWith(
    HELD,
    VPC,
    SUBNET,
    SECURITY_GROUP,
    INTERNET_GATEWAY,
    GATEWAY_ATTACHMENT,
    ROUTE_TABLE,
    NETWORK_ACL,
  ),
  holders: {
    of: (resource) =>
      ofType(VPC, SUBNET, SECURITY_GROUP, INTERNET_GATEWAY, GATEWAY_ATTACHMENT)(resource) ||
      (resource.type === NETWORK_INTERFACE && !resource.stack),
    find: async (resource, context) => {
      const vpcId = await vpcOf(resource, context);
      if (!vpcId) return [];
      return interfacesHolding(resource, vpcId, context).then(
        // An interface that is the target is its caller's to delete.
        async (enis) => (await identifyAll(enis, context, kinds)).filter(({ id, step }) => id !== resource.id || !step),
        (error: unknown) => [unseenWorkloads(error, vpcId)],
      );
    },
  },
});
