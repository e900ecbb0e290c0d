// The files in formats/ are what released versions wrote. Add one for each new format, and never edit an old one.
import { readFileSync } from 'node:fs';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import { describe, expect, it } from '@jest/globals';
import { buttonIn } from '../../bot/incident/ports/wake-up.ts';
import { messageIn } from '../../bot/handlers/queue-messages.ts';
import { pack } from '../../bot/store/items.ts';
import { addGroup, addNetwork, addRule, addStack, findButton, MINUTE, textOf } from '../stand-in/index.ts';
import { isGone, stackWithRule, useWorld } from './world.ts';

const world = useWorld();
const fixture = (name: string) => JSON.parse(readFileSync(new URL(`formats/${name}.json`, import.meta.url), 'utf8'));
const format1 = fixture('1');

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

describe.each(['1-posted', '2'])('the posted buttons of fixture %s', (name) => {
  const posted = fixture(name);

  /** The account, the table and the message as the fixture's writer left them. */
  async function upgraded() {
    const { account, aws, slack } = world;
    const withId = (id: string, build: () => string) => {
      account.newId = () => {
        delete account.newId;
        return id;
      };
      return build();
    };
    const stack = addStack(account, 'demo');
    const network = addNetwork(account, { subnets: 1 });
    const group = withId(posted.group, () => addGroup(network, { stack, name: 'AppGroup' }));
    const database = withId(posted.database, () => addGroup(network, { name: 'shared-db' }));
    withId(posted.rule, () => addRule(network, database, { from: group, port: 5432 }));
    stack.deleteAndWait();
    const bot = await world.deploy();
    bot.hearsEvents = false;
    await bot.store.claimSweep(0);

    const shift = aws.clock.now() - posted.now;
    const times = (_key, value) => (typeof value === 'number' && value > 1e12 ? value + shift : value);
    await restore(JSON.parse(JSON.stringify(posted.items).replaceAll(posted.stack, stack.id), times));
    slack.posted.push({ ...posted.message, text: 'As it was posted', earlier: [] });
    const click = (action: string) =>
      bot.click({
        action: { type: 'button', action_id: action, value: posted.buttons[action] },
        message: world.message,
      });
    return { bot, stack, click };
  }

  it('approve, as the first thing after the upgrade', async () => {
    const { bot, stack, click } = await upgraded();
    await click('approve');
    await bot.runUntil(isGone(stack));
    expect(world.whispers).toEqual([]);
    expect(textOf(world.message)).toContain('Delete Lambda interface');
  });

  it('are the same once the message has been written again', async () => {
    const { bot, click } = await upgraded();
    await bot.run(5 * MINUTE, { step: 5 * MINUTE });
    const values = ['primary', /Keep/, /Check/, /Dismiss/].map((label) => findButton(world.message, label).value);
    expect(values).toEqual(['approve', 'keep', 'check', 'dismiss'].map((action) => posted.buttons[action]));

    await click('approve');
    expect(world.account.exists(posted.rule)).toBe(false);
  });

  it('keep', async () => {
    const { click } = await upgraded();
    await click('keep');
    await click('approve');
    expect(world.thread).toEqual([expect.stringContaining('chose to keep')]);
    expect([world.changes, world.account.exists(posted.rule)]).toEqual([[], true]);
  });
});

it('reads a "Keep this" of format 2, in its own region only', async () => {
  const { store } = await world.deploy();
  const { keep } = fixture('2');
  await restore([keep]);
  const keepsIn = (region: string) => store.sharedKeeps({ account: '111122223333', region });
  expect([await keepsIn('eu-west-1'), await keepsIn('us-east-1')]).toEqual([[keep.body], []]);
});

describe('the migration from format 1', () => {
  const [state, record] = format1.items;
  const { id } = state.body;

  async function storeWith(...items) {
    const { store } = await world.deploy();
    await restore(items);
    return store;
  }

  it('renames an incident’s fields, and changes no value', async () => {
    const { concern, setbacks, rounds, noticed, ...unchanged } = state.body;
    const renamed = {
      concern: { asked: true, cancelled: true, backlog: true, heard: true, refused: ['sg-1'] },
      setbacks: { 'group-rule sgr-1': { at: 5, error: 'Denied.' } },
      rounds: { ordinary: 2, destructive: 1 },
      quietUntil: 7,
      noticed: true,
      singledOut: true,
    };
    const store = await storeWith({ ...state, body: { ...unchanged, ...renamed } });

    expect(await store.incidents.read(id)).toEqual({
      ...unchanged,
      triggers: { asked: true, cancelled: true, backlog: true, eventReceived: true, blockedResources: ['sg-1'] },
      incompleteSteps: renamed.setbacks,
      offerVersions: renamed.rounds,
      debounceUntil: 7,
      shouldNotify: true,
      bypassesDigest: true,
      pendingKeeps: [],
      handedOverFrom: [],
      indexedClusters: [],
    });
  });

  it.each([
    ['needs-person', true],
    ['stopped', true],
    ['dismissed', true],
    ['working', undefined],
    ['needs-approval', undefined],
    ['undiagnosed', undefined],
    ['finished', undefined],
  ])('gives an incident with the status %s wasHeld: %p', async (status, wasHeld) => {
    const store = await storeWith({ ...state, body: { ...state.body, status } });
    expect((await store.incidents.read(id)).memory).toEqual({ ...state.body.memory, wasHeld });
  });

  it('does not take an incident of format 2 for held', async () => {
    const stored = fixture('2').items.find(({ sk }) => sk === 'state');
    const store = await storeWith({ ...stored, body: { ...stored.body, status: 'dismissed' } });
    expect((await store.incidents.read(stored.body.id)).memory.wasHeld).toBeUndefined();
  });

  it('reads and removes old signals beside new ones, even once the incident is format 2', async () => {
    const violation = { resource: 'sg-1', byCloudFormation: true };
    const { format, ...click } = format1.queued[0];
    const store = await storeWith({ ...state, inbox: [{ type: 'refused', ...violation }, click] });
    const first = await store.incidents.take(id, 0, 1);
    await first.release(first.state, 0);
    await store.incidents.wake(id, { signal: { type: 'swept', backlog: false } });

    const lease = await store.incidents.take(id, 0, 1);
    expect(new Set(lease.signals)).toEqual(
      new Set([{ type: 'dependency-violation', ...violation }, click, { type: 'swept', backlog: false }]),
    );
    await lease.save(lease.state, lease.signals);
    expect(await lease.inbox()).toEqual([]);
  });

  it('renames a journal record’s step, and leaves a decision as it is', async () => {
    const { step, ...rest } = record.body;
    const decision = { ...rest, number: 2, entry: { type: 'dismissed', by: 'U0APPROVER', at: 1, subjectName: 'demo' } };
    const store = await storeWith(record, { ...record, sk: 'record#00000002', body: decision });

    const records = [];
    for await (const read of store.recordsAfter(id, 0)) records.push(read);
    const { deed, ...unchanged } = step;
    expect(records).toEqual([{ ...rest, step: { ...unchanged, completed: deed } }, decision]);
  });

  it('carries on a digest, with its lines', async () => {
    const bot = await world.deploy();
    const message = { channel: world.slack.channel, ts: '1.000001' };
    world.slack.posted.push({ ...message, text: 'As it was posted', earlier: [] });
    const digest = { pk: `digest#burst/${message.channel}/1`, format: 1 };
    const line = { incident: id, subject: state.body.subject, status: 'needs-person', heldBy: 'database orders' };
    await restore([
      {
        ...digest,
        sk: 'state',
        open: 'open',
        dueAt: 0,
        wakes: 1,
        body: { channel: message.channel, reason: 'burst', message },
      },
      { ...digest, sk: `line#${id}`, body: line },
    ]);

    await bot.run(1);
    expect(textOf(world.message)).toMatch(/demo.*held by database orders/s);
  });
});

it('leaves an incident of a later format untouched, and says so', async () => {
  const bot = await world.deploy();
  await restore([{ ...format1.items[0], format: 3 }]);
  await bot.run(1);
  expect(bot.logs).toContainEqual(expect.objectContaining({ cause: expect.stringContaining('a later release') }));
  expect(world.slack.calls).toEqual([]);
});
