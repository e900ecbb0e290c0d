import * as ec2 from '@aws-sdk/client-ec2';
import { collect } from '../../aws/aws.ts';
import * as network from '../../aws/network.ts';
import { stackOwning } from '../../aws/stacks.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { withNameTag } from '../../core/tags.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Change, type Finding, type Identity, type Kind, ofType } from '../kind.ts';
import { GATEWAY_ATTACHMENT, INTERNET_GATEWAY, locate, SECURITY_GROUP, SUBNET, VPC } from './locate.ts';
import { outsideNetworking } from './outside-networking.ts';
import { actionsToRemove, removal } from './removal.ts';
import { associationsOf, routesThrough } from './routes.ts';

const KIND = 'vpc-part';

const part = (id: string, label: string, context: DiagnosisContext, identities?: Identity[]): Finding => ({
  kind: KIND,
  id,
  label,
  identities,
  tier: 'manual',
  evidence: [`${context.hasStack ? 'It was made outside the stack. ' : ''}Whoever made it has to remove it.`],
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

async function attachment(gatewayId: string, vpcId: string, context: DiagnosisContext): Promise<Finding> {
  const identities = await stackAttachments(gatewayId, vpcId, context);
  return { ...part(gatewayId, `the attachment of ${gatewayId} to ${vpcId}`, context, identities), scope: 'attachment' };
}

/** A gateway that the stack knows of is not deleted in its place. Any other goes once nothing is left that could use it. */
async function internetGateway(
  gateway: ec2.InternetGateway,
  vpcId: string,
  context: DiagnosisContext,
): Promise<Finding> {
  const { InternetGatewayId: id = '' } = gateway;
  const attached = await attachment(id, vpcId, context);
  if (context.member({ id }) || attached.identities?.length) return attached;
  const tags = tagsOf(gateway.Tags);
  const thing = { type: INTERNET_GATEWAY, id, vpcId, label: `internet gateway ${withNameTag(id, tags)}` };
  const [detaching, deleting] = [removal(context, { ...thing, type: GATEWAY_ATTACHMENT }), removal(context, thing)];
  const step: Change = {
    ...deleting,
    summary: `Detach and delete ${thing.label}`,
    affects: await routesThrough(id, vpcId, context),
    permissions: [...detaching.permissions, ...deleting.permissions],
    run: (aws, runContext) => detaching.run(aws, runContext).then(() => deleting.run(aws, runContext)),
  };
  return {
    ...outsideNetworking(KIND, thing, context, { step }),
    scope: 'attachment',
    tags,
    identities: [{ id }, { id: `IGW|${vpcId}` }],
    after: (await network.interfacesIn(context.aws, vpcId)).map((eni) => eni.NetworkInterfaceId),
  };
}

async function subnet(found: ec2.Subnet, vpcId: string, context: DiagnosisContext): Promise<Finding> {
  const { SubnetId: id = '', DefaultForAz } = found;
  if (context.member({ id })) return part(id, `subnet ${id}`, context);
  const tags = tagsOf(found.Tags);
  const thing = { type: SUBNET, id, vpcId, label: `subnet ${withNameTag(id, tags)}` };
  const step = {
    ...removal(context, thing),
    affects: await associationsOf(id, vpcId, context),
    notes: DefaultForAz ? ['It is a default subnet, where things are launched that name none.'] : undefined,
  };
  return {
    ...outsideNetworking(KIND, thing, context, { step }),
    type: SUBNET,
    tags,
    after: await network.memberIdsOf(context.aws, vpcId, id),
  };
}

/** Whoever deletes a bare gateway detaches it too, unless a stack has attached it. */
async function attachmentOf(gateway: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const vpcId = (await locate(gateway, context))?.vpcId;
  if (!vpcId) return [];
  const attached = await attachment(gateway.id, vpcId, context);
  if (!context.isBareTarget(gateway.id)) return [attached];
  const stackId = await stackOwning(context.aws, `IGW|${vpcId}`);
  return stackId ? [{ ...attached, evidence: [`It belongs to stack ${stackId.split('/')[1]}.`] }] : [];
}

/** These seldom block, so they are looked for only once a delete has been refused, or before a subnet or gateway is offered. */
async function rareGateways(vpcId: string, context: DiagnosisContext): Promise<Finding[]> {
  const client = context.aws.client(ec2.EC2Client);
  const [vpnGateways, egressOnly] = await Promise.all([
    network.vpnGatewaysBy(context.aws, 'attachment.vpc-id', vpcId),
    collect(ec2.paginateDescribeEgressOnlyInternetGateways({ client }, {}), (page) => page.EgressOnlyInternetGateways),
  ]);
  return [
    ...(await Promise.all(
      vpnGateways
        .filter((gateway) => network.attachedVpcIds(gateway).includes(vpcId))
        .map(({ VpnGatewayId = '' }) => attachment(VpnGatewayId, vpcId, context)),
    )),
    ...egressOnly
      .filter(({ Attachments = [] }) => Attachments.some(({ VpcId }) => VpcId === vpcId))
      .map(({ EgressOnlyInternetGatewayId: id = '' }) => part(id, `egress-only gateway ${id}`, context)),
  ];
}

/** Each holds both its security group and its VPC. */
async function groupAssociations({ type, id }: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const pages = ec2.paginateDescribeSecurityGroupVpcAssociations(
    { client: context.aws.client(ec2.EC2Client) },
    { Filters: [{ Name: type === VPC ? 'vpc-id' : 'group-id', Values: [id] }] },
  );
  return (await collect(pages, (page) => page.SecurityGroupVpcAssociations))
    .filter(({ State }) => State !== 'disassociated')
    .map(({ GroupId, VpcId = '' }) => ({
      ...part(type === VPC ? `${GroupId}|${VpcId}` : VpcId, `the association of ${GroupId} with ${VpcId}`, context, [
        { id: `${GroupId}|${VpcId}` },
      ]),
      scope: GroupId,
    }));
}

async function find(resource: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const { type, id } = resource;
  const { aws } = context;
  const isBare = context.isBareTarget(id);
  const refused = resource.stack?.status === 'DELETE_FAILED' || isBare;
  if (type === SECURITY_GROUP && isBare && (await network.securityGroupsBy.find(aws, id))?.GroupName === 'default') {
    const finding = part(id, `default security group ${id}`, context, []);
    return [{ ...finding, evidence: ['It can only be deleted with its VPC.'] }];
  }
  if (type === SECURITY_GROUP) return refused ? groupAssociations(resource, context) : [];
  if (type === INTERNET_GATEWAY) return attachmentOf(resource, context);
  const [subnets, gateways] = await Promise.all([
    network.subnetsBy(aws, 'vpc-id', id),
    network.internetGatewaysBy(aws, 'attachment.vpc-id', id),
  ]);
  const usual = await Promise.all([
    ...subnets.map((found) => subnet(found, id, context)),
    ...gateways.map((found) => internetGateway(found, id, context)),
  ]);
  if (!refused && !usual.some(({ step }) => step)) return usual;
  return [...usual, ...(await Promise.all([rareGateways(id, context), groupAssociations(resource, context)])).flat()];
}

export const vpcParts: Kind = {
  name: KIND,
  summary:
    'A subnet or internet gateway that no stack made, in a VPC that is being deleted. Any other gateway or attachment, and a security group association, is only named',
  tiers: ['approval', 'manual'],
  reads: [
    'ec2:DescribeEgressOnlyInternetGateways',
    'ec2:DescribeInternetGateways',
    'ec2:DescribeNetworkAcls',
    'ec2:DescribeRouteTables',
    'ec2:DescribeSecurityGroupVpcAssociations',
    'ec2:DescribeSubnets',
    'ec2:DescribeVpnGateways',
  ],
  changes: actionsToRemove(SUBNET, GATEWAY_ATTACHMENT, INTERNET_GATEWAY),
  prevention: 'Declare subnets and gateways together with their VPC, so that they are deleted before it.',
  holders: { of: ofType(VPC, INTERNET_GATEWAY, SECURITY_GROUP), find },
};
