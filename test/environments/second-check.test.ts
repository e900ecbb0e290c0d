import { expect, test } from '@jest/globals';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import { addEnvironment, deletesIn, onceBefore, statusesOf } from './build.ts';
import * as build from '../stand-in/index.ts';

const cli = useCommandLine();
const EVERYTHING = 'delete pr-1-* --yes --destroy-data';
const HOLDS = {
  'a retained instance': ({ app, network }) => build.addInstance(network, { stack: app, retain: true }),
  'a keep tag': ({ dataGroup }) => cli.account.tag(dataGroup, KEEP),
  'an importer': () => build.addStack(cli.account, 'storefront', { imports: ['pr-1-group'] }),
};

test.each(Object.keys(HOLDS))('%s holds everything, whichever action is denied', async (hold) => {
  HOLDS[hold](addEnvironment(cli.account));
  await cli.runOnMany(EVERYTHING);
  for (const action of new Set(cli.account.cloud.calls.map((call) => call.action))) {
    const lift = cli.aws.deny(action);
    const { status } = await cli.runOnMany(EVERYTHING);
    lift();
    expect([action, status > 0, cli.aws.mutations]).toEqual([action, true, []]);
  }
});

test('a rerun after a forced delete that left a failed nested stack goes on to the network', async () => {
  const { stacks, app, network } = addEnvironment(cli.account);
  const child = app.nest('Child');
  build.addLeakedLambdaInterface(network, { groups: [build.addGroup(network, { stack: child })] });
  app.deleteAndWait();
  app.deleteAndWait({ force: true });

  const { status } = await cli.runOnMany(EVERYTHING);
  expect([status, ...statusesOf([child, ...stacks])]).toEqual([0, ...Array(4).fill('DELETE_COMPLETE')]);
});

test('a keep tag that is set while a bucket is being emptied stops the delete', async () => {
  const { app, appGroup } = addEnvironment(cli.account);
  build.addBucket(cli.account, { stack: app, items: build.objectVersions(3) });
  onceBefore(
    cli.aws,
    ({ mutating }) => mutating,
    () => cli.account.tag(appGroup, KEEP),
  );

  expect([(await cli.runOnMany(EVERYTHING)).status, deletesIn(cli.aws)]).toEqual([1, []]);
});

test('a keep tag that is set while a leaked interface is being deleted stops the delete', async () => {
  const { app } = addEnvironment(cli.account);
  const table = build.addAccountTable(cli.account, { stack: app, name: 'orders' });
  onceBefore(
    cli.aws,
    ({ mutating }) => mutating,
    () => {
      cli.account.tag(table, KEEP);
      cli.aws.clock.advance(45_000);
    },
  );

  expect([(await cli.runOnMany(EVERYTHING)).status, deletesIn(cli.aws)]).toEqual([1, []]);
});

test('the network waits for a failed nested stack that a forced delete left, with no stack between them', async () => {
  const [base, app] = ['pr-1-network', 'pr-1-app'].map((name) => build.addStack(cli.account, name));
  const network = build.addNetwork(base);
  const child = app.nest('Child');
  build.addLeakedLambdaInterface(network, { groups: [build.addGroup(network, { stack: child })] });
  app.deleteAndWait();
  app.deleteAndWait({ force: true });

  const { status } = await cli.runOnMany(EVERYTHING);
  expect([status, ...statusesOf([child, base])]).toEqual([0, 'DELETE_COMPLETE', 'DELETE_COMPLETE']);
});
