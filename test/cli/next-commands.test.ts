import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { parse } from 'shell-quote';
import { addSite } from '../blockers/site.ts';
import { useCommandLine } from './run.ts';
import { addEnvironment } from '../environments/build.ts';
import * as build from '../stand-in/index.ts';

const cli = useCommandLine();
const suggested = (out) => parse(/Run: `?unstuck ([^`\n]*)/.exec(out)[1]).map((word) => word.pattern ?? word);
const paste = (out, options) => cli.run([...suggested(out), '--poll-interval', '30'], { parallel: true, ...options });

test('the command suggested for a console URL deletes the stack in the URL’s region', async () => {
  const meant = build.addStack(cli.aws.account({ region: 'us-east-1' }), 'web');
  const namesake = build.addStack(cli.account, 'web');
  const url =
    'https://us-east-1.console.aws.amazon.com/cloudformation/home?region=us-east-1#/stacks/stackinfo?stackId=web';

  await paste((await cli.run(['delete', url, '--dry-run'])).out, { answers: ['y'] });
  expect({ meant: meant.status, namesake: namesake.status }).toEqual({
    meant: 'DELETE_COMPLETE',
    namesake: 'CREATE_COMPLETE',
  });
});

test('the command in a Markdown plan deletes the planned stacks in a shell with another default region', async () => {
  const meant = build.addStack(cli.account, 'dev-app');
  const namesake = build.addStack(cli.aws.account({ region: 'us-east-1' }), 'dev-app');

  await paste((await cli.run(['delete', 'dev-*', '--dry-run', '--markdown'])).out, {
    env: { AWS_REGION: 'us-east-1' },
    answers: ['y'],
  });
  expect({ meant: meant.status, namesake: namesake.status }).toEqual({
    meant: 'DELETE_COMPLETE',
    namesake: 'CREATE_COMPLETE',
  });
});

test('the command that fix suggests for a pattern reaches the step that needs approval', async () => {
  const stack = build.addStack(cli.account, 'pr-1-eks');
  const network = build.addNetwork(stack);
  const volume = build.addClaimVolume(cli.account, { cluster: build.addCluster(network, { stack, name: 'lab' }) });
  build.addLeakedLambdaInterface(network);
  stack.deleteAndWait();

  const first = await cli.runOnMany('fix pr-1-* --auto');
  expect([first.status, first.out]).toEqual([1, expect.stringContaining('1 step needs approval')]);
  const again = await paste(first.out, { answers: ['y', 'y'] });
  expect({ status: again.status, isLeft: cli.account.exists(volume) }).toEqual({ status: 0, isLeft: false });
});

test('a step declined for one stack is not taken for another', async () => {
  const { stacks, leak } = addEnvironment(cli.account, 'pr-1', { hasExports: false });
  stacks.forEach((stack) => stack.deleteAndWait());

  await cli.runOnMany('fix pr-*', { answers: ['n', 'y', 'n'] });
  expect(cli.account.exists(leak)).toBe(true);
});

test('after a declined step, the report says so and gives the next command', async () => {
  const { stack, network, group } = addSite(cli.account);
  build.addLeakedLambdaInterface(network, { groups: [group] });
  stack.deleteAndWait();

  const { out } = await cli.runOnMany('fix demo', { answers: ['2'] });
  expect(out.split('\n').slice(-3).join('\n')).toMatch(/declined|Run: /);
});

test('a stack whose step was declined is not called beyond help', async () => {
  const { stacks } = addEnvironment(cli.account, 'pr-1', { hasExports: false });
  stacks.forEach((stack) => stack.deleteAndWait());

  const { out } = await cli.runOnMany('fix pr-*', { answers: ['n', 'y', 'n'] });
  expect(out).not.toContain('Unstuck can do no more for pr-1-network');
});

test('what holds two stacks is described once', async () => {
  addEnvironment(cli.account, 'pr-1', { hasExports: false }).stacks.forEach((stack) => stack.deleteAndWait());

  const { out } = await cli.run(['diagnose', 'pr-*']);
  expect(['Lambda has left it behind', 'Next time:'].map((words) => out.split(words).length - 1)).toEqual([1, 1]);
});

test('a tag that matches only a deleted stack in a busy region is told that the search was cut short', async () => {
  build.addStack(cli.account, 'pr-1-app', { tags: { env: 'pr-1' } }).deleteAndWait();
  cli.aws.clock.advance(build.MINUTE);
  for (let index = 0; index < 100; index++) build.addStack(cli.account, `other-${index}`).deleteAndWait();

  expect(await cli.runOnMany('delete --tag env=pr-1 --yes')).toMatchObject({
    status: 2,
    err: expect.stringContaining('Only the latest deleted stacks'),
  });
});

test('a cluster’s name, without eks:DescribeCluster, names the permission', async () => {
  build.addCluster(build.addNetwork(cli.account), { name: 'lab' });
  cli.aws.deny('eks:DescribeCluster');

  expect((await cli.run(['diagnose', 'lab'])).err).toContain('eks:DescribeCluster');
});

test('a denied DeleteStack is named once', async () => {
  build.addStack(cli.account, 'web');
  cli.aws.deny('cloudformation:DeleteStack');

  const { out } = await cli.runOnMany('delete web --yes --markdown');
  expect(out.split('\n').filter((line) => line.includes('cloudformation:DeleteStack'))).toHaveLength(1);
});

test('a stack refused for its data has an outcome in the JSON', async () => {
  build.addAccountTable(cli.account, { stack: build.addStack(cli.account, 'd-1') });

  const report = JSON.parse((await cli.runOnMany('delete d-* --yes --json')).out);
  expect(report.stacks[0]).toMatchObject({ outcome: 'needs-person', steps: [] });
});

test('a choice of many has `stacks` after an error too', async () => {
  expect(JSON.parse((await cli.runOnMany('fix x-* --yes --json')).out)).toHaveProperty('stacks');
});

test('a live stack’s report does not say that its VPC is being deleted', async () => {
  build.addNatGateway(addSite(cli.account).network);

  expect((await cli.run(['diagnose', 'demo'])).out).not.toContain('which is being deleted');
});

test('a suggested command keeps a tag’s value in a real shell', async () => {
  const value = "kim's!";
  build.addStack(cli.account, 'web', { tags: { note: value } });

  const { out } = await cli.run(['delete', '--tag', `note=${value}`, '--dry-run']);
  const { stdout } = await promisify(execFile)('bash', ['-c', `unstuck() { echo "$3"; }; ${/Run: (.*)/.exec(out)[1]}`]);
  expect(stdout.trim()).toBe(`note=${value}`);
});

test('a live stack’s NAT gateway is what its report is about', async () => {
  const stack = build.addStack(cli.account, 'web');
  const network = build.addNetwork(stack);
  const { id } = build.addNatGateway(network, { stack });

  expect((await cli.run(['diagnose', id])).out).toContain(id);
});
