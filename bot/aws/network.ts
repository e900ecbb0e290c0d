// EC2 is read by filter, never by id: one missing id would fail a whole call.
import * as ec2 from '@aws-sdk/client-ec2';
import { type Aws, collect, once } from './aws.ts';

type With<Shape, Field extends keyof Shape> = Shape & { [Name in Field]-?: NonNullable<Shape[Name]> };

export type NetworkInterface = With<ec2.NetworkInterface, 'NetworkInterfaceId' | 'VpcId' | 'SubnetId'>;
export type SecurityGroup = With<ec2.SecurityGroup, 'GroupId'>;
export type Instance = With<ec2.Instance, 'InstanceId'>;

const pages = (aws: Aws, pageSize = 1000) => ({ client: aws.client(ec2.EC2Client), pageSize });
const where = (Name: string, Values: string[]) => ({ Filters: [{ Name, Values }] });

export const vpcsBy = once((aws, filter: string, ...values: string[]) =>
  collect(ec2.paginateDescribeVpcs(pages(aws), where(filter, values)), (page) => page.Vpcs),
);

export const subnetsBy = once((aws, filter: string, ...values: string[]) =>
  collect(ec2.paginateDescribeSubnets(pages(aws), where(filter, values)), (page) => page.Subnets),
);

export const securityGroupsBy = once(
  (aws, filter: string, ...values: string[]) =>
    collect(
      ec2.paginateDescribeSecurityGroups(pages(aws), where(filter, values)),
      (page) => page.SecurityGroups,
    ) as Promise<SecurityGroup[]>,
);

export const rulesBy = once((aws, filter: string, ...values: string[]) =>
  collect(ec2.paginateDescribeSecurityGroupRules(pages(aws), where(filter, values)), (page) => page.SecurityGroupRules),
);

/** EC2 hides managed resources unless asked, and they block like any other. */
const managedToo = { IncludeManagedResources: true };

export const interfacesBy = once(
  (aws, filter: string, ...values: string[]) =>
    collect(
      ec2.paginateDescribeNetworkInterfaces(pages(aws), { ...where(filter, values), ...managedToo }),
      (page) => page.NetworkInterfaces,
    ) as Promise<NetworkInterface[]>,
);

/** Terminated instances are left out. */
export const instancesBy = once(async (aws, filter: string, ...values: string[]) => {
  const instances = await collect(
    ec2.paginateDescribeInstances(pages(aws), { ...where(filter, values), ...managedToo }),
    (page) => page.Reservations?.flatMap(({ Instances = [] }) => Instances),
  );
  return instances.filter(({ State }) => State?.Name !== 'terminated') as Instance[];
});

export const volumesBy = once((aws, filter: string, ...values: string[]) =>
  collect(
    ec2.paginateDescribeVolumes(pages(aws, 500), { ...where(filter, values), ...managedToo }),
    (page) => page.Volumes,
  ),
);

export const internetGatewaysBy = once((aws, filter: string, ...values: string[]) =>
  collect(ec2.paginateDescribeInternetGateways(pages(aws), where(filter, values)), (page) => page.InternetGateways),
);

export const routeTablesBy = once((aws, filter: string, ...values: string[]) =>
  collect(ec2.paginateDescribeRouteTables(pages(aws, 100), where(filter, values)), (page) => page.RouteTables),
);

export const aclsBy = once((aws, filter: string, ...values: string[]) =>
  collect(ec2.paginateDescribeNetworkAcls(pages(aws), where(filter, values)), (page) => page.NetworkAcls),
);

/** Deleted and failed gateways, which EC2 lists for an hour, are left out. */
export const natGatewaysBy = once(async (aws, Name: string, ...Values: string[]) => {
  const gateways = await collect(
    ec2.paginateDescribeNatGateways(pages(aws), { Filter: [{ Name, Values }] }),
    (page) => page.NatGateways,
  );
  return gateways.filter(({ State }) => State !== 'deleted' && State !== 'failed');
});

export const endpointsBy = once(async (aws, filter: string, ...values: string[]) => {
  const endpoints = await collect(
    ec2.paginateDescribeVpcEndpoints(pages(aws), where(filter, values)),
    (page) => page.VpcEndpoints,
  );
  return endpoints.filter(({ State }) => State?.toLowerCase() !== 'deleted');
});

export const addressesBy = once(async (aws, filter: string, ...values: string[]) => {
  const { Addresses = [] } = await aws
    .client(ec2.EC2Client)
    .send(new ec2.DescribeAddressesCommand(where(filter, values)));
  return Addresses;
});

export const endpointServices = once((aws) =>
  collect(ec2.paginateDescribeVpcEndpointServiceConfigurations(pages(aws), {}), (page) => page.ServiceConfigurations),
);

/** A VPC can be either side of a peering, and filters are ANDed, so one call by status is the cheapest. */
export const activePeerings = once((aws) =>
  collect(
    ec2.paginateDescribeVpcPeeringConnections(pages(aws), where('status-code', ['active', 'provisioning'])),
    (page) => page.VpcPeeringConnections,
  ),
);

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

const MAX_FILTER_VALUES = 200;

/** One of the reads above, for any number of ids. */
export async function byIds<Item>(
  aws: Aws,
  read: (aws: Aws, filter: string, ...values: string[]) => Promise<Item[]>,
  filter: string,
  ids: string[],
): Promise<Item[]> {
  const batches = Array.from({ length: Math.ceil(ids.length / MAX_FILTER_VALUES) }, (_, n) =>
    ids.slice(n * MAX_FILTER_VALUES, (n + 1) * MAX_FILTER_VALUES),
  );
  return (await Promise.all(batches.map((batch) => read(aws, filter, ...batch)))).flat();
}
