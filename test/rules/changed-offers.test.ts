// Rule 10: an approval ends when the account no longer is as its offer showed.
import { describe, expect, test } from '@jest/globals';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';

const cli = useCommandLine();
const exists = (id) => cli.account.exists(id);

describe('an approval to empty', () => {
  test('a zone does not cover a record that was not shown', async () => {
    const stack = build.addStack(cli.account, 'shop');
    const zone = build.addHostedZone(cli.account, {
      stack,
      records: [build.dnsRecord('_acme.example.com.', 'CNAME', 'x.acm-validations.aws.')],
    });
    stack.deleteAndWait();
    const destroy = () => (zone.data.items.push(build.dnsRecord('www.example.com.')), 'destroy');
    const { err } = await cli.run(['fix', 'shop', '--poll-interval', '300'], { answers: ['y', destroy, 'n', 'n'] });
    expect(err).toContain('Type "destroy"');
    expect(zone.data.items.map(({ Name }) => Name)).toContain('www.example.com.');
  });

  test('a bucket that was idle for a year does not cover it once it is being written to again', async () => {
    const stack = build.addStack(cli.account, 'shop');
    const LastModified = cli.account.clock.date(-400 * build.DAY);
    const bucket = build.addBucket(cli.account, { stack, items: build.objectVersions(150, { LastModified }) });
    stack.deleteAndWait();
    const fresh = build
      .objectVersions(800, { LastModified: cli.account.clock.date() })
      .map((one, n) => ({ ...one, Key: `orders/${n}` }));
    const destroy = () => (bucket.data.items.push(...fresh), 'destroy');
    await cli.run(['fix', 'shop', '--poll-interval', '300'], { answers: ['y', destroy, 'n', 'n'] });
    expect(bucket.data.items.length).toBe(950);
  });
});

test('at the command line, an approved retry ends once something alive has held the stack', async () => {
  const stack = build.addStack(cli.account, 'shop');
  const network = build.addNetwork(cli.account, { subnets: 1 });
  const table = build.addAccountTable(cli.account, { stack });
  const group = build.addGroup(network, { stack, dependsOn: [table] });
  build.addLambdaInterface(network, { groups: [group], releaseAfter: 60 * build.MINUTE });
  stack.deleteAndWait();
  const { clock } = cli.aws;
  const yes = () => {
    clock.after(7 * build.MINUTE, () => {
      const instance = build.addInstance(network, { groups: [group] });
      clock.after(5 * build.MINUTE, () => cli.account.remove(instance));
    });
    return 'y';
  };
  await cli.run(['fix', 'shop', '--poll-interval', '300', '--timeout', '14400'], { answers: [yes, 'n'] });
  // A pass saw the instance.
  expect(cli.aws.calls.map(({ action }) => action)).toContain('ec2:DescribeInstances');
  expect(exists(table)).toBe(true);
});

test.each([
  [101, 5],
  [199, 5],
])('an approval to empty a zone of %i records does not cover %i more', async (shown, more) => {
  const records = (prefix, length) => Array.from({ length }, (_, n) => build.dnsRecord(`${prefix}${n}.example.com.`));
  const stack = build.addStack(cli.account, 'shop');
  const zone = build.addHostedZone(cli.account, { stack, records: records('old', shown) });
  stack.deleteAndWait();
  const destroy = () => (zone.data.items.push(...records('www', more)), 'destroy');
  await cli.run(['fix', 'shop', '--poll-interval', '300'], { answers: ['y', destroy, 'n', 'n'] });
  expect(zone.data.items.some(({ Name }) => Name === 'www0.example.com.')).toBe(true);
});

test('an approval to empty a zone does not cover a record that now points somewhere else', async () => {
  const stack = build.addStack(cli.account, 'shop');
  const zone = build.addHostedZone(cli.account, { stack, records: [build.dnsRecord('www.example.com.')] });
  stack.deleteAndWait();
  const destroy = () => ((zone.data.items[2] = build.dnsRecord('www.example.com.', 'A', '192.0.2.99')), 'destroy');
  await cli.run(['fix', 'shop', '--poll-interval', '300'], { answers: ['y', destroy, 'n', 'n'] });
  expect(zone.data.items.some(({ Name }) => Name === 'www.example.com.')).toBe(true);
});
