// Which resources CloudFormation's delete handlers act on, for each member of a stack.
import { aclsBy, byFilter, routeTablesBy } from '../../aws/network.ts';
import type { Member } from '../../aws/stack-tree.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { locate } from '../../blockers/network/locate.ts';
import { DELETE_HANDLERS, type HandledType } from './delete-handlers.ts';

/** What deleting one member takes. */
export interface Grant {
  actions: string[];
  /** Missing where they cannot be told. EC2 has no ARN for an association or an address that has gone. */
  arns?: string[];
  /** The stack deletes every one of them. */
  own: boolean;
}

/** By the prefix of an id. */
const ARN_TYPES: Record<string, string> = {
  acl: 'network-acl',
  eipalloc: 'elastic-ip',
  igw: 'internet-gateway',
  nat: 'natgateway',
  rtb: 'route-table',
  sg: 'security-group',
  subnet: 'subnet',
  vgw: 'vpn-gateway',
  vpc: 'vpc',
  vpce: 'vpc-endpoint',
};

/** The types that are part of another resource, and the property that names it. */
const PART_OF: Partial<Record<HandledType, string>> = {
  'AWS::EC2::NetworkAclEntry': 'NetworkAclId',
  'AWS::EC2::Route': 'RouteTableId',
  'AWS::EC2::SecurityGroupEgress': 'GroupId',
  'AWS::EC2::SecurityGroupIngress': 'GroupId',
  'AWS::EC2::SubnetNetworkAclAssociation': 'SubnetId',
  'AWS::EC2::SubnetRouteTableAssociation': 'SubnetId',
};

function stackDeletes(id: unknown, context: DiagnosisContext): boolean {
  const disposition = typeof id === 'string' && context.member({ id })?.disposition;
  return disposition === 'pending' || disposition === 'deleted';
}

function grantOn(ids: unknown[], actions: string[], context: DiagnosisContext): Grant {
  const arns = ids.flatMap((id) => {
    const [whole, prefix = ''] = /^([a-z]+)-[0-9a-f]+$/.exec(typeof id === 'string' ? id : '') ?? [];
    return Object.hasOwn(ARN_TYPES, prefix) ? [context.place.arn('ec2', `${ARN_TYPES[prefix]}/${whole}`)] : [];
  });
  const own = ids.every((id) => stackDeletes(id, context));
  return { actions, arns: arns.length === ids.length ? arns : undefined, own };
}

const idsOfType = (type: string, context: DiagnosisContext): string[] =>
  (context.tree?.members ?? [])
    .filter(({ resource, mayBeDeleted }) => mayBeDeleted && resource.type === type)
    .map(({ resource }) => resource.id);

async function associatedTable({ resource: { id, type } }: Member, context: DiagnosisContext) {
  const filter = 'association.route-table-association-id';
  const tables = await byFilter(context.aws, routeTablesBy, filter, idsOfType(type, context));
  return tables.find(({ Associations }) => Associations?.some((one) => one.RouteTableAssociationId === id));
}

/** The ACL that the subnet has now, and the default one that it gets instead. */
async function swappedAcls({ resource: { id, type } }: Member, context: DiagnosisContext): Promise<unknown[]> {
  const acls = await byFilter(context.aws, aclsBy, 'association.association-id', idsOfType(type, context));
  const acl = acls.find(({ Associations }) => Associations?.some((one) => one.NetworkAclAssociationId === id));
  const inVpc = acl?.VpcId ? await aclsBy(context.aws, 'vpc-id', acl.VpcId) : [];
  return [acl?.NetworkAclId, inVpc.find(({ IsDefault }) => IsDefault)?.NetworkAclId];
}

async function detaching({ resource }: Member, context: DiagnosisContext): Promise<Grant> {
  const { VpcId, InternetGatewayId, VpnGatewayId } = await context.properties(resource);
  const vpcId = /vpc-[0-9a-f]+$/.exec(resource.id)?.[0] ?? VpcId;
  if (resource.id.startsWith('VGW|') || (VpnGatewayId && !InternetGatewayId)) {
    return grantOn([vpcId, VpnGatewayId], ['ec2:DetachVpnGateway'], context);
  }
  // The declared gateway comes first: somebody may have attached another since.
  const gatewayId = typeof InternetGatewayId === 'string' ? InternetGatewayId : (await locate(resource, context))?.id;
  return grantOn([vpcId, gatewayId], ['ec2:DetachInternetGateway'], context);
}

/**
 * Nothing means that the bot may not delete it. A route, rule, entry or association qualifies only if the stack also
 * deletes what it is part of. Otherwise the bot would change a network that stays.
 */
export async function grantFor(
  member: Member,
  type: HandledType,
  context: DiagnosisContext,
): Promise<Grant | undefined> {
  const { resource } = member;
  const { changes } = DELETE_HANDLERS[type];
  const property = PART_OF[type];
  if (property) {
    const whole = /^rtb-[0-9a-f]+(?=\|)/.exec(resource.id)?.[0] ?? (await context.properties(resource))[property];
    if (!stackDeletes(whole, context)) return undefined;
    if (type === 'AWS::EC2::SubnetRouteTableAssociation') {
      return grantOn([whole, (await associatedTable(member, context))?.RouteTableId], changes, context);
    }
    const acls = type === 'AWS::EC2::SubnetNetworkAclAssociation' ? await swappedAcls(member, context) : [];
    return grantOn([whole, ...acls], changes, context);
  }
  switch (type) {
    case 'AWS::CDK::Metadata':
      return { actions: [], arns: [], own: true };
    case 'AWS::CloudFormation::Stack':
      return { actions: changes, arns: member.physicalId ? [member.physicalId] : [], own: true };
    case 'AWS::EC2::VPCGatewayAttachment':
      return detaching(member, context);
    case 'AWS::EC2::EIP':
      return { ...grantOn([(await locate(resource, context))?.id], changes, context), own: true };
    default:
      return grantOn([resource.id], changes, context);
  }
}
