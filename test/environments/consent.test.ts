// What a person's answers allow, and what they do not.
import { describe, expect, test } from '@jest/globals';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { addEnvironment, deletesIn, isDeleteOf, onceBefore } from './build.ts';

const cli = useCommandLine();

test('a delete that was refused is not taken on the plan’s approval once its data has gone', async () => {
  const { app, data } = addEnvironment(cli.account);
  const bucket = build.addBucket(cli.account, { stack: data, name: 'inbox' });
  onceBefore(cli.aws, isDeleteOf(app), () => bucket.data.items.push(...build.objectVersions(1)));
  // The bucket's consumer takes the object while the question is open.
  const refuse = () => ((bucket.data.items = []), cli.aws.clock.advance(10_000), 'no');

  const { status } = await cli.runOnMany('delete pr-1-*', { answers: ['y', refuse] });
  expect([status, deletesIn(cli.aws)]).toEqual([1, ['pr-1-app']]);
});

test.each([
  ['no', 1, 5],
  ['destroy', 0, 0],
])('after the answer %s about a bucket, the retry that would empty it follows that', async (answer, exit, left) => {
  const stack = build.addStack(cli.account, 'pr-1-app');
  const bucket = build.addBucket(cli.account, { stack, name: 'uploads', items: build.objectVersions(5) });
  let works = false;
  build.addCustomResource(stack, 'AutoDelete', {
    type: 'Custom::S3AutoDeleteObjects',
    properties: { BucketName: 'uploads' },
    dependsOn: [bucket.id],
    refuses: 'Rate exceeded',
    answers: () => works,
    delete: () =>
      works
        ? (bucket.data.items = [])
        : build.refuse('Failed', 'Received response status [FAILED] from custom resource. Message returned: no'),
  });
  stack.deleteAndWait();
  works = true;

  const { status } = await cli.runOnMany('fix pr-1-*', { answers: ['y', answer] });
  expect([status, bucket.data.items.length]).toEqual([exit, left]);
});

describe('with the same names in two regions', () => {
  test.each([
    ['no', 'destroy'],
    ['destroy', 'no'],
  ])('each question names its region, and the answers %s and %s hold only there', async (first, second) => {
    const regions = ['eu-west-1', 'us-east-1'];
    const twins = regions.map((region) => {
      const account = cli.aws.account({ region });
      const stack = build.addStack(account, 'app');
      const { id } = build.addRepository(account, { stack, items: build.images(3) });
      stack.deleteAndWait();
      return { region, stack, exists: () => account.exists(id) };
    });

    const { err } = await cli.runOnMany(`fix ${twins.map(({ stack }) => stack.id).join(' ')}`, {
      answers: ['y', first, 'y', second],
    });
    const asked = [...new Set([...err.matchAll(/Plan for app in (\S+)/g)].map(([, region]) => region))];
    expect(asked.toSorted()).toEqual(regions);
    expect(twins.filter(({ exists }) => exists()).map(({ region }) => region)).toEqual([asked[first === 'no' ? 0 : 1]]);
  });
});
