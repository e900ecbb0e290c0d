import { beforeEach, describe, expect, test } from '@jest/globals';
import {
  addBackupVault,
  addHostedZone,
  addRepository,
  addStack,
  addTableBucket,
  addVectorBucket,
  addWorkgroup,
  DAY,
  declareItems,
  dnsRecord,
  images,
} from '../stand-in/index.ts';
import { approveEverything, expectNothingChanges, pass } from './approving.ts';
import { aws, examine, failToDelete } from './naming.ts';

let account, stack;
beforeEach(() => {
  account = aws.freshAccount();
  stack = addStack(account);
});

const contentsOnceFailed = async () =>
  (await failToDelete(stack)).blockers.filter(({ kind }) => kind.endsWith('-contents'));

const CONTAINERS = [
  ['a repository', addRepository, () => ({ items: images(230) }), '230 images (11.5 GB)'],
  ['a table bucket', addTableBucket, () => ({ tables: ['a.x', 'a.y', 'b.x'] }), '3 tables and 2 namespaces'],
  ['a vector bucket', addVectorBucket, () => ({ indexes: ['docs', 'faces', 'mail'] }), '3 vector indexes'],
  ['a backup vault', addBackupVault, () => ({ points: 5 }), '5 recovery points (40 GB)'],
  [
    'a workgroup',
    addWorkgroup,
    () => ({ items: [{ saved: 'a' }, { saved: 'b' }, { run: 'c' }] }),
    '2 saved queries and 1 past query',
  ],
  [
    'a hosted zone',
    addHostedZone,
    () => ({ records: ['a', 'b', 'c'].map((host) => dnsRecord(`${host}.example.com.`)) }),
    '3 records',
  ],
];

describe.each(CONTAINERS)('%s', (_, add, contents, amount) => {
  test('is measured and emptied, and a look-alike is not', async () => {
    add(account, { stack, ...contents() });
    const other = add(account, { ...contents(), ...(add !== addHostedZone && { name: 'demo-other' }) });
    const before = structuredClone(other.data);
    if (add !== addRepository) aws.maxPageSize = 2;

    expect(await contentsOnceFailed()).toMatchObject([
      { tier: 'approval', step: { destroys: amount, optIn: 'emptying' } },
    ]);
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect(account.find(other.id).data).toEqual(before);
  });

  test('stays if it is tagged to', async () => {
    add(account, { stack, ...contents(), tags: { 'unstuck:keep': 'yes' } });
    expect(await contentsOnceFailed()).toMatchObject([
      { tier: 'manual', evidence: expect.arrayContaining([expect.stringContaining('unstuck:keep')]) },
    ]);
    await expectNothingChanges(stack);
  });

  test('stays if its tags cannot be read', async () => {
    add(account, { stack, ...contents() });
    for (const call of ['*:ListTags*', 'tag:GetResources']) aws.deny(call);
    expect(await contentsOnceFailed()).toMatchObject([
      { tier: 'manual', unknown: expect.stringContaining('is missing') },
    ]);
    await expectNothingChanges(stack);
  });

  test('is no blocker when it is empty, or gone', async () => {
    const { id } = add(account, { stack });
    expect((await examine(stack)).blockers).toEqual([]);
    account.remove(id);
    expect((await examine(stack)).blockers).toEqual([]);
  });
});

test.each(CONTAINERS.slice(0, -1))(
  '%s that somebody made again under the same name stays',
  async (_, add, contents) => {
    account.remove(add(account, { stack }).id);
    add(account, { ...contents(), age: DAY });
    expect(await contentsOnceFailed()).toMatchObject([
      { tier: 'manual', evidence: expect.arrayContaining([expect.stringContaining('newer than the stack’s record')]) },
    ]);
    await expectNothingChanges(stack);
  },
);

test('what CloudFormation empties itself is no blocker', async () => {
  addRepository(account, { stack, items: images(3), properties: { EmptyOnDelete: true } });
  addWorkgroup(account, { stack, items: [{ saved: 'a' }], properties: { RecursiveDeleteOption: 'true' } });
  expect((await examine(stack)).blockers).toEqual([]);
});

test('a multi-platform index goes before its images, and archived images go too', async () => {
  const index = {
    imageDigest: 'sha256:index',
    imageManifestMediaType: 'application/vnd.oci.image.index.v1+json',
    refersTo: ['sha256:0'],
  };
  addRepository(account, {
    stack,
    items: [...images(2), index, { imageDigest: 'sha256:old', imageStatus: 'ARCHIVED' }],
  });
  stack.deleteAndWait();
  expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
});

describe('a backup vault', () => {
  test.each([
    ['vault lock', { Locked: true }],
    ['Legal hold audit-1', { legalHold: 'audit-1' }],
  ])('stays under a %s', async (reason, data) => {
    addBackupVault(account, { stack, points: 2, data });
    expect((await failToDelete(stack)).said('demo-vault')).toContain(reason);
    await expectNothingChanges(stack);
  });

  test('is waited for while its recovery points go, whatever holds another vault', async () => {
    addBackupVault(account, { stack, points: 2 });
    addBackupVault(account, { name: 'evidence', points: 1, data: { legalHold: 'audit-1' } });
    stack.deleteAndWait();
    await pass(stack);
    expect((await examine(stack)).tiers).toEqual({ 'demo-vault': 'wait' });
  });
});

describe('a workgroup', () => {
  test('is offered when only its failure shows that it holds something', async () => {
    addWorkgroup(account, { stack, items: [{ notebook: 'n' }] });
    expect((await failToDelete(stack)).said('demo-queries')).toContain('prepared statement or notebook');
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
  });

  test.each([
    [
      'another stack’s saved query',
      () => ({ stack: addStack(account, 'reports'), type: 'AWS::Athena::NamedQuery', physicalId: 'a' }),
    ],
    [
      'another stack’s statement',
      () => ({
        stack: addStack(account, 'reports'),
        type: 'AWS::Athena::PreparedStatement',
        physicalId: 's|demo-queries',
      }),
    ],
    [
      'a retained statement',
      () => ({ stack, retain: true, type: 'AWS::Athena::PreparedStatement', physicalId: 's|demo-queries' }),
    ],
  ])('stays while it holds %s', async (_, resource) => {
    const group = addWorkgroup(account, { stack, items: [{ saved: 'a' }, { saved: 'b' }] });
    declareItems(group, ({ saved }) => saved === 'a', resource());
    stack.deleteAndWait();
    await expectNothingChanges(stack);
  });
});

describe('tables and indexes', () => {
  test('that the stack retains keep their bucket as it is', async () => {
    const bucket = addVectorBucket(account, { stack, indexes: ['docs', 'scratch'] });
    const kept = { stack, retain: true, type: 'AWS::S3Vectors::Index', physicalId: `${bucket.id}/index/docs` };
    declareItems(bucket, ({ indexName }) => indexName === 'docs', kept);
    expect((await failToDelete(stack)).tiers).toEqual({ docs: 'manual', 'demo-vectors': 'manual' });
    await expectNothingChanges(stack);
  });

  test('that appear after the diagnosis are not deleted', async () => {
    const bucket = addVectorBucket(account, { stack, indexes: ['docs'] });
    stack.deleteAndWait();
    const late = { indexName: 'late', indexArn: `${bucket.id}/index/late` };
    await pass(stack, { meanwhile: () => bucket.data.items.push(late) });
    expect(bucket.data.items).toEqual([late]);
  });

  test('in the stack’s namespace go, and the rest of a shared bucket stays', async () => {
    const { id: tableBucketARN, data } = addTableBucket(account, { tables: ['ours.x', 'theirs.x'] });
    stack.add({
      logicalId: 'Namespace',
      type: 'AWS::S3Tables::Namespace',
      physicalId: `${tableBucketARN}|ours`,
      delete: (call) => call('s3tables', 'DeleteNamespace', { tableBucketARN, namespace: 'ours' }),
      gone: () => !data.items.some(({ namespace }) => namespace[0] === 'ours'),
    });
    expect((await failToDelete(stack)).tiers).toEqual({ ours: 'approval' });
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect(data.items.map(({ namespace }) => namespace[0])).toEqual(['theirs', 'theirs']);
  });
});

describe('a hosted zone', () => {
  const declareRecord = (zone, Name, Type, options) =>
    declareItems(zone, (set) => set.Name === Name.replace('*', '\\052') && set.Type === Type, {
      type: 'AWS::Route53::RecordSet',
      physicalId: Name.slice(0, -1),
      properties: { HostedZoneId: zone.data.Id, Name, Type },
      ...options,
    });

  test('loses thousands of records and a delegation, but never its own SOA and NS', async () => {
    const many = Array.from({ length: 1200 }, (_, n) => dnsRecord(`${n}.example.com.`, 'TXT', 'x'.repeat(60)));
    const zone = addHostedZone(account, {
      stack,
      records: [...many, dnsRecord('dev.example.com.', 'NS'), dnsRecord('example.com.')],
    });
    stack.deleteAndWait();
    await pass(stack);
    expect(zone.data.items.map(({ Type }) => Type)).toEqual(['NS', 'SOA']);
  });

  test('is not held by the stack’s own records, but by one of another type beside them', async () => {
    const zone = addHostedZone(account, { stack, records: [dnsRecord('\\052.example.com.')] });
    declareRecord(zone, '*.example.com.', 'A', { stack });
    expect((await examine(stack)).blockers).toEqual([]);
    zone.data.items.push(dnsRecord('\\052.example.com.', 'TXT'));
    expect((await examine(stack)).blockers[0].evidence).toContain('They are *.example.com (TXT).');
  });

  test.each([
    ['the stack retains one', 'retains', () => ({ stack, retain: true })],
    ['another stack owns one', 'stack shop', () => ({ stack: addStack(account, 'shop') })],
    [
      'another stack’s group has one',
      'stack shop',
      () => ({
        stack: addStack(account, 'shop'),
        type: 'AWS::Route53::RecordSetGroup',
        physicalId: 'shop-Records-1A2B',
        properties: {
          HostedZoneName: 'example.com.',
          RecordSets: [{ Name: { 'Fn::Sub': 'WWW.${Domain}' }, Type: 'A' }],
        },
      }),
    ],
  ])('keeps all its records while %s', async (_, reason, owner) => {
    const zone = addHostedZone(account, {
      stack,
      records: [dnsRecord('www.example.com.'), dnsRecord('old.example.com.')],
    });
    declareRecord(zone, 'www.example.com.', 'A', owner());
    expect((await failToDelete(stack)).said('www.example.com')).toContain(reason);
    await expectNothingChanges(stack);
  });

  test('is not held by another stack’s record of the same name in another zone', async () => {
    const [, theirs] = [{ stack }, {}].map((options) =>
      addHostedZone(account, { ...options, records: [dnsRecord('www.example.com.')] }),
    );
    declareRecord(theirs, 'www.example.com.', 'A', { stack: addStack(account, 'shop') });
    stack.deleteAndWait();
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect(theirs.data.items).toHaveLength(3);
  });
});
