import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { App, CfnResource, Stack, Stage } from 'aws-cdk-lib';
import fc from 'fast-check';
import { matchesPattern } from '../../bot/core/choice.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { ACCOUNT_ID, REGION } from '../stand-in/index.ts';
import { addEnvironment, addSlowResource, areDeleted, deletesIn, statusesOf, timeOf } from './build.ts';

const cli = useCommandLine();
const scratch = mkdtempSync(join(tmpdir(), 'unstuck-assembly-'));
afterAll(() => rmSync(scratch, { recursive: true }));

async function chosenBy(...words) {
  const { out } = await cli.run(['delete', ...words, '--dry-run', '--json']);
  const report = JSON.parse(out);
  return report.error ?? (report.stacks ?? [report]).map(({ target }) => target.name).sort();
}

function addStacks() {
  const tags = {
    'pr-1-app': { env: 'pr-1', team: 'a' },
    'pr-1-db': { env: 'pr-1' },
    'pr-12-app': { env: 'pr-12' },
    'PR-1-app': { env: 'PR-1' },
    star: { env: 'pr-*' },
  };
  const stacks = Object.entries(tags).map(([name, tags]) => build.addStack(cli.account, name, { tags }));
  return { app: stacks[0], child: stacks[0].nest('Child') };
}

test.each([
  [['pr-1-*'], ['pr-1-app', 'pr-1-db']],
  [[' "pr-1-*"\r\n'], ['pr-1-app', 'pr-1-db']],
  [
    ['pr-*-app', 'pr-1-app', 'star'],
    ['pr-1-app', 'pr-12-app', 'star'],
  ],
  [
    ['--tag', 'env=pr-1'],
    ['pr-1-app', 'pr-1-db'],
  ],
  [['--tag', 'env=pr-1', '--tag', 'team=a'], ['pr-1-app']],
  [['--tag', 'env=pr-*'], ['star']],
  [['pr-*', '--tag', 'env=pr-12'], ['pr-12-app']],
  [['pr-1-app', 'pr-12-app', '--tag', 'env=pr-1'], ['pr-1-app']],
])('%j chooses %j', async (words, names) => {
  addStacks();

  expect(await chosenBy(...words)).toEqual(names);
});

test.each([
  [[], 'Give a target'],
  [[''], '"" is not a stack'],
  [['*'], 'must begin with a letter'],
  [['*-app'], 'must begin with a letter'],
  [['pr-1-*,star'], 'only letters, digits, hyphens and *'],
  [['pr-9-*'], `No root stack in ${REGION} of account ${ACCOUNT_ID} matches the pattern pr-9-*.`],
  [['pr-1-*', 'pr-1-ap'], 'There is no stack pr-1-ap'],
  [['pr-1-*', '--tag', 'env=prod'], 'matches the pattern pr-1-* with the tag "env=prod"'],
  [['pr-1-app', '--tag', 'env=prod'], 'There is no stack with the tag "env=prod" among pr-1-app'],
  [['--tag', 'Env=pr-1'], 'matches any name with the tag "Env=pr-1"'],
  [['--tag', 'env='], 'with neither empty'],
  [['--tag', 'env= '], 'with neither empty'],
  [['--tag', 'env'], 'with neither empty'],
  [['--tag', 'env=a', '--tag', 'env=b'], 'two values'],
  [['--app', '', '--tag', 'env=pr-1'], 'an empty name'],
  [['--app', 'no-such-folder'], 'the folder that cdk synth writes'],
  [['pr-1-app-Child-*'], 'No root stack'],
  [
    [`444455556666-ab12.${REGION}.console.aws.amazon.com/cloudformation/home#/stacks?stackId=pr-1-app`],
    'is in account 444455556666',
  ],
])('%j is refused', async (words, message) => {
  addStacks();

  const { status, err } = await cli.run(['delete', ...words, '--yes']);
  expect([status, err, cli.aws.mutations]).toEqual([2, expect.stringContaining(message), []]);
});

test('a nested stack, a resource and a cluster are refused, naming the root', async () => {
  const { app, child } = addStacks();
  const network = build.addNetwork(child);
  const cluster = build.addCluster(network, { stack: app, name: 'lab' });

  for (const target of [child.name, child.id, network.vpc, cluster.arn, 'lab']) {
    const { status, err } = await cli.run(['delete', target, '--yes']);
    expect([status, err]).toEqual([2, expect.stringContaining('Its root stack is pr-1-app.')]);
  }
  expect(cli.aws.mutations).toEqual([]);
});

test.each([
  ['CDKToolkit', {}],
  ['Shared-toolkit', { outputs: { BootstrapVersion: '28' } }],
  ['StackSet-baseline-0b5e', {}],
  [`SC-${ACCOUNT_ID}-pp-abcdefghijklm`, {}],
])('%s is chosen only by its exact name', async (name, options) => {
  const tags = { env: 'dev' };
  build.addStack(cli.account, name, { tags, ...options });
  build.addStack(cli.account, 'web', { tags });

  expect(await chosenBy('--tag', 'env=dev')).toEqual(['web']);
  expect(await chosenBy(`${name[0]}*`)).toContain('only by exact name');
  expect(await chosenBy(name, 'w*')).toEqual([name, 'web']);
});

test('a choice that matches only deleted stacks is a success, however old they are', async () => {
  build.addStack(cli.account, 'pr-1-app', { tags: { env: 'pr-1' } }).deleteAndWait();
  cli.aws.clock.advance(3 * build.DAY);

  for (const words of [
    'delete pr-1-* --yes',
    'delete --tag env=pr-1 --yes',
    'delete pr-1-app --yes',
    'fix pr-1-* --auto',
  ])
    expect((await cli.runOnMany(words)).status).toBe(0);
});

test('a pattern matches as the same regular expression does', () => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  const agrees = (pattern, name) =>
    matchesPattern(pattern, name) === new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name);

  expect(fc.check(fc.property(text('ab*'), text('ab'), agrees), { seed: 1, numRuns: 2000 }).counterexample).toBeNull();
});

describe('--app', () => {
  function synthesise(declare) {
    const app = new App({ outdir: mkdtempSync(join(scratch, 'cdk.out-')), analyticsReporting: false });
    declare(app, (scope, id, props) => {
      const stack = new Stack(scope, id, props);
      new CfnResource(stack, 'Handle', { type: 'AWS::CloudFormation::WaitConditionHandle' });
      return stack;
    });
    return app.synth().directory;
  }

  test('deletes its stacks in each region and stage, in the order that the app declares', async () => {
    const directory = synthesise((app, add) => {
      const certificate = add(app, 'Certificate', {
        stackName: 'cert',
        env: { account: ACCOUNT_ID, region: 'us-east-1' },
      });
      const neverDeployed = add(app, 'Between');
      neverDeployed.addStackDependency(certificate);
      add(app, 'web').addStackDependency(neverDeployed);
      add(new Stage(app, 'Preview'), 'Jobs');
    });
    const virginia = cli.aws.account({ region: 'us-east-1' });
    const stacks = [
      build.addStack(virginia, 'cert'),
      build.addStack(cli.account, 'web'),
      build.addStack(cli.account, 'Preview-Jobs'),
    ];
    const namesakes = [
      build.addStack(cli.account, 'cert'),
      build.addStack(virginia, 'web'),
      build.addStack(cli.account, 'Certificate'),
    ];
    addSlowResource(stacks[1]);

    expect((await cli.runOnMany(`delete --app ${directory} --yes`)).status).toBe(0);
    expect([areDeleted(stacks), statusesOf(namesakes)]).toEqual([true, Array(3).fill('CREATE_COMPLETE')]);
    expect(timeOf(stacks[0], 'DELETE_IN_PROGRESS')).toBeGreaterThanOrEqual(timeOf(stacks[1], 'DELETE_COMPLETE'));
  });

  test('gives way where the deployed stacks import the other way round', async () => {
    addEnvironment(cli.account);
    const directory = synthesise((app, add) => {
      add(app, 'pr-1-network').addStackDependency(add(app, 'pr-1-app'));
      add(app, 'pr-1-data');
    });

    expect((await cli.runOnMany(`delete --app ${directory} --yes`)).status).toBe(0);
    expect(deletesIn(cli.aws)).toEqual(['pr-1-app', 'pr-1-data', 'pr-1-network']);
  });

  test('refuses a stack for another account, though one here has its name', async () => {
    const directory = synthesise((app, add) => add(app, 'web', { env: { account: '444455556666', region: REGION } }));
    build.addStack(cli.account, 'web');

    for (const verb of ['delete', 'fix']) {
      const { status, err } = await cli.run([verb, '--app', directory, '--yes']);
      expect([status, err, cli.aws.mutations]).toEqual([
        2,
        expect.stringContaining('web is in account 444455556666'),
        [],
      ]);
    }
  });

  test('with no stacks chooses none, also beside a tag', async () => {
    build.addStack(cli.account, 'web', { tags: { env: 'dev' } });

    expect(
      await chosenBy(
        '--app',
        synthesise(() => {}),
        '--tag',
        'env=dev',
      ),
    ).toContain('(no stacks)');
  });

  test('reads a manifest that Windows has saved', async () => {
    const directory = synthesise((app, add) => add(app, 'web'));
    const path = join(directory, 'manifest.json');
    writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`);
    build.addStack(cli.account, 'web');

    expect(await chosenBy('--app', directory)).toEqual(['web']);
  });
});

describe('diagnose and fix', () => {
  function addStuck(name) {
    const environment = addEnvironment(cli.account, name, { hasExports: false });
    environment.app.deleteAndWait();
    return environment;
  }

  test('select only what is stuck, and count the live stacks', async () => {
    const [one, two] = ['pr-1', 'pr-2'].map(addStuck);

    const { status, out } = await cli.run(['diagnose', 'pr-*', '--json']);
    expect([status, JSON.parse(out)]).toMatchObject([
      1,
      { stacks: { length: 2 }, passedOver: { length: 4 }, finished: false },
    ]);
    expect(JSON.parse(out).blockers.map(({ id }) => id)).toEqual([one.leak, one.app.id, two.leak, two.app.id]);
    expect(await cli.runOnMany('fix pr-* --auto')).toMatchObject({
      status: 0,
      out: expect.stringContaining('Passed over 4 live stacks'),
    });
    expect(deletesIn(cli.aws).sort()).toEqual(['pr-1-app', 'pr-2-app']);
  });

  test('fix is no success while one selected stack is there, or one that was named is live', async () => {
    const [free, held] = ['pr-1', 'pr-2'].map(addStuck);
    build.addInstance(held.network, { groups: [held.appGroup] });

    expect(await cli.runOnMany('fix pr-* --yes')).toMatchObject({
      status: 1,
      out: expect.stringContaining('1 of 2 stacks is done'),
    });
    expect((await cli.runOnMany('fix pr-1-app pr-1-data --yes')).status).toBe(1);
    expect(statusesOf([free.app, free.data, held.app])).toEqual([
      'DELETE_COMPLETE',
      'CREATE_COMPLETE',
      'DELETE_FAILED',
    ]);
  });

  test('fix finishes a stack that only another stuck stack held', async () => {
    const { stacks, data, base } = addStuck('pr-1');
    [data, base].forEach((stack) => stack.deleteAndWait());

    expect([base.status, (await cli.runOnMany('fix pr-* --auto')).status, areDeleted(stacks)]).toEqual([
      'DELETE_FAILED',
      0,
      true,
    ]);
  });
});
