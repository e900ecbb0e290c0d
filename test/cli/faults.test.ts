import { describe, expect, test } from '@jest/globals';
import { stackWithLeak } from '../bot/world.ts';
import { failWithLeaks, failWithRoles } from '../scale/accounts.ts';
import * as build from '../stand-in/index.ts';
import { AwsError, MINUTE, SECOND } from '../stand-in/index.ts';
import { useCommandLine } from './run.ts';

const cli = useCommandLine();
const fix = async (...flags) => {
  const result = await cli.run(['fix', 'demo', '--yes', '--json', ...flags]);
  return { ...result, json: JSON.parse(result.out) };
};
const changes = () => cli.aws.mutations.map(({ action }) => action);

function failed() {
  const site = stackWithLeak(cli.account);
  site.stack.deleteAndWait();
  return site;
}

/** Runs `begin` once the interface has been deleted. */
const afterFirstStep = (begin) =>
  cli.aws.after(({ operation }) => void (operation === 'DeleteNetworkInterface' && begin()));

const dropConnections = (actions, duration) =>
  cli.aws.clock.after(duration, cli.aws.fail(actions, { error: () => new Error('No answer.') }));

describe('an outage', () => {
  test.each([
    ['*', 12 * SECOND],
    ['*', 20 * MINUTE],
    ['ec2:*', 3 * MINUTE],
    ['tag:*', 30 * SECOND],
  ])('of %s for %i ms is ridden out', async (actions, duration) => {
    const { stack } = failed();
    afterFirstStep(() => dropConnections(actions, duration));
    const { status, json, err } = await fix();
    expect([status, json.outcome, stack.status]).toEqual([0, 'finished', 'DELETE_COMPLETE']);
    expect(err).toContain('Trying again');
    expect(changes()).toEqual(['ec2:DeleteNetworkInterface', 'cloudformation:DeleteStack']);
  });

  test('of two seconds at the start is ridden out', async () => {
    failed();
    dropConnections('*', 2 * SECOND);
    expect((await fix()).status).toBe(0);
  });

  test('of one service that does not end is a failed look-up', async () => {
    failed();
    afterFirstStep(() => dropConnections('tag:*', build.DAY));
    const { status, json } = await fix();
    expect([status, json.outcome, changes()]).toEqual([1, 'needs-person', ['ec2:DeleteNetworkInterface']]);
    expect(json.blockers).toContainEqual(expect.objectContaining({ kind: 'unknown', id: 'tag:GetResources' }));
  });

  test('that does not end lasts until the timeout, and the steps are still reported', async () => {
    const { leak } = failed();
    afterFirstStep(() => dropConnections('*', build.DAY));
    const { status, json } = await fix('--timeout', '120');
    expect([status, json]).toMatchObject([
      1,
      { outcome: 'timed-out', finished: false, steps: [{ id: leak, result: 'done' }] },
    ]);
  });
});

test.each([
  ['*', 'ExpiredToken'],
  ['ec2:*', 'RequestExpired'],
])('credentials that expire for %s end the run, with the steps so far', async (actions, code) => {
  const { leak } = failed();
  afterFirstStep(() => cli.aws.fail(actions, { error: () => new AwsError(code, 'The token has expired.', 400) }));
  const { status, json, err } = await fix();
  expect([status, json]).toMatchObject([
    2,
    {
      error: expect.stringContaining('credentials have expired'),
      finished: false,
      steps: [{ id: leak, result: 'done' }],
    },
  ]);
  expect(err).toContain('unstuck: The AWS credentials have expired');
});

test('a signal ends the JSON with the steps so far, and no change follows', async () => {
  const { leak } = failed();
  let interrupt;
  cli.aws.before(
    ({ operation }) => void (operation === 'DescribeStacks' && changes().length > 0 && interrupt('SIGTERM')),
  );
  const { out } = await cli.run(['fix', 'demo', '--yes', '--json'], {
    beforeSignal: (listener) => (interrupt = listener),
  });
  expect(changes()).toEqual(['ec2:DeleteNetworkInterface']);
  expect(JSON.parse(out)).toMatchObject({ error: 'Interrupted by SIGTERM.', finished: false, steps: [{ id: leak }] });
});

test.each([
  [new AwsError('ExpiredToken', 'The token has expired.', 400), /credentials have expired/],
  [new AwsError('AccessDenied', 'No.', 403), /The permission .* is missing/],
])('a scan that can read nothing says why in its JSON (%#)', async (fault, error) => {
  cli.aws.fail('*', { error: () => fault });
  const { status, out } = await cli.run(['scan', '--json']);
  expect([status, JSON.parse(out)]).toMatchObject([2, { finished: false, error: expect.stringMatching(error) }]);
});

test('an endpoint that hangs does not outlast --timeout', async () => {
  const { leak } = failed();
  afterFirstStep(() =>
    cli.aws.before(({ operation }) => {
      // The call that hangs begins a moment before the deadline, so that the test need not wait.
      if (operation === 'DescribeStacks') cli.aws.clock.advance(54.8 * SECOND);
      else return new Promise(() => {});
    }),
  );
  const { status, json, err } = await fix('--timeout', '60');
  expect([status, json]).toMatchObject([1, { outcome: 'timed-out', steps: [{ id: leak }] }]);
  expect(err).toMatch(/The time ran out\. Not read: .*cloudformation:ListStackResources/);
});

describe('credentials that may only read', () => {
  test.each([
    ['leaked interfaces', (account) => failWithLeaks(account, 24), 'ec2:DeleteNetworkInterface'],
    ['inline policies', (account) => failWithRoles(account, 6), 'iam:DeleteRolePolicy'],
  ])('are denied once for many %s, and are told what the plan needs', async (_what, fail, action) => {
    fail(cli.account);
    cli.aws.deny('*:Delete*');
    const { status, json, err, removed } = await fix();
    expect([status, removed, changes()]).toEqual([1, [], [action]]);
    expect(json.permissions).toEqual({ denied: [action], needed: ['cloudformation:DeleteStack', action] });
    expect(err).toContain(`AWS denied ${action}. The plan needs cloudformation:DeleteStack and ${action}.`);
  });

  test('are denied once while emptying a bucket', async () => {
    const stack = build.addStack(cli.account);
    build.addBucket(cli.account, { stack, items: build.objectVersions(30) });
    stack.deleteAndWait();
    cli.aws.maxPageSize = 5;
    cli.aws.deny('s3:Delete*');
    const { status, json } = await fix('--destroy-data');
    expect([status, changes(), json.permissions.denied]).toEqual([1, ['s3:DeleteObjects'], ['s3:DeleteObjectVersion']]);
  });

  test('still take the steps whose actions are allowed', async () => {
    const { stack, network, group, leak } = stackWithLeak(cli.account);
    const rule = build.addRule(network, build.addGroup(network), { from: build.addGroup(network, { stack }) });
    build.addLeakedLambdaInterface(network, { groups: [group] });
    stack.deleteAndWait();
    cli.aws.deny('ec2:DeleteNetworkInterface');
    const { removed } = await fix();
    expect([removed, cli.account.exists(leak)]).toEqual([[rule], true]);
    expect(changes().sort()).toEqual(['ec2:DeleteNetworkInterface', 'ec2:RevokeSecurityGroupIngress']);
  });
});

test.each([
  [['diagnose', 'missing'], /There is no stack missing/],
  [['fix', 'demo', '--destroy-data'], /--destroy-data needs --yes/],
  [['fix', 'demo', '--timeout', 'soon'], /Give a number of seconds/],
  [['fix'], /Give a target/],
  [['history'], /./],
  [['scan', '--region', 'moon'], /is not a region/],
])('%j with --json ends with one object', async (words, error) => {
  const { status, out } = await cli.run([...words, '--json']);
  expect([status, JSON.parse(out)]).toEqual([
    2,
    { blockers: [], finished: false, error: expect.stringMatching(error) },
  ]);
});
