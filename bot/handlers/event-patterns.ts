import { CANCELLED_DELETE_PREFIXES } from '../core/reason.ts';

/** In EventBridge's own spelling. */
export interface EventPattern {
  source: string[];
  'detail-type': string[];
  detail: Record<string, unknown>;
}

export const STACK_EVENT = 'CloudFormation Stack Status Change';
export const RESOURCE_EVENT = 'CloudFormation Resource Status Change';
export const API_CALL_EVENT = 'AWS API Call via CloudTrail';

/** The refused EC2 calls that wake the bot, and the request parameter that names what is blocked. */
export const BLOCKED_PARAMETERS = {
  DeleteSecurityGroup: 'groupId',
  DeleteSubnet: 'subnetId',
  DeleteVpc: 'vpcId',
  DetachInternetGateway: 'internetGatewayId',
  DeleteInternetGateway: 'internetGatewayId',
  DeleteRouteTable: 'routeTableId',
  DeleteNetworkAcl: 'networkAclId',
  DeleteNetworkInterface: 'networkInterfaceId',
  DeleteNatGateway: 'natGatewayId',
  DeleteDhcpOptions: 'dhcpOptionsId',
  DeleteManagedPrefixList: 'prefixListId',
  DeleteTransitGatewayRouteTable: 'transitGatewayRouteTableId',
} as const;

/** How EKS refuses DeleteCluster while something holds the cluster, and for deletion protection. */
export const CLUSTER_REFUSALS = ['ResourceInUseException', 'InvalidRequestException'];

/** One rule each, in every watched region. */
export const EVENT_PATTERNS = {
  StackDelete: {
    source: ['aws.cloudformation'],
    'detail-type': [STACK_EVENT],
    detail: {
      'status-details': { status: ['DELETE_IN_PROGRESS', 'DELETE_FAILED', 'DELETE_COMPLETE', 'ROLLBACK_FAILED'] },
    },
  },
  CancelledDelete: {
    source: ['aws.cloudformation'],
    'detail-type': [STACK_EVENT],
    detail: { 'status-details': { 'status-reason': CANCELLED_DELETE_PREFIXES.map((prefix) => ({ prefix })) } },
  },
  ResourceDelete: {
    source: ['aws.cloudformation'],
    'detail-type': [RESOURCE_EVENT],
    detail: { 'status-details': { status: ['DELETE_FAILED'] } },
  },
  DependencyViolation: {
    source: ['aws.ec2'],
    'detail-type': [API_CALL_EVENT],
    detail: { eventName: Object.keys(BLOCKED_PARAMETERS), errorCode: ['Client.DependencyViolation'] },
  },
  ClusterDelete: {
    source: ['aws.eks'],
    'detail-type': [API_CALL_EVENT],
    detail: { eventName: ['DeleteCluster'], errorCode: [{ exists: false }, ...CLUSTER_REFUSALS] },
  },
} satisfies Record<string, EventPattern>;
