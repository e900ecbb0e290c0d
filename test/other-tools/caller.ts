// Somebody who deletes without a stack, and tries again while AWS refuses.
import { MINUTE } from '../stand-in/clock.ts';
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

export function callerIn(account, { role = 'Ci', userAgent = TERRAFORM, invokedBy = undefined } = {}) {
  const identity = {
    ...account.cloud.identities.session(account.arn('iam', `role/${role}`), 'run-42'),
    userAgent,
    invokedBy,
  };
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

/** The calls to the account in an hour in which a caller tries to delete this, so many times, evenly spread. */
export async function callsInAnHour(aws, bot, id: string, tries: number) {
  const tryDelete = callerIn(aws.account());
  const before = aws.accountCalls.length;
  for (let minute = 1, made = 0; minute <= 60; minute++) {
    for (; made * 60 < minute * tries; made++) tryDelete(id);
    await bot.run(MINUTE);
  }
  // The sweep lists stacks whatever happens.
  return aws.accountCalls.slice(before).filter(({ operation }) => operation !== 'ListStacks').length;
}
