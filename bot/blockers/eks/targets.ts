import { BlockList, isIP } from 'node:net';
import { once } from '../../aws/aws.ts';
import { type LoadBalancer, type RegisteredTarget, targetsOf } from '../../aws/load-balancers.ts';
import { groupIdsOf, instancesBy, interfacesIn, isDetached, type NetworkInterface, vpcsBy } from '../../aws/network.ts';
import { listOf } from '../../core/words.ts';
import { LOAD_BALANCER } from '../../resources/load-balancers.ts';
import type { Affected } from '../../resources/row.ts';
import type { DiagnosisContext } from '../context.ts';
import type { Change } from '../kind.ts';
import { NETWORK_INTERFACE, SECURITY_GROUP } from '../network/locate.ts';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function rangesOf(cidrs: (string | undefined)[]): BlockList {
  const ranges = new BlockList();
  for (const [base = '', bits] of cidrs.flatMap((cidr) => (cidr ? [cidr.split('/')] : []))) {
    ranges.addSubnet(base, Number(bits), familyOf(base));
  }
  return ranges;
}

const addressesIn = once(async (aws, vpcId: string) => {
  const [[vpc], enis] = await Promise.all([vpcsBy(aws, 'vpc-id', vpcId), interfacesIn(aws, vpcId)]);
  const attached = enis.filter((eni) => !isDetached(eni));
  const inside = rangesOf([
    vpc?.CidrBlock,
    ...(vpc?.CidrBlockAssociationSet ?? []).map(({ CidrBlock }) => CidrBlock),
    ...(vpc?.Ipv6CidrBlockAssociationSet ?? []).map(({ Ipv6CidrBlock }) => Ipv6CidrBlock),
  ]);
  const withPrefixes = attached.flatMap((eni) => {
    const { Ipv4Prefixes = [], Ipv6Prefixes = [], Ipv6Addresses = [] } = eni;
    const cidrs = [
      ...Ipv4Prefixes.map(({ Ipv4Prefix }) => Ipv4Prefix),
      ...Ipv6Prefixes.map(({ Ipv6Prefix }) => Ipv6Prefix),
      ...Ipv6Addresses.map(({ Ipv6Address }) => `${Ipv6Address}/128`),
    ];
    return cidrs.length > 0 ? [{ eni, ranges: rangesOf(cidrs) }] : [];
  });
  const isAssigned = (eni: NetworkInterface, address: string): boolean =>
    [eni, ...(eni.PrivateIpAddresses ?? [])].some(({ PrivateIpAddress }) => PrivateIpAddress === address);
  return {
    isInside: (address: string): boolean => inside.check(address, familyOf(address)),
    interfacesWith: (address: string): NetworkInterface[] => [
      ...attached.filter((eni) => isAssigned(eni, address)),
      ...withPrefixes.filter(({ ranges }) => ranges.check(address, familyOf(address))).map(({ eni }) => eni),
    ],
  };
});

export interface ExistingTargets {
  ids: string[];
  /** What answers at them, as far as that can be told. */
  resources: Affected[];
}

async function resourcesAt(id: string, vpcId: string, { aws }: DiagnosisContext): Promise<Affected[]> {
  if (id.startsWith('i-')) return [{ type: 'AWS::EC2::Instance', id }];
  if (id.includes(':loadbalancer/')) return [{ type: LOAD_BALANCER, id }];
  const functionName = /:function:([^:]+)/.exec(id)?.[1];
  if (functionName) return [{ type: 'AWS::Lambda::Function', id: functionName }];
  return (await addressesIn(aws, vpcId)).interfacesWith(id).flatMap((eni): Affected[] =>
    eni.Attachment?.InstanceId
      ? [{ type: 'AWS::EC2::Instance', id: eni.Attachment.InstanceId }]
      : // A pod on Fargate, or with security groups of its own, shows its cluster only by those groups.
        [
          { type: NETWORK_INTERFACE, id: eni.NetworkInterfaceId },
          ...groupIdsOf(eni).map((groupId) => ({ type: SECURITY_GROUP, id: groupId })),
        ],
  );
}

/** The targets that still exist. Health does not rule one out: a balancer with only unhealthy targets sends to all. */
export async function existingTargets(
  targets: RegisteredTarget[],
  vpcId: string,
  context: DiagnosisContext,
): Promise<ExistingTargets> {
  const exists = async ({ id, healthy }: RegisteredTarget): Promise<boolean> => {
    if (id.startsWith('i-')) return (await instancesBy.find(context.aws, id)) !== undefined;
    if (healthy || !isIP(id)) return true;
    const { interfacesWith, isInside } = await addressesIn(context.aws, vpcId);
    // Outside the VPC nothing can be ruled out.
    return !isInside(id) || interfacesWith(id).length > 0;
  };
  const found = await Promise.all(targets.map(async (target) => ((await exists(target)) ? [target.id] : [])));
  const ids = [...new Set(found.flat())];
  return { ids, resources: (await Promise.all(ids.map((id) => resourcesAt(id, vpcId, context)))).flat() };
}

export async function existingTargetsOf(
  balancer: Pick<LoadBalancer, 'targetGroups' | 'instanceIds' | 'vpcId'>,
  context: DiagnosisContext,
): Promise<ExistingTargets> {
  const registered = await Promise.all(balancer.targetGroups.map((group) => targetsOf(context.aws, group.arn)));
  const instances = balancer.instanceIds.map((id) => ({ id, healthy: false }));
  return existingTargets([...instances, ...registered.flat()], balancer.vpcId ?? '', context);
}

export const describeTargets = ({ ids }: ExistingTargets): string =>
  ids.length > 0 ? `Its targets ${listOf(ids)} still exist.` : 'None of its targets exists.';

/** What deleting a load balancer or a target group does to its targets. */
export const effectOn = ({
  ids,
  resources,
}: ExistingTargets): Pick<Change, 'affects' | 'risks'> & { impact: 'removes' | 'disrupts' } => ({
  impact: ids.length > 0 ? 'disrupts' : 'removes',
  affects: resources,
  risks: ids.map((id) => `${id} stops getting its traffic.`),
});
