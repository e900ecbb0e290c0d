// What the registry's schemas list for each type's delete, beyond the call that the resource's builder makes.
import { authoriseAction } from '../iam/authorise.ts';
import type { Caller } from '../iam/identities.ts';
import type { StackResource } from './stack.ts';

/** An action without a prefix is EC2's. */
const ALSO_CALLED = {
  'AWS::CloudFormation::Stack': 'cloudformation:DescribeStacks cloudformation:DeleteStack',
  'AWS::EC2::EIP': 'DescribeAddresses DisassociateAddress',
  'AWS::EC2::InternetGateway': 'DescribeInternetGateways',
  'AWS::EC2::NatGateway': 'DescribeNatGateways',
  'AWS::EC2::NetworkAcl': 'DescribeNetworkAcls DeleteTags',
  'AWS::EC2::NetworkAclEntry': 'DescribeNetworkAcls',
  'AWS::EC2::Route': 'DescribeRouteTables',
  'AWS::EC2::RouteTable': 'DescribeRouteTables',
  'AWS::EC2::SecurityGroup': 'DescribeSecurityGroups DescribeInstances',
  'AWS::EC2::SecurityGroupEgress': 'DescribeSecurityGroupRules',
  'AWS::EC2::SecurityGroupIngress': 'DescribeSecurityGroupRules',
  'AWS::EC2::Subnet': 'DescribeSubnets',
  'AWS::EC2::SubnetNetworkAclAssociation': 'DescribeNetworkAcls',
  'AWS::EC2::SubnetRouteTableAssociation': 'DescribeRouteTables DescribeSubnets',
  'AWS::EC2::VPC': 'DescribeVpcs',
  'AWS::EC2::VPCEndpoint': `DescribeVpcEndpoints DescribeSubnets DescribeSecurityGroups CreateTags DeleteTags
    vpce:AllowMultiRegion vpc-lattice:DescribeServiceNetworkVpcEndpointAssociation`,
  'AWS::EC2::VPCGatewayAttachment': 'DescribeInternetGateways DescribeVpnGateways',
};

/** Throws unless the caller may make them all, even for a resource that has gone. */
export function authoriseHandler({ type, stack, physicalId, thing = physicalId }: StackResource, caller: Caller) {
  for (const name of ALSO_CALLED[type]?.split(/\s+/) ?? []) {
    const action = name.includes(':') ? name : `ec2:${name}`;
    const on = /^(ec2|vpc-lattice):Describe/.test(action) ? '*' : thing;
    authoriseAction(action, on, { account: stack.account, caller });
  }
}
