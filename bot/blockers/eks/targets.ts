import { BlockList, isIP } from 'node:net';
import { once } from '../../aws/aws.ts';
import type { RegisteredTarget } from '../../aws/load-balancers.ts';
import { byIds, instancesBy, interfacesIn, isDetached, vpcsBy } from '../../aws/network.ts';
import type { DiagnosisContext } from '../context.ts';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function rangesOf(cidrs: (string | undefined)[]): BlockList {
  const ranges = new BlockList();
  for (const [base = '', bits] of cidrs.flatMap((cidr) => (cidr ? [cidr.split('/')] : []))) {
    ranges.addSubnet(base, Number(bits), familyOf(base));
  }
  return ranges;
}

/** Tells whether something may answer at an address. Outside the VPC nothing can be ruled out. */
const addressesIn = once(async (aws, vpcId: string) => {
  const [[vpc], enis] = await Promise.all([vpcsBy(aws, 'vpc-id', vpcId), interfacesIn(aws, vpcId)]);
  const attached = enis.filter((eni) => !isDetached(eni));
  const inside = rangesOf([
    vpc?.CidrBlock,
    ...(vpc?.CidrBlockAssociationSet ?? []).map(({ CidrBlock }) => CidrBlock),
    ...(vpc?.Ipv6CidrBlockAssociationSet ?? []).map(({ Ipv6CidrBlock }) => Ipv6CidrBlock),
  ]);
  const delegated = rangesOf(
    attached.flatMap(({ Ipv4Prefixes = [], Ipv6Prefixes = [], Ipv6Addresses = [] }) => [
      ...Ipv4Prefixes.map(({ Ipv4Prefix }) => Ipv4Prefix),
      ...Ipv6Prefixes.map(({ Ipv6Prefix }) => Ipv6Prefix),
      ...Ipv6Addresses.map(({ Ipv6Address }) => `${Ipv6Address}/128`),
    ]),
  );
  const assigned = new Set(
    attached.flatMap((eni) => [eni, ...(eni.PrivateIpAddresses ?? [])].map(({ PrivateIpAddress }) => PrivateIpAddress)),
  );
  return (address: string): boolean =>
    assigned.has(address) || delegated.check(address, familyOf(address)) || !inside.check(address, familyOf(address));
});

/** The targets that still exist. Health does not rule one out: a balancer with only unhealthy targets sends to all. */
export async function existingTargets(
  targets: RegisteredTarget[],
  vpcId: string,
  context: DiagnosisContext,
): Promise<string[]> {
  const instanceIds = targets.map(({ id }) => id).filter((id) => id.startsWith('i-'));
  const [instances, mayAnswer] = await Promise.all([
    byIds(context.aws, instancesBy, 'instance-id', instanceIds),
    targets.some(({ id }) => isIP(id)) ? addressesIn(context.aws, vpcId) : undefined,
  ]);
  const exists = ({ id, healthy }: RegisteredTarget): boolean => {
    if (id.startsWith('i-')) return instances.some(({ InstanceId }) => InstanceId === id);
    return healthy || !isIP(id) || mayAnswer?.(id) === true;
  };
  return [...new Set(targets.filter(exists).map(({ id }) => id))];
}

export const losesTraffic = (target: string): string => `${target} stops getting its traffic.`;
