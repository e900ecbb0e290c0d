// Somebody who deletes without a stack, and tries again while AWS refuses.
import { AwsError } from '../stand-in/service.ts';

export const TERRAFORM =
  'APN/1.0 HashiCorp/1.0 Terraform/1.9.0 (+https://www.terraform.io) terraform-provider-aws/6.46.0';

const CALLS = {
  vpc: (VpcId) => ['ec2', 'DeleteVpc', { VpcId }],
  subnet: (SubnetId) => ['ec2', 'DeleteSubnet', { SubnetId }],
  sg: (GroupId) => ['ec2', 'DeleteSecurityGroup', { GroupId }],
  igw: (InternetGatewayId, account) => [
    'ec2',
    'DetachInternetGateway',
    { InternetGatewayId, VpcId: account.find(InternetGatewayId).uses[0] },
  ],
  dopt: (DhcpOptionsId) => ['ec2', 'DeleteDhcpOptions', { DhcpOptionsId }],
  pl: (PrefixListId) => ['ec2', 'DeleteManagedPrefixList', { PrefixListId }],
  tgw: (TransitGatewayRouteTableId) => ['ec2', 'DeleteTransitGatewayRouteTable', { TransitGatewayRouteTableId }],
  arn: (arn) => ['eks', 'DeleteCluster', { name: arn.split('/')[1] }],
};

export function callerIn(account, { role = 'Ci', userAgent = TERRAFORM } = {}) {
  const identity = { ...account.cloud.identities.session(account.arn('iam', `role/${role}`), 'run-42'), userAgent };
  /** Tries each of these that exists, once. Gives those that were refused. */
  return (...ids: string[]) =>
    ids.filter(account.exists).filter((id) => {
      try {
        account.call(...CALLS[/^[a-z]+/.exec(id)[0]](id, account), identity);
        if (id.startsWith('igw-')) account.remove(id);
        return false;
      } catch (error) {
        if (error instanceof AwsError) return true;
        throw error;
      }
    });
}
