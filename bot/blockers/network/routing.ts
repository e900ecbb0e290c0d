import type { Tag } from '@aws-sdk/client-ec2';
import { aclsBy, routeTablesBy } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { nounFor } from '../../core/words.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, ofType } from '../kind.ts';
import { NETWORK_ACL, ROUTE_TABLE, VPC, vpcOf } from './locate.ts';
import { regionalGatewaysIn } from './nat-gateway.ts';
import { outsideNetworking } from './outside-networking.ts';
import { actionsToRemove } from './removal.ts';

const KIND = 'routing';

/** Route tables and ACLs block, and are blocked, in the same way. */
interface Table {
  type: string;
  id: string;
  /** It goes with its VPC. */
  builtIn: boolean;
  associations: { id: string; with: string }[];
  tags?: Tag[];
}

const routeTables = async (vpcId: string, context: DiagnosisContext): Promise<Table[]> =>
  (await routeTablesBy(context.aws, 'vpc-id', vpcId)).map(({ RouteTableId = '', Associations = [], Tags }) => ({
    type: ROUTE_TABLE,
    id: RouteTableId,
    builtIn: Associations.some(({ Main }) => Main),
    associations: Associations.filter(({ AssociationState }) => AssociationState?.State !== 'disassociated').map(
      (one) => ({ id: one.RouteTableAssociationId ?? '', with: one.SubnetId ?? one.GatewayId ?? 'the whole VPC' }),
    ),
    tags: Tags,
  }));

const acls = async (vpcId: string, context: DiagnosisContext): Promise<Table[]> =>
  (await aclsBy(context.aws, 'vpc-id', vpcId)).map(
    ({ NetworkAclId = '', IsDefault = false, Associations = [], Tags }) => ({
      type: NETWORK_ACL,
      id: NetworkAclId,
      builtIn: IsDefault,
      associations: Associations.map((one) => ({ id: one.NetworkAclAssociationId ?? '', with: one.SubnetId ?? '' })),
      tags: Tags,
    }),
  );

/** A table can go once its subnets have, so nothing is ever disassociated from a subnet that might stay. */
const outsideTable = ({ type, id, associations, tags }: Table, vpcId: string, context: DiagnosisContext): Finding => ({
  ...outsideNetworking(KIND, { type, id, vpcId, label: `${nounFor(type)} ${id}` }, context),
  after: associations.map((association) => association.with),
  tags: tagsOf(tags),
});

async function find(resource: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const vpcId = await vpcOf(resource, context);
  if (!vpcId) return [];
  if (resource.type === VPC) {
    const [natGateways, ...tables] = await Promise.all([
      regionalGatewaysIn(vpcId, context),
      routeTables(vpcId, context),
      acls(vpcId, context),
    ]);
    const goesWithGateway = (id: string): boolean => natGateways.some(({ RouteTableId }) => RouteTableId === id);
    return tables
      .flat()
      .filter(({ id, builtIn }) => !builtIn && !goesWithGateway(id))
      .map((table) => outsideTable(table, vpcId, context));
  }
  const tables = await (resource.type === NETWORK_ACL ? acls : routeTables)(vpcId, context);
  return (tables.find(({ id }) => id === resource.id)?.associations ?? [])
    .filter((association) => !context.isDoomed(association.with))
    .map((association) => ({
      kind: KIND,
      id: association.id || association.with,
      label: `the association with ${association.with}`,
      tier: 'manual',
      evidence: ['That is staying, and its traffic would change without the association.'],
    }));
}

export const routing: Kind = {
  name: KIND,
  summary:
    'A route table or network ACL made outside the stack, in a VPC that is being deleted; an association that stays',
  tiers: ['approval', 'manual'],
  reads: ['ec2:DescribeNatGateways', 'ec2:DescribeNetworkAcls', 'ec2:DescribeRouteTables'],
  changes: actionsToRemove(ROUTE_TABLE, NETWORK_ACL),
  prevention: 'Declare route tables, network ACLs and their associations together with their VPC.',
  holders: { of: ofType(VPC, ROUTE_TABLE, NETWORK_ACL), find },
};
