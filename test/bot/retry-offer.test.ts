// Rule 12 in Slack: what an offer to retry says, and what its button covers.
import { expect, it } from '@jest/globals';
import {
  addAccountTable,
  addGroup,
  addLeakedLambdaInterface,
  addNetwork,
  addStack,
  DAY,
  findButton,
  MINUTE,
  textOf,
} from '../stand-in/index.ts';
import { isGone, useWorld } from './world.ts';

const world = useWorld();
const exists = (id: string) => world.account.exists(id);

/** The delete fails in App, so CloudFormation does not come to Data. */
function stackWithData() {
  const root = addStack(world.account, 'shop');
  const data = root.nest('Data');
  const network = addNetwork(world.account, { subnets: 1 });
  const group = addGroup(network, { stack: root.nest('App', { dependsOn: ['Data'] }) });
  const leak = addLeakedLambdaInterface(network, { groups: [group] });
  return {
    stack: root,
    leak,
    addTable: () => addAccountTable(world.account, { stack: data, data: { ItemCount: 12 } }),
  };
}

it('names the table, and deletes it only after a click', async () => {
  const bot = await world.deploy();
  const { stack, leak, addTable } = stackWithData();
  const table = addTable();
  stack.deleteAndWait();
  await bot.run(30 * MINUTE, { step: 10 * MINUTE });

  expect(textOf(world.message)).toContain('The retry deletes DynamoDB table orders (12 items)');
  expect([exists(leak), exists(table)]).toEqual([false, true]);
  await bot.click(findButton(world.message, 'primary'));
  await bot.runUntil(isGone(stack));
  expect(exists(table)).toBe(false);
});

/** A retry that needs approval only because nobody asked for it lately. Release 0.1.0 stored every retry like this. */
async function offeredWithoutData() {
  const site = stackWithData();
  site.stack.deleteAndWait();
  world.account.remove(site.leak);
  world.aws.clock.advance(3 * DAY);
  const bot = await world.deploy();
  await bot.command('shop');
  const button = findButton(world.message, 'primary');
  const { offers } = await bot.store.incidents.read(button.value.split(':')[3]);
  expect(offers.ordinary.steps).toEqual({ [`retry ${site.stack.id}`]: [] });
  return { ...site, bot, button };
}

it('takes a button that names no data store for a retry that deletes none', async () => {
  const { bot, button, stack } = await offeredWithoutData();
  await bot.click(button);
  await bot.runUntil(isGone(stack));
  expect(world.changes).toEqual(['cloudformation:DeleteStack']);
});

it('asks again when such a button is clicked for a retry that deletes one', async () => {
  const { bot, button, addTable } = await offeredWithoutData();
  const table = addTable();
  await bot.click(button);
  await bot.run(30 * MINUTE, { step: 10 * MINUTE });

  expect([world.changes, exists(table)]).toEqual([[], true]);
  expect(textOf(world.slack.messages.at(-1))).toContain('DynamoDB table orders (12 items)');
});

it('says what it could not check before anything else', async () => {
  const bot = await world.deploy();
  const { stack, leak } = stackWithData();
  world.aws.deny('tag:GetResources');
  stack.deleteAndWait();
  await bot.run(30 * MINUTE, { step: 10 * MINUTE });

  expect(world.message.blocks[0].text.text).toMatch(/^Not checked: the permission tag:GetResources is missing\./);
  expect([world.changes, exists(leak)]).toEqual([['ec2:DeleteNetworkInterface'], false]);
});
