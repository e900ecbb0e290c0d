import * as ec2 from '@aws-sdk/client-ec2';
import type { Aws } from '../aws/aws.ts';
import { unless } from '../aws/errors.ts';
import * as network from '../aws/network.ts';
import { Place } from '../aws/place.ts';
import { required } from '../aws/required.ts';
import { tagsOf } from '../aws/tags.ts';
import { STACK_TAG } from '../core/tags.ts';
import { routesOf, rulesOf, volumesOf } from './ec2-dependents.ts';
import type { Inspection, Row } from './row.ts';

interface Described {
  Tags?: ec2.Tag[];
  TagSet?: ec2.Tag[];
  OwnerId?: string;
  VpcId?: string;
}

interface Ec2Type<Item> extends Pick<Row, 'types' | 'noun' | 'idPattern' | 'unprotect'> {
  /** The resource type in its ARN. */
  arnType: string;
  /** The names of its Describe calls. */
  calls: string[];
  /** By filter, which shares calls with the rest of the pass. */
  find: (aws: Aws, id: string) => Promise<Item | undefined>;
  /** By id, which is the only way to have EC2 say that it does not exist. */
  describe: (client: ec2.EC2Client, ids: string[]) => Promise<Item[] | undefined>;
  notFound: string[];
  hasEnded?: (item: Item) => boolean;
  details?: (item: Item, aws: Aws, place: Place) => Partial<Inspection> | Promise<Partial<Inspection>>;
}

function row<Item extends Described>(type: Ec2Type<Item>): Row {
  const { types, noun, idPattern, unprotect, arnType, calls, find, describe, notFound, hasEnded, details } = type;
  async function confirm(aws: Aws, id: string): Promise<Item | undefined> {
    const answer = await unless(
      notFound,
      describe(aws.client(ec2.EC2Client), [id]).then((items = []) => items),
    );
    const item = answer && required(answer[0], `${noun} ${id}`);
    return item && hasEnded?.(item) ? undefined : item;
  }
  return {
    types,
    noun,
    idPattern,
    unprotect,
    reads: calls.map((call) => `ec2:${call}`),
    async inspect(aws, { id }, place) {
      const item = (await find(aws, id)) ?? (await confirm(aws, id));
      if (!item) return 'not-found';
      return {
        arn: new Place(item.OwnerId ?? place.account, place.region).arn('ec2', `${arnType}/${id}`),
        tags: tagsOf(item.Tags ?? item.TagSet),
        protection: null,
        age: 'generated-id',
        data: null,
        dependents: [],
        vpcId: item.VpcId,
        ...(await details?.(item, aws, place)),
      };
    },
  };
}

async function instanceDetails(instance: network.Instance, aws: Aws): Promise<Partial<Inspection>> {
  const { InstanceId, LaunchTime } = instance;
  const command = new ec2.DescribeInstanceAttributeCommand({ InstanceId, Attribute: 'disableApiTermination' });
  const { DisableApiTermination } = await aws.client(ec2.EC2Client).send(command);
  const isProtected = required(DisableApiTermination?.Value, 'the instance’s termination protection');
  return {
    protection: isProtected ? 'It has termination protection.' : null,
    startedAt: LaunchTime,
    dependents: volumesOf(instance),
  };
}

/** CloudFormation knows a security group of the default VPC by its name. */
async function findSecurityGroup(aws: Aws, id: string): Promise<network.SecurityGroup | undefined> {
  if (id.startsWith('sg-')) return network.securityGroupsBy.find(aws, id);
  const [[vpc], named] = await Promise.all([
    network.vpcsBy(aws, 'is-default', 'true'),
    network.securityGroupsBy(aws, 'group-name', id),
  ]);
  return named.find(({ VpcId, GroupName }) => VpcId === vpc?.VpcId && GroupName === id);
}

/** An address's physical id is its IP address, its allocation's id, or both joined by a bar. */
const allocationIn = (id: string): string | undefined => /eipalloc-\w+/.exec(id)?.[0];

/** A template can give an interface any description, but CloudFormation then tags it. */
const isOfLambdaOrCni = ({ InterfaceType, Description = '', TagSet }: ec2.NetworkInterface): boolean =>
  !(STACK_TAG in tagsOf(TagSet)) &&
  (['lambda', 'branch'].includes(InterfaceType ?? '') ||
    /^(AWS Lambda VPC ENI[-:]|aws-K8S-i-[0-9a-f]+$|aws-k8s-branch-eni$)/.test(Description));

export const EC2_ROWS: Row[] = [
  row<ec2.Vpc>({
    types: ['AWS::EC2::VPC'],
    noun: 'VPC',
    arnType: 'vpc',
    calls: ['DescribeVpcs'],
    find: network.vpcsBy.find,
    describe: async (client, VpcIds) => (await client.send(new ec2.DescribeVpcsCommand({ VpcIds }))).Vpcs,
    notFound: ['InvalidVpcID.NotFound'],
  }),
  row<ec2.Subnet>({
    types: ['AWS::EC2::Subnet'],
    noun: 'subnet',
    arnType: 'subnet',
    calls: ['DescribeSubnets'],
    find: network.subnetsBy.find,
    describe: async (client, SubnetIds) => (await client.send(new ec2.DescribeSubnetsCommand({ SubnetIds }))).Subnets,
    notFound: ['InvalidSubnetID.NotFound'],
  }),
  row<network.SecurityGroup>({
    types: ['AWS::EC2::SecurityGroup'],
    noun: 'security group',
    arnType: 'security-group',
    calls: ['DescribeSecurityGroups', 'DescribeSecurityGroupRules'],
    find: findSecurityGroup,
    async describe(client, ids) {
      const input = ids[0]?.startsWith('sg-') ? { GroupIds: ids } : { GroupNames: ids };
      return (await client.send(new ec2.DescribeSecurityGroupsCommand(input)))
        .SecurityGroups as network.SecurityGroup[];
    },
    notFound: ['InvalidGroup.NotFound'],
    details: async (group, aws) => ({ name: group.GroupName, dependents: await rulesOf(aws, group) }),
  }),
  row<ec2.SecurityGroupRule>({
    types: ['AWS::EC2::SecurityGroupIngress', 'AWS::EC2::SecurityGroupEgress'],
    noun: 'security group rule',
    idPattern: /^sgr-/,
    arnType: 'security-group-rule',
    calls: ['DescribeSecurityGroupRules'],
    find: network.rulesBy.find,
    describe: async (client, SecurityGroupRuleIds) =>
      (await client.send(new ec2.DescribeSecurityGroupRulesCommand({ SecurityGroupRuleIds }))).SecurityGroupRules,
    notFound: ['InvalidSecurityGroupRuleId.NotFound'],
  }),
  row<ec2.NetworkInterface>({
    types: ['AWS::EC2::NetworkInterface'],
    noun: 'network interface',
    arnType: 'network-interface',
    calls: ['DescribeNetworkInterfaces'],
    find: network.interfacesBy.find,
    describe: async (client, NetworkInterfaceIds) =>
      (await client.send(new ec2.DescribeNetworkInterfacesCommand({ NetworkInterfaceIds }))).NetworkInterfaces,
    notFound: ['InvalidNetworkInterfaceID.NotFound'],
    details: (eni) => ({ isNeverDeclared: isOfLambdaOrCni(eni) }),
  }),
  row<ec2.InternetGateway>({
    types: ['AWS::EC2::InternetGateway'],
    noun: 'internet gateway',
    arnType: 'internet-gateway',
    calls: ['DescribeInternetGateways'],
    find: network.internetGatewaysBy.find,
    describe: async (client, InternetGatewayIds) =>
      (await client.send(new ec2.DescribeInternetGatewaysCommand({ InternetGatewayIds }))).InternetGateways,
    notFound: ['InvalidInternetGatewayID.NotFound'],
  }),
  row<ec2.RouteTable>({
    types: ['AWS::EC2::RouteTable'],
    noun: 'route table',
    arnType: 'route-table',
    calls: ['DescribeRouteTables'],
    find: network.routeTablesBy.find,
    describe: async (client, RouteTableIds) =>
      (await client.send(new ec2.DescribeRouteTablesCommand({ RouteTableIds }))).RouteTables,
    notFound: ['InvalidRouteTableID.NotFound'],
    details: (table) => ({ dependents: routesOf(table) }),
  }),
  row<ec2.NetworkAcl>({
    types: ['AWS::EC2::NetworkAcl'],
    noun: 'network ACL',
    arnType: 'network-acl',
    calls: ['DescribeNetworkAcls'],
    find: network.aclsBy.find,
    describe: async (client, NetworkAclIds) =>
      (await client.send(new ec2.DescribeNetworkAclsCommand({ NetworkAclIds }))).NetworkAcls,
    notFound: ['InvalidNetworkAclID.NotFound'],
  }),
  row<ec2.NatGateway>({
    types: ['AWS::EC2::NatGateway'],
    noun: 'NAT gateway',
    arnType: 'natgateway',
    calls: ['DescribeNatGateways'],
    find: network.natGatewaysBy.find,
    describe: async (client, NatGatewayIds) =>
      (await client.send(new ec2.DescribeNatGatewaysCommand({ NatGatewayIds }))).NatGateways,
    notFound: ['NatGatewayNotFound'],
    hasEnded: ({ State }) => network.hasEnded(State),
    // A regional gateway makes a route table of its own.
    details: ({ RouteTableId }) => ({
      dependents: RouteTableId ? [{ type: 'AWS::EC2::RouteTable', id: RouteTableId, relation: 'deleted' }] : [],
    }),
  }),
  row<ec2.VpcEndpoint>({
    types: ['AWS::EC2::VPCEndpoint'],
    noun: 'VPC endpoint',
    arnType: 'vpc-endpoint',
    calls: ['DescribeVpcEndpoints'],
    find: network.endpointsBy.find,
    describe: async (client, VpcEndpointIds) =>
      (await client.send(new ec2.DescribeVpcEndpointsCommand({ VpcEndpointIds }))).VpcEndpoints,
    notFound: ['InvalidVpcEndpointId.NotFound', 'InvalidVpcEndpoint.NotFound'],
    hasEnded: ({ State }) => State?.toLowerCase() === 'deleted',
  }),
  row<ec2.VpcPeeringConnection>({
    types: ['AWS::EC2::VPCPeeringConnection'],
    noun: 'peering connection',
    arnType: 'vpc-peering-connection',
    calls: ['DescribeVpcPeeringConnections'],
    find: network.peeringsBy.find,
    describe: async (client, VpcPeeringConnectionIds) =>
      (await client.send(new ec2.DescribeVpcPeeringConnectionsCommand({ VpcPeeringConnectionIds })))
        .VpcPeeringConnections,
    notFound: ['InvalidVpcPeeringConnectionID.NotFound'],
    hasEnded: ({ Status }) => network.hasEnded(Status?.Code),
  }),
  row<ec2.Address>({
    types: ['AWS::EC2::EIP'],
    noun: 'Elastic IP',
    arnType: 'elastic-ip',
    calls: ['DescribeAddresses'],
    async find(aws, id) {
      const allocation = allocationIn(id);
      return allocation
        ? (await network.addressesBy(aws, 'allocation-id', allocation))[0]
        : network.addressesBy.find(aws, id);
    },
    async describe(client, [id = '']) {
      const allocation = allocationIn(id);
      const input = allocation ? { AllocationIds: [allocation] } : { PublicIps: [id] };
      return (await client.send(new ec2.DescribeAddressesCommand(input))).Addresses;
    },
    notFound: ['InvalidAllocationID.NotFound', 'InvalidAddress.NotFound'],
    details: ({ AllocationId }, _aws, place) => ({ arn: place.arn('ec2', `elastic-ip/${AllocationId}`) }),
  }),
  row<network.Instance>({
    types: ['AWS::EC2::Instance'],
    noun: 'instance',
    arnType: 'instance',
    calls: ['DescribeInstances', 'DescribeInstanceAttribute'],
    find: network.instancesBy.find,
    describe: async (client, InstanceIds) =>
      (await client.send(new ec2.DescribeInstancesCommand({ InstanceIds }))).Reservations?.[0]
        ?.Instances as network.Instance[],
    notFound: ['InvalidInstanceID.NotFound'],
    hasEnded: ({ State }) => network.hasEnded(State?.Name),
    details: instanceDetails,
    unprotect: {
      command: (id) => ['ec2', 'modify-instance-attribute', '--instance-id', id, '--no-disable-api-termination'],
    },
  }),
  row<ec2.Volume>({
    types: ['AWS::EC2::Volume', 'AWS::WorkspacesInstances::Volume'],
    noun: 'EBS volume',
    arnType: 'volume',
    calls: ['DescribeVolumes'],
    find: network.volumesBy.find,
    describe: async (client, VolumeIds) => (await client.send(new ec2.DescribeVolumesCommand({ VolumeIds }))).Volumes,
    notFound: ['InvalidVolume.NotFound'],
    details: ({ Size, CreateTime }) => ({ data: { amount: `${Size} GiB` }, startedAt: CreateTime }),
  }),
];
