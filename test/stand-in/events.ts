import type { Caller } from './iam/identities.ts';
import type { Context } from './service.ts';

export function stackEvent({ StackId, PhysicalResourceId, ...event }) {
  const ofStack = StackId === PhysicalResourceId;
  const resource = {
    'logical-resource-id': event.LogicalResourceId,
    'physical-resource-id': PhysicalResourceId,
    'resource-type': event.ResourceType,
  };
  return {
    source: 'aws.cloudformation',
    'detail-type': `CloudFormation ${ofStack ? 'Stack' : 'Resource'} Status Change`,
    resources: [StackId],
    detail: {
      'stack-id': StackId,
      ...(ofStack ? {} : resource),
      'status-details': {
        status: event.ResourceStatus,
        'detailed-status': '',
        'status-reason': event.ResourceStatusReason ?? '',
      },
      'client-request-token': event.ClientRequestToken ?? '',
    },
  };
}

/** CloudTrail wraps the parameters of newer calls. */
const WRAPPED = ['DeleteManagedPrefixList', 'DeleteNatGateway', 'DeleteTransitGatewayRouteTable'];

/** CloudTrail's record of a call, for the calls that matter here: a refused EC2 delete, DeleteCluster and DeleteStack. */
export function trailEvent({ sdk, operation, input, output, error }, { account, caller }: Context) {
  const refusedByEc2 = sdk === 'ec2' && error?.code === 'DependencyViolation';
  if (!refusedByEc2 && !['eks DeleteCluster', 'cloudformation DeleteStack'].includes(`${sdk} ${operation}`))
    return undefined;
  const parameters = Object.entries(input).map(([key, value]) => [key[0].toLowerCase() + key.slice(1), value]);
  return {
    source: `aws.${sdk}`,
    'detail-type': 'AWS API Call via CloudTrail',
    resources: [],
    detail: {
      eventVersion: '1.10',
      userIdentity: userIdentity(caller),
      eventTime: account.clock.date().toISOString().slice(0, 19) + 'Z',
      eventSource: `${sdk}.amazonaws.com`,
      eventName: operation,
      awsRegion: account.region,
      sourceIPAddress: caller.invokedBy ?? '198.51.100.20',
      userAgent: caller.invokedBy ?? caller.userAgent ?? '',
      ...(error && { errorCode: refusedByEc2 ? `Client.${error.code}` : error.code, errorMessage: error.message }),
      requestParameters: WRAPPED.includes(operation)
        ? { [`${operation}Request`]: input }
        : Object.fromEntries(parameters),
      responseElements: output ? JSON.parse(JSON.stringify(output)) : null,
      requestID: account.cloud.uuid(),
      eventID: account.cloud.uuid(),
      readOnly: false,
      eventType: 'AwsApiCall',
      managementEvent: true,
      recipientAccountId: account.id,
      eventCategory: 'Management',
    },
  };
}

function userIdentity({ accountId, arn, roleArn, invokedBy }: Caller) {
  const sessionIssuer = { type: 'Role', arn: roleArn, accountId, userName: roleArn?.split('/').at(-1) };
  return {
    type: roleArn ? 'AssumedRole' : 'IAMUser',
    arn,
    accountId,
    ...(roleArn && { sessionContext: { sessionIssuer } }),
    ...(invokedBy && { invokedBy }),
  };
}
