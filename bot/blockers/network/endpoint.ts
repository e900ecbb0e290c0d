import type { VpcEndpoint } from '@aws-sdk/client-ec2';
import { endpointsBy } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, ofType, withoutStep } from '../kind.ts';
import { isGuardDutyEndpoint } from './guardduty.ts';
import { VPC, VPC_ENDPOINT } from './locate.ts';
import { outsideNetworking } from './outside-networking.ts';
import { MONTHLY } from './prices.ts';
import { actionsToRemove } from './removal.ts';
import { releasedInterface } from './unowned-interface.ts';

const KIND = 'vpc-endpoint';

function describe(endpoint: VpcEndpoint, context: DiagnosisContext): Finding {
  const { VpcEndpointId: id = '', VpcId: vpcId = '', ServiceName } = endpoint;
  const thing = { type: VPC_ENDPOINT, id, vpcId, label: `VPC endpoint ${id} (${ServiceName})` };
  const finding: Finding = {
    ...outsideNetworking(KIND, thing, context, { deleting: endpoint.State?.toLowerCase() === 'deleting' }),
    tags: tagsOf(endpoint.Tags),
    link: context.place.link('vpcconsole', `EndpointDetails:vpcEndpointId=${id}`),
  };
  if (endpoint.RequesterManaged && finding.tier !== 'wait' && !isGuardDutyEndpoint(endpoint)) {
    // It is the way in to something of that service's, such as a serverless cache.
    const runsIn = [{ vpcId, subnetIds: endpoint.SubnetIds }];
    return {
      ...withoutStep(finding, 'manual'),
      runsIn,
      evidence: ['Another AWS service made it, and has to remove it.'],
    };
  }
  if (finding.tier !== 'approval') return finding;
  if (isGuardDutyEndpoint(endpoint)) {
    const evidence = ['GuardDuty added it for runtime monitoring, and this VPC is being deleted.'];
    return { ...finding, kind: 'guardduty', label: `GuardDuty’s endpoint ${id}`, tier: 'auto', evidence };
  }
  return { ...finding, monthlyCost: (endpoint.NetworkInterfaceIds?.length ?? 0) * MONTHLY.endpointPerZone };
}

export const vpcEndpoint: Kind = {
  name: KIND,
  summary: 'A VPC endpoint made outside the stack, in a VPC that is being deleted',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['ec2:DescribeVpcEndpoints'],
  changes: actionsToRemove(VPC_ENDPOINT),
  prevention: 'Declare endpoints in the stack that owns the VPC.',
  holders: {
    of: ofType(VPC),
    find: async ({ id }, context) =>
      (await endpointsBy(context.aws, 'vpc-id', id)).map((found) => describe(found, context)),
  },
  interfaces: {
    claims: ({ InterfaceType = '', Description = '' }) =>
      /^(vpc|gateway_load_balancer)_endpoint$/.test(InterfaceType) || Description.startsWith('VPC Endpoint Interface'),
    identify: async (eni, context) => {
      const endpoints = await endpointsBy(context.aws, 'vpc-id', eni.VpcId);
      const owner = endpoints.find(({ NetworkInterfaceIds }) => NetworkInterfaceIds?.includes(eni.NetworkInterfaceId));
      return [owner ? describe(owner, context) : releasedInterface(eni, context, 'endpoint')];
    },
  },
};
