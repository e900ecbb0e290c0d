// EC2 resources that are in no VPC, and whose delete is refused while anything uses them.
import { refuse, type Service } from '../../service.ts';
import { describe, get } from './describe.ts';

const remove =
  (kind: string, member: string) =>
  ({ [member]: id }, { account }) => {
    get(account, kind, id);
    if (account.usersOf(id).length > 0)
      refuse('DependencyViolation', `'${id}' has dependencies and cannot be deleted.`);
    account.remove(id);
  };

export const outsideVpcs: Service = {
  sdk: 'ec2',
  access: {
    DeleteDhcpOptions: ({ DhcpOptionsId }) => DhcpOptionsId,
    DeleteManagedPrefixList: ({ PrefixListId }) => PrefixListId,
    DeleteTransitGatewayRouteTable: ({ TransitGatewayRouteTableId }) => TransitGatewayRouteTableId,
  },
  operations: {
    DescribeDhcpOptions: describe({ kind: 'dhcp-options', rows: 'DhcpOptions', filters: 'dhcp-options-id' }),
    DeleteDhcpOptions: remove('dhcp-options', 'DhcpOptionsId'),
    DescribeManagedPrefixLists: describe({
      kind: 'prefix-list',
      rows: 'PrefixLists',
      filters: 'prefix-list-id',
      maxPage: 100,
    }),
    DeleteManagedPrefixList: remove('prefix-list', 'PrefixListId'),
    DescribeTransitGatewayRouteTables: describe({
      kind: 'transit-route-table',
      rows: 'TransitGatewayRouteTables',
      filters: 'transit-gateway-route-table-id',
    }),
    DeleteTransitGatewayRouteTable: remove('transit-route-table', 'TransitGatewayRouteTableId'),
  },
};
