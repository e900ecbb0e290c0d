// The routes and associations that lose their meaning with a gateway or a subnet. A live stack may have declared them.
import { aclsBy, routeTablesBy } from '../../aws/network.ts';
import { routesOf } from '../../resources/ec2-dependents.ts';
import { type Dependent, partOfType } from '../../resources/row.ts';
import type { DiagnosisContext } from '../context.ts';
import { ROUTE_ASSOCIATION } from './locate.ts';

export async function routesThrough(gatewayId: string, vpcId: string, { aws }: DiagnosisContext): Promise<Dependent[]> {
  return (await routeTablesBy(aws, 'vpc-id', vpcId)).flatMap(({ RouteTableId, Routes = [] }) =>
    routesOf({
      RouteTableId,
      Routes: Routes.filter((route) => [route.GatewayId, route.NatGatewayId].includes(gatewayId)),
    }),
  );
}

/** EC2 itself associates every other subnet with the default network ACL. */
export async function associationsOf(subnetId: string, vpcId: string, { aws }: DiagnosisContext): Promise<Dependent[]> {
  const [tables, acls] = await Promise.all([routeTablesBy(aws, 'vpc-id', vpcId), aclsBy(aws, 'vpc-id', vpcId)]);
  const isOwn = ({ SubnetId }: { SubnetId?: string }): boolean => SubnetId === subnetId;
  return [
    ...tables
      .flatMap(({ Associations = [] }) => Associations.filter(isOwn))
      .map(({ RouteTableAssociationId: id = '' }) => partOfType(ROUTE_ASSOCIATION)(id)),
    ...acls
      .flatMap(({ IsDefault, Associations = [] }) => (IsDefault ? [] : Associations.filter(isOwn)))
      .map(({ NetworkAclAssociationId: id = '' }) => partOfType('AWS::EC2::SubnetNetworkAclAssociation')(id)),
  ];
}
