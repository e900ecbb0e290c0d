import { natGatewaysBy } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Kind } from '../kind.ts';
import { NAT_GATEWAY } from './locate.ts';
import { outsideNetworking } from './outside-networking.ts';
import { MONTHLY } from './prices.ts';
import { actionsToRemove } from './removal.ts';
import { releasedInterface } from './unowned-interface.ts';

const KIND = 'nat-gateway';

export const natGateway: Kind = {
  name: KIND,
  summary: 'A NAT gateway made outside the stack, in a VPC that is being deleted. Its Elastic IP stays',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['ec2:DescribeNatGateways'],
  changes: actionsToRemove(NAT_GATEWAY),
  prevention: 'Declare NAT gateways in the stack that owns the VPC.',
  interfaces: {
    claims: ({ InterfaceType = '', Description = '' }) =>
      /^nat_?gateway$/i.test(InterfaceType) || Description.startsWith('Interface for NAT Gateway'),
    identify: async (eni, context) => {
      const gateway = (await natGatewaysBy(context.aws, 'vpc-id', eni.VpcId)).find(({ NatGatewayAddresses = [] }) =>
        NatGatewayAddresses.some(({ NetworkInterfaceId }) => NetworkInterfaceId === eni.NetworkInterfaceId),
      );
      if (!gateway?.NatGatewayId) return [releasedInterface(eni, context, 'NAT gateway')];
      const id = gateway.NatGatewayId;
      const thing = { type: NAT_GATEWAY, id, label: `NAT gateway ${id}`, vpcId: eni.VpcId };
      const finding = outsideNetworking(KIND, thing, context, { deleting: gateway.State === 'deleting' });
      const addresses = (gateway.NatGatewayAddresses ?? []).flatMap(({ PublicIp }) => PublicIp ?? []);
      return [
        {
          ...finding,
          evidence: [...finding.evidence, ...addresses.map((address) => `Its Elastic IP ${address} stays allocated.`)],
          tags: tagsOf(gateway.Tags),
          monthlyCost: MONTHLY.natGateway,
          link: context.place.link('vpcconsole', `NatGatewayDetails:natGatewayId=${id}`),
        },
      ];
    },
  },
};
