import { randomBytes } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { newIncident } from '../../bot/incident/state/incident.ts';
import { noteTry } from '../../bot/core/memory.ts';
import { addGroup, addRule, findButton, MINUTE, textOf } from '../stand-in/index.ts';
import { stackWithLeak, stackWithRule, useWorld } from './world.ts';

const world = useWorld();
/** Each stack takes about a second, so the full 200 are left to `STACKS=200`. */
const STACKS = Number(process.env.STACKS ?? 15);
const callsTo = (operation: string) => world.aws.calls.filter((call) => call.operation === operation).length;

it('gives one message for 1,000 events, and does not read the account for each', async () => {
  const bot = await world.deploy({ workers: 3 });
  bot.hearsEvents = false;
  stackWithRule(world.account).stack.deleteAndWait();
  world.aws.clock.advance(MINUTE);
  for (let copy = 0; copy < 1000; copy++) bot.putEvent(world.aws.events.at(-1));
  await bot.settle();

  expect(world.slack.posted).toHaveLength(1);
  expect(bot.queue.messages()).toEqual([]);
  expect(callsTo('ListStackResources')).toBeLessThan(20);
});

it(
  `finishes ${STACKS} stacks that fail at once with three workers, in five messages and a digest`,
  async () => {
    const bot = await world.deploy({ workers: 3 });
    bot.hearsEvents = false;
    const stacks = Array.from({ length: STACKS }, (_, index) => stackWithLeak(world.account, `preview-${index}`).stack);
    stacks.forEach((stack) => stack.delete());
    stacks.forEach((stack) => stack.wait());
    world.aws.events.filter(({ detail }) => detail['status-details']?.status === 'DELETE_FAILED').forEach(bot.putEvent);
    await bot.runUntil(() => world.slack.posted.length >= 6 + 2 * STACKS);
    await bot.run(2 * MINUTE);

    expect(stacks.filter(({ status }) => status !== 'DELETE_COMPLETE')).toEqual([]);
    expect(world.changes).toHaveLength(2 * STACKS);
    expect(world.slack.messages).toHaveLength(6);
    expect(world.slack.posted).toHaveLength(6 + 2 * STACKS);
    expect(textOf(world.slack.messages.at(-1))).toMatch(new RegExp(`${STACKS - 5} more deletes.*: ${STACKS - 5}`, 's'));
  },
  20 * MINUTE,
);

it('approves only the steps that fitted in the message, and then offers the next', async () => {
  const bot = await world.deploy();
  const { stack, network, group } = stackWithRule(world.account);
  const names = Array.from({ length: 70 }, (_, index) => `team-${index}-db`);
  const rules = names.map((name) => addRule(network, addGroup(network, { name }), { from: group }));
  stack.deleteAndWait();
  await bot.settle();
  const shown = textOf(world.message);
  await bot.click(findButton(world.message, 'primary'));

  const revoked = names.filter((_, index) => !world.account.exists(rules[index]));
  expect(revoked).toEqual(names.filter((name) => shown.includes(name)));
  expect(revoked.length).toBeGreaterThan(0);
  expect(revoked.length).toBeLessThan(names.length);
  expect(findButton(world.message, 'primary')).toBeDefined();
});

it('stores an incident that has tried 5,000 blockers, each with a companion', async () => {
  const { store } = await world.deploy();
  const id = (prefix: string) => `${prefix}-${randomBytes(9).toString('hex').slice(1)}`;
  const blockers = Array.from({ length: 5000 }, (_, index) => ({
    kind: `kind-${index % 5}`,
    key: `arn:aws:elasticloadbalancing:eu-west-1:111122223333:loadbalancer/app/${id('k8s')}`,
    step: { companions: [id('sg')] },
  }));
  const initial = newIncident('large', { type: 'resource', id: 'vpc-1', account: '1', region: 'r' }, 0);
  const tried = blockers.slice(0, 5).reduce((memory, blocker) => noteTry(memory, blocker, blockers), initial.memory);
  const incident = { ...initial, memory: { ...tried, companions: blockers.flatMap(({ step }) => step.companions) } };
  expect(JSON.stringify(incident).length).toBeGreaterThan(400 * 1024);

  await store.incidents.wake('large', { initial });
  await (await store.incidents.take('large', 0, 1)).release(incident);
  expect(await store.incidents.read('large')).toEqual(incident);
});

it('spends an idle minute on two reads of the table', async () => {
  const bot = await world.deploy();
  await bot.run(MINUTE);
  world.aws.calls.length = 0;
  await bot.run(MINUTE);
  expect(world.aws.calls.map(({ action }) => action).sort()).toEqual(['dynamodb:GetItem', 'dynamodb:Query']);
  expect([bot.logs, bot.metrics]).toEqual([[], {}]);
});
