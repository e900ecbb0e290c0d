import * as ec2 from '@aws-sdk/client-ec2';
import { collect } from '../../aws/aws.ts';
import { attachedVpcIds, internetGatewaysBy, securityGroupsBy, subnetsBy, vpnGatewaysBy } from '../../aws/network.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, type Identity, type Kind, ofType } from '../kind.ts';
import { GATEWAY_ATTACHMENT, INTERNET_GATEWAY, locate, SECURITY_GROUP, VPC } from './locate.ts';

const KIND = 'vpc-part';

const part = (id: string, label: string, identities?: Identity[]): Finding => ({
  kind: KIND,
  id,
  label,
  identities,
  tier: 'manual',
  evidence: ['It was made outside the stack. Whoever made it has to remove it.'],
});

/** The physical ids of the stack's attachments between this VPC and this gateway. */
async function stackAttachments(gatewayId: string, vpcId: string, context: DiagnosisContext): Promise<Identity[]> {
  const members = (context.tree?.members ?? []).filter(
    ({ resource, disposition }) => resource.type === GATEWAY_ATTACHMENT && disposition !== 'deleted',
  );
  const matches = members.map(async ({ resource, physicalId }) => {
    const found = await locate(resource, context);
    const sameGateway = gatewayId.startsWith('igw-') ? found?.id === gatewayId : !found?.id.startsWith('igw-');
    return found?.vpcId === vpcId && sameGateway ? [{ id: physicalId }] : [];
  });
  return (await Promise.all(matches)).flat();
}

const attachment = async (gatewayId: string, vpcId: string, context: DiagnosisContext): Promise<Finding> => ({
  ...part(gatewayId, `the attachment of ${gatewayId} to ${vpcId}`, await stackAttachments(gatewayId, vpcId, context)),
  scope: 'attachment',
});

/** These seldom block, so they are looked for only once a delete has been refused. */
async function rareGateways(vpcId: string, context: DiagnosisContext): Promise<Finding[]> {
  const client = context.aws.client(ec2.EC2Client);
  const [vpnGateways, egressOnly] = await Promise.all([
    vpnGatewaysBy(context.aws, 'attachment.vpc-id', vpcId),
    collect(ec2.paginateDescribeEgressOnlyInternetGateways({ client }, {}), (page) => page.EgressOnlyInternetGateways),
  ]);
  return [
    ...(await Promise.all(
      vpnGateways
        .filter((gateway) => attachedVpcIds(gateway).includes(vpcId))
        .map(({ VpnGatewayId = '' }) => attachment(VpnGatewayId, vpcId, context)),
    )),
    ...egressOnly
      .filter(({ Attachments = [] }) => Attachments.some(({ VpcId }) => VpcId === vpcId))
      .map(({ EgressOnlyInternetGatewayId: id = '' }) => part(id, `egress-only gateway ${id}`)),
  ];
}

async function vpcAssociations(groupId: string, context: DiagnosisContext): Promise<Finding[]> {
  const pages = ec2.paginateDescribeSecurityGroupVpcAssociations(
    { client: context.aws.client(ec2.EC2Client) },
    { Filters: [{ Name: 'group-id', Values: [groupId] }] },
  );
  return (await collect(pages, (page) => page.SecurityGroupVpcAssociations))
    .filter(({ State }) => State !== 'disassociated')
    .map(({ VpcId = '' }) => ({
      ...part(VpcId, `the association of ${groupId} with ${VpcId}`, [{ id: `${groupId}|${VpcId}` }]),
      scope: groupId,
    }));
}

async function find(resource: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const { type, id } = resource;
  const refused = resource.stack?.status === 'DELETE_FAILED' || context.subject.id === id;
  if (
    type === SECURITY_GROUP &&
    context.subject.id === id &&
    (await securityGroupsBy(context.aws, 'group-id', id))[0]?.GroupName === 'default'
  ) {
    return [{ ...part(id, `default security group ${id}`, []), evidence: ['It can only be deleted with its VPC.'] }];
  }
  if (type === SECURITY_GROUP) return refused ? vpcAssociations(id, context) : [];
  if (type === INTERNET_GATEWAY) {
    // Whoever deletes a bare gateway detaches it too.
    const vpcId = context.subject.id === id ? undefined : (await locate(resource, context))?.vpcId;
    return vpcId ? [await attachment(id, vpcId, context)] : [];
  }
  const [subnets, gateways, rare] = await Promise.all([
    subnetsBy(context.aws, 'vpc-id', id),
    internetGatewaysBy(context.aws, 'attachment.vpc-id', id),
    refused ? rareGateways(id, context) : [],
  ]);
  return [
    ...subnets.map(({ SubnetId = '' }) => part(SubnetId, `subnet ${SubnetId}`)),
    ...(await Promise.all(gateways.map(({ InternetGatewayId = '' }) => attachment(InternetGatewayId, id, context)))),
    ...rare,
  ];
}

export const vpcParts: Kind = {
  name: KIND,
  summary: 'A subnet, gateway attachment or security group association made outside the stack',
  tiers: ['manual'],
  reads: [
    'ec2:DescribeEgressOnlyInternetGateways',
    'ec2:DescribeInternetGateways',
    'ec2:DescribeSecurityGroupVpcAssociations',
    'ec2:DescribeSubnets',
    'ec2:DescribeVpnGateways',
  ],
  prevention: 'Keep a VPC’s subnets and gateways in its own stack, or in one that imports it.',
  holders: { of: ofType(VPC, INTERNET_GATEWAY, SECURITY_GROUP), find },
};
