import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { CloudFront } from '@aws-sdk/client-cloudfront';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EC2 } from '@aws-sdk/client-ec2';
import { ECR } from '@aws-sdk/client-ecr';
import { EFS } from '@aws-sdk/client-efs';
import { EKS } from '@aws-sdk/client-eks';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { Route53 } from '@aws-sdk/client-route-53';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { afterAll, beforeEach, describe, expect, test } from '@jest/globals';
import { Aws } from '../../bot/aws/aws.ts';
import { describeFailure, isDenied } from '../../bot/aws/errors.ts';
import { Garbled, PROXY_TEXT } from '../stand-in/faults.ts';
import { addNetwork, AwsError, garbled, GARBLED_FORMS, startAws, timedOut } from '../stand-in/index.ts';

const Key = { id: { S: 'a' } };

/** A read and a write in each protocol, by IAM action. */
const CALLS = {
  'ec2:DescribeVpcs': (aws) => aws.client(EC2).describeVpcs({}),
  'ec2:DeleteSubnet': (aws) => aws.client(EC2).deleteSubnet({ SubnetId: 'subnet-1' }),
  'cloudformation:DescribeStacks': (aws) => aws.client(CloudFormation).describeStacks({}),
  'cloudformation:DeleteStack': (aws) => aws.client(CloudFormation).deleteStack({ StackName: 'a' }),
  'iam:GetRole': (aws) => aws.client(IAM).getRole({ RoleName: 'a' }),
  'elasticloadbalancing:DeleteTargetGroup': (aws) =>
    aws.client(ElasticLoadBalancingV2).deleteTargetGroup({ TargetGroupArn: 'a' }),
  's3:ListBucket': (aws) => aws.client(S3).headBucket({ Bucket: 'bucket' }),
  's3:ListBucketVersions': (aws) => aws.client(S3).listObjectVersions({ Bucket: 'bucket' }),
  's3:GetBucketVersioning': (aws) => aws.client(S3).getBucketVersioning({ Bucket: 'bucket' }),
  's3:GetBucketPolicy': (aws) => aws.client(S3).getBucketPolicy({ Bucket: 'bucket' }),
  's3:DeleteObject': (aws) => aws.client(S3).deleteObject({ Bucket: 'bucket', Key: 'a' }),
  'route53:GetHostedZone': (aws) => aws.client(Route53).getHostedZone({ Id: 'Z1' }),
  'cloudfront:ListDistributions': (aws) => aws.client(CloudFront).listDistributions({}),
  'eks:DescribeCluster': (aws) => aws.client(EKS).describeCluster({ name: 'a' }),
  'eks:ListClusters': (aws) => aws.client(EKS).listClusters({}),
  'lambda:ListTags': (aws) => aws.client(Lambda).listTags({ Resource: 'a' }),
  'lambda:DeleteFunction': (aws) => aws.client(Lambda).deleteFunction({ FunctionName: 'a' }),
  'elasticfilesystem:DeleteMountTarget': (aws) => aws.client(EFS).deleteMountTarget({ MountTargetId: 'a' }),
  'ecr:DescribeRepositories': (aws) => aws.client(ECR).describeRepositories({}),
  'sqs:GetQueueAttributes': (aws) => aws.client(SQS).getQueueAttributes({ QueueUrl: 'a' }),
  'dynamodb:DescribeTable': (aws) => aws.client(DynamoDB).describeTable({ TableName: 'table' }),
  'dynamodb:GetItem': (aws) => aws.client(DynamoDB).getItem({ TableName: 'table', Key }),
  'dynamodb:PutItem': (aws) => aws.client(DynamoDB).putItem({ TableName: 'table', Item: Key }),
};

const FROM_AWS = { 'x-amzn-requestid': '1' };

describe.each([
  ['in process', false],
  ['over HTTP', true],
])('%s', (_, overHttp) => {
  const started = startAws({ overHttp });
  let standIn, account, aws;
  beforeEach(async () => {
    aws?.close();
    standIn = await started;
    account = standIn.freshAccount();
    aws = new Aws(account.clientConfig);
  });
  afterAll(() => (aws.close(), standIn.close()));

  const failureOf = (action) =>
    CALLS[action](aws).then(
      () => ({ name: 'no failure' }),
      (error) => error,
    );
  const answerWith = (status, body, headers = FROM_AWS) =>
    standIn.fail('*', { error: () => new Garbled({ status, headers, body }) });

  test.each(GARBLED_FORMS)('every call fails on a garbled answer, without quoting it: %s', async (form) => {
    standIn.garble('*', { form });
    // Lambda may leave an empty map of tags out, and nothing else tells that from a proxy's answer.
    const actions = Object.keys(CALLS).filter((action) => action !== 'lambda:ListTags' || form !== 'empty JSON');
    for (const action of actions) {
      const error = await failureOf(action);
      expect([action, error.name, isDenied(error)]).toEqual([action, 'UnexpectedAnswerError', false]);
      expect(describeFailure(error)).toMatch(new RegExp(`^${action} failed: the answer \\(status \\d+\\) was`));
      expect(error.stack + JSON.stringify(error)).not.toContain(PROXY_TEXT);
    }
  });

  test.each([
    ['ec2:DescribeVpcs', 200, '<DescribeSubnetsResponse><subnetSet/></DescribeSubnetsResponse>'],
    ['ec2:DescribeVpcs', 200, `<DescribeVpcsResponse><${PROXY_TEXT}></DescribeVpcsResponse>`],
    ['ec2:DescribeVpcs', 404, '<Error><Code>NoSuchKey</Code></Error>'],
    ['ec2:DescribeVpcs', 404, '<Response><Errors><Error><Code>InvalidVpcID.NotFound</Code>'],
    ['cloudformation:DescribeStacks', 200, '<DescribeStacksResponse></DescribeStacksResponse>'],
    ['s3:ListBucketVersions', 200, '<ListBucketResult><Name>bucket</Name></ListBucketResult>'],
    ['s3:GetBucketVersioning', 200, ''],
    ['route53:GetHostedZone', 200, '<Error><Code>NoSuchHostedZone</Code></Error>'],
    ['eks:DescribeCluster', 200, '{}'],
    ['eks:ListClusters', 200, '[]'],
    ['eks:ListClusters', 200, '{"message":"ok"}'],
    ['eks:ListClusters', 204, ''],
    ['dynamodb:DescribeTable', 200, '{}'],
  ])('AWS’s headers do not make up for the wrong body: %s %i %s', async (action, status, body) => {
    answerWith(status, body);
    const error = await failureOf(action);
    expect(error.name).toBe('UnexpectedAnswerError');
    expect(error.message).not.toContain(PROXY_TEXT);
  });

  test.each([
    ['ec2:DescribeVpcs', 200, '<DescribeVpcsResponse xmlns="a">\n<vpcSet/>\n</DescribeVpcsResponse>\n', {}],
    ['cloudformation:DeleteStack', 200, '<DeleteStackResponse><ResponseMetadata/></DeleteStackResponse>', {}],
    ['s3:GetBucketVersioning', 200, '<?xml version="1.0"?>\n<VersioningConfiguration xmlns="http://a/"/>', {}],
    ['s3:GetBucketPolicy', 200, '{"Statement":[]}', {}],
    ['s3:DeleteObject', 204, '', {}],
    ['s3:ListBucket', 200, '', { 'x-amz-request-id': '1' }],
    ['lambda:ListTags', 200, '{}', {}],
    ['lambda:DeleteFunction', 204, '', {}],
    ['eks:ListClusters', 200, '{"clusters":[],"newField":1}', {}],
    ['sqs:GetQueueAttributes', 200, '{}', FROM_AWS],
    ['dynamodb:GetItem', 200, '{}', { 'content-type': 'application/x-amz-json-1.0' }],
  ])('a real answer with nothing in it passes: %s %i %s', async (action, status, body, headers) => {
    answerWith(status, body, headers);
    expect((await CALLS[action](aws)).$metadata.httpStatusCode).toBe(status);
  });

  test('S3’s own “not found” to a HEAD request keeps its name', async () => {
    answerWith(404, '');
    expect((await failureOf('s3:ListBucket')).name).toBe('NotFound');
  });

  test('a gateway’s 503 page and S3’s error under status 200 are retried', async () => {
    const answers = [
      { status: 503, headers: {}, body: '<html>Busy</html>' },
      { status: 200, headers: {}, body: '<Error><Code>InternalError</Code></Error>' },
      { status: 200, headers: {}, body: '<VersioningConfiguration/>' },
    ];
    standIn.fail('*', { error: () => new Garbled(answers.shift()) });
    expect((await CALLS['s3:GetBucketVersioning'](aws)).$metadata.attempts).toBe(3);
  });

  test('a write whose answer is garbled fails, whether or not it had its effect', async () => {
    const [SubnetId] = addNetwork(account).subnets;
    const remove = () => expect(aws.client(EC2).deleteSubnet({ SubnetId })).rejects.toThrow('not from AWS');
    standIn.garble('ec2:Delete*', { times: 1 });
    await remove();
    expect(account.exists(SubnetId)).toBe(true);

    standIn.after((call) => Promise.reject(garbled(call)));
    await remove();
    expect(account.exists(SubnetId)).toBe(false);
  });

  test('a call that times out is retried, and then fails under the SDK’s name for that', async () => {
    const lift = standIn.timeOut('ec2:Describe*');
    expect((await failureOf('ec2:DescribeVpcs')).name).toBe('TimeoutError');
    expect(standIn.calls.map(({ attempt, error }) => [attempt, error])).toEqual(
      [1, 2, 3, 4, 5, 6].map((attempt) => [attempt, 'TimedOut']),
    );

    lift();
    standIn.before(({ attempt }) => attempt === 1 && Promise.reject(timedOut()));
    expect((await CALLS['ec2:DescribeVpcs'](aws)).$metadata.attempts).toBe(2);
  });

  test('a denial names the permission, in every protocol', async () => {
    standIn.deny('*');
    for (const action of Object.keys(CALLS)) {
      expect(describeFailure(await failureOf(action))).toBe(`The permission ${action} is missing.`);
    }
  });

  test.each([
    ['AuthorizationErrorException', true],
    ['ForbiddenException', true],
    ['NotAuthorizedException', true],
    ['UnauthorizedException', true],
    ['AccessDeniedFault', true],
    ['AuthorizationNotFoundFault', false],
    ['KMSAccessDeniedException', false],
    ['ExpiredTokenException', false],
  ])('%s is a denial of the call: %s', async (code, expected) => {
    standIn.fail('*', { error: () => new AwsError(code, 'No.', 403) });
    expect(isDenied(await failureOf('eks:ListClusters'))).toBe(expected);
  });
});
