import { expect, it } from '@jest/globals';
import { useWorld } from '../bot/world.ts';
import { runUnstuck } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { MINUTE, textOf } from '../stand-in/index.ts';
import { addEnvironment, addSlowResource, areDeleted, deletesIn, setbacksOf } from './build.ts';

const world = useWorld();

it('deletes an environment while the bot hears every event, and neither starts a delete twice', async () => {
  const bot = await world.deploy();
  const { stacks, app, appGroup, network } = addEnvironment(world.account);
  build.addFunction(network, { stack: app, groups: [appGroup] });
  build.addLambdaInterface(network, { groups: [appGroup], releaseAfter: 5 * MINUTE, leaks: true });
  const neighbour = addEnvironment(world.account, 'pr-2');
  let isBotAtWork = false;
  world.aws.after(async ({ operation }) => {
    if (isBotAtWork || operation !== 'DescribeStacks') return;
    isBotAtWork = true;
    await bot.settle().finally(() => (isBotAtWork = false));
  });

  const { status } = await runUnstuck(world.account, ['delete', 'pr-1-*', '--yes', '--poll-interval', '60'], {
    parallel: true,
  });
  await bot.run(30 * MINUTE, { step: 10 * MINUTE });
  expect([status, areDeleted(stacks), setbacksOf(stacks)]).toEqual([0, true, 0]);
  expect([deletesIn(world.aws), world.account.exists(neighbour.leak)]).toEqual([
    ['pr-1-app', 'pr-1-data', 'pr-1-network'],
    true,
  ]);
});

it('has the bot finish the stack of an interrupted run, and start no other', async () => {
  const bot = await world.deploy();
  const { app, appGroup, network } = addEnvironment(world.account);
  addSlowResource(app, 5 * MINUTE, { dependsOn: [appGroup] });
  await runUnstuck(world.account, ['delete', 'pr-1-*', '--yes', '--timeout', '60'], { parallel: true });
  build.addLeakedLambdaInterface(network, { groups: [appGroup] });

  await bot.run(60 * MINUTE, { step: 5 * MINUTE });
  expect([app.status, deletesIn(world.aws)]).toEqual(['DELETE_COMPLETE', ['pr-1-app']]);
});

it('tells Slack that a delete was cancelled, who imports what, and how to delete them all', async () => {
  const bot = await world.deploy();
  const { base, app, data } = addEnvironment(world.account);
  world.account.tag(app.id, { Team: 'web' });
  base.deleteAndWait();
  await bot.run(10 * MINUTE, { step: 5 * MINUTE });

  const words = textOf(world.message);
  expect(words).toMatch(
    /^🔴 .*pr-1-network was not deleted: CloudFormation cancelled.*\n.*unstuck delete pr-1-app pr-1-data pr-1-network/,
  );
  expect(words).toMatch(/stack pr-1-app · needs a person · Team: web\n> It imports pr-1-vpc/);
  expect(words).not.toMatch(/✅|nobody is deleting/i);

  [app, data].forEach((stack) => stack.deleteAndWait());
  await bot.command(base.name);
  await bot.run(10 * MINUTE, { step: 5 * MINUTE });
  expect(world.slack.messages.map(textOf).filter((text) => /✅.*pr-1-network/.test(text))).toEqual([]);
});
