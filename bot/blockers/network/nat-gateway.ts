import type { NatGateway } from '@aws-sdk/client-ec2';
import { natGatewaysBy, type NetworkInterface, routeTablesBy } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, ofType } from '../kind.ts';
import { GATEWAY_ATTACHMENT, INTERNET_GATEWAY, NAT_GATEWAY, VPC, vpcOf } from './locate.ts';
import { outsideNetworking, unlessUsedFromOutside } from './outside-networking.ts';
import { MONTHLY } from './prices.ts';
import { actionsToRemove, removal } from './removal.ts';
import { routesThrough } from './routes.ts';
import { releasedInterface } from './unowned-interface.ts';

const KIND = 'nat-gateway';

async function holdsBareTarget(gateway: NatGateway, vpcId: string, context: DiagnosisContext): Promise<boolean> {
  if (context.isBareTarget(gateway.SubnetId ?? '')) return true;
  if (gateway.ConnectivityType === 'private') return false;
  const bareGateways = context.toDelete.filter(({ id, type }) => type === INTERNET_GATEWAY && context.isBareTarget(id));
  return (await Promise.all(bareGateways.map((bare) => vpcOf(bare, context)))).includes(vpcId);
}

async function describe(gateway: NatGateway, vpcId: string, context: DiagnosisContext): Promise<Finding> {
  const { NatGatewayId: id = '', NatGatewayAddresses: addresses = [], RouteTableId, AutoProvisionZones } = gateway;
  const thing = { type: NAT_GATEWAY, id, label: `NAT gateway ${id}`, vpcId };
  const found = outsideNetworking(KIND, thing, context, {
    deleting: gateway.State === 'deleting',
    holdsBareTarget: await holdsBareTarget(gateway, vpcId, context),
    // A stack's route tables are checked with all their routes.
    step: { ...removal(context, thing), affects: context.hasStack ? [] : await routesThrough(id, vpcId, context) },
  });
  const finding = gateway.ConnectivityType === 'private' ? await unlessUsedFromOutside(found, vpcId, context) : found;
  // In automatic mode the addresses are AWS's to allocate and release.
  const kept = AutoProvisionZones === 'enabled' ? [] : addresses.flatMap(({ PublicIp }) => PublicIp ?? []);
  const zones = new Set(addresses.map(({ AvailabilityZone }) => AvailabilityZone));
  return {
    ...finding,
    evidence: [
      ...finding.evidence,
      ...(RouteTableId ? [`It is regional, and its route table ${RouteTableId} goes with it.`] : []),
      ...kept.map((address) => `Its Elastic IP ${address} stays allocated.`),
    ],
    tags: tagsOf(gateway.Tags),
    monthlyCost: MONTHLY.natGateway * Math.max(zones.size, 1),
    link: context.place.link('vpcconsole', `NatGatewayDetails:natGatewayId=${id}`),
  };
}

/** A regional gateway has no subnet. It makes a route table of its own, so only a VPC with a table of no stack's can have one. */
export async function regionalGatewaysIn(vpcId: string, context: DiagnosisContext): Promise<NatGateway[]> {
  const hasSign = (await routeTablesBy(context.aws, 'vpc-id', vpcId)).some(
    ({ RouteTableId: id = '', Associations = [] }) =>
      !context.member({ id }) && !Associations.some(({ Main, SubnetId }) => Main || SubnetId),
  );
  const gateways = hasSign ? await natGatewaysBy(context.aws, 'vpc-id', vpcId) : [];
  return gateways.filter(({ AvailabilityMode }) => AvailabilityMode === 'regional');
}

async function regionalHolders(resource: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const vpcId = resource.id.startsWith('VGW|') ? undefined : await vpcOf(resource, context);
  if (!vpcId) return [];
  const findings = (await regionalGatewaysIn(vpcId, context))
    .filter(({ ConnectivityType }) => resource.type === VPC || ConnectivityType !== 'private')
    .map((gateway) => describe(gateway, vpcId, context));
  return Promise.all(findings);
}

async function identify(eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  const gateway = (await natGatewaysBy(context.aws, 'vpc-id', eni.VpcId)).find(
    ({ NatGatewayId, NatGatewayAddresses = [] }) =>
      NatGatewayAddresses.some(({ NetworkInterfaceId }) => NetworkInterfaceId === eni.NetworkInterfaceId) ||
      (eni.RequesterManaged && eni.Description?.endsWith(` ${NatGatewayId}`)),
  );
  return [gateway ? await describe(gateway, eni.VpcId, context) : releasedInterface(eni, context, 'NAT gateway')];
}

export const natGateway: Kind = {
  name: KIND,
  summary:
    'A zonal or regional NAT gateway that no stack made, in a VPC that is being deleted, or holding a bare subnet or gateway of a VPC with no workload. An Elastic IP that it was given stays',
  tiers: ['approval', 'wait', 'manual'],
  reads: [
    'ec2:DescribeNatGateways',
    'ec2:DescribeRouteTables',
    'ec2:DescribeVpcPeeringConnections',
    'ec2:DescribeVpnGateways',
  ],
  changes: actionsToRemove(NAT_GATEWAY),
  prevention: 'Declare NAT gateways together with their VPC, so that they are deleted before it.',
  holders: { of: ofType(VPC, INTERNET_GATEWAY, GATEWAY_ATTACHMENT), find: regionalHolders },
  interfaces: {
    claims: ({ InterfaceType = '', Description = '' }) =>
      /^nat_?gateway$/i.test(InterfaceType) || Description.startsWith('Interface for NAT Gateway'),
    identify,
  },
};
