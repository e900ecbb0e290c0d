import { describe, expect, test } from '@jest/globals';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import { addEnvironment, addSlowResource, deletesIn, isDeleteOf, statusesOf } from './build.ts';
import * as build from '../stand-in/index.ts';
import { MINUTE } from '../stand-in/index.ts';

const cli = useCommandLine();
const EVERYTHING = 'delete pr-1-* --yes --destroy-data';

function addNat(network, stack) {
  const { id } = build.addNatGateway(network, { stack });
  const table = build.addRouteTable(network, {
    stack,
    routes: [{ DestinationCidrBlock: '0.0.0.0/0', NatGatewayId: id }],
  });
  build.addRouteTableAssociation(network, table, network.subnets[1], { stack });
  return id;
}

describe('an order that gave way cuts off no workload that is staying', () => {
  function addBastionBehindNat() {
    const [base, egress] = ['pr-1-network', 'pr-1-egress'].map((name) => build.addStack(cli.account, name));
    const network = build.addNetwork(base);
    base.exports.vpc = network.vpc;
    egress.imports.push('vpc');
    const bastion = build.addInstance(network, { stack: base, subnet: network.subnets[1] });
    return { base, egress, network, bastion, nat: addNat(network, egress) };
  }
  const CHANGES = {
    'the workload gets the keep tag after the plan': ({ bastion }) => cli.account.tag(bastion, KEEP),
    'its stack is protected after the plan': ({ base }) => (base.data.EnableTerminationProtection = true),
  };
  test.each(Object.keys(CHANGES))('%s', async (change) => {
    const parts = addBastionBehindNat();
    const { status } = await cli.runOnMany('delete pr-1-*', { answers: [() => (CHANGES[change](parts), 'y')] });
    expect([status, cli.account.exists(parts.bastion)]).toEqual([1, true]);
    expect(deletesIn(cli.aws)).toEqual([]);
  });

  test('its stack is already certain to be left, since another before it has failed', async () => {
    const { egress, bastion } = addBastionBehindNat();
    const [broken, slow] = [
      ['broken', 'vpc'],
      ['slow', 'nat'],
    ].map(([name, from]) => build.addStack(cli.account, `pr-1-${name}`, { imports: [from] }));
    egress.exports.nat = 'value';
    addSlowResource(slow, 60 * MINUTE);
    const protect = () => ((broken.data.EnableTerminationProtection = true), 'y');

    const { status } = await cli.runOnMany('delete pr-1-*', { answers: [protect] });
    expect([status, cli.account.exists(bastion)]).toEqual([1, true]);
    expect(egress.status).toBe('CREATE_COMPLETE');
  });
});

describe('an outsider’s unnamed interface, when a matching stack has just deleted a resource of that service', () => {
  const DMS = { description: 'DMSNetworkInterface' };
  function addJustDeleted() {
    const stack = build.addStack(cli.account, 'pr-1-migration');
    addSlowResource(stack, 0, { type: 'AWS::DMS::ReplicationInstance' });
    stack.deleteAndWait();
  }
  test('keeps its NAT gateway', async () => {
    const network = build.addNetwork(cli.account);
    const egress = build.addStack(cli.account, 'pr-1-egress');
    addNat(network, egress);
    build.addManagedInterface(network, { ...DMS, subnet: network.subnets[1], groups: [build.addGroup(network)] });
    addJustDeleted();
    expect((await cli.runOnMany('delete pr-1-egress --yes')).status).toBe(1);

    expect([(await cli.runOnMany('delete pr-1-* --yes')).status, egress.status]).toEqual([1, 'CREATE_COMPLETE']);
  });
  test('holds everything', async () => {
    const { network, data } = addEnvironment(cli.account);
    build.addAccountTable(cli.account, { stack: data, name: 'orders' });
    build.addManagedInterface(network, { ...DMS, groups: [build.addGroup(network)] });
    addJustDeleted();

    expect([(await cli.runOnMany(EVERYTHING)).status, deletesIn(cli.aws)]).toEqual([1, []]);
  });
});

describe('a slow nested stack that a forced delete left', () => {
  function addOrphan() {
    const [base, app] = ['pr-1-network', 'pr-1-app'].map((name) => build.addStack(cli.account, name));
    const network = build.addNetwork(base);
    const child = app.nest('Child');
    const group = build.addGroup(network, { stack: child });
    const slow = addSlowResource(child, 10 * MINUTE);
    child.dependOn(group, [slow]);
    child.dependOn(slow, [build.addSubnet(network, { stack: child })]);
    build.addLeakedLambdaInterface(network, { groups: [group] });
    app.deleteAndWait();
    app.deleteAndWait({ force: true });
    base.exports.vpc = network.vpc;
    return { base, child };
  }

  test('is waited for by the network', async () => {
    const { base, child } = addOrphan();

    const { status } = await cli.runOnMany(EVERYTHING);
    expect([status, ...statusesOf([child, base])]).toEqual([0, 'DELETE_COMPLETE', 'DELETE_COMPLETE']);
  });

  test('is waited for without a busy loop', async () => {
    addOrphan();
    addSlowResource(build.addStack(cli.account, 'pr-1-web', { imports: ['vpc'] }), MINUTE);
    let readings = 0;
    cli.aws.before(({ operation, input }) => {
      // Simulated time stands still in a loop that never sleeps, so this ends one.
      if (operation === 'ListImports' && input.ExportName === 'vpc' && ++readings === 40)
        cli.aws.clock.advance(15 * MINUTE);
    });

    await cli.runOnMany(EVERYTHING);
    // Ten minutes are twenty polls.
    expect(readings).toBeLessThan(25);
  });
});

describe('consent to empty a repository does not cover its namesake in another region', () => {
  test.each(['api', 'other'])('where that is called %s', async (name) => {
    const virginia = cli.aws.account({ region: 'us-east-1' });
    const [first, second] = [cli.account, virginia].map((account) => build.addStack(account, 'pr-1-app'));
    build.addRepository(cli.account, { stack: first, name: 'api', items: build.images(2) });
    const replica = build.addRepository(virginia, { stack: second, name });
    addSlowResource(second, 5 * MINUTE, { dependsOn: [replica.id] });
    const lift = cli.aws.after((call) => {
      if (!isDeleteOf(second)(call)) return;
      lift();
      replica.data.items.push(...build.images(2));
    });

    const answers = ['y', 'destroy', ...Array(9).fill('n')];
    await cli.runOnMany(`delete ${first.id} ${second.id}`, { answers });
    expect([first.status, replica.data.items.length]).toEqual(['DELETE_COMPLETE', 2]);
  });
});

test('a CNI interface that a later stack’s cluster has leaked in the app’s group is removed, as fix would', async () => {
  const { data, network, appGroup } = addEnvironment(cli.account);
  build.addCniInterface(network, { cluster: build.addCluster(network, { stack: data }), groups: [appGroup] });

  expect((await cli.runOnMany('delete pr-1-* --yes')).status).toBe(0);
});

test('the same, with an unrelated manifest in the app', async () => {
  const { app, data, network, appGroup } = addEnvironment(cli.account);
  const cluster = build.addCluster(network, { stack: data });
  build.addManifest(app, 'Config', { cluster, answers: () => true });
  build.addCniInterface(network, { cluster, groups: [appGroup] });

  expect([(await cli.runOnMany('delete pr-1-* --yes')).status, app.status]).toEqual([0, 'DELETE_COMPLETE']);
});

test('the same, when only the app is chosen', async () => {
  const { data, network, appGroup } = addEnvironment(cli.account);
  build.addCniInterface(network, { cluster: build.addCluster(network, { stack: data }), groups: [appGroup] });

  expect((await cli.runOnMany('delete pr-1-app --yes')).status).toBe(0);
});

test('a rerun while the stack is still being deleted does not pass over what its update dropped', async () => {
  const stack = build.addStack(cli.account, 'pr-1-data');
  const bucket = build.addBucket(cli.account, { stack, name: 'old-uploads', items: build.objectVersions(3) });
  addSlowResource(stack, 20 * MINUTE);
  stack.updateAndWait({ remove: ['old-uploads'] });
  await cli.run(['delete', 'pr-1-data', '--yes', '--timeout', '60']);
  expect(stack.status).toBe('DELETE_IN_PROGRESS');

  expect([(await cli.runOnMany('delete pr-1-data --yes')).status, bucket.data.items.length]).toEqual([1, 3]);
});

test('a failed stack’s data is destroyed only once every other step is done', async () => {
  const { app } = addEnvironment(cli.account);
  const bucket = build.addBucket(cli.account, { stack: app, items: build.objectVersions(3) });
  app.deleteAndWait();
  cli.aws.deny('ec2:DeleteNetworkInterface');

  expect([(await cli.runOnMany(EVERYTHING)).status, bucket.data.items.length]).toEqual([1, 3]);
});
