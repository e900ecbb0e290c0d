// The CDK's custom cluster has no stack tag, and its DeleteCluster call comes from a Lambda function.
import { expect, it } from '@jest/globals';
import {
  addCluster,
  addControllerBalancer,
  addNetwork,
  addStack,
  CDK_CLUSTER,
  deleteClusterAndWait,
  findButton,
  HOUR,
  MINUTE,
  textOf,
} from '../stand-in/index.ts';
import { useWorld } from './world.ts';

const world = useWorld();

const isDeleteCluster = ({ detail }) => detail.eventName === 'DeleteCluster';

/** Deletes a stack whose cluster leaves a load balancer in a shared VPC. No event has reached the bot yet. */
async function stackDeleted(settings = {}, stackOptions = {}) {
  const { account, aws } = world;
  const bot = await world.deploy({ mode: 'approve', ...settings });
  bot.hearsEvents = false;
  const stack = addStack(account, 'demo-eks', stackOptions);
  const network = addNetwork(account);
  const cluster = addCluster(network, { stack, name: 'apps', type: CDK_CLUSTER });
  const balancer = addControllerBalancer(network, { cluster });
  stack.deleteAndWait();
  expect(stack.status).toBe('DELETE_COMPLETE');
  const call = aws.events.find(isDeleteCluster);
  const arn = `arn:aws:sts::${account.id}:assumed-role/demo-eks-CreationRole/AWSCDK.EKSCluster.Delete.1b2c`;
  return {
    bot,
    network,
    balancer,
    stackEvents: aws.events.filter(({ source }) => source === 'aws.cloudformation'),
    clusterEvent: { ...call, detail: { ...call.detail, userIdentity: { type: 'AssumedRole', arn } } },
  };
}

it('goes to the incident of a stack that has gone, without listing stacks', async () => {
  const { bot, stackEvents, clusterEvent } = await stackDeleted();
  stackEvents.forEach(bot.putEvent);
  await bot.settle();
  world.aws.clock.advance(20 * MINUTE);
  bot.putEvent(clusterEvent);
  await bot.settle();

  expect(world.aws.calls.map(({ action }) => action)).not.toContain('cloudformation:ListStacks');
  expect((await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents).toHaveLength(1);
  await bot.run(HOUR, { step: 15 * MINUTE });
  expect(textOf(world.message)).toContain('demo-eks');
});

it('opens no second message if it overtakes all of the stack’s events', async () => {
  const { bot, balancer, stackEvents, clusterEvent } = await stackDeleted();
  bot.putEvent(clusterEvent);
  await bot.run(MINUTE);
  stackEvents.forEach(bot.putEvent);
  await bot.run(HOUR, { step: 15 * MINUTE });

  expect(textOf(world.message)).toContain('demo-eks');
  expect((await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents).toHaveLength(1);
  await bot.click(findButton(world.message, 'primary'));
  expect(world.account.exists(balancer.arn)).toBe(false);
});

it('gets an incident of its own if the stack’s events never come', async () => {
  const { bot, clusterEvent } = await stackDeleted();
  bot.putEvent(clusterEvent);
  await bot.run(10 * MINUTE, { step: 10 * MINUTE });
  expect(textOf(world.message)).toContain('Cluster apps');
});

it.each([[{ tags: { stage: 'prod' } }], [{ names: ['demo-*'] }]])(
  'is left alone if %j excludes its stack',
  async (exclude) => {
    const { bot, balancer, stackEvents, clusterEvent } = await stackDeleted(
      { mode: 'auto', exclude },
      { tags: exclude.tags },
    );
    stackEvents.forEach(bot.putEvent);
    await bot.settle();
    for (let index = 0; index < 30; index++) addStack(world.account, `preview-${index}`).deleteAndWait();
    bot.putEvent(clusterEvent);
    await bot.run(HOUR, { step: 5 * MINUTE });
    expect([world.account.exists(balancer.arn), world.slack.posted, world.changes]).toEqual([true, [], []]);
    expect((await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents).toEqual([]);
  },
);

it('of a later cluster with the same name is not the old stack’s', async () => {
  const { bot, stackEvents } = await stackDeleted();
  stackEvents.forEach(bot.putEvent);
  await bot.settle();
  await bot.click(findButton(world.message, /Dismiss/));
  world.aws.clock.advance(HOUR);

  bot.hearsEvents = true;
  const network = addNetwork(world.account);
  const namesake = addCluster(network, { name: 'apps', age: MINUTE });
  addControllerBalancer(network, { cluster: namesake, name: 'newer', age: 0 });
  deleteClusterAndWait(namesake);
  await bot.settle();
  expect(world.slack.messages.map(textOf)).toEqual([
    expect.stringContaining('Dismissed'),
    expect.stringContaining('Cluster apps'),
  ]);
});
