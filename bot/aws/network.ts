// EC2 is read by filter, never by id: one missing id would fail a whole call.
import * as ec2 from '@aws-sdk/client-ec2';
import DataLoader from 'dataloader';
import { type Aws, collect, once } from './aws.ts';

type With<Shape, Field extends keyof Shape> = Shape & { [Name in Field]-?: NonNullable<Shape[Name]> };

export type NetworkInterface = With<ec2.NetworkInterface, 'NetworkInterfaceId' | 'VpcId' | 'SubnetId'>;
export type SecurityGroup = With<ec2.SecurityGroup, 'GroupId'>;
export type Instance = With<ec2.Instance, 'InstanceId'>;

const MAX_FILTER_VALUES = 200;

const pages = (aws: Aws, pageSize = 1000) => ({ client: aws.client(ec2.EC2Client), pageSize });
const where = (Name: string, Values: string[]) => ({ Filters: [{ Name, Values }] });

/** Lists one type of resource by a filter, at most once in a pass. */
export interface FilteredRead<Item> {
  (aws: Aws, filter: string, ...values: string[]): Promise<Item[]>;
  /** The item with this id, if some listing of this pass has had it. Otherwise it is asked for, in a batch. */
  find: (aws: Aws, id: string) => Promise<Item | undefined>;
}

function filteredRead<Item>(
  idFilter: string,
  idOf: (item: Item) => string | undefined,
  list: (aws: Aws, filter: string, values: string[]) => Promise<Item[]>,
): FilteredRead<Item> {
  const listingsUnderway = once(() => Promise.resolve(new Set<Promise<Item[]>>()));
  const loaderFor = once((aws) => {
    const load = async (ids: readonly string[]): Promise<(Item | undefined)[]> => {
      // A listing that is under way often has them. If it fails, its own caller hears of that.
      const underway = [...(await listingsUnderway(aws))].map((listing) => listing.catch(() => []));
      const listed = (await Promise.all(underway)).flat();
      const missing = ids.filter((id) => !listed.some((item) => idOf(item) === id));
      const items = [...listed, ...(missing.length > 0 ? await list(aws, idFilter, missing) : [])];
      return ids.map((id) => items.find((item) => idOf(item) === id));
    };
    return Promise.resolve(new DataLoader(load, { maxBatchSize: MAX_FILTER_VALUES }));
  });
  const read = once(async (aws, filter: string, ...values: string[]) => {
    const [loader, underway] = await Promise.all([loaderFor(aws), listingsUnderway(aws)]);
    const listing = list(aws, filter, values);
    underway.add(listing);
    const items = await listing.finally(() => underway.delete(listing));
    for (const item of items) loader.prime(idOf(item) ?? '', item);
    return items;
  });
  return Object.assign(read, { find: async (aws: Aws, id: string) => (await loaderFor(aws)).load(id) });
}

export const vpcsBy = filteredRead<ec2.Vpc>(
  'vpc-id',
  ({ VpcId }) => VpcId,
  (aws, filter, values) => collect(ec2.paginateDescribeVpcs(pages(aws), where(filter, values)), (page) => page.Vpcs),
);

export const subnetsBy = filteredRead<ec2.Subnet>(
  'subnet-id',
  ({ SubnetId }) => SubnetId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeSubnets(pages(aws), where(filter, values)), (page) => page.Subnets),
);

export const securityGroupsBy = filteredRead<SecurityGroup>(
  'group-id',
  ({ GroupId }) => GroupId,
  (aws, filter, values) =>
    collect(
      ec2.paginateDescribeSecurityGroups(pages(aws), where(filter, values)),
      (page) => page.SecurityGroups as SecurityGroup[],
    ),
);

export const rulesBy = filteredRead<ec2.SecurityGroupRule>(
  'security-group-rule-id',
  ({ SecurityGroupRuleId }) => SecurityGroupRuleId,
  (aws, filter, values) =>
    collect(
      ec2.paginateDescribeSecurityGroupRules(pages(aws), where(filter, values)),
      (page) => page.SecurityGroupRules,
    ),
);

const ruleLoader = once((aws) => {
  const load = async (groupIds: readonly string[]): Promise<ec2.SecurityGroupRule[][]> => {
    const rules = await rulesBy(aws, 'group-id', ...groupIds);
    return groupIds.map((id) => rules.filter(({ GroupId }) => GroupId === id));
  };
  return Promise.resolve(new DataLoader(load, { maxBatchSize: MAX_FILTER_VALUES }));
});

/** A security group's rules. Groups that are asked for at the same time share a call. */
export const rulesIn = async (aws: Aws, groupId: string): Promise<ec2.SecurityGroupRule[]> =>
  (await ruleLoader(aws)).load(groupId);

/** EC2 hides managed resources unless asked, and they block like any other. */
const managedToo = { IncludeManagedResources: true };

export const interfacesBy = filteredRead<NetworkInterface>(
  'network-interface-id',
  ({ NetworkInterfaceId }) => NetworkInterfaceId,
  (aws, filter, values) =>
    collect(
      ec2.paginateDescribeNetworkInterfaces(pages(aws), { ...where(filter, values), ...managedToo }),
      (page) => page.NetworkInterfaces as NetworkInterface[],
    ),
);

/** EC2 goes on listing these for an hour or more. The reads here leave them out. */
export const hasEnded = (state = ''): boolean => /^(deleted|terminated|failed|rejected|expired)$/i.test(state);

export const instancesBy = filteredRead<Instance>(
  'instance-id',
  ({ InstanceId }) => InstanceId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeInstances(pages(aws), { ...where(filter, values), ...managedToo }), (page) =>
      page.Reservations?.flatMap(({ Instances = [] }) => Instances as Instance[]).filter(
        ({ State }) => !hasEnded(State?.Name),
      ),
    ),
);

export const volumesBy = filteredRead<ec2.Volume>(
  'volume-id',
  ({ VolumeId }) => VolumeId,
  (aws, filter, values) =>
    collect(
      ec2.paginateDescribeVolumes(pages(aws, 500), { ...where(filter, values), ...managedToo }),
      (page) => page.Volumes,
    ),
);

export const internetGatewaysBy = filteredRead<ec2.InternetGateway>(
  'internet-gateway-id',
  ({ InternetGatewayId }) => InternetGatewayId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeInternetGateways(pages(aws), where(filter, values)), (page) => page.InternetGateways),
);

export const routeTablesBy = filteredRead<ec2.RouteTable>(
  'route-table-id',
  ({ RouteTableId }) => RouteTableId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeRouteTables(pages(aws, 100), where(filter, values)), (page) => page.RouteTables),
);

export const aclsBy = filteredRead<ec2.NetworkAcl>(
  'network-acl-id',
  ({ NetworkAclId }) => NetworkAclId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeNetworkAcls(pages(aws), where(filter, values)), (page) => page.NetworkAcls),
);

export const natGatewaysBy = filteredRead<ec2.NatGateway>(
  'nat-gateway-id',
  ({ NatGatewayId }) => NatGatewayId,
  (aws, Name, Values) =>
    collect(ec2.paginateDescribeNatGateways(pages(aws), { Filter: [{ Name, Values }] }), (page) =>
      page.NatGateways?.filter(({ State }) => !hasEnded(State)),
    ),
);

export const endpointsBy = filteredRead<ec2.VpcEndpoint>(
  'vpc-endpoint-id',
  ({ VpcEndpointId }) => VpcEndpointId,
  (aws, filter, values) =>
    collect(
      ec2.paginateDescribeVpcEndpoints(pages(aws), where(filter, values)),
      // A rejected or failed endpoint stays until somebody deletes it.
      (page) => page.VpcEndpoints?.filter(({ State }) => State?.toLowerCase() !== 'deleted'),
    ),
);

export const addressesBy = filteredRead<ec2.Address>(
  'public-ip',
  ({ PublicIp }) => PublicIp,
  async (aws, filter, values) => {
    const command = new ec2.DescribeAddressesCommand(where(filter, values));
    return (await aws.client(ec2.EC2Client).send(command)).Addresses ?? [];
  },
);

export const peeringsBy = filteredRead<ec2.VpcPeeringConnection>(
  'vpc-peering-connection-id',
  ({ VpcPeeringConnectionId }) => VpcPeeringConnectionId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeVpcPeeringConnections(pages(aws), where(filter, values)), (page) =>
      page.VpcPeeringConnections?.filter(({ Status }) => !hasEnded(Status?.Code)),
    ),
);

export const transitAttachmentsBy = filteredRead<ec2.TransitGatewayVpcAttachment>(
  'transit-gateway-attachment-id',
  ({ TransitGatewayAttachmentId }) => TransitGatewayAttachmentId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeTransitGatewayVpcAttachments(pages(aws), where(filter, values)), (page) =>
      page.TransitGatewayVpcAttachments?.filter(({ State }) => !hasEnded(State)),
    ),
);

export const vpnGatewaysBy = filteredRead<ec2.VpnGateway>(
  'vpn-gateway-id',
  ({ VpnGatewayId }) => VpnGatewayId,
  async (aws, filter, values) => {
    const command = new ec2.DescribeVpnGatewaysCommand(where(filter, values));
    return (await aws.client(ec2.EC2Client).send(command)).VpnGateways ?? [];
  },
);

export const dhcpOptionsBy = filteredRead<ec2.DhcpOptions>(
  'dhcp-options-id',
  ({ DhcpOptionsId }) => DhcpOptionsId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeDhcpOptions(pages(aws), where(filter, values)), (page) => page.DhcpOptions),
);

export const prefixListsBy = filteredRead<ec2.ManagedPrefixList>(
  'prefix-list-id',
  ({ PrefixListId }) => PrefixListId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeManagedPrefixLists(pages(aws, 100), where(filter, values)), (page) =>
      page.PrefixLists?.filter(({ State }) => State !== 'delete-complete'),
    ),
);

export const transitRouteTablesBy = filteredRead<ec2.TransitGatewayRouteTable>(
  'transit-gateway-route-table-id',
  ({ TransitGatewayRouteTableId }) => TransitGatewayRouteTableId,
  (aws, filter, values) =>
    collect(ec2.paginateDescribeTransitGatewayRouteTables(pages(aws), where(filter, values)), (page) =>
      page.TransitGatewayRouteTables?.filter(({ State }) => !hasEnded(State)),
    ),
);

/** The VPCs that a virtual private gateway is attached to. It goes on listing those that it has left. */
export const attachedVpcIds = ({ VpcAttachments = [] }: ec2.VpnGateway): string[] =>
  VpcAttachments.flatMap(({ VpcId, State }) => (VpcId && (State === 'attached' || State === 'attaching') ? VpcId : []));

export const endpointServices = once((aws) =>
  collect(ec2.paginateDescribeVpcEndpointServiceConfigurations(pages(aws), {}), (page) => page.ServiceConfigurations),
);

/** A VPC can be either side of a peering, and filters are ANDed, so one call by status is the cheapest. */
export const activePeerings = (aws: Aws): Promise<ec2.VpcPeeringConnection[]> =>
  peeringsBy(aws, 'status-code', 'active', 'provisioning');

export const interfacesIn = (aws: Aws, vpcId: string): Promise<NetworkInterface[]> =>
  interfacesBy(aws, 'vpc-id', vpcId);
export const securityGroupsIn = (aws: Aws, vpcId: string): Promise<SecurityGroup[]> =>
  securityGroupsBy(aws, 'vpc-id', vpcId);

export const groupIdsOf = (eni: NetworkInterface): string[] =>
  (eni.Groups ?? []).flatMap(({ GroupId }) => GroupId ?? []);

/** A branch interface is in use without an attachment. */
export const isDetached = (eni: NetworkInterface): boolean =>
  eni.Status === 'available' && !eni.Attachment?.AttachmentId;

/** The VPC's interfaces by the id of each subnet and group that they are in, and by their own id. */
const interfaceIndex = once(async (aws, vpcId: string) => {
  const index = new Map<string, NetworkInterface[]>();
  for (const eni of await interfacesIn(aws, vpcId)) {
    for (const id of [eni.NetworkInterfaceId, eni.SubnetId, ...groupIdsOf(eni)]) {
      const entries = index.get(id) ?? [];
      entries.push(eni);
      index.set(id, entries);
    }
  }
  return index;
});

export const interfacesAt = async (aws: Aws, vpcId: string, id: string): Promise<NetworkInterface[]> =>
  (await interfaceIndex(aws, vpcId)).get(id) ?? [];

export const memberIdsOf = async (aws: Aws, vpcId: string, groupId: string): Promise<string[]> =>
  (await interfacesAt(aws, vpcId, groupId)).map((eni) => eni.NetworkInterfaceId);

/** Those of these ids that exist. */
export const byIds = async <Item>(aws: Aws, read: FilteredRead<Item>, ids: string[]): Promise<Item[]> =>
  (await Promise.all([...new Set(ids)].map((id) => read.find(aws, id)))).filter((item) => item !== undefined);

/** One of the reads above, for any number of values. */
export async function byFilter<Item>(
  aws: Aws,
  read: FilteredRead<Item>,
  filter: string,
  values: string[],
): Promise<Item[]> {
  const batches = Array.from({ length: Math.ceil(values.length / MAX_FILTER_VALUES) }, (_, n) =>
    values.slice(n * MAX_FILTER_VALUES, (n + 1) * MAX_FILTER_VALUES),
  );
  return (await Promise.all(batches.map((batch) => read(aws, filter, ...batch)))).flat();
}
