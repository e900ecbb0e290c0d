import type { VpcEndpoint } from '@aws-sdk/client-ec2';
import { endpointsBy, type NetworkInterface } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, ofType } from '../kind.ts';
import { isProxyInterface } from '../owners/database.ts';
import { identifyByMarks } from '../owners/other-service.ts';
import { isGuardDutyEndpoint } from './guardduty.ts';
import { VPC, VPC_ENDPOINT } from './locate.ts';
import { outsideNetworking, unlessUsedFromOutside } from './outside-networking.ts';
import { MONTHLY } from './prices.ts';
import { actionsToRemove } from './removal.ts';
import { asServiceEndpoint } from './service-endpoint.ts';
import { releasedInterface } from './unowned-interface.ts';

const KIND = 'vpc-endpoint';
const DESCRIPTION = 'VPC Endpoint Interface';

async function describe(endpoint: VpcEndpoint, context: DiagnosisContext): Promise<Finding[]> {
  const { VpcEndpointId: id = '', VpcId: vpcId = '', ServiceName, SubnetIds = [] } = endpoint;
  const deleting = endpoint.State?.toLowerCase() === 'deleting';
  const holdsBareTarget = SubnetIds.some((subnetId) => context.isBareTarget(subnetId));
  const thing = { type: VPC_ENDPOINT, id, vpcId, label: `VPC endpoint ${id} (${ServiceName})` };
  const finding: Finding = {
    ...outsideNetworking(KIND, thing, context, { deleting, holdsBareTarget }),
    tags: tagsOf(endpoint.Tags),
    link: context.place.link('vpcconsole', `EndpointDetails:vpcEndpointId=${id}`),
  };
  if (finding.tier === 'wait') return [finding];
  if (isGuardDutyEndpoint(endpoint)) {
    if (finding.tier !== 'approval') return [finding];
    const ofGuardDuty = { ...finding, kind: 'guardduty', label: `GuardDuty’s endpoint ${id}` };
    if (!context.isDoomed(vpcId))
      return [{ ...ofGuardDuty, evidence: ['GuardDuty added it for runtime monitoring.', ...finding.evidence] }];
    const evidence = ['GuardDuty added it for runtime monitoring, and this VPC is being deleted.'];
    return [{ ...ofGuardDuty, tier: 'auto', evidence }];
  }
  const monthlyCost = finding.step && (endpoint.NetworkInterfaceIds?.length ?? 0) * MONTHLY.endpointPerZone;
  return (
    (await asServiceEndpoint(endpoint, finding, context)) ?? [
      await unlessUsedFromOutside({ ...finding, monthlyCost }, vpcId, context),
    ]
  );
}

async function identify(eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  const { NetworkInterfaceId, Description = '' } = eni;
  const owner = (await endpointsBy(context.aws, 'vpc-id', eni.VpcId)).find(
    ({ VpcEndpointId, NetworkInterfaceIds }) =>
      NetworkInterfaceIds?.includes(NetworkInterfaceId) ||
      (eni.RequesterManaged && Description.endsWith(` ${VpcEndpointId}`)),
  );
  if (owner) return describe(owner, context);
  // EC2 need not list an endpoint that a service has described as its own.
  return Description.startsWith(DESCRIPTION)
    ? [releasedInterface(eni, context, 'endpoint')]
    : identifyByMarks(eni, context);
}

export const vpcEndpoint: Kind = {
  name: KIND,
  summary:
    'A VPC endpoint that no stack made, in a VPC that is being deleted, or in a bare subnet of a VPC with no workload. One that another service made is only named',
  tiers: ['approval', 'wait', 'manual'],
  reads: [
    'ec2:DescribeVpcEndpoints',
    'ec2:DescribeVpcPeeringConnections',
    'ec2:DescribeVpnGateways',
    'elasticache:DescribeServerlessCaches',
  ],
  changes: actionsToRemove(VPC_ENDPOINT),
  prevention: 'Declare endpoints together with their VPC, so that they are deleted before it.',
  holders: {
    of: ofType(VPC),
    find: async ({ id }, context) => {
      const endpoints = await endpointsBy(context.aws, 'vpc-id', id);
      return (await Promise.all(endpoints.map((found) => describe(found, context)))).flat();
    },
  },
  interfaces: {
    claims: (eni) =>
      (/^(vpc|gateway_load_balancer)_endpoint$/.test(eni.InterfaceType ?? '') && !isProxyInterface(eni)) ||
      (eni.Description ?? '').startsWith(DESCRIPTION),
    identify,
  },
};
