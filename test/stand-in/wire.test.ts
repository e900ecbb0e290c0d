import { CloudTrail } from '@aws-sdk/client-cloudtrail';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EC2, paginateDescribeNetworkInterfaces } from '@aws-sdk/client-ec2';
import { EFS } from '@aws-sdk/client-efs';
import { EKS } from '@aws-sdk/client-eks';
import { ElasticLoadBalancing } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { RDS } from '@aws-sdk/client-rds';
import { ResourceGroupsTaggingAPI } from '@aws-sdk/client-resource-groups-tagging-api';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SQS } from '@aws-sdk/client-sqs';
import { afterAll, beforeEach, expect, jest, test } from '@jest/globals';
import * as build from './index.ts';

const aws = await build.startAws({ overHttp: true });
afterAll(() => aws.close());

let account, network;
const client = (Client, owner = account) => new Client({ ...owner.clientConfig, maxAttempts: 1 });
beforeEach(() => {
  account = aws.freshAccount();
  network = build.addNetwork(account);
});

test('EC2 filters, pages and hides managed interfaces, and text survives XML', async () => {
  const groups = [build.addGroup(network)];
  const description = 'a <b> & "c" é';
  const ids = Array.from({ length: 7 }, () => build.addInterface(network, { groups, description }));
  build.addInterface(network);
  build.addInstance(network, { groups, managedBy: 'eks.amazonaws.com' });
  aws.emptyPages = true;

  const pages = [];
  const input = { Filters: [{ Name: 'group-id', Values: groups }] };
  for await (const page of paginateDescribeNetworkInterfaces({ client: client(EC2), pageSize: 5 }, input)) {
    pages.push(page.NetworkInterfaces);
  }
  expect(pages.map(({ length }) => length)).toEqual([0, 5, 2]);
  expect(pages.flat()).toMatchObject(
    ids.map((NetworkInterfaceId) => ({ NetworkInterfaceId, Description: description })),
  );
});

test.each([
  ['DependencyViolation', () => client(EC2).deleteVpc({ VpcId: network.vpc })],
  ['AccessPointNotFoundException', () => client(ElasticLoadBalancing).describeTags({ LoadBalancerNames: ['x'] })],
  ['LoadBalancerNotFoundException', () => client(ElasticLoadBalancingV2).describeLoadBalancers({ Names: ['x'] })],
  ['ResourceNotFoundException', () => client(EKS).describeCluster({ name: 'x' })],
  ['ResourceNotFoundException', () => client(Lambda).getFunction({ FunctionName: 'x' })],
  ['MountTargetNotFound', () => client(EFS).deleteMountTarget({ MountTargetId: 'x' })],
  ['NoSuchEntityException', () => client(IAM).getRole({ RoleName: 'x' })],
  ['DBInstanceNotFoundFault', () => client(RDS).describeDBInstances({ DBInstanceIdentifier: 'x' })],
  ['QueueDoesNotExist', () => client(SQS).getQueueUrl({ QueueName: 'x' })],
])('the SDK raises %s', async (name, call) => {
  await expect(call()).rejects.toMatchObject({ name });
});

test('the two load balancing APIs share an endpoint, and the tagging API sees both', async () => {
  const classic = build.addKubernetesClassicBalancer(network, { cluster: 'demo' });
  const modern = build.addControllerBalancer(network, { cluster: 'demo', targets: ['10.0.9.9'] });

  const { LoadBalancerDescriptions } = await client(ElasticLoadBalancing).describeLoadBalancers({});
  expect(LoadBalancerDescriptions).toMatchObject([{ LoadBalancerName: classic.name, CreatedTime: expect.any(Date) }]);
  const { TargetGroups } = await client(ElasticLoadBalancingV2).describeTargetGroups({ LoadBalancerArn: modern.arn });
  expect(TargetGroups).toMatchObject([{ TargetGroupArn: modern.targetGroup, LoadBalancerArns: [modern.arn] }]);
  const tagged = await client(ResourceGroupsTaggingAPI).getResources({
    ResourceTypeFilters: ['elasticloadbalancing:loadbalancer'],
  });
  expect(tagged.ResourceTagMappingList.map(({ ResourceARN }) => ResourceARN)).toEqual([classic.arn, modern.arn]);
});

test('Lambda releases an interface some time after its last version goes', async () => {
  const groups = [build.addGroup(network)];
  const version = build.addVersion(network, build.addFunction(network), { groups });
  const eni = build.addLambdaInterface(network, { groups });
  aws.clock.advance(build.DAY);
  const before = account.snapshot();

  expect((await client(Lambda).listFunctions({ FunctionVersion: 'ALL' })).Functions).toHaveLength(2);
  await client(Lambda).deleteFunction({ FunctionName: 'handler', Qualifier: '1' });
  expect(account.exists(eni)).toBe(true);
  aws.clock.advance(build.HOUR);
  expect(account.changesSince(before)).toEqual({ removed: [version, eni], changed: [], added: [] });
  expect(aws.mutations.map(({ action }) => action)).toEqual(['lambda:DeleteFunction']);
});

test('EKS deletes one Fargate profile at a time', async () => {
  const cluster = build.addCluster(network);
  build.addFargateProfile(cluster, { name: 'first', deleting: true });
  build.addFargateProfile(cluster, { name: 'second' });
  const remove = () => client(EKS).deleteFargateProfile({ clusterName: 'demo', fargateProfileName: 'second' });

  await expect(remove()).rejects.toMatchObject({ name: 'ResourceInUseException' });
  aws.clock.advance(10 * build.MINUTE);
  expect((await remove()).fargateProfile.status).toBe('DELETING');
});

test('accounts and regions are apart', async () => {
  for (const other of [aws.account({ region: 'us-east-1' }), aws.account({ id: '444455556666' })]) {
    expect((await client(EC2, other).describeVpcs({})).Vpcs).toEqual([]);
  }
  expect((await client(EC2).describeVpcs({})).Vpcs).toMatchObject([{ VpcId: network.vpc }]);
});

test('one endpoint also serves queues, secrets and tables', async () => {
  const queue = build.addQueue(account, 'work');
  await client(SQS).sendMessage({ QueueUrl: queue.url, MessageBody: 'é' });
  expect((await client(SQS).receiveMessage({ QueueUrl: queue.url })).Messages).toMatchObject([{ Body: 'é' }]);

  const SecretId = build.addSecret(account, 'slack', 'value');
  expect((await client(SecretsManager).getSecretValue({ SecretId })).SecretString).toBe('value');

  const TableName = await build.addTable(account, {
    TableName: 'incidents',
    KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
  });
  const put = () =>
    client(DynamoDB).putItem({ TableName, Item: { id: { S: 'a' } }, ConditionExpression: 'attribute_not_exists(id)' });
  await put();
  await expect(put()).rejects.toMatchObject({ name: 'ConditionalCheckFailedException' });
});

test('a fault stops the call, and a crash after it loses only the answer', async () => {
  const remove = () => client(EC2).deleteSubnet({ SubnetId: network.subnets[0] });
  aws.throttle('ec2:Delete*', { times: 1 });
  await expect(remove()).rejects.toMatchObject({ name: 'RequestLimitExceeded' });
  const allow = aws.deny('ec2:*');
  await expect(remove()).rejects.toMatchObject({ name: 'UnauthorizedOperation' });
  expect(account.exists(network.subnets[0])).toBe(true);

  allow();
  aws.after(() => Promise.reject(new Error('crash')));
  await expect(remove()).rejects.toThrow('socket hang up');
  expect(account.exists(network.subnets[0])).toBe(false);
});

test('an operation that is not modelled fails the call and the suite', async () => {
  const own = await build.startAws();
  const quiet = jest.spyOn(console, 'error').mockReturnValue();
  await expect(client(EC2, own.account()).describeImages({})).rejects.toThrow('does not model ec2 DescribeImages');
  await expect(own.close()).rejects.toThrow('does not model ec2 DescribeImages');
  quiet.mockRestore();
});

test('CloudTrail says who deleted a stack', async () => {
  const { id } = build.addStack(account);
  account.call('cloudformation', 'DeleteStack', { StackName: id }, aws.identities.person(account.id, 'dana'));

  const LookupAttributes = [{ AttributeKey: 'ResourceName', AttributeValue: id }];
  const { Events } = await client(CloudTrail).lookupEvents({ LookupAttributes });
  expect(Events).toMatchObject([{ EventName: 'DeleteStack', Username: 'dana' }]);
});

test('VPN and egress-only gateways are listed by their VPC', async () => {
  const [vpn, egressOnly] = [build.addVpnGateway(network), build.addEgressOnlyGateway(network)];
  build.addVpnGateway(build.addNetwork(account));

  const Filters = [{ Name: 'attachment.vpc-id', Values: [network.vpc] }];
  expect((await client(EC2).describeVpnGateways({ Filters })).VpnGateways).toMatchObject([{ VpnGatewayId: vpn }]);
  const { EgressOnlyInternetGateways } = await client(EC2).describeEgressOnlyInternetGateways({});
  expect(EgressOnlyInternetGateways).toMatchObject([{ EgressOnlyInternetGatewayId: egressOnly }]);
});
