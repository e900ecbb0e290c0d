import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { EC2 } from '@aws-sdk/client-ec2';
import { STS } from '@aws-sdk/client-sts';
import { afterAll, beforeEach, expect, test } from '@jest/globals';
import { addInterface, addNetwork, addRole, addStack, credentialsOf, startAws } from '../index.ts';
import { evaluate } from './policy.ts';

const allow = (Action, Resource = '*', more = {}) => ({ Effect: 'Allow', Action, Resource, ...more });
const when = (Condition) => allow('*', '*', { Condition });
const policy = (...Statement) => ({ Statement });

test.each([
  ['allow', [allow('EC2:delete*', 'arn:aws:ec2:*:subnet/*')]],
  ['implicit-deny', [allow('ec2:*', 'arn:aws:ec2:*:SUBNET/*')]],
  ['deny', [allow('*'), { Effect: 'Deny', NotAction: 'ec2:Describe*', Resource: '*' }]],
  ['implicit-deny', [{ Effect: 'Allow', Action: '*', NotResource: '*/subnet-?' }]],
  ['allow', [when({ Null: { 'aws:ResourceTag/team': false, 'aws:ResourceTag/absent': 'true' } })]],
  ['allow', [when({ StringLike: { 'AWS:resourcetag/team': ['x', 'd*'] } })]],
  ['implicit-deny', [when({ StringEquals: { 'aws:ResourceTag/team': 'd*' } })]],
  ['implicit-deny', [when({ StringEquals: { absent: 'x' } })]],
  ['allow', [when({ StringEqualsIfExists: { absent: 'x' } })]],
  ['allow', [when({ StringNotEquals: { absent: 'x' } })]],
  ['implicit-deny', [when({ StringNotEquals: { 'aws:ResourceTag/team': ['x', 'data'] } })]],
  ['allow', [when({ 'ForAllValues:StringEquals': { absent: 'x' } })]],
  ['implicit-deny', [when({ 'ForAnyValue:StringNotEquals': { absent: 'x' } })]],
])('gives %s for %j', (verdict, statements) => {
  const question = {
    action: 'ec2:DeleteSubnet',
    resource: 'arn:aws:ec2:eu-west-1:111122223333:subnet/subnet-1',
    context: { 'aws:ResourceTag/team': 'data' },
  };
  expect(evaluate([policy(...statements)], question)).toBe(verdict);
});

const aws = await startAws();
afterAll(() => aws.close());

let account;
beforeEach(() => void (account = aws.freshAccount()));

const as = (Client, role) => new Client({ ...account.clientConfig, credentials: credentialsOf(account, role) });
const trusting = (AWS) => policy({ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { AWS } });

test('a session may do only what both its role and its session policy allow', async () => {
  const network = addNetwork(account);
  const [named, other, kept] = [{}, {}, { keep: '' }].map((tags) => addInterface(network, { tags }));
  const denyKept = { ...when({ Null: { 'aws:ResourceTag/keep': 'false' } }), Effect: 'Deny' };
  const RoleArn = addRole(account, { policies: [policy(allow('ec2:DeleteNetworkInterface'), denyKept)] });
  const Policy = JSON.stringify(
    policy(
      allow(
        'ec2:*',
        [named, kept, network.vpc].map((id) => account.arnOf(id)),
      ),
    ),
  );
  const { Credentials } = await new STS(account.clientConfig).assumeRole({ RoleArn, RoleSessionName: 'step', Policy });
  const credentials = { accessKeyId: Credentials.AccessKeyId, secretAccessKey: Credentials.SecretAccessKey };
  const ec2 = new EC2({ ...account.clientConfig, credentials });

  await ec2.deleteNetworkInterface({ NetworkInterfaceId: named });
  await expect(ec2.deleteNetworkInterface({ NetworkInterfaceId: other })).rejects.toThrow('no session policy allows');
  await expect(ec2.deleteNetworkInterface({ NetworkInterfaceId: kept })).rejects.toThrow('explicit deny');
  await expect(ec2.deleteVpc({ VpcId: network.vpc })).rejects.toMatchObject({ name: 'UnauthorizedOperation' });
  expect([named, other, kept].map(account.exists)).toEqual([false, true, true]);
  expect(aws.denials).toHaveLength(3);
});

test('AssumeRole checks the trust and the size of the session policy', async () => {
  const [worker, stranger] = ['worker', 'stranger'].map((name) => addRole(account, { name }));
  const input = { RoleArn: addRole(account, { name: 'fixer', trust: trusting(worker) }), RoleSessionName: 'step' };

  expect((await as(STS, worker).assumeRole(input)).AssumedRoleUser.Arn).toMatch(/assumed-role\/fixer\/step$/);
  await expect(as(STS, stranger).assumeRole(input)).rejects.toMatchObject({ name: 'AccessDenied' });
  const Policy = JSON.stringify(policy(allow('x'.repeat(2048))));
  await expect(as(STS, worker).assumeRole({ ...input, Policy })).rejects.toThrow('2048');
});

test("a stack without a role deletes with its caller's permissions, and passing one needs iam:PassRole", async () => {
  const [withRole, without] = [addStack(account, 'with'), addStack(account, 'without', { roleArn: null })];
  [withRole, without].forEach((stack) => addNetwork(stack));
  const cloudFormation = as(
    CloudFormation,
    addRole(account, { policies: [policy(allow('cloudformation:DeleteStack'))] }),
  );

  await expect(cloudFormation.deleteStack({ StackName: without.id, RoleARN: withRole.data.RoleARN })).rejects.toThrow(
    'iam:PassRole',
  );
  for (const { id } of [withRole, without]) await cloudFormation.deleteStack({ StackName: id });
  expect([withRole.wait(), without.wait()]).toEqual(['DELETE_COMPLETE', 'DELETE_FAILED']);
  expect(without.resource('Subnet1').reason).toMatch(/not authorized to perform: ec2:DescribeSubnets/);
});
