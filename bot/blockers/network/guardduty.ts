import type { VpcEndpoint } from '@aws-sdk/client-ec2';
import type { SecurityGroup } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Kind } from '../kind.ts';
import { VPC_ENDPOINT, SECURITY_GROUP } from './locate.ts';
import { actionsToRemove } from './removal.ts';

const isManaged = ({ Tags }: SecurityGroup | VpcEndpoint): boolean => tagsOf(Tags).GuardDutyManaged === 'true';

export const isGuardDutyEndpoint = (endpoint: VpcEndpoint): boolean =>
  isManaged(endpoint) && /^(cn\.)?com\.amazonaws\.[-a-z0-9]+\.guardduty-data(-fips)?$/.test(endpoint.ServiceName ?? '');

export const isGuardDutyGroup = (group: SecurityGroup): boolean =>
  isManaged(group) && group.GroupName === `GuardDutyManagedSecurityGroup-${group.VpcId}`;

/** The endpoint and group kinds find these. As a kind of their own, they have their own cap on coming back. */
export const guardDuty: Kind = {
  name: 'guardduty',
  summary:
    'GuardDuty’s endpoint and security group, in a VPC that is being deleted. With approval, its endpoint in a bare subnet of a VPC with no workload',
  tiers: ['auto', 'approval'],
  reads: ['ec2:DescribeVpcEndpoints', 'ec2:DescribeSecurityGroups'],
  changes: actionsToRemove(VPC_ENDPOINT, SECURITY_GROUP),
  prevention:
    'Declare the guardduty-data endpoint together with the VPC, so that GuardDuty has no need to add its own.',
};
