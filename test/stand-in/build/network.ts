import type { Account } from '../account.ts';
import { Stack } from '../cloudformation/stack.ts';
import { place, type Placement } from './stacks.ts';

export interface Network {
  account: Account;
  vpc: string;
  subnets: string[];
  gateway: string;
  defaultGroup: string;
  /** Hands out private addresses. */
  addresses: number;
}

/** A VPC with two subnets and an internet gateway. A stack owns them as Vpc, Subnet1, Subnet2, Gateway and GatewayAttachment. */
export function addNetwork(owner: Account | Stack, { subnets = 2, gateway = true, tags, retain } = {}): Network {
  const stack = owner instanceof Stack ? owner : undefined;
  const account = stack?.account ?? owner;
  const VpcId = account.newId('vpc');
  const CidrBlock = '10.0.0.0/16';
  const CidrBlockAssociationSet = [
    { AssociationId: account.newId('vpc-cidr-assoc'), CidrBlock, CidrBlockState: { State: 'associated' } },
  ];
  account.add(
    'vpc',
    VpcId,
    { VpcId, CidrBlock, CidrBlockAssociationSet, State: 'available', IsDefault: false, OwnerId: account.id },
    { tags },
  );
  place(
    { stack, retain },
    {
      logicalId: 'Vpc',
      type: 'AWS::EC2::VPC',
      physicalId: VpcId,
      delete: (call) => call('ec2', 'DeleteVpc', { VpcId }),
    },
  );

  const network = { account, vpc: VpcId, subnets: [], addresses: 0 };
  network.defaultGroup = addGroup(network, { name: 'default', partOf: VpcId });
  addRouteTable(network, { main: true });
  addAcl(network, { isDefault: true });
  while (network.subnets.length < subnets) addSubnet(network, { stack, retain });
  if (gateway) network.gateway = addGateway(network, { stack, retain });
  return network;
}

export const mainRouteTable = ({ account, vpc }: Network) => account.partsOf(vpc, 'route-table')[0].id;

const defaultAcl = ({ account, vpc }: Network) => account.partsOf(vpc, 'network-acl')[0];

const aclAssociation = (account, NetworkAclId, SubnetId) => ({
  NetworkAclAssociationId: account.newId('aclassoc'),
  NetworkAclId,
  SubnetId,
});

export function addSubnet(network: Network, options: Placement = {}) {
  const { account, vpc: VpcId, subnets } = network;
  const SubnetId = account.newId('subnet');
  const data = {
    SubnetId,
    VpcId,
    CidrBlock: `10.0.${subnets.length}.0/24`,
    AvailabilityZone: account.region + 'abc'[subnets.length % 3],
    State: 'available',
    OwnerId: account.id,
  };
  account.add('subnet', SubnetId, data, { tags: options.tags, uses: [VpcId] });
  const acl = defaultAcl(network);
  acl.data.Associations.push(aclAssociation(account, acl.id, SubnetId));
  place(options, {
    logicalId: `Subnet${subnets.push(SubnetId)}`,
    type: 'AWS::EC2::Subnet',
    physicalId: SubnetId,
    properties: { VpcId },
    delete: (call) => call('ec2', 'DeleteSubnet', { SubnetId }),
  });
  return SubnetId;
}

function addGateway({ account, vpc: VpcId }: Network, options: Placement) {
  const InternetGatewayId = account.newId('igw');
  const data = { InternetGatewayId, OwnerId: account.id, Attachments: [{ VpcId, State: 'available' }] };
  const gateway = account.add('internet-gateway', InternetGatewayId, data);
  place(options, {
    logicalId: 'Gateway',
    type: 'AWS::EC2::InternetGateway',
    physicalId: InternetGatewayId,
    delete: (call) => call('ec2', 'DeleteInternetGateway', { InternetGatewayId }),
  });
  account.setUses(gateway, [VpcId]);
  const ref = (id) => ({ Ref: options.stack?.resource(id).logicalId });
  place(options, {
    logicalId: 'GatewayAttachment',
    type: 'AWS::EC2::VPCGatewayAttachment',
    physicalId: `IGW|${VpcId}`,
    dependsOn: [VpcId, InternetGatewayId],
    properties: { VpcId: ref(VpcId), InternetGatewayId: ref(InternetGatewayId) },
    delete: (call) => call('ec2', 'DetachInternetGateway', { InternetGatewayId, VpcId }),
  });
  return InternetGatewayId;
}

/** In a stack, `name` is the logical id, and the group gets a name as CloudFormation makes them. */
export function addGroup(
  { account, vpc: VpcId }: Network,
  { name = 'Group', description = name, partOf, ...options } = {},
) {
  const GroupId = account.newId('sg');
  const GroupName = options.stack ? `${options.stack.name}-${name}-${account.cloud.hex(12)}` : name;
  const data = {
    GroupId,
    GroupName,
    Description: description,
    VpcId,
    OwnerId: account.id,
    SecurityGroupArn: account.arnOf(GroupId),
  };
  account.add('security-group', GroupId, data, { tags: options.tags, uses: [VpcId], partOf });
  addRule({ account }, GroupId, { to: '0.0.0.0/0', port: -1 });
  place(options, {
    logicalId: name,
    type: 'AWS::EC2::SecurityGroup',
    physicalId: GroupId,
    properties: { VpcId, GroupDescription: description, ...options.properties },
    delete: (call) => call('ec2', 'DeleteSecurityGroup', { GroupId }),
  });
  return GroupId;
}

/** A rule in `group`, for traffic `from` (ingress) or `to` (egress) another group or a CIDR block. Port -1 is all traffic. */
export function addRule({ account }: Network, group: string, { from, to, port = 443, description, ...options }) {
  const id = account.newId('sgr');
  const peer = from ?? to;
  const refers = peer.startsWith('sg-');
  const data = {
    SecurityGroupRuleId: id,
    SecurityGroupRuleArn: account.arnOf(id),
    GroupId: group,
    GroupOwnerId: account.id,
    IsEgress: !from,
    IpProtocol: port === -1 ? '-1' : 'tcp',
    FromPort: port,
    ToPort: port,
    Description: description,
    ...(refers ? { ReferencedGroupInfo: { GroupId: peer, UserId: account.id } } : { CidrIpv4: peer }),
  };
  account.add('security-group-rule', id, data, { tags: options.tags, partOf: group, uses: refers ? [peer] : [] });
  const direction = from ? 'Ingress' : 'Egress';
  place(options, {
    logicalId: direction,
    type: `AWS::EC2::SecurityGroup${direction}`,
    physicalId: id,
    dependsOn: [group],
    properties: { GroupId: group },
    delete: (call) => call('ec2', `RevokeSecurityGroup${direction}`, { GroupId: group, SecurityGroupRuleIds: [id] }),
  });
  return id;
}

/** Lets another VPC's group be used in this one. */
export function addGroupAssociation({ account, vpc: VpcId }: Network, GroupId: string) {
  const data = { GroupId, VpcId, VpcOwnerId: account.id, GroupOwnerId: account.id, State: 'associated' };
  return account.add('group-association', `${GroupId}|${VpcId}`, data, { uses: [GroupId, VpcId] }).id;
}

/** `routes` are in the SDK's shape. */
export function addRouteTable(
  { account, vpc: VpcId }: Network,
  { subnets = [], routes = [], main = false, ...options } = {},
) {
  const RouteTableId = account.newId('rtb');
  const Associations = (main ? [undefined] : subnets).map((SubnetId) => ({
    RouteTableAssociationId: account.newId('rtbassoc'),
    RouteTableId,
    SubnetId,
    Main: main,
    AssociationState: { State: 'associated' },
  }));
  const Routes = [{ DestinationCidrBlock: '10.0.0.0/16', GatewayId: 'local', State: 'active' }, ...routes];
  const data = { RouteTableId, VpcId, OwnerId: account.id, Associations, Routes };
  account.add('route-table', RouteTableId, data, {
    tags: options.tags,
    uses: [VpcId],
    partOf: main ? VpcId : undefined,
  });
  place(options, {
    logicalId: 'RouteTable',
    type: 'AWS::EC2::RouteTable',
    physicalId: RouteTableId,
    delete(call) {
      for (const own of Associations.filter((one) => data.Associations.includes(one))) {
        call('ec2', 'DisassociateRouteTable', { AssociationId: own.RouteTableAssociationId });
      }
      call('ec2', 'DeleteRouteTable', { RouteTableId });
    },
  });
  return RouteTableId;
}

/** A route that is a resource of its own. `route` is in the SDK's shape. */
export function addRoute({ account }: Network, RouteTableId: string, { route, ...options }) {
  const { DestinationCidrBlock } = route;
  account.find(RouteTableId).data.Routes.push({ State: 'active', ...route });
  place(options, {
    logicalId: 'Route',
    type: 'AWS::EC2::Route',
    physicalId: `${RouteTableId}|${DestinationCidrBlock}`,
    dependsOn: [RouteTableId],
    properties: { RouteTableId, ...route },
    delete: (call) => call('ec2', 'DeleteRoute', { RouteTableId, DestinationCidrBlock }),
  });
}

/** An association that is a resource of its own. */
export function addRouteTableAssociation({ account }: Network, RouteTableId: string, SubnetId: string, options = {}) {
  const AssociationId = account.newId('rtbassoc');
  const { data } = account.find(RouteTableId);
  // A new list, because the table's own delete takes the associations that it was built with.
  data.Associations = [
    ...data.Associations,
    { RouteTableAssociationId: AssociationId, RouteTableId, SubnetId, Main: false },
  ];
  place(options, {
    logicalId: 'RouteTableAssociation',
    type: 'AWS::EC2::SubnetRouteTableAssociation',
    physicalId: AssociationId,
    dependsOn: [RouteTableId, SubnetId],
    properties: { RouteTableId, SubnetId },
    delete: (call) => call('ec2', 'DisassociateRouteTable', { AssociationId }),
  });
  return AssociationId;
}

export function addAclEntry({ account }: Network, NetworkAclId: string, options: Placement = {}) {
  const { Entries } = account.find(NetworkAclId).data;
  const entry = { RuleNumber: 100 + Entries.length, Egress: false };
  Entries.push({ ...entry, Protocol: '-1', RuleAction: 'allow', CidrBlock: '0.0.0.0/0' });
  place(options, {
    logicalId: 'AclEntry',
    type: 'AWS::EC2::NetworkAclEntry',
    physicalId: account.cloud.uuid(),
    dependsOn: [NetworkAclId],
    properties: { NetworkAclId, ...entry },
    delete: (call) => call('ec2', 'DeleteNetworkAclEntry', { NetworkAclId, ...entry }),
  });
}

/** Deleting it gives the subnet back to the default ACL. */
export function addAclAssociation(network: Network, NetworkAclId: string, SubnetId: string, options: Placement = {}) {
  const { account } = network;
  const original = defaultAcl(network);
  const association = aclAssociation(account, NetworkAclId, SubnetId);
  const AssociationId = association.NetworkAclAssociationId;
  original.data.Associations = original.data.Associations.filter((one) => one.SubnetId !== SubnetId);
  account.find(NetworkAclId).data.Associations.push(association);
  place(options, {
    logicalId: 'AclAssociation',
    type: 'AWS::EC2::SubnetNetworkAclAssociation',
    physicalId: AssociationId,
    dependsOn: [NetworkAclId, SubnetId],
    properties: { NetworkAclId, SubnetId },
    delete: (call) => call('ec2', 'ReplaceNetworkAclAssociation', { AssociationId, NetworkAclId: original.id }),
  });
  return AssociationId;
}

export function addAcl(network: Network, { subnets = [], isDefault = false, ...options } = {}) {
  const { account, vpc: VpcId } = network;
  const NetworkAclId = account.newId('acl');
  for (const { data } of account.usersOf(VpcId, 'network-acl')) {
    data.Associations = data.Associations.filter(({ SubnetId }) => !subnets.includes(SubnetId));
  }
  const Associations = subnets.map((subnet) => aclAssociation(account, NetworkAclId, subnet));
  const data = { NetworkAclId, VpcId, OwnerId: account.id, IsDefault: isDefault, Associations, Entries: [] };
  account.add('network-acl', NetworkAclId, data, {
    tags: options.tags,
    uses: [VpcId],
    partOf: isDefault ? VpcId : undefined,
  });
  place(options, {
    logicalId: 'Acl',
    type: 'AWS::EC2::NetworkAcl',
    physicalId: NetworkAclId,
    delete: (call) => call('ec2', 'DeleteNetworkAcl', { NetworkAclId }),
  });
  return NetworkAclId;
}

export function addPeering(requester: Network, accepter: Network, options: Placement = {}) {
  const { account } = requester;
  const VpcPeeringConnectionId = account.newId('pcx');
  const side = (network) => ({ VpcId: network.vpc, OwnerId: network.account.id, Region: network.account.region });
  const data = {
    VpcPeeringConnectionId,
    RequesterVpcInfo: side(requester),
    AccepterVpcInfo: side(accepter),
    Status: { Code: 'active' },
  };
  account.add('peering', VpcPeeringConnectionId, data, { tags: options.tags, uses: [requester.vpc, accepter.vpc] });
  place(options, {
    logicalId: 'Peering',
    type: 'AWS::EC2::VPCPeeringConnection',
    physicalId: VpcPeeringConnectionId,
    delete: (call) => call('ec2', 'DeleteVpcPeeringConnection', { VpcPeeringConnectionId }),
  });
  return VpcPeeringConnectionId;
}

/** `attachedBy` is the stack that owns its attachment. */
export function addVpnGateway({ account, vpc: VpcId }: Network, { tags, attachedBy } = {}) {
  const VpnGatewayId = account.newId('vgw');
  const data = { VpnGatewayId, State: 'available', VpcAttachments: [{ VpcId, State: 'attached' }] };
  const arn = account.arn('ec2', `vpn-gateway/${VpnGatewayId}`);
  place(
    { stack: attachedBy },
    {
      logicalId: 'VpnAttachment',
      type: 'AWS::EC2::VPCGatewayAttachment',
      physicalId: `VGW|${VpcId}`,
      dependsOn: [VpcId],
      properties: { VpcId, VpnGatewayId },
      delete: (call) => call('ec2', 'DetachVpnGateway', { VpnGatewayId, VpcId }),
    },
  );
  return account.add('vpn-gateway', VpnGatewayId, data, { arn, tags, uses: [VpcId] }).id;
}

export function addEgressOnlyGateway({ account, vpc: VpcId }: Network, { tags } = {}) {
  const id = account.newId('eigw');
  const data = { EgressOnlyInternetGatewayId: id, Attachments: [{ VpcId, State: 'attached' }] };
  return account.add('egress-only-gateway', id, data, { tags, uses: [VpcId] }).id;
}
