import { describe, expect, test } from '@jest/globals';
import { useCommandLine } from '../cli/run.ts';
import { addEnvironment, addSlowResource, deletesIn, statusesOf } from './build.ts';
import * as build from '../stand-in/index.ts';

const cli = useCommandLine();
const EVERYTHING = 'delete pr-1-* --yes --destroy-data';
const operations = () => cli.aws.mutations.map(({ operation }) => operation);
const run = () => cli.runOnMany(EVERYTHING);

describe('a stack that stays live is not harmed', () => {
  test('when its service role no longer exists', async () => {
    const stack = build.addStack(cli.account, 'pr-1-data');
    stack.data.RoleARN = build.addRole(cli.account, { name: 'deployer' });
    cli.account.remove(stack.data.RoleARN);
    const bucket = build.addBucket(cli.account, { stack, items: build.objectVersions(3) });

    await run();
    expect([stack.status, bucket.data.items.length]).toEqual(['CREATE_COMPLETE', 3]);
  });

  test('when a step of the same pass is denied', async () => {
    const { app } = addEnvironment(cli.account);
    const bucket = build.addBucket(cli.account, { stack: app, items: build.objectVersions(3) });
    cli.aws.deny('ec2:DeleteNetworkInterface');

    await run();
    expect([app.status, bucket.data.items.length]).toEqual(['CREATE_COMPLETE', 3]);
  });

  test('when it waits for an importer whose delete then fails: its running function keeps its policy', async () => {
    const stack = build.addStack(cli.account, 'pr-1-api', { exports: { url: 'x' } });
    const role = build.addRole(cli.account, { stack, name: 'Worker', logicalId: 'Worker' });
    build.putInlinePolicy(cli.account, role, 'read-orders');
    build.addFunction(build.addNetwork(cli.account), { stack, name: 'api' });
    stack.resource('api').properties = { Role: { 'Fn::GetAtt': ['Worker', 'Arn'] } };
    const importer = build.addStack(cli.account, 'storefront', { imports: ['url'] });
    build.addCustomResource(importer, 'Hanging');
    importer.delete();

    await run();
    expect([stack.status, operations()]).toEqual(['CREATE_COMPLETE', []]);
  });

  test('when it waits for an importer whose delete then fails: its instance keeps its NAT gateway', async () => {
    const stack = build.addStack(cli.account, 'pr-1-network', { exports: { vpc: 'x' } });
    const network = build.addNetwork(stack);
    build.addInstance(network, { stack, subnet: network.subnets[1] });
    const nat = build.addNatGateway(network);
    build.addRouteTable(network, {
      stack,
      subnets: [network.subnets[1]],
      routes: [{ DestinationCidrBlock: '0.0.0.0/0', NatGatewayId: nat.id }],
    });
    const importer = build.addStack(cli.account, 'storefront', { imports: ['vpc'] });
    build.addCustomResource(importer, 'Hanging');
    importer.delete();

    await run();
    expect([stack.status, operations()]).toEqual(['CREATE_COMPLETE', []]);
  });
});

describe('nothing is deleted if a manual blocker will hold a stack', () => {
  const expectUntouched = async () => {
    const { status } = await run();
    expect([status, deletesIn(cli.aws)]).toEqual([1, []]);
  };

  test('an importer that is a retained nested stack of a chosen one', async () => {
    const { app } = addEnvironment(cli.account);
    app.nest('Kept', { retain: true, imports: ['pr-1-vpc'] });
    await expectUntouched();
  });

  test('an outside classic balancer with the name of a chosen stack’s function', async () => {
    const { app, network } = addEnvironment(cli.account);
    build.addFunction(network, { stack: app, name: 'web' });
    build.addClassicBalancer(network, { name: 'web' });
    await expectUntouched();
  });

  test('an outside cluster with the name of a chosen stack’s function', async () => {
    const { app, network } = addEnvironment(cli.account);
    build.addFunction(network, { stack: app, name: 'shared' });
    build.addCluster(network, { name: 'shared' });
    await expectUntouched();
  });

  test('an outside function with the name of a chosen stack’s table', async () => {
    const { app, network } = addEnvironment(cli.account);
    build.addAccountTable(cli.account, { stack: app, name: 'orders' });
    const groups = [build.addGroup(network)];
    build.addFunction(network, { name: 'orders', groups });
    build.addLambdaInterface(network, { groups });
    await expectUntouched();
  });

  test('a later stack whose service role no longer exists', async () => {
    const { base } = addEnvironment(cli.account);
    base.data.RoleARN = build.addRole(cli.account, { name: 'deployer' });
    cli.account.remove(base.data.RoleARN);
    await expectUntouched();
  });

  test('a service role that goes with a stack that has to go first', async () => {
    const { app, base } = addEnvironment(cli.account);
    base.data.RoleARN = build.addRole(cli.account, { stack: app, name: 'deployer' });
    await expectUntouched();
  });

  test('a record of a stack that was not chosen, which a chosen stack’s record might be', async () => {
    const [dns, app] = ['pr-1-dns', 'pr-1-app'].map((name) => build.addStack(cli.account, name));
    const names = ['app.example.com.', 'shop.example.com.'];
    const zone = build.addHostedZone(cli.account, { stack: dns, records: names.map((name) => build.dnsRecord(name)) });
    const declare = (stack, name, Name) =>
      build.declareItems(zone, (item) => item.Name === name, {
        stack,
        type: 'AWS::Route53::RecordSet',
        physicalId: name.slice(0, -1),
        properties: { HostedZoneId: zone.data.Id, Name, Type: 'A' },
      });
    declare(app, names[0], { 'Fn::ImportValue': 'app-host' });
    declare(build.addStack(cli.account, 'storefront'), names[1], names[1]);
    await expectUntouched();
  });

  test('an inline policy of a stack that was not chosen, which a chosen stack’s policy might be', async () => {
    const [roles, app] = ['pr-1-roles', 'pr-1-app'].map((name) => build.addStack(cli.account, name));
    const role = build.addRole(cli.account, { stack: roles, name: 'Worker' });
    build.putInlinePolicy(cli.account, role, 'shop-access');
    const declare = (stack, PolicyName, Roles) =>
      stack.add({
        logicalId: 'Policy',
        type: 'AWS::IAM::Policy',
        physicalId: `${stack.name}-Poli`,
        properties: { PolicyName, Roles },
      });
    declare(app, 'shop-access', [{ 'Fn::ImportValue': 'some-other-role' }]);
    declare(build.addStack(cli.account, 'storefront'), 'shop-access', ['Worker']);
    await expectUntouched();
  });
});

test('exit status 0 does not pass over a bucket that an update of the stack failed to delete', async () => {
  const stack = build.addStack(cli.account, 'pr-1-data');
  const bucket = build.addBucket(cli.account, { stack, name: 'old-uploads', items: build.objectVersions(3) });
  stack.updateAndWait({ remove: ['old-uploads'] });
  expect(Object.keys((await cli.diagnose(stack)).tiers)).toEqual(['old-uploads']);

  const { status, out } = await run();
  expect([status, stack.status, bucket.data.items.length]).toEqual([1, 'DELETE_COMPLETE', 3]);
  expect(out).toMatch(/Stays, and needs a person: .*old-uploads.*is deleted, but left things behind/s);
});

test('a stack that somebody force-deletes meanwhile does not strand the next', async () => {
  const { stacks, app, network } = addEnvironment(cli.account);
  const subnet = build.addSubnet(network, { stack: app });
  build.addCustomResource(app, 'Seed', { refuses: 'No.', dependsOn: [subnet] });
  const force = () => (app.deleteAndWait(), app.deleteAndWait({ force: true }), 'y');

  await cli.runOnMany('delete pr-1-*', { answers: [force, ...Array(9).fill('y')] });
  expect([cli.account.exists(subnet), ...statusesOf(stacks)]).toEqual([false, ...Array(3).fill('DELETE_COMPLETE')]);
});

describe('an interface that does not name its owner', () => {
  const DMS = { description: 'DMSNetworkInterface' };
  const addReplicator = (stack) =>
    addSlowResource(stack, 0, { type: 'AWS::DMS::ReplicationInstance', physicalId: 'own' });

  test('an outsider’s holds everything', async () => {
    const { network } = addEnvironment(cli.account);
    build.addManagedInterface(network, DMS);

    expect([(await run()).status, operations()]).toEqual([1, []]);
  });

  test('an outsider keeps its NAT gateway, though the stack has a resource of the same type', async () => {
    const stack = build.addStack(cli.account, 'pr-1-network');
    const network = build.addNetwork(stack);
    const nat = build.addNatGateway(network, { stack });
    addReplicator(stack);
    build.addManagedInterface(network, DMS);

    const { status, removed } = await run();
    expect([status, removed.includes(nat.id)]).toEqual([1, false]);
  });

  test('it goes with the stack itself, if that has its security group', async () => {
    const stack = build.addStack(cli.account, 'pr-1-network');
    const network = build.addNetwork(stack);
    const eni = build.addManagedInterface(network, { ...DMS, groups: [build.addGroup(network, { stack })] });
    addSlowResource(stack, 0, {
      type: 'AWS::DMS::ReplicationInstance',
      delete: () => cli.account.remove(eni),
      gone: () => true,
    });

    expect([(await run()).status, operations()]).toEqual([0, ['DeleteStack']]);
  });

  test('an outsider holds everything, though another chosen stack has a resource of the same type', async () => {
    const { app, network } = addEnvironment(cli.account);
    addReplicator(app);
    build.addManagedInterface(network, DMS);

    expect([(await run()).status, deletesIn(cli.aws)]).toEqual([1, []]);
  });

  test('it goes with a chosen stack that has its security group, or whose resource names that', async () => {
    const { stacks, app, data, base, network, appGroup } = addEnvironment(cli.account);
    const shared = build.addGroup(network, { stack: base });
    for (const [stack, group] of [
      [app, appGroup],
      [data, shared],
    ]) {
      const eni = build.addManagedInterface(network, { ...DMS, groups: [group] });
      addSlowResource(stack, 0, {
        type: 'AWS::DMS::ReplicationInstance',
        physicalId: `${stack.name}-dms`,
        properties: stack === data ? { VpcSecurityGroupIds: [group] } : {},
        delete: () => cli.account.remove(eni),
        gone: () => true,
      });
    }

    expect([(await run()).status, ...statusesOf(stacks)]).toEqual([0, ...Array(3).fill('DELETE_COMPLETE')]);
  });
});

describe('the inline policy of a stack that was not chosen stays', () => {
  test.each([0, 30])('with %i more chosen stacks that have a policy', async (amount) => {
    const declare = (stack, PolicyName, Roles) =>
      addSlowResource(stack, 10 * build.MINUTE, { type: 'AWS::IAM::Policy', properties: { PolicyName, Roles } });
    const stack = build.addStack(cli.account, 'pr-1-a-roles');
    build.putInlinePolicy(cli.account, build.addRole(cli.account, { stack, name: 'Worker' }), 'shop-access');
    for (let index = 0; index < amount; index++)
      declare(build.addStack(cli.account, `pr-1-s${index}`), 'own', ['Other']);
    declare(build.addStack(cli.account, 'storefront', { age: build.MINUTE }), 'shop-access', ['Worker']);

    const { status } = await run();
    expect([status, operations().filter((operation) => operation === 'DeleteRolePolicy')]).toEqual([1, []]);
  });
});
