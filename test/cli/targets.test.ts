import { describe, expect, test } from '@jest/globals';
import { unwrapReason } from '../../bot/core/reason.ts';
import { parseTarget } from '../../bot/core/target.ts';

const STACK = 'arn:aws:cloudformation:eu-west-1:111122223333:stack/Demo/6bc1814c-0000-4b6e-af99-104b91962282';
const CONSOLE = 'https://eu-west-1.console.aws.amazon.com';
const GROUP = 'sg-0123456789abcdef0';

describe('a target as people paste it', () => {
  test.each([
    [' Demo\r\n', { type: 'stack', id: 'Demo' }],
    ['"Demo"', { type: 'stack', id: 'Demo' }],
    ['\ufeff`Demo`\u00a0', { type: 'stack', id: 'Demo' }],
    ['vpc-stack', { type: 'stack', id: 'vpc-stack' }],
    [GROUP.toUpperCase(), { type: 'resource', id: GROUP }],
    ['subnet-1234abcd', { type: 'resource', id: 'subnet-1234abcd' }],
    [STACK, { type: 'stack', id: STACK, region: 'eu-west-1', account: '111122223333' }],
    [STACK.toUpperCase().replace('DEMO', 'Demo'), { id: STACK }],
    [
      `arn:aws:ec2:us-east-2:111122223333:security-group/${GROUP}`,
      { type: 'resource', id: GROUP, region: 'us-east-2' },
    ],
    ['arn:aws-cn:eks:cn-north-1:111122223333:cluster/Lab_1', { type: 'cluster', region: 'cn-north-1' }],
    [
      `${CONSOLE}/cloudformation/home?region=eu-west-1#/stacks/events?filteringText=&stackId=${encodeURIComponent(STACK)}`,
      { id: STACK },
    ],
    [`${CONSOLE}/ec2/home?region=us-west-2#SecurityGroup:groupId=${GROUP}`, { id: GROUP, region: 'us-west-2' }],
    [
      `https://111122223333-abcd1234.us-east-1.console.aws.amazon.com/ec2/home#SecurityGroup:groupId=${GROUP}`,
      { id: GROUP, region: 'us-east-1', account: '111122223333' },
    ],
    [`eu-west-1.console.aws.amazon.com/ec2/home#SecurityGroup:groupId=${GROUP}`, { id: GROUP, region: 'eu-west-1' }],
    [`${CONSOLE}/ec2/home#NetworkInterface:networkInterfaceId=eni-1234abcd`, { type: 'resource', id: 'eni-1234abcd' }],
    [
      `<${CONSOLE}/eks/clusters/lab?region=eu-west-1&selectedTab=cluster-compute-tab>`,
      { type: 'cluster', id: 'lab', region: 'eu-west-1' },
    ],
  ])('%j', (pasted, target) => {
    expect(parseTarget(pasted)).toMatchObject(target);
  });

  test.each([
    ['', /not a stack's name/],
    ['my stack', /"my stack" is not/],
    ['arn:aws:s3:::bucket', /is not a stack's name/],
    [`https://example.com/?stackId=${STACK}`, /not a page of the AWS console/],
    [`${CONSOLE}/ec2/home`, /names no stack/],
    [`444455556666-ab12.eu-west-1.console.aws.amazon.com/cloudformation/home#/stacks?stackId=${STACK}`, /two accounts/],
    [`${CONSOLE}/vpcconsole/home#subnets:VpcId=vpc-1234abcd;subnetId=subnet-1234abcd`, /several resources/],
    ['x'.repeat(5000), /at most 4096/],
  ])('%.30j is refused', (pasted, message) => {
    expect(() => parseTarget(pasted)).toThrow(message);
  });
});

test.each([
  [
    'resource sg-1 has a dependent object (Service: Ec2, Status Code: 400, Request ID: 1) (SDK Attempt Count: 1)',
    'resource sg-1 has a dependent object',
  ],
  ['Resource handler returned message: "Cannot delete entity.', 'Cannot delete entity.'],
  [
    'operation error RDS: DeleteDBSubnetGroup, https response error StatusCode: 400, RequestID: 1, InvalidStateFault: It is in use.',
    'It is in use.',
  ],
  ['DependencyViolation: It has dependencies.\n\tstatus code: 400, request id: 1', 'It has dependencies.'],
  ['An error occurred (Refused) when calling the DeleteThing operation: No.', 'No.'],
])('AWS’s reason loses its wrapping: %.40s', (reason, bare) => {
  expect(unwrapReason(reason)).toBe(bare);
});
