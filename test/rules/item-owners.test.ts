// Rule 5, where the doomed stack's records still have the physical id that another stack now uses.
import { expect, it } from '@jest/globals';
import { useWorld } from '../bot/world.ts';
import { runUnstuck } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';

const world = useWorld();

/** The stack deleted its index `docs`, and failed on the bucket. A live stack has made `docs` again. */
function indexMovedToLiveStack(strays) {
  const { account } = world;
  const stack = build.addStack(account);
  const indexes = ['docs', ...Array.from({ length: strays }, (_, n) => `scratch${n}`)];
  const bucket = build.addVectorBucket(account, { stack, indexes });
  const physicalId = `${bucket.id}/index/docs`;
  const declare = (owner) =>
    build.declareItems(bucket, ({ indexName }) => indexName === 'docs', {
      stack: owner,
      type: 'AWS::S3Vectors::Index',
      physicalId,
    });
  const names = () => bucket.data.items.map(({ indexName }) => indexName);
  declare(stack);
  expect([stack.deleteAndWait(), names().includes('docs')]).toEqual(['DELETE_FAILED', false]);
  const oldRecord = account.stackResources.get(physicalId);
  account.clock.advance(build.HOUR);
  bucket.data.items.push({ indexName: 'docs', indexArn: physicalId });
  for (let n = 0; n < 10; n++) build.addStack(account, `team-${n}`);
  declare(build.addStack(account, 'search'));
  return { names, nameOldStack: () => account.stackResources.set(physicalId, oldRecord) };
}

const fix = () => runUnstuck(world.account, ['fix', 'demo', '--yes', '--destroy-data', '--timeout', '1800']);

it('keeps a live stack’s index among 60 strays, though the doomed stack once had one of that name', async () => {
  const { names } = indexMovedToLiveStack(60);
  await fix();
  expect(names()).toContain('docs');
});

it('keeps a live stack’s index where CloudFormation names the doomed stack for its id', async () => {
  const { names, nameOldStack } = indexMovedToLiveStack(1);
  nameOldStack();
  await fix();
  expect(names()).toContain('docs');
});
