import { describe, expect, test } from '@jest/globals';
import { Aws } from '../../bot/aws/aws.ts';
import { emptyMemory } from '../../bot/core/memory.ts';
import { diagnose } from '../../bot/engine/diagnose.ts';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { MINUTE } from '../stand-in/index.ts';
import { addEnvironment, addSlowResource, areDeleted, deletesIn, isDeleteOf, onceBefore, statusesOf } from './build.ts';

const cli = useCommandLine();
const EVERYTHING = 'delete pr-1-* --yes --destroy-data';

describe('if one stack cannot go, none is touched', () => {
  /** Each gives the words that the plan must have. */
  const HOLDS = {
    'termination protection': ({ base }) => ((base.data.EnableTerminationProtection = true), 'termination protection'),
    'the keep tag on a stack': ({ base }) => (cli.account.tag(base.id, KEEP), 'unstuck:keep'),
    'the keep tag on a resource': ({ network }) => (cli.account.tag(network.subnets[0], KEEP), 'unstuck:keep'),
    'an outside importer': () => build.addStack(cli.account, 'storefront', { imports: ['pr-1-vpc'] }).name,
    'an outside instance': ({ network }) => build.addInstance(network),
    'a group of a stack that was not chosen': ({ network }) =>
      build.addStack(cli.account, 'pr-12-app').name +
      (build.addGroup(network, { stack: cli.account.stacks.at(-1) }) && ''),
    'an instance that a chosen stack retains': ({ network, app }) =>
      build.addInstance(network, { stack: app, retain: true }),
    'a group that a chosen stack retains': ({ network, app }) =>
      build.addGroup(network, { stack: app, name: 'Kept', retain: true }),
    'an outside function with no interface': ({ network }) =>
      build.addFunction(network, { name: 'billing', groups: [build.addGroup(network)] }) && 'function billing',
    'a live cluster of a stack that was not chosen': ({ network }) =>
      build.addCluster(network, { stack: build.addStack(cli.account, 'platform'), name: 'shared' }).name,
    'a cluster that a chosen stack retains': ({ network, app }) =>
      build.addCluster(network, { stack: app, name: 'kept', retain: true }).name,
    'a protected database': ({ data }) =>
      build.addDatabaseInstance(cli.account, { stack: data, name: 'orders', data: { DeletionProtection: true } }) &&
      'protection',
    'an update that is under way': ({ data }) => (data.data.StackStatus = 'UPDATE_IN_PROGRESS'),
    'a create that is under way': ({ data }) => (data.data.StackStatus = 'CREATE_IN_PROGRESS'),
    'a look-up that is denied': () => (cli.aws.deny('tag:GetResources'), 'tag:GetResources'),
    'a template that cannot be read': () => (cli.aws.deny('cloudformation:GetTemplate'), 'GetTemplate'),
  };

  test.each(Object.keys(HOLDS))('%s', async (hold) => {
    const words = HOLDS[hold](addEnvironment(cli.account));

    const plan = await cli.run(['delete', 'pr-1-*', '--dry-run']);
    expect(plan).toMatchObject({ status: 1, out: expect.stringContaining(words) });
    expect(plan.out).toContain('Nothing is deleted, because');
    expect((await cli.runOnMany(EVERYTHING)).status).toBe(1);
    expect(cli.aws.mutations).toEqual([]);
  });
});

describe('data', () => {
  const STORES = {
    'a table': ({ data }) => build.addAccountTable(cli.account, { stack: data, name: 'orders' }),
    'a bucket with objects': ({ base }) =>
      build.addBucket(cli.account, { stack: base, name: 'orders', items: build.objectVersions(2) }),
    'a table in a nested stack': ({ data }) =>
      build.addAccountTable(cli.account, { stack: data.nest('Child'), name: 'orders' }),
    'a table in a stack whose delete has just failed'({ app, appGroup }) {
      const table = build.addAccountTable(cli.account, { stack: app, name: 'orders' });
      app.dependOn(appGroup, [table]);
      app.deleteAndWait();
    },
  };

  test.each(Object.keys(STORES))('%s stops everything without --destroy-data', async (store) => {
    const environment = addEnvironment(cli.account);
    STORES[store](environment);

    expect(await cli.run(['delete', 'pr-1-*', '--dry-run'])).toMatchObject({
      status: 0,
      out: expect.stringMatching(/Destroys .*orders/),
    });
    expect(await cli.runOnMany('delete pr-1-* --yes')).toMatchObject({
      status: 1,
      out: expect.stringContaining('--yes --destroy-data'),
    });
    expect((await cli.runOnMany('delete pr-1-*', { answers: ['y', 'y'] })).status).toBe(1);
    expect(cli.aws.mutations).toEqual([]);
    expect((await cli.runOnMany('delete pr-1-*', { answers: ['y', 'destroy'] })).status).toBe(0);
    expect(areDeleted(environment.stacks)).toBe(true);
  });

  test('what is retained stays, needs no consent, and is listed', async () => {
    const { data } = addEnvironment(cli.account);
    const { id: audit } = build.addBucket(cli.account, {
      stack: data,
      name: 'audit',
      items: build.objectVersions(2),
      retain: true,
    });

    const { status, out } = await cli.runOnMany('delete pr-1-* --yes');
    expect([status, cli.account.exists(audit)]).toEqual([0, true]);
    expect(out.split('\n').at(-1)).toMatch(/^Retained: .*audit/);
  });
});

describe('a stack that changes after the plan is left, with all that must go after it', () => {
  const CHANGES = {
    'it is updated': ({ data }) => (data.data.LastUpdatedTime = cli.aws.clock.date()),
    'a nested stack is updated': ({ child }) => (child.data.LastUpdatedTime = cli.aws.clock.date()),
    'it gets a new resource': ({ data }) => addSlowResource(data),
    'it is protected': ({ data }) => (data.data.EnableTerminationProtection = true),
    'it is imported from': () => build.addStack(cli.account, 'storefront', { imports: ['pr-1-group'] }),
    'one of its resources is kept': ({ dataGroup }) => cli.account.tag(dataGroup, KEEP),
    'an instance joins its group': ({ network, dataGroup }) => build.addInstance(network, { groups: [dataGroup] }),
  };

  test.each(Object.keys(CHANGES))('%s', async (change) => {
    const environment = addEnvironment(cli.account);
    const { stacks, app, data, network, dataGroup } = environment;
    const child = data.nest('Child');
    build.addBucket(cli.account, { stack: data, items: build.objectVersions(2) });
    const leak = build.addLeakedLambdaInterface(network, { groups: [dataGroup] });
    const apart = build.addStack(cli.account, 'pr-1-docs');
    onceBefore(cli.aws, isDeleteOf(app), () => CHANGES[change]({ ...environment, child }));

    const { status, out } = await cli.runOnMany(EVERYTHING);
    expect([status, ...statusesOf([...stacks, apart])]).toEqual([
      1,
      'DELETE_COMPLETE',
      'CREATE_COMPLETE',
      'CREATE_COMPLETE',
      'DELETE_COMPLETE',
    ]);
    expect(cli.aws.mutations.filter(({ sdk }) => sdk === 's3')).toEqual([]);
    expect(cli.account.exists(leak)).toBe(true);
    expect(out).toMatch(
      /2 of 4 stacks are done.*Stack pr-1-data was not deleted.*must go first is still there: pr-1-network/s,
    );
  });

  test('an update in the last moment before DeleteStack', async () => {
    const { app } = addEnvironment(cli.account);
    onceBefore(
      cli.aws,
      ({ mutating }) => mutating,
      () => (app.data.LastUpdatedTime = cli.aws.clock.date()),
    );

    expect([(await cli.runOnMany(EVERYTHING)).status, deletesIn(cli.aws)]).toEqual([1, []]);
  });

  test('a bucket that was empty in the plan keeps its new objects, and the stack its role’s policy', async () => {
    const { app, data } = addEnvironment(cli.account);
    const bucket = build.addBucket(cli.account, { stack: data, name: 'uploads' });
    build.putInlinePolicy(cli.account, build.addRole(cli.account, { stack: data }), 'debugging');
    onceBefore(cli.aws, isDeleteOf(app), () => bucket.data.items.push(...build.objectVersions(1)));

    expect((await cli.runOnMany('delete pr-1-* --yes')).status).toBe(1);
    expect(cli.aws.mutations.map(({ operation }) => operation)).toEqual(['DeleteNetworkInterface', 'DeleteStack']);
  });

  test('a new stack that takes a chosen one’s name is not deleted', async () => {
    const [first, second] = ['pr-1-first', 'pr-1-second'].map((name) => build.addStack(cli.account, name));
    let successor;
    const replace = () => (first.deleteAndWait(), (successor = build.addStack(cli.account, first.name)), 'y');

    expect((await cli.runOnMany('delete pr-1-*', { answers: [replace] })).status).toBe(0);
    expect(statusesOf([second, successor])).toEqual(['DELETE_COMPLETE', 'CREATE_COMPLETE']);
  });
});

test('no data is destroyed while the stack waits for an importer whose delete then fails', async () => {
  const data = build.addStack(cli.account, 'pr-1-data', { exports: { table: 'orders' } });
  build.addBucket(cli.account, { stack: data, items: build.objectVersions(2) });
  const importer = build.addStack(cli.account, 'storefront', { imports: ['table'] });
  build.addCustomResource(importer, 'Hanging');
  importer.delete();

  expect([(await cli.runOnMany(EVERYTHING)).status, importer.status, cli.aws.mutations]).toEqual([
    1,
    'DELETE_FAILED',
    [],
  ]);
});

test('the stack is not deleted if its leaked interface cannot be removed', async () => {
  addEnvironment(cli.account);
  cli.aws.deny('ec2:DeleteNetworkInterface');

  const { status, out } = await cli.runOnMany(EVERYTHING);
  expect([status, deletesIn(cli.aws)]).toEqual([1, []]);
  expect(out).toContain('AWS denied ec2:DeleteNetworkInterface');
});

test('a step that was not in the plan is asked about, and a leaked interface is not', async () => {
  const { app, network, dataGroup } = addEnvironment(cli.account);
  let stray, leak;
  onceBefore(cli.aws, isDeleteOf(app), () => {
    leak = build.addLeakedLambdaInterface(network, { groups: [dataGroup] });
    stray = build.addInterface(network);
  });

  const { status, err } = await cli.runOnMany('delete pr-1-*', { answers: ['y', 'n'] });
  expect([status, [leak, stray].map(cli.account.exists), deletesIn(cli.aws)]).toEqual([
    1,
    [false, true],
    ['pr-1-app', 'pr-1-data'],
  ]);
  expect(err).toContain(`Delete network interface ${stray}`);
});

describe('the request', () => {
  test('is never forced, and counts as a person’s for a later fix', async () => {
    const { app, appGroup, network } = addEnvironment(cli.account);
    addSlowResource(app, 5 * MINUTE, { dependsOn: [appGroup] });
    await cli.run(['delete', 'pr-1-app', '--yes', '--timeout', '60']);
    const late = build.addLeakedLambdaInterface(network, { groups: [appGroup] });
    app.wait();

    expect(cli.aws.mutations.at(-1).input).toEqual({
      StackName: app.id,
      ClientRequestToken: expect.stringMatching(/^(?!unstuck-)/),
    });
    expect((await cli.diagnose(app)).tiers).toEqual({ [late]: 'auto' });
  });

  test('cannot be made by the bot, whatever it is told', async () => {
    const { app } = addEnvironment(cli.account);
    const aws = new Aws(cli.account.clientConfig);
    const now = cli.aws.clock.now();
    const actor = { type: 'bot', mode: 'auto', optIns: [], ownStackIds: [], choseAt: now };

    const { runs } = await diagnose(aws, { type: 'stack', id: app.id }, { actor, memory: emptyMemory(), now });
    expect([...runs.keys()]).toEqual([]);
  });
});

describe('a run that was interrupted', () => {
  test('goes on from where the account is, and a last one finds nothing to do', async () => {
    const { stacks, data } = addEnvironment(cli.account);
    addSlowResource(data, 20 * MINUTE);

    const first = await cli.run(['delete', 'pr-1-*', '--yes', '--timeout', '600', '--poll-interval', '30'], {
      parallel: true,
    });
    expect([first.status, ...statusesOf(stacks)]).toEqual([
      1,
      'DELETE_COMPLETE',
      'DELETE_IN_PROGRESS',
      'CREATE_COMPLETE',
    ]);
    expect(first.out).toContain("Run: unstuck delete 'pr-1-*' --region eu-west-1");
    expect((await cli.runOnMany('delete pr-1-* --yes')).status).toBe(0);
    expect(await cli.runOnMany('delete pr-1-* --yes')).toMatchObject({
      status: 0,
      out: expect.stringContaining('3 stacks are deleted'),
    });
    expect(deletesIn(cli.aws)).toEqual(['pr-1-app', 'pr-1-data', 'pr-1-network']);
  });

  test('still clears what a stack that has gone left, and is no success while that is kept', async () => {
    const stack = build.addStack(cli.account, 'pr-1-eks');
    const cluster = build.addCluster(build.addNetwork(cli.account), { stack });
    const [volume, kept] = [{}, KEEP].map((tags) => build.addClaimVolume(cli.account, { cluster, tags }));
    stack.deleteAndWait();
    const other = build.addStack(cli.account, 'pr-1-other');

    expect((await cli.runOnMany('delete pr-1-* --yes')).status).toBe(1);
    expect([areDeleted([other]), ...[volume, kept].map(cli.account.exists)]).toEqual([true, false, true]);
  });

  test('is not held up by what a forced delete left in use, and leaves that', async () => {
    const forced = build.addStack(cli.account, 'pr-1-old');
    const network = build.addNetwork(forced);
    build.addInstance(network);
    forced.deleteAndWait();
    forced.deleteAndWait({ force: true });
    build.addStack(cli.account, 'pr-1-new');

    expect((await cli.runOnMany('delete pr-1-* --yes')).status).toBe(1);
    expect([deletesIn(cli.aws), cli.aws.mutations.length]).toEqual([['pr-1-new'], 1]);
  });

  test('by a signal changes nothing more, and prints what it has done', async () => {
    const { app } = addEnvironment(cli.account);
    let interrupt;
    onceBefore(
      cli.aws,
      () => app.status !== 'CREATE_COMPLETE',
      () => interrupt('SIGINT'),
    );

    const { out } = await cli.runOnMany('delete pr-1-* --yes --json', {
      beforeSignal: (listener) => (interrupt = listener),
    });
    expect(JSON.parse(out)).toMatchObject({ finished: false, error: 'Interrupted by SIGINT.', stacks: { length: 3 } });
    expect(deletesIn(cli.aws)).toEqual(['pr-1-app']);
  });

  test('by expired credentials ends with status 2, and starts no further stack', async () => {
    const { app } = addEnvironment(cli.account);
    cli.aws.before(() => app.status !== 'CREATE_COMPLETE' && build.refuse('ExpiredToken', 'The token has expired.'));

    expect(await cli.runOnMany('delete pr-1-* --yes')).toMatchObject({
      status: 2,
      err: expect.stringContaining('have expired'),
    });
    expect(deletesIn(cli.aws)).toEqual(['pr-1-app']);
  });
});
