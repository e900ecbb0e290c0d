import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Place } from '../../bot/aws/place.ts';
import { ARN_TEMPLATES } from '../../bot/resources/catalog-data.ts';
import {
  arnOf,
  DATA_STORE_TYPES,
  isDataStore,
  mayDeclareProtection,
  protectionPropertyOf,
} from '../../bot/resources/catalog.ts';

const place = new Place('111122223333', 'eu-west-1');
const here = (service, resource) => place.arn(service, resource);

test('the table is what the installed specification gives', () => {
  const check = () => execFileSync(process.execPath, ['--import', 'tsx', 'infra/write-catalog.ts', '--check']);
  expect(check).not.toThrow();
});

describe('arnOf', () => {
  test.each([
    ['SNS::Topic', here('sns', 'alerts'), here('sns', 'alerts')],
    ['S3::Bucket', 'logs', 'arn:aws:s3:::logs'],
    ['EC2::Subnet', 'subnet-0123abcd', here('ec2', 'subnet/subnet-0123abcd')],
    ['Logs::LogGroup', '/aws/lambda/api', here('logs', 'log-group:/aws/lambda/api')],
    ['ApiGateway::RestApi', 'a1b2', 'arn:aws:apigateway:eu-west-1::/restapis/a1b2'],
    ['SQS::Queue', 'https://sqs.eu-west-1.amazonaws.com/111122223333/jobs.fifo', here('sqs', 'jobs.fifo')],
    ['SSM::Parameter', '/app/url', here('ssm', 'parameter/app/url')],
    ['SSM::Parameter', 'url', here('ssm', 'parameter/url')],
    ['Events::Rule', 'nightly', here('events', 'rule/nightly')],
    ['Events::Rule', 'default|nightly', here('events', 'rule/nightly')],
    ['Events::Rule', 'orders|nightly', here('events', 'rule/orders/nightly')],
    ['Events::Rule', `${here('events', 'event-bus/orders')}|nightly`, here('events', 'rule/orders/nightly')],
    ['KMS::Alias', 'alias/app', here('kms', 'alias/app')],
    ['RDS::DBInstance', 'Orders', here('rds', 'db:orders')],
    ['DynamoDB::GlobalTable', 'Orders', here('dynamodb', 'table/Orders')],
    ['Cassandra::Table', 'shop|orders', here('cassandra', '/keyspace/shop/table/orders')],
    ['QuickSight::Dashboard', '111122223333|sales', here('quicksight', 'dashboard/sales')],
    ['WAFv2::WebACL', 'front|1a2b|REGIONAL', here('wafv2', 'regional/webacl/front/1a2b')],
    ['ECS::Service', `${here('ecs', 'service/apps/web')}|apps`, here('ecs', 'service/apps/web')],
    ['CloudWatch::Alarm', 'api | 5xx', here('cloudwatch', 'alarm:api | 5xx')],
  ])('%s %s', (type, id, arn) => expect(arnOf({ type: `AWS::${type}`, id }, place)).toBe(arn));

  test.each([
    ['EC2::EIP', '192.0.2.1'],
    ['EC2::SecurityGroup', 'demo-AppGroup-1A2B3C'],
    ['EC2::Route', 'rtb-0123abcd|0.0.0.0/0'],
    ['IAM::Role', 'may-have-a-path'],
    ['CodeCommit::Repository', '12345678-1234-1234-1234-123456789012'],
    ['RDS::DBProxy', 'orders'],
    ['S3Tables::Namespace', `${here('s3tables', 'bucket/lake')}|sales`],
    ['Cassandra::Table', 'shop'],
    ['S3::Bucket', ''],
    ['S3::Bucket', 'a|b'],
    ['SNS::Topic', 'arn:aws:sns'],
    ['Unheard::Of', 'thing'],
  ])('cannot tell %s %s', (type, id) => expect(arnOf({ type: `AWS::${type}`, id }, place)).toBeUndefined());

  test('gives no ARN that is too long for the tag index', () => {
    expect(arnOf({ type: 'AWS::S3::Bucket', id: 'x'.repeat(1000) }, place)).toBeUndefined();
  });

  test('writes the partition of the place', () => {
    const china = new Place('111122223333', 'cn-north-1');
    expect(arnOf({ type: 'AWS::Neptune::DBCluster', id: 'graph' }, china)).toBe(china.arn('rds', 'cluster:graph'));
  });

  test('gives a well-formed ARN or none, for any type and id', () => {
    const pieces = fc.constantFrom('a', 'arn:', 'aws:', '|', '/', ':', ' ', '\n', '$&', '111122223333');
    const refs = fc.record({ type: fc.constantFrom(...Object.keys(ARN_TEMPLATES)), id: fc.string({ unit: pieces }) });
    const wellFormed = /^arn:aws:[-a-z0-9]+:(eu-west-1|us-east-1)?:(111122223333|aws)?:[^\s{}][^\n{}]*$/;
    const holds = (ref) => wellFormed.test(arnOf(ref, place) ?? here('sns', 'none'));
    fc.assert(fc.property(refs, holds), { seed: 1, numRuns: 5000 });
  });
});

test('data stores are what holds data, but for logs and queues', () => {
  const stores = ['AWS::RDS::DBCluster', 'AWS::ECR::Repository', 'AWS::EC2::Volume', 'AWS::DSQL::Cluster'];
  const others = ['AWS::Logs::LogGroup', 'AWS::SQS::Queue', 'AWS::CloudFormation::Stack', 'Custom::Table'];
  expect([...stores, ...others].filter(isDataStore)).toEqual(stores);
});

test('every data store is a type that CloudFormation has', () => {
  const specification = gunzipSync(readFileSync('node_modules/@aws-cdk/aws-service-spec/db.json.gz')).toString();
  const known = new Set(specification.match(/AWS::\w+::\w+/g));
  expect([...DATA_STORE_TYPES].filter((type) => !known.has(type))).toEqual([]);
});

test.each([
  ['NetworkFirewall::Firewall', { DeleteProtection: true }, true],
  ['NetworkFirewall::Firewall', { DeleteProtection: 'false', SubnetChangeProtection: true }, false],
  ['NetworkFirewall::Firewall', { DeleteProtection: { Ref: 'IsProduction' } }, true],
  ['NetworkFirewall::Firewall', {}, false],
  ['VerifiedPermissions::PolicyStore', { DeletionProtection: { Mode: 'ENABLED' } }, true],
  ['VerifiedPermissions::PolicyStore', { DeletionProtection: { Mode: 'DISABLED' } }, false],
  ['AutoScaling::AutoScalingGroup', { DeletionProtection: 'prevent-all-deletion' }, true],
  ['AutoScaling::AutoScalingGroup', { DeletionProtection: 'none' }, false],
  ['SNS::Topic', { DataProtectionPolicy: {} }, false],
])('protection of %s with %j', (type, properties, expected) => {
  expect(mayDeclareProtection(`AWS::${type}`, properties)).toBe(expected);
});

test('names the protection property', () => {
  expect(['AWS::EC2::Instance', 'AWS::S3::Bucket'].map(protectionPropertyOf)).toEqual([
    'DisableApiTermination',
    undefined,
  ]);
});
