import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import { API, buildersFor } from '../holders/building.ts';
import { addEnvironment, addSlowResource, deletesIn, setbacksOf, statusesOf } from './build.ts';
import * as build from '../stand-in/index.ts';

const cli = useCommandLine();
const EVERYTHING = 'delete pr-1-* --yes --destroy-data';
const { MINUTE, DAY } = build;

test.each(['updated', 'imported from'])('a stack that is %s during a slow check keeps its objects', async (change) => {
  const app = build.addStack(cli.account, 'pr-1-app', { exports: { logs: 'demo-logs' } });
  const bucket = build.addBucket(cli.account, { stack: app, items: build.objectVersions(5) });
  addSlowResource(app);
  app.updateAndWait({ remove: ['Slow1'] });
  cli.aws.clock.advance(60 * MINUTE);
  let seen = 0;
  const happen = () => {
    if (change === 'imported from') build.addStack(cli.account, 'storefront', { imports: ['logs'] });
    else {
      app.data.LastUpdatedTime = cli.aws.clock.date();
    }
    cli.aws.clock.advance(3 * MINUTE);
  };
  const arm = () => {
    const lift = cli.aws.after(({ operation }) => {
      if (operation === 'ListImports') {
        lift();
        seen++;
        happen();
      }
    });
    return 'destroy';
  };
  const { status } = await cli.runOnMany('delete pr-1-*', { answers: ['y', arm] });
  expect([seen, status, app.status, bucket.data.items.length]).toEqual([1, 1, 'UPDATE_COMPLETE', 5]);
});

test('a stack whose checks are slow goes although it retains a kept bucket with a policy', async () => {
  const app = build.addStack(cli.account, 'pr-1-app');
  const bucket = build.addBucket(cli.account, { stack: app, name: 'audit', retain: true, tags: KEEP });
  app.add({ logicalId: 'Policy', type: 'AWS::S3::BucketPolicy', physicalId: 'audit', thing: 'none', gone: () => true });
  cli.aws.after(({ operation }) => operation === 'GetRole' && cli.aws.clock.advance(2.5 * MINUTE));

  const { status } = await cli.runOnMany(EVERYTHING);
  expect([status, app.status, cli.account.exists(bucket.id)]).toEqual([0, 'DELETE_COMPLETE', true]);
});

test('a holder that appears against the plan’s order leaves both stacks, and a new plan takes them', async () => {
  const network = build.addNetwork(cli.account);
  const second = build.addStack(cli.account, 'pr-1-second');
  const host = build.addInstance(network, { stack: second });
  const parameters = { Group: build.addGroup(network, { stack: second }) };
  const groups = [build.addGroup(network, { stack: build.addStack(cli.account, 'pr-1-first', { parameters }) })];
  const attach = () => (build.addInterface(network, { attachedTo: host, groups, partOf: host }), 'y');

  const { status, out } = await cli.runOnMany('delete pr-1-*', { answers: [attach] });
  expect([status, out, deletesIn(cli.aws)]).toEqual([1, expect.stringContaining('again for a new plan'), []]);
  expect((await cli.runOnMany(EVERYTHING)).status).toBe(0);
  expect(deletesIn(cli.aws)).toEqual(['pr-1-second', 'pr-1-first']);
});

test.each([true, false])(
  'a deployment’s stage goes with it, on a chosen stack’s API (imported: %s)',
  async (imports) => {
    const [base, service] = ['pr-1-api', 'pr-1-service'].map((name) => build.addStack(cli.account, name));
    buildersFor(cli).held(API, { stack: base }, 'shop');
    base.exports.api = 'shop';
    if (imports) service.imports.push('api');
    build.addDescribed(
      cli.account,
      {},
      {
        kind: 'api-stage',
        type: 'AWS::ApiGateway::Stage',
        id: 'shop|prod',
        arn: `arn:aws:apigateway:${cli.account.region}::/restapis/shop/stages/prod`,
        data: { api: 'shop', stageName: 'prod', deploymentId: 'dep1', createdDate: new Date(0), tags: {} },
      },
    );
    cli.account.add('api-deployment', 'dep1', { api: 'shop' });
    service.add({
      logicalId: 'Deployment',
      type: 'AWS::ApiGateway::Deployment',
      physicalId: 'dep1',
      properties: { RestApiId: 'shop', StageName: 'prod' },
      delete: () => ['shop|prod', 'dep1'].forEach((id) => cli.account.exists(id) && cli.account.remove(id)),
    });

    expect((await cli.runOnMany('delete pr-1-service --yes')).status).toBe(1);
    expect(cli.account.exists('shop|prod')).toBe(true);
    const { status } = await cli.runOnMany(EVERYTHING);
    expect([status, ...statusesOf([service, base])]).toEqual([0, 'DELETE_COMPLETE', 'DELETE_COMPLETE']);
  },
);

test('the service role of a nested stack that a forced delete left goes after it', async () => {
  const [roles, app] = ['pr-1-roles', 'pr-1-app'].map((name) => build.addStack(cli.account, name));
  const role = build.addRole(cli.account, { stack: roles, name: 'deployer' });
  const network = build.addNetwork(cli.account);
  const child = app.nest('Child');
  app.data.RoleARN = child.data.RoleARN = role;
  const group = build.addGroup(network, { stack: child });
  const leak = build.addLeakedLambdaInterface(network, { groups: [group] });
  app.deleteAndWait();
  app.deleteAndWait({ force: true });
  cli.account.remove(leak);
  build.addLambdaInterface(network, { groups: [group], releaseAfter: 10 * MINUTE });
  const { status } = await cli.runOnMany(EVERYTHING);
  expect([status, ...statusesOf([child, roles])]).toEqual([0, 'DELETE_COMPLETE', 'DELETE_COMPLETE']);
});

test('autoDeleteObjects in the stack that imports the bucket is refused, and nothing goes', async () => {
  const { app, data } = addEnvironment(cli.account);
  const bucket = build.addBucket(cli.account, { stack: data, name: 'uploads', items: build.objectVersions(5) });
  build.addCustomResource(app, 'AutoDelete', {
    type: 'Custom::S3AutoDeleteObjects',
    properties: { BucketName: 'uploads' },
    answers: () => true,
    delete: () => (bucket.data.items = []),
  });
  const { status } = await cli.runOnMany(EVERYTHING);
  expect([status, deletesIn(cli.aws), bucket.data.items.length]).toEqual([1, [], 5]);
});

test('fix with a pattern removes the balancer that a deleted stack’s cluster left', async () => {
  const app = build.addStack(cli.account, 'pr-1-app');
  const network = build.addNetwork(cli.account);
  const { arn } = build.addControllerBalancer(network, { cluster: build.addCluster(network, { stack: app }) });
  expect(app.deleteAndWait()).toBe('DELETE_COMPLETE');
  const { status } = await cli.runOnMany('fix pr-1-* --yes');
  expect([status, cli.account.exists(arn)]).toEqual([0, false]);
});

test('--region is not ignored beside an assembly for another region', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'unstuck-app-'));
  const app = build.addStack(cli.account, 'web');
  const artifacts = {
    web: { type: 'aws:cloudformation:stack', environment: `aws://unknown-account/${cli.account.region}` },
  };
  writeFileSync(`${directory}/manifest.json`, JSON.stringify({ version: '1', artifacts }));
  const { status } = await cli.runOnMany(`delete --app ${directory} --region ap-south-1 --yes`);
  expect([status, app.status]).toEqual([2, 'CREATE_COMPLETE']);
});

test('no delete starts after --timeout', async () => {
  const { app } = addEnvironment(cli.account);
  addSlowResource(app, 10 * MINUTE);
  await cli.run('delete pr-1-* --yes --poll-interval 30 --timeout 600'.split(' '), { parallel: true });
  expect(deletesIn(cli.aws)).toEqual(['pr-1-app']);
});

test('a forced delete’s abandoned bucket that a live stack has imported stays', async () => {
  const old = build.addStack(cli.account, 'pr-1-jobs');
  const bucket = build.addBucket(cli.account, { stack: old, items: build.objectVersions(5) });
  old.deleteAndWait();
  old.deleteAndWait({ force: true });
  cli.aws.clock.advance(60 * MINUTE);
  build
    .addStack(cli.account, 'prod', { age: 0 })
    .add({ logicalId: 'B', type: 'AWS::S3::Bucket', physicalId: 'demo-logs' });
  await cli.runOnMany(EVERYTHING);
  expect(bucket.data.items.length).toBe(5);
});

test('an old forced delete is not pulled in when something else matches', async () => {
  const old = build.addStack(cli.account, 'pr-1-jobs');
  const network = build.addNetwork(cli.account);
  const group = build.addGroup(network, { stack: old });
  const leak = build.addLeakedLambdaInterface(network, { groups: [group] });
  old.deleteAndWait();
  old.deleteAndWait({ force: true });
  cli.account.remove(leak);
  cli.aws.clock.advance(60 * DAY);
  build.addStack(cli.account, 'pr-1-app');
  await cli.runOnMany('delete pr-1-a* pr-1-j* --yes');
  expect(cli.account.exists(group)).toBe(true);
});

test.each(['deleteAndWait', 'rollBackAndWait'])(
  'a silent provider after %s is skipped, and the rest goes',
  async (how) => {
    const { app } = addEnvironment(cli.account);
    build.addCustomResource(app, 'Silent');
    app[how]();
    const { status } = await cli.runOnMany(EVERYTHING);
    expect([status, app.status]).toEqual([0, 'DELETE_COMPLETE']);
  },
);

test.each(['deleteAndWait', 'rollBackAndWait'])(
  'a retained bucket keeps its objects after %s with a failed emptier',
  async (how) => {
    const app = build.addStack(cli.account, 'pr-1-app');
    const bucket = build.addBucket(cli.account, {
      stack: app,
      name: 'uploads',
      items: build.objectVersions(5),
      retain: true,
    });
    let works = false;
    build.addCustomResource(app, 'AutoDelete', {
      type: 'Custom::S3AutoDeleteObjects',
      properties: { BucketName: 'uploads' },
      answers: () => works,
      delete: () => works && (bucket.data.items = []),
    });
    app[how]();
    works = true;
    await cli.runOnMany(EVERYTHING);
    expect(bucket.data.items.length).toBe(5);
  },
);

test('a live stack whose manifest’s cluster has gone goes', async () => {
  const [data, app] = ['pr-1-data', 'pr-1-app'].map((name) => build.addStack(cli.account, name));
  const cluster = build.addCluster(build.addNetwork(cli.account), { stack: data });
  build.addManifest(app, 'Config', { cluster });
  data.deleteAndWait();
  const { status } = await cli.runOnMany(EVERYTHING);
  expect([status, app.status]).toEqual([0, 'DELETE_COMPLETE']);
});

test('a stack of manifests goes before the stack of the cluster that they name', async () => {
  const [data, app] = ['pr-1-data', 'pr-1-app'].map((name) => build.addStack(cli.account, name));
  const cluster = build.addCluster(build.addNetwork(cli.account), { stack: data });
  addSlowResource(app, 30 * MINUTE, {
    dependsOn: [build.addManifest(app, 'Config', { cluster, answers: () => cli.account.exists(cluster.arn) })],
  });
  const { status } = await cli.runOnMany(EVERYTHING);
  expect([status, setbacksOf([app, data])]).toEqual([0, 0]);
});
