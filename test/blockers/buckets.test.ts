import { beforeEach, describe, expect, test } from '@jest/globals';
import { addBucket, addCustomResource, addStack, DAY, MINUTE, objectVersions } from '../stand-in/index.ts';
import { approvalOfAll, approveEverything, expectNothingChanges, pass, read } from './approving.ts';
import { aws, examine, failToDelete } from './naming.ts';

let account, stack;
beforeEach(() => {
  account = aws.freshAccount();
  stack = addStack(account);
});

const fullBucket = (amount = 20, options = {}) =>
  addBucket(account, { stack, items: objectVersions(amount), ...options });
const batchesSent = () => aws.calls.filter(({ operation }) => operation === 'DeleteObjects').length;

describe('a bucket that is not empty', () => {
  test('is emptied of versions, markers and uploads, and its neighbour is not', async () => {
    const odd = [
      { Key: ' a\r\nb\u0007 ', VersionId: 'odd', Size: 0 },
      { Key: 'gone', VersionId: 'm', marker: true },
    ];
    addBucket(account, { stack, items: [...objectVersions(19), ...odd], uploads: 2 });
    const neighbour = addBucket(account, { name: 'demo-logs-2', items: objectVersions(3) });

    const { named } = await failToDelete(stack);
    expect(named('demo-logs')).toMatchObject({
      tier: 'approval',
      step: { destroys: '20 object versions, 1 delete marker and 2 unfinished uploads (19 kB)' },
    });
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect(neighbour.data.items).toHaveLength(3);
  });

  test('is emptied when it is a directory bucket', async () => {
    const items = ['a', 'b/c', 'd'].map((Key) => ({ Key, Size: 1 }));
    addBucket(account, { stack, name: 'demo--euw1-az1--x-s3', items, uploads: 1 });
    aws.maxPageSize = 2;
    expect((await failToDelete(stack)).said('demo--euw1-az1--x-s3')).toContain('3 objects and 1 unfinished upload');
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
  });

  test('is counted only so far', async () => {
    fullBucket(7000);
    const { named } = await failToDelete(stack);
    expect(named('demo-logs').step.destroys).toBe('at least 5,000 object versions (5 MB), and possibly far more');
    // Five pages to count, and one small one to tell the retry whether the bucket is empty.
    expect(aws.calls.filter(({ operation }) => operation === 'ListObjectVersions')).toHaveLength(6);
  });

  test('is not emptied without an approval', async () => {
    fullBucket();
    stack.deleteAndWait();
    expect((await pass(stack, { approvals: [] })).taken).toEqual([]);
  });

  test('gets a command from a bot that has not opted in', async () => {
    fullBucket();
    stack.deleteAndWait();
    const { diagnosis } = await read(stack, { type: 'bot', mode: 'auto', optIns: ['iam'], ownStackIds: [] });
    expect(diagnosis.blockers[0]).toMatchObject({
      tier: 'manual',
      command: expect.stringContaining('delete-objects --bucket demo-logs'),
    });
  });
});

describe('emptying', () => {
  test('stops when time is up, and goes on under the same approval although listings end early', async () => {
    const bucket = fullBucket(150);
    aws.maxPageSize = 10;
    stack.deleteAndWait();

    const first = await pass(stack, { outOfTime: () => batchesSent() >= 6 });
    expect(first.taken).toMatchObject([{ result: 'unfinished' }]);
    expect(first.reports).toEqual([`Deleted ${150 - bucket.data.items.length} items.`]);
    expect(bucket.data.items.length).toBeGreaterThan(0);

    expect((await pass(stack, { approvals: first.approvals })).taken).toMatchObject([{ result: 'done' }]);
    expect(bucket.data.items).toEqual([]);
  });

  test('resumes after a failure', async () => {
    const bucket = fullBucket(50);
    aws.maxPageSize = 10;
    stack.deleteAndWait();
    aws.fail('s3:DeleteObjects', { every: 2, times: 1 });
    const { taken, approvals } = await pass(stack);
    expect(taken).toMatchObject([{ result: 'failed' }]);
    await pass(stack, { approvals });
    expect(bucket.data.items).toEqual([]);
  });

  test('fails when S3 answers 200 but keeps an object', async () => {
    fullBucket().data.items[3].denied = true;
    stack.deleteAndWait();
    expect((await pass(stack)).taken).toMatchObject([
      { result: 'failed', error: 'AWS refused to delete 1 item: Access Denied.' },
    ]);
  });

  test.each([
    ['a few more objects', objectVersions(30), 1],
    ['many more objects', objectVersions(400), 0],
    ['much larger objects', objectVersions(20, { Size: 1e9 }), 0],
  ])('under an approval for 20 small objects, with %s', async (_, items, steps) => {
    const bucket = fullBucket();
    stack.deleteAndWait();
    const approvals = [approvalOfAll(await read(stack))];
    bucket.data.items = items;
    expect((await pass(stack, { approvals })).taken).toHaveLength(steps);
  });

  test('refuses a bucket whose name has just passed to another account', async () => {
    const bucket = fullBucket();
    stack.deleteAndWait();
    const { taken } = await pass(stack, { meanwhile: () => (bucket.data.owner = '999999999999') });
    expect(taken).toMatchObject([{ result: 'failed' }]);
    expect(bucket.data.items).toHaveLength(20);
  });
});

describe('a bucket stays as it is', () => {
  test.each([
    ['Object Lock', { data: { objectLock: true } }],
    ['MFA delete', { data: { MFADelete: 'Enabled' } }],
    ['unstuck:keep', { tags: { 'unstuck:keep': '' } }],
  ])('with %s', async (reason, options) => {
    fullBucket(20, options);
    const { said, named } = await failToDelete(stack);
    expect(said('demo-logs')).toContain(reason);
    expect(named('demo-logs').command).toBeUndefined();
    await expectNothingChanges(stack);
  });

  test.each([
    ['s3:GetBucketTagging', 's3:GetBucketTagging'],
    ['s3:GetObjectLockConfiguration', 's3:GetBucketObjectLockConfiguration'],
  ])('when %s is denied', async (call, permission) => {
    fullBucket();
    aws.deny(call);
    expect((await failToDelete(stack)).said('demo-logs')).toContain(permission);
    await expectNothingChanges(stack);
  });

  test('in a stack that nobody is deleting', async () => {
    fullBucket();
    expect((await examine(stack)).tiers).toEqual({ 'demo-logs': 'manual' });
    await expectNothingChanges(stack);
  });

  test('when somebody made it under the name of the stack’s, days before the delete', async () => {
    account.remove(fullBucket().id);
    addBucket(account, { items: objectVersions(3), age: 2 * DAY });
    expect((await failToDelete(stack)).said('demo-logs')).toContain('newer than the stack’s record');
    await expectNothingChanges(stack);
  });

  test('when another stack has taken the name, and a retry would delete its empty bucket', async () => {
    const bucket = fullBucket();
    stack.deleteAndWait();
    account.remove(bucket.id);
    aws.clock.advance(MINUTE);
    addBucket(account, { stack: addStack(account, 'successor'), age: 0 });
    expect((await examine(stack)).said('demo-logs')).toContain('successor');
    await expectNothingChanges(stack);
  });
});

describe('the CDK’s autoDeleteObjects', () => {
  const autoDelete = (BucketName, more = {}) =>
    addCustomResource(stack, 'AutoDelete', {
      type: 'Custom::S3AutoDeleteObjects',
      properties: { BucketName },
      ...more,
    });

  test('makes only its own bucket no blocker', async () => {
    fullBucket(5, { logicalId: 'Logs' });
    fullBucket(5, { name: 'demo-uploads' });
    autoDelete({ Ref: 'Logs' });
    expect((await examine(stack)).tiers).toEqual({ 'demo-uploads': 'manual' });
  });

  test('no longer counts once it has failed', async () => {
    fullBucket(5, { logicalId: 'Logs' });
    autoDelete({ Ref: 'Logs' }, { refuses: 'Out of memory', dependsOn: ['Logs'] });
    expect((await failToDelete(stack)).tiers['demo-logs']).toBe('approval');
  });
});
