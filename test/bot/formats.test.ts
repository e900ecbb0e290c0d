// The files in formats/ are what released versions wrote. Add one for each new format, and never edit an old one.
import { readFileSync } from 'node:fs';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import { expect, it } from '@jest/globals';
import { buttonIn } from '../../bot/incident/ports/wake-up.ts';
import { messageIn } from '../../bot/handlers/queue-messages.ts';
import { pack } from '../../bot/store/items.ts';
import { findButton, textOf } from '../stand-in/index.ts';
import { isGone, stackWithRule, useWorld } from './world.ts';

const world = useWorld();
const format1 = JSON.parse(readFileSync(new URL('formats/1.json', import.meta.url), 'utf8'));

/** A fixture holds each body unpacked, so that it can be read. */
async function restore(items) {
  const table = DynamoDBDocument.from(new DynamoDBClient(world.account.clientConfig));
  for (const { body, inbox, ...item } of items) {
    const signals = inbox && { inbox: new Set(inbox.map((signal) => JSON.stringify(signal))) };
    await table.put({ TableName: 'unstuck', Item: { ...item, body: pack(body), ...signals } });
  }
  table.destroy();
}

it.each(format1.queued)('reads a queued $type of format 1', ({ format, ...wakeUp }) => {
  const by = wakeUp.by && { ...wakeUp.by, teamId: undefined };
  expect(messageIn(JSON.stringify({ format, ...wakeUp }), world.account)).toEqual({ ...wakeUp, by });
});

it.each(Object.entries(format1.buttons))('reads the button value %s', (value, button) => {
  expect(buttonIn(value)).toEqual(button);
});

it('carries on an incident of format 1, with its inbox and the step that it had yet to announce', async () => {
  const { stack } = stackWithRule(world.account);
  stack.deleteAndWait();
  const bot = await world.deploy();
  bot.hearsEvents = false;
  await bot.store.claimSweep(0);
  // The fixture's times are moved to today, and its stack is the one just built.
  const times = (_key, value) => (value === format1.now ? world.aws.clock.now() : value);
  await restore(JSON.parse(JSON.stringify(format1.items).replaceAll(format1.stack, stack.id), times));

  await bot.run(1);
  expect(textOf(world.message)).toContain('Delete Lambda interface eni-0a1b2c3d4e5f60718');
  expect(world.thread).toEqual([expect.stringContaining('eni-0a1b2c3d4e5f60718')]);
  await bot.click(findButton(world.message, 'primary'));
  await bot.runUntil(isGone(stack));
});

it('leaves an incident of a later format untouched, and says so', async () => {
  const bot = await world.deploy();
  await restore([{ ...format1.items[0], format: 3 }]);
  await bot.run(1);
  expect(bot.logs).toContainEqual(expect.objectContaining({ cause: expect.stringContaining('a later release') }));
  expect(world.slack.calls).toEqual([]);
});
