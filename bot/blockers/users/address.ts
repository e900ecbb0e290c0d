import { addressesBy, type NetworkInterface, interfacesBy } from '../../aws/network.ts';
import type { Owner } from '../owners/owner.ts';
import type { DiagnosisContext } from '../context.ts';
import { balancerOwner } from './load-balancer.ts';
import { namedUsers } from './named-user.ts';

function serviceBehind({ NetworkInterfaceId, Description = '' }: NetworkInterface, context: DiagnosisContext): Owner {
  const balancer = /^ELB (\S+)$/.exec(Description)?.[1];
  if (balancer) return balancerOwner(context, context.place.arn('elasticloadbalancing', `loadbalancer/${balancer}`));
  const nat = /^Interface for NAT Gateway (nat-\w+)/.exec(Description)?.[1];
  if (nat) {
    const link = context.place.link('vpcconsole', `NatGatewayDetails:natGatewayId=${nat}`);
    return { id: nat, label: `NAT gateway ${nat}`, identities: [{ id: nat }], link };
  }
  return {
    id: NetworkInterfaceId,
    label: `interface ${NetworkInterfaceId}`,
    identities: [],
    facts: [`An AWS service manages it, and describes it as "${Description}".`],
    link: context.place.link('ec2', `NetworkInterface:networkInterfaceId=${NetworkInterfaceId}`),
  };
}

export const addressUser = namedUsers({
  name: 'address-user',
  summary:
    'A NAT gateway, load balancer or other service that holds the stack’s Elastic IP, in a subnet that is staying',
  reads: ['ec2:DescribeAddresses', 'ec2:DescribeNetworkInterfaces'],
  prevention: 'Keep an Elastic IP in the same stack as what uses it.',
  types: ['AWS::EC2::EIP'],
  // EC2 words its refusal to take an address from a service as a lack of permission.
  refusal: /do not have permission to access the specified resource|in use/,
  async usersOf({ id }, context) {
    const [publicIp = ''] = id.split('|');
    const [address] = await addressesBy(
      context.aws,
      publicIp.startsWith('eipalloc-') ? 'allocation-id' : 'public-ip',
      publicIp,
    );
    // CloudFormation takes an address from an instance by itself.
    if (!address?.NetworkInterfaceId || address.InstanceId) return [];
    const interfaces = await interfacesBy(context.aws, 'network-interface-id', address.NetworkInterfaceId);
    // In a subnet that is going, the service is reported through its interface.
    return interfaces
      .filter((eni) => eni.RequesterManaged && !context.isDoomed(eni.SubnetId))
      .map((eni) => serviceBehind(eni, context));
  },
});
