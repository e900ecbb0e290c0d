import { beforeEach, describe, expect, test } from '@jest/globals';
import * as build from '../stand-in/index.ts';
import { aws, examine, failToDelete } from './naming.ts';

let account, stack, network;

beforeEach(() => {
  account = aws.freshAccount();
  stack = build.addStack(account);
  network = build.addNetwork(account);
});

/** Each gives the physical id, and the thing whose `field` is the protection. */
const thing =
  (kind, type, field, properties, refusal, data, on = true) =>
  () => {
    const held = () => account.find('vault').data[field] === on;
    build.addThing(account, kind, 'vault', { stack, type, properties, refusal, held, data: { ...data, [field]: on } });
    return { id: 'vault', thingId: 'vault', field };
  };

function declaring(id, properties, more) {
  stack.resource(id).properties = properties;
  return { id, thingId: id, ...more };
}

describe.each([
  [
    'aws rds modify-db-instance --db-instance-identifier vault --no-deletion-protection',
    thing(
      'database',
      'AWS::RDS::DBInstance',
      'DeletionProtection',
      {},
      'Cannot delete protected DB Instance, please disable deletion protection and try again.',
      { DBInstanceIdentifier: 'vault' },
    ),
  ],
  [
    'aws rds modify-db-cluster --db-cluster-identifier vault --no-deletion-protection',
    thing(
      'database-cluster',
      'AWS::RDS::DBCluster',
      'DeletionProtection',
      {},
      'Cannot delete protected Cluster, please disable deletion protection and try again.',
      { DBClusterIdentifier: 'vault' },
    ),
  ],
  [
    'aws cognito-idp update-user-pool --user-pool-id vault',
    thing(
      'user-pool',
      'AWS::Cognito::UserPool',
      'DeletionProtection',
      { DeletionProtection: 'ACTIVE' },
      'The user pool cannot be deleted because deletion protection is activated.',
      {},
      'ACTIVE',
    ),
  ],
  [
    'aws logs put-log-group-deletion-protection --log-group-identifier vault',
    thing(
      'log-group',
      'AWS::Logs::LogGroup',
      'deletionProtectionEnabled',
      { DeletionProtectionEnabled: { Ref: 'IsProduction' } },
      'Cannot delete log group with deletion protection enabled.',
      { logGroupName: 'vault' },
    ),
  ],
  [
    'aws ec2 modify-instance-attribute',
    () =>
      declaring(
        build.addInstance(network, { stack, protected: true }),
        { DisableApiTermination: true },
        { field: 'DisableApiTermination' },
      ),
  ],
  [
    'aws elbv2 modify-load-balancer-attributes',
    () =>
      declaring(
        build.addBalancer(network, { stack, protected: true }).arn,
        { LoadBalancerAttributes: [{ Key: 'deletion_protection.enabled', Value: 'true' }] },
        { field: 'DeletionProtection' },
      ),
  ],
  [
    'aws eks update-cluster-config --name vault --no-deletion-protection',
    () => ({
      id: 'vault',
      thingId: build.addCluster(network, { stack, name: 'vault', protected: true }).arn,
      field: 'deletionProtection',
    }),
  ],
])('%s', (command, addProtected) => {
  test('is predicted, holds back the retry, and lets it go once the protection is off', async () => {
    const { id, thingId, field } = addProtected();
    const protection = { id, kind: 'protected', tier: 'manual', command: expect.stringContaining(command) };
    expect((await examine(stack)).blockers).toMatchObject([protection]);

    const { blockers, offered } = await failToDelete(stack);
    expect(blockers.filter(({ kind }) => kind === 'protected')).toMatchObject([protection]);
    expect(offered).toEqual([]);

    account.find(thingId).data[field] = undefined;
    const after = await examine(stack);
    expect(after.blockers.filter(({ tier }) => tier === 'manual')).toEqual([]);
    expect(after.retry.tier).toBe(/rds|cognito/.test(command) ? 'approval' : 'auto');
  });
});

test('a table whose protection cannot be read stays manual, and one that has none is offered', async () => {
  const table = build.addAccountTable(account, { stack, name: 'carts', protected: true });
  expect((await failToDelete(stack)).tiers).toEqual({ carts: 'manual' });
  account.find(table).data.DeletionProtectionEnabled = false;
  expect(await examine(stack)).toMatchObject({ blockers: [], retry: { tier: 'approval' } });

  aws.deny('dynamodb:DescribeTable');
  const { named, offered } = await examine(stack);
  expect(named('dynamodb:DescribeTable').unknown).toContain('is missing');
  expect(offered).toEqual([]);
});

test('a type whose service is not asked is judged by its template, then by AWS’s refusal', async () => {
  const refusal = 'The firewall has delete protection enabled.';
  const properties = { DeleteProtection: true };
  build.addThing(account, 'firewall', 'edge', {
    stack,
    type: 'AWS::NetworkFirewall::Firewall',
    properties,
    refusal,
    held: () => true,
  });
  expect((await examine(stack)).said('edge')).toContain('Its template turns on deletion protection.');
  const { said, offered } = await failToDelete(stack);
  expect(said('edge')).toContain(refusal);
  expect(offered).toEqual([]);
});

test('protection that was turned on by hand is found, and a retained resource’s is no blocker', async () => {
  const protectedGroup = (name, options) =>
    build.addThing(account, 'log-group', name, {
      stack,
      type: 'AWS::Logs::LogGroup',
      data: { logGroupName: name, deletionProtectionEnabled: true },
      ...options,
    });
  protectedGroup('by-hand', { properties: { DeletionProtectionEnabled: false } });
  protectedGroup('kept', { retain: true });
  expect((await examine(stack)).tiers).toEqual({ 'by-hand': 'manual' });
});
