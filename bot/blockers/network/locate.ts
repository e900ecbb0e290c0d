import type { Tag } from '@aws-sdk/client-ec2';
import type { Aws } from '../../aws/aws.ts';
import * as network from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { Tags } from '../../core/tags.ts';
import { typeOfId } from '../../core/target.ts';
import type { DiagnosisContext } from '../context.ts';

export const VPC = 'AWS::EC2::VPC';
export const SUBNET = 'AWS::EC2::Subnet';
export const SECURITY_GROUP = 'AWS::EC2::SecurityGroup';
export const INTERNET_GATEWAY = 'AWS::EC2::InternetGateway';
export const GATEWAY_ATTACHMENT = 'AWS::EC2::VPCGatewayAttachment';
export const ROUTE_TABLE = 'AWS::EC2::RouteTable';
export const NETWORK_ACL = 'AWS::EC2::NetworkAcl';
export const NAT_GATEWAY = 'AWS::EC2::NatGateway';
export const VPC_ENDPOINT = 'AWS::EC2::VPCEndpoint';
export const ELASTIC_IP = 'AWS::EC2::EIP';
export const NETWORK_INTERFACE = 'AWS::EC2::NetworkInterface';
export const ROUTE = 'AWS::EC2::Route';
export const ROUTE_ASSOCIATION = 'AWS::EC2::SubnetRouteTableAssociation';

export interface Located {
  /** EC2's id. For a gateway attachment, the gateway's; for an Elastic IP, the allocation's. */
  id: string;
  vpcId?: string;
  tags: Tags;
}

type Locator = (id: string, context: Pick<DiagnosisContext, 'aws' | 'doomedVpcIds'>) => Promise<Located | undefined>;

function locator<Item extends { Tags?: Tag[]; VpcId?: string }>(
  read: network.FilteredRead<Item>,
  { vpcFilter = 'vpc-id', vpcOf = (item: Item) => item.VpcId } = {},
): Locator {
  return async (id, { aws, doomedVpcIds }) => {
    // A doomed VPC's contents are read anyway, so reading them first saves a call.
    await Promise.all(doomedVpcIds.map((vpcId) => read(aws, vpcFilter, vpcId)));
    const item = await read.find(aws, id);
    return item && { id, vpcId: vpcOf(item), tags: tagsOf(item.Tags) };
  };
}

const outsideVpcs =
  <Item extends { Tags?: Tag[] }>(read: network.FilteredRead<Item>): Locator =>
  async (id, { aws }) => {
    const item = await read.find(aws, id);
    return item && { id, tags: tagsOf(item.Tags) };
  };

const routeTable = locator(network.routeTablesBy);

const BY_ID: Record<string, Locator> = {
  [VPC]: locator(network.vpcsBy),
  [SUBNET]: locator(network.subnetsBy),
  [SECURITY_GROUP]: locator(network.securityGroupsBy),
  [ROUTE_TABLE]: routeTable,
  [NETWORK_ACL]: locator(network.aclsBy),
  [NAT_GATEWAY]: locator(network.natGatewaysBy),
  [VPC_ENDPOINT]: locator(network.endpointsBy),
  [INTERNET_GATEWAY]: locator(
    network.internetGatewaysBy,

    {
      vpcFilter: 'attachment.vpc-id',
      vpcOf: (gateway) => gateway.Attachments?.[0]?.VpcId,
    },
  ),
  'AWS::EC2::DHCPOptions': outsideVpcs(network.dhcpOptionsBy),
  'AWS::EC2::PrefixList': outsideVpcs(network.prefixListsBy),
  'AWS::EC2::TransitGatewayRouteTable': outsideVpcs(network.transitRouteTablesBy),
  [NETWORK_INTERFACE]: async (id, { aws }) => {
    const eni = await network.interfacesBy.find(aws, id);
    return eni && { id, vpcId: eni.VpcId, tags: tagsOf(eni.TagSet) };
  },
  [ELASTIC_IP]: async (id, { aws }) => {
    const [address] = await network.addressesBy(aws, id.startsWith('eipalloc-') ? 'allocation-id' : 'public-ip', id);
    return address?.AllocationId ? { id: address.AllocationId, tags: tagsOf(address.Tags) } : undefined;
  },
  [ROUTE_ASSOCIATION]: async (id, { aws }) => {
    const [table] = await network.routeTablesBy(aws, 'association.route-table-association-id', id);
    return table && { id, vpcId: table.VpcId, tags: {} };
  },
};

/** An id that newer physical ids spell out, and that older ones leave to the properties. */
export async function reference(
  resource: Resource,
  context: DiagnosisContext,
  spelled: RegExp,
  property: string,
): Promise<string> {
  const value = spelled.exec(resource.id)?.[0] ?? (await context.properties(resource))[property];
  if (typeof value !== 'string') throw new Error(`The ${property} of ${resource.label} cannot be told`);
  return value;
}

async function locateAttachment(resource: Resource, context: DiagnosisContext): Promise<Located | undefined> {
  const vpcId = await reference(resource, context, /vpc-[0-9a-f]+$/, 'VpcId');
  const declared = context.memberFor(resource)?.declared ?? {};
  if (resource.id.startsWith('VGW|') || 'VpnGatewayId' in declared) return { id: resource.id, vpcId, tags: {} };
  const [gateway] = await network.internetGatewaysBy(context.aws, 'attachment.vpc-id', vpcId);
  return gateway?.InternetGatewayId ? { id: gateway.InternetGatewayId, vpcId, tags: tagsOf(gateway.Tags) } : undefined;
}

/** Finds a network resource in EC2. Nothing means that it does not exist. */
export async function locate(resource: Resource, context: DiagnosisContext): Promise<Located | undefined> {
  if (resource.type === GATEWAY_ATTACHMENT) return locateAttachment(resource, context);
  if (resource.type === ROUTE) {
    return routeTable(await reference(resource, context, /^rtb-[0-9a-f]+/, 'RouteTableId'), context);
  }
  return BY_ID[resource.type]?.(resource.id, context);
}

/** The same, for the id of a target. */
export const locateTarget = async (aws: Aws, id: string): Promise<Located | undefined> =>
  BY_ID[typeOfId(id)]?.(id, { aws, doomedVpcIds: [] });

export async function vpcOf(resource: Resource, context: DiagnosisContext): Promise<string | undefined> {
  if (resource.type === VPC) return resource.id;
  return resource.vpcId ?? (await locate(resource, context))?.vpcId;
}
