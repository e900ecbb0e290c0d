// A retry deletes all that is left in the stack, so what it has not come to yet is checked too.
import { expect, test } from '@jest/globals';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { KEEP } from './site.ts';

const cli = useCommandLine();

/** Fails at a custom resource, before it has tried any of the others. */
function failEarly(stack) {
  build.addCustomResource(stack, 'Hook', { refuses: 'no', dependsOn: [...stack.resources.keys()] });
  stack.deleteAndWait();
}

test.each([
  [
    'role',
    (account, options) => build.addRole(account, options),
    (account) => (account.find(build.addRole(account)).data.CreateDate = account.clock.date()),
  ],
  [
    'repository that the stack would empty itself',
    (account, options) => build.addRepository(account, { properties: { EmptyOnDelete: true }, ...options }).id,
    (account) => build.addRepository(account, { items: build.images(3), age: 0 }),
  ],
])('a newer %s under the same name stays', async (_name, add, addAgain) => {
  const stack = build.addStack(cli.account);
  cli.account.remove(add(cli.account, { stack }));
  addAgain(cli.account);
  failEarly(stack);

  expect((await cli.diagnose(stack)).out).toContain('The stack’s delete would take it in place of the stack’s own.');
  expect(await cli.refuses(stack)).toBe(true);
});

test.each([
  ['a kept role', (stack) => build.addRole(cli.account, { stack, tags: KEEP })],
  ['a kept, empty zone', (stack) => build.addHostedZone(cli.account, { stack, tags: KEEP })],
  ['a protected cluster', (stack) => build.addCluster(build.addNetwork(stack), { stack, protected: true })],
])('%s holds the retry back, even if the tag index does not have it', async (_name, add) => {
  const stack = build.addStack(cli.account);
  add(stack);
  failEarly(stack);
  cli.aws.before((call) => call.operation === 'GetResources' && (call.input.TagFilters = [{ Key: 'not-indexed' }]));

  expect([(await cli.diagnose(stack)).retry, await cli.refuses(stack)]).toEqual(['manual', true]);
});

test.each(['!ImportValue ZoneId', '!GetAtt [Zone, Id]', '!Sub "${Zone}"', '"{{resolve:ssm:zone}}"'])(
  'another stack’s record stays when its template gives the zone as %s',
  async (zoneId) => {
    const stack = build.addStack(cli.account);
    build.addHostedZone(cli.account, { stack, records: [build.dnsRecord('www.example.com.')] });
    const shop = build.addStack(cli.account, 'shop');
    shop.add({ logicalId: 'Records', type: 'AWS::Route53::RecordSetGroup', physicalId: 'shop-Records-1' });
    shop.templateBody = `Resources:\n  Records:\n    Properties:\n      HostedZoneId: ${zoneId}\n      RecordSets: [{Name: www.example.com., Type: A}]\n`;
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).out).toContain('stack shop');
    expect(await cli.refuses(stack)).toBe(true);
  },
);

test('a live stack’s full bucket comes with no command that would empty it', async () => {
  const stack = build.addStack(cli.account);
  build.addBucket(cli.account, { stack, items: build.objectVersions(3) });

  const [{ tier, command }] = (await cli.diagnose(stack)).blockers;
  expect([tier, command]).toEqual(['manual', undefined]);
});

test('a vault whose recovery points only expire is not reported as emptied', async () => {
  const stack = build.addStack(cli.account);
  const vault = build.addBackupVault(cli.account, { stack, points: 1 });
  stack.deleteAndWait();
  cli.aws.after(({ operation }) => operation === 'DeleteRecoveryPoint' && (vault.data.items[0].Status = 'EXPIRED'));

  expect((await cli.fix(stack, '--yes', '--destroy-data')).err).toMatch(/Failed: Empty backup vault.*as expired/);
});
