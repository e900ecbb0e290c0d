// What CloudFormation calls to delete each type, from `handlers.delete.permissions` in the registry's schemas.
// The construct imports this file, so it must not import the SDK.

export interface DeleteHandler {
  /** These are granted on the resource, or on what it is part of. */
  changes: string[];
  /** These change nothing, and are granted on everything. */
  reads: string[];
}

const ec2 = (...names: string[]): string[] => names.map((name) => `ec2:${name}`);
const handler = (changes: string[], reads: string[]): DeleteHandler => ({
  changes: ec2(...changes),
  reads: ec2(...reads.map((name) => `Describe${name}`)),
});

/** The types that the bot lets CloudFormation delete under its own session. */
export const DELETE_HANDLERS = {
  'AWS::CDK::Metadata': handler([], []),
  'AWS::CloudFormation::Stack': { changes: ['cloudformation:DeleteStack'], reads: ['cloudformation:DescribeStacks'] },
  'AWS::EC2::EIP': handler(['ReleaseAddress', 'DisassociateAddress'], ['Addresses']),
  'AWS::EC2::InternetGateway': handler(['DeleteInternetGateway'], ['InternetGateways']),
  'AWS::EC2::NatGateway': handler(['DeleteNatGateway'], ['NatGateways']),
  'AWS::EC2::NetworkAcl': handler(['DeleteNetworkAcl', 'DeleteTags'], ['NetworkAcls']),
  'AWS::EC2::NetworkAclEntry': handler(['DeleteNetworkAclEntry'], ['NetworkAcls']),
  'AWS::EC2::Route': handler(['DeleteRoute'], ['RouteTables']),
  'AWS::EC2::RouteTable': handler(['DeleteRouteTable'], ['RouteTables']),
  'AWS::EC2::SecurityGroup': handler(['DeleteSecurityGroup'], ['SecurityGroups', 'Instances']),
  'AWS::EC2::SecurityGroupEgress': handler(['RevokeSecurityGroupEgress'], ['SecurityGroupRules']),
  'AWS::EC2::SecurityGroupIngress': handler(['RevokeSecurityGroupIngress'], ['SecurityGroupRules']),
  'AWS::EC2::Subnet': handler(['DeleteSubnet'], ['Subnets']),
  'AWS::EC2::SubnetNetworkAclAssociation': handler(['ReplaceNetworkAclAssociation'], ['NetworkAcls']),
  'AWS::EC2::SubnetRouteTableAssociation': handler(['DisassociateRouteTable'], ['RouteTables', 'Subnets']),
  'AWS::EC2::VPC': handler(['DeleteVpc'], ['Vpcs']),
  'AWS::EC2::VPCEndpoint': {
    changes: ec2('DeleteVpcEndpoints', 'CreateTags', 'DeleteTags'),
    reads: [
      ...ec2('DescribeVpcEndpoints', 'DescribeSubnets', 'DescribeSecurityGroups'),
      'vpc-lattice:DescribeServiceNetworkVpcEndpointAssociation',
      // No call has this name. It is checked against the endpoint's service too, which may be anybody's.
      'vpce:AllowMultiRegion',
    ],
  },
  'AWS::EC2::VPCGatewayAttachment': handler(
    ['DetachInternetGateway', 'DetachVpnGateway'],
    ['InternetGateways', 'VpnGateways'],
  ),
} satisfies Record<string, DeleteHandler>;

export type HandledType = keyof typeof DELETE_HANDLERS;

export const isHandled = (type: string): type is HandledType => Object.hasOwn(DELETE_HANDLERS, type);

export const HANDLER_ACTIONS = [
  ...new Set(Object.values(DELETE_HANDLERS).flatMap(({ changes, reads }) => [...changes, ...reads])),
].sort();

/** Holds for a call that CloudFormation makes with the caller's credentials, and not for the caller's own. */
export const VIA_CLOUDFORMATION = { 'ForAnyValue:StringEquals': { 'aws:CalledVia': 'cloudformation.amazonaws.com' } };
