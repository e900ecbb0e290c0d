// Which subnets each of a stack's gateways, routes, endpoints, attachments, peerings and VPNs serves.
import type { RouteTable } from '@aws-sdk/client-ec2';
import { once } from '../../aws/aws.ts';
import * as network from '../../aws/network.ts';
import type { Subnets } from '../../core/connectivity.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { DiagnosisContext } from '../context.ts';
import {
  GATEWAY_ATTACHMENT,
  INTERNET_GATEWAY,
  locate,
  NAT_GATEWAY,
  NETWORK_INTERFACE,
  reference,
  ROUTE,
  ROUTE_ASSOCIATION,
  ROUTE_TABLE,
  VPC_ENDPOINT,
} from './locate.ts';
import { PEERING } from './removal.ts';

/** A way in or out of a VPC. `through` is its id as routes give it, or how that starts. Without it, every subnet is served. */
interface Way {
  vpcId?: string;
  through?: string;
}

type WaysOf = (resource: Resource, context: DiagnosisContext) => Promise<Way[]>;

const NO_ID = /$^/;
const property = (resource: Resource, context: DiagnosisContext, name: string): Promise<string> =>
  reference(resource, context, NO_ID, name);

const located: WaysOf = async (resource, context) => {
  const found = await locate(resource, context);
  // The attachment of a virtual private gateway does not spell out the gateway's id.
  const isVpn = resource.type === GATEWAY_ATTACHMENT && !found?.id.startsWith('igw-');
  return [{ vpcId: found?.vpcId, through: isVpn ? 'vgw-' : found?.id }];
};

async function vpnGateway(id: string, { aws }: DiagnosisContext): Promise<Way[]> {
  const gateway = await network.vpnGatewaysBy.find(aws, id);
  return (gateway ? network.attachedVpcIds(gateway) : []).map((vpcId) => ({ vpcId, through: id }));
}

const transitGateway = async (id: string, { aws }: DiagnosisContext): Promise<Way[]> =>
  (await network.transitAttachmentsBy(aws, 'transit-gateway-id', id)).map(({ VpcId }) => ({
    vpcId: VpcId,
    through: id,
  }));

async function transitAttachment(id: string, { aws }: DiagnosisContext): Promise<Way[]> {
  const attachment = await network.transitAttachmentsBy.find(aws, id);
  return [{ vpcId: attachment?.VpcId, through: attachment?.TransitGatewayId }];
}

/** A transit gateway's routes, associations and propagations serve the VPC of their attachment. A blackhole route has none. */
const partOfTransitAttachment: WaysOf = async (resource, context) =>
  (await context.properties(resource)).TransitGatewayAttachmentId === undefined
    ? []
    : transitAttachment(await property(resource, context, 'TransitGatewayAttachmentId'), context);

/** A default route also carries the traffic of the gateway's other VPCs, as to a VPC that has their NAT gateways. */
const transitRoute: WaysOf = async (resource, context) => {
  const ways = await partOfTransitAttachment(resource, context);
  const isDefault = String((await context.properties(resource)).DestinationCidrBlock).endsWith('/0');
  const gatewayId = ways[0]?.through;
  return isDefault && gatewayId ? [...ways, ...(await transitGateway(gatewayId, context))] : ways;
};

/** Only an instance or network interface with no source and destination check can pass on others' traffic. */
const forwarder = (found: { VpcId?: string; SourceDestCheck?: boolean } | undefined, id: string): Way[] =>
  found?.SourceDestCheck === false ? [{ vpcId: found.VpcId, through: id }] : [];

const ofOwnVpc: WaysOf = async (resource, context) => [
  { vpcId: await property(resource, context, 'VpcId'), through: resource.id },
];

const ofVpnGateway: WaysOf = async (resource, context) =>
  vpnGateway(await property(resource, context, 'VpnGatewayId'), context);

const ofTransitGateway: WaysOf = async (resource, context) =>
  transitGateway(await property(resource, context, 'TransitGatewayId'), context);

const WAYS: Record<string, WaysOf> = {
  ...Object.fromEntries(
    [INTERNET_GATEWAY, GATEWAY_ATTACHMENT, NAT_GATEWAY, ROUTE_TABLE, ROUTE, ROUTE_ASSOCIATION].map((type) => [
      type,
      located,
    ]),
  ),
  // Any subnet can reach an interface endpoint, with no route.
  [VPC_ENDPOINT]: async (resource, context) => {
    const vpcId = (await locate(resource, context))?.vpcId;
    const endpoint = await network.endpointsBy.find(context.aws, resource.id);
    return [{ vpcId, through: endpoint?.VpcEndpointType === 'Gateway' ? resource.id : undefined }];
  },
  [PEERING]: async ({ id }, context) => {
    const { RequesterVpcInfo, AccepterVpcInfo } = (await network.peeringsBy.find(context.aws, id)) ?? {};
    const vpcIds = [RequesterVpcInfo, AccepterVpcInfo].flatMap((side) => side?.VpcId ?? []);
    // A peering with a VPC that is being deleted gives the other side nothing.
    const doomed = vpcIds.filter((vpcId) => context.isDoomed(vpcId));
    return (doomed.length > 0 ? doomed : vpcIds).map((vpcId) => ({ vpcId, through: id }));
  },
  'AWS::EC2::EgressOnlyInternetGateway': ofOwnVpc,
  'AWS::EC2::CarrierGateway': ofOwnVpc,
  'AWS::EC2::Instance': async ({ id }, { aws }) => forwarder(await network.instancesBy.find(aws, id), id),
  [NETWORK_INTERFACE]: async ({ id }, { aws }) => forwarder(await network.interfacesBy.find(aws, id), id),
  'AWS::EC2::ClientVpnTargetNetworkAssociation': async (resource, context) => [
    { vpcId: (await network.subnetsBy.find(context.aws, await property(resource, context, 'SubnetId')))?.VpcId },
  ],
  'AWS::EC2::GatewayRouteTableAssociation': async (resource, context) => [
    {
      vpcId: (await network.routeTablesBy.find(context.aws, await property(resource, context, 'RouteTableId')))?.VpcId,
    },
  ],
  'AWS::EC2::TransitGatewayAttachment': ({ id }, context) => transitAttachment(id, context),
  'AWS::EC2::TransitGatewayVpcAttachment': ({ id }, context) => transitAttachment(id, context),
  'AWS::EC2::TransitGatewayRoute': transitRoute,
  'AWS::EC2::TransitGatewayRouteTableAssociation': partOfTransitAttachment,
  'AWS::EC2::TransitGatewayRouteTablePropagation': partOfTransitAttachment,
  'AWS::EC2::TransitGatewayPeeringAttachment': ofTransitGateway,
  'AWS::EC2::VPNGateway': ({ id }, context) => vpnGateway(id, context),
  'AWS::EC2::VPNGatewayRoutePropagation': ofVpnGateway,
  // EC2's description of a VPN connection holds its keys, so the template is read instead.
  'AWS::EC2::VPNConnection': async (resource, context) =>
    ((await context.properties(resource)).TransitGatewayId === undefined ? ofVpnGateway : ofTransitGateway)(
      resource,
      context,
    ),
};

/** The ids of what one subnet's traffic goes through. */
interface Path {
  subnetId: string;
  ids: Set<string>;
  /** Its routes do not show the whole way, so it may go through anything. */
  isOpenEnded: boolean;
}

const targetsOf = ({ Routes = [] }: RouteTable): string[] =>
  Routes.flatMap((route) =>
    [
      route.NatGatewayId,
      route.TransitGatewayId,
      route.VpcPeeringConnectionId,
      route.EgressOnlyInternetGatewayId,
      route.CarrierGatewayId,
      route.GatewayId,
      route.InstanceId,
      route.NetworkInterfaceId,
    ].flatMap((id) => id ?? []),
  );

const pathsIn = once(async (aws, vpcId: string): Promise<Path[]> => {
  const [subnets, tables] = await Promise.all([
    network.subnetsBy(aws, 'vpc-id', vpcId),
    network.routeTablesBy(aws, 'vpc-id', vpcId),
  ]);
  const associations = tables.flatMap((table) =>
    (table.Associations ?? []).map((association) => ({ table, ...association })),
  );
  const usesNat = tables.flatMap(targetsOf).some((id) => id.startsWith('nat-'));
  const natGateways = usesNat ? await network.natGatewaysBy(aws, 'vpc-id', vpcId) : [];
  // A gateway's own route table steers what comes in to any subnet.
  const edgeTables = associations.flatMap(({ GatewayId, table }) => (GatewayId && table.RouteTableId) || []);

  return subnets.map(({ SubnetId: subnetId = '' }) => {
    const path = { subnetId, ids: new Set(edgeTables), isOpenEnded: false };
    const hops = new Set<string | undefined>([subnetId]);
    for (const hop of hops) {
      const association =
        associations.find(({ SubnetId }) => hop && SubnetId === hop) ?? associations.find(({ Main }) => Main);
      const { table = {}, RouteTableAssociationId = '' } = association ?? {};
      const targets = targetsOf(table);
      [table.RouteTableId ?? '', RouteTableAssociationId, ...targets].forEach((id) => path.ids.add(id));
      for (const { NatGatewayId = '', SubnetId } of natGateways) if (targets.includes(NatGatewayId)) hops.add(SubnetId);
      // Every table has a local route, a regional NAT gateway has no subnet, and a firewall or an instance passes traffic on.
      const passesOn = table.Routes?.some(
        ({ GatewayId, DestinationPrefixListId, NetworkInterfaceId }) =>
          NetworkInterfaceId !== undefined || (GatewayId?.startsWith('vpce-') && !DestinationPrefixListId),
      );
      path.isOpenEnded ||= targets.length === 0 || hop === undefined || passesOn === true;
    }
    return path;
  });
});

function goesThrough({ ids, isOpenEnded }: Path, through: string): boolean {
  const isRouteTable = through.startsWith('rtb');
  const isFullyKnown = !isOpenEnded || (isRouteTable && ![...ids].some((id) => /^(vpce|nat|eni)-/.test(id)));
  return !isFullyKnown || [...ids].some((id) => id.startsWith(through));
}

/** Nothing unless the resource is a way in or out. */
export async function subnetsServedBy(resource: Resource, context: DiagnosisContext): Promise<Subnets[] | undefined> {
  const ways = await WAYS[resource.type]?.(resource, context);
  const served = ways?.map(async ({ vpcId, through }): Promise<Subnets[]> => {
    if (vpcId === undefined) return [];
    if (through === undefined || context.isDoomed(vpcId)) return [{ vpcId }];
    const paths = (await pathsIn(context.aws, vpcId)).filter((path) => goesThrough(path, through));
    return paths.length > 0 ? [{ vpcId, subnetIds: paths.map(({ subnetId }) => subnetId) }] : [];
  });
  return served && (await Promise.all(served)).flat();
}
