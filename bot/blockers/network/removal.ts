import * as ec2 from '@aws-sdk/client-ec2';
import { unless } from '../../aws/errors.ts';
import type { Permission } from '../../core/blocker.ts';
import type { DiagnosisContext } from '../context.ts';
import type { Change } from '../kind.ts';
import {
  ELASTIC_IP,
  GATEWAY_ATTACHMENT,
  INTERNET_GATEWAY,
  NAT_GATEWAY,
  NETWORK_ACL,
  NETWORK_INTERFACE,
  ROUTE_TABLE,
  SECURITY_GROUP,
  SUBNET,
  VPC,
  VPC_ENDPOINT,
} from './locate.ts';

export const PEERING = 'AWS::EC2::VPCPeeringConnection';

interface Removal {
  action: string;
  /** The resource type in its ARN. */
  arnType: string;
  /** The error codes that mean it is gone already. */
  gone: string[];
  verb?: string;
  call: (client: ec2.EC2Client, id: string, vpcId?: string) => Promise<unknown>;
}

/** This call reports its failures inside a successful response. */
async function deleteEndpoint(client: ec2.EC2Client, id: string): Promise<void> {
  const { Unsuccessful = [] } = await client.send(new ec2.DeleteVpcEndpointsCommand({ VpcEndpointIds: [id] }));
  const failure = Unsuccessful[0]?.Error;
  if (failure) throw Object.assign(new Error(failure.Message), { name: failure.Code });
}

const REMOVALS: Record<string, Removal> = {
  [VPC]: {
    action: 'ec2:DeleteVpc',
    arnType: 'vpc',
    gone: ['InvalidVpcID.NotFound'],
    call: (client, VpcId) => client.send(new ec2.DeleteVpcCommand({ VpcId })),
  },
  [SUBNET]: {
    action: 'ec2:DeleteSubnet',
    arnType: 'subnet',
    gone: ['InvalidSubnetID.NotFound'],
    call: (client, SubnetId) => client.send(new ec2.DeleteSubnetCommand({ SubnetId })),
  },
  [SECURITY_GROUP]: {
    action: 'ec2:DeleteSecurityGroup',
    arnType: 'security-group',
    gone: ['InvalidGroup.NotFound'],
    call: (client, GroupId) => client.send(new ec2.DeleteSecurityGroupCommand({ GroupId })),
  },
  [INTERNET_GATEWAY]: {
    action: 'ec2:DeleteInternetGateway',
    arnType: 'internet-gateway',
    gone: ['InvalidInternetGatewayID.NotFound'],
    call: (client, InternetGatewayId) => client.send(new ec2.DeleteInternetGatewayCommand({ InternetGatewayId })),
  },
  [GATEWAY_ATTACHMENT]: {
    action: 'ec2:DetachInternetGateway',
    arnType: 'internet-gateway',
    gone: ['InvalidInternetGatewayID.NotFound', 'Gateway.NotAttached'],
    verb: 'Remove',
    call: (client, InternetGatewayId, VpcId) =>
      client.send(new ec2.DetachInternetGatewayCommand({ InternetGatewayId, VpcId })),
  },
  [ROUTE_TABLE]: {
    action: 'ec2:DeleteRouteTable',
    arnType: 'route-table',
    gone: ['InvalidRouteTableID.NotFound'],
    call: (client, RouteTableId) => client.send(new ec2.DeleteRouteTableCommand({ RouteTableId })),
  },
  [NETWORK_ACL]: {
    action: 'ec2:DeleteNetworkAcl',
    arnType: 'network-acl',
    gone: ['InvalidNetworkAclID.NotFound'],
    call: (client, NetworkAclId) => client.send(new ec2.DeleteNetworkAclCommand({ NetworkAclId })),
  },
  [NAT_GATEWAY]: {
    action: 'ec2:DeleteNatGateway',
    arnType: 'natgateway',
    gone: ['NatGatewayNotFound'],
    call: (client, NatGatewayId) => client.send(new ec2.DeleteNatGatewayCommand({ NatGatewayId })),
  },
  [VPC_ENDPOINT]: {
    action: 'ec2:DeleteVpcEndpoints',
    arnType: 'vpc-endpoint',
    gone: ['InvalidVpcEndpoint.NotFound', 'InvalidVpcEndpointId.NotFound'],
    call: deleteEndpoint,
  },
  [ELASTIC_IP]: {
    action: 'ec2:ReleaseAddress',
    arnType: 'elastic-ip',
    gone: ['InvalidAllocationID.NotFound'],
    verb: 'Release',
    call: (client, AllocationId) => client.send(new ec2.ReleaseAddressCommand({ AllocationId })),
  },
  [NETWORK_INTERFACE]: {
    action: 'ec2:DeleteNetworkInterface',
    arnType: 'network-interface',
    gone: ['InvalidNetworkInterfaceID.NotFound'],
    call: (client, NetworkInterfaceId) => client.send(new ec2.DeleteNetworkInterfaceCommand({ NetworkInterfaceId })),
  },
  [PEERING]: {
    action: 'ec2:DeleteVpcPeeringConnection',
    arnType: 'vpc-peering-connection',
    gone: ['InvalidVpcPeeringConnectionID.NotFound'],
    call: (client, VpcPeeringConnectionId) =>
      client.send(new ec2.DeleteVpcPeeringConnectionCommand({ VpcPeeringConnectionId })),
  },
};

/** The types that make up a stack's network. */
export const NETWORK_TYPES = [
  VPC,
  SUBNET,
  SECURITY_GROUP,
  INTERNET_GATEWAY,
  GATEWAY_ATTACHMENT,
  ROUTE_TABLE,
  NETWORK_ACL,
  NAT_GATEWAY,
  VPC_ENDPOINT,
  ELASTIC_IP,
];

export const actionsToRemove = (...types: string[]): string[] => types.flatMap((type) => REMOVALS[type]?.action ?? []);

export interface Removable {
  type: string;
  id: string;
  label: string;
  vpcId?: string;
}

export function permissionToRemove(
  context: DiagnosisContext,
  { type, id, vpcId }: Omit<Removable, 'label'>,
): Permission {
  const own = context.place.arn('ec2', `${REMOVALS[type]?.arnType}/${id}`);
  const resources = type === GATEWAY_ATTACHMENT ? [own, context.place.arn('ec2', `vpc/${vpcId}`)] : [own];
  return { actions: actionsToRemove(type), resources };
}

/** The step that removes one EC2 resource. */
export function removal(context: DiagnosisContext, thing: Removable): Change & { impact: 'removes' } {
  const how = REMOVALS[thing.type];
  if (!how) throw new Error(`There is no step that removes an ${thing.type}`);
  return {
    summary: `${how.verb ?? 'Delete'} ${thing.label}`,
    permissions: [permissionToRemove(context, thing)],
    impact: 'removes',
    // An attachment is known by its gateway.
    touches: [{ type: thing.type === GATEWAY_ATTACHMENT ? INTERNET_GATEWAY : thing.type, id: thing.id }],
    affects: [],
    run: async (aws) => {
      await unless(how.gone, how.call(aws.client(ec2.EC2Client), thing.id, thing.vpcId));
    },
  };
}
