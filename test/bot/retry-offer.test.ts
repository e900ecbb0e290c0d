// Rule 12 in Slack: what an offer to retry says, and what its button covers.
import { describe, expect, it } from '@jest/globals';
import {
  addAccountTable,
  addBucket,
  addCluster,
  addCustomResource,
  addGroup,
  addInstance,
  addLambdaInterface,
  addLeakedLambdaInterface,
  addNetwork,
  addStack,
  DAY,
  findButton,
  HOUR,
  MINUTE,
  objectVersions,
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

describe('an approved retry that is waiting for Lambda', () => {
  async function approved(addData) {
    const bot = await world.deploy();
    const stack = addStack(world.account, 'shop');
    const network = addNetwork(world.account, { subnets: 1 });
    const group = addGroup(network, { stack, dependsOn: [addData(stack)] });
    const draining = addLambdaInterface(network, { groups: [group], releaseAfter: 5 * HOUR });
    stack.deleteAndWait();
    await bot.settle();
    await bot.click(findButton(world.message, 'primary'));
    const release = async (...others: string[]) => {
      [draining, ...others].forEach((id) => world.account.remove(id));
      await bot.run(HOUR, { step: 15 * MINUTE });
      return world.changes;
    };
    return { bot, network, group, release };
  }
  const table = (stack) => addAccountTable(world.account, { stack });

  it('goes ahead once Lambda has let go', async () => {
    const { release } = await approved(table);
    expect(await release()).toEqual(['cloudformation:DeleteStack']);
  });

  it('needs a new click if something alive has held the stack since', async () => {
    const { bot, network, group, release } = await approved(table);
    const instance = addInstance(network, { groups: [group] });
    await bot.run(10 * MINUTE, { step: 10 * MINUTE });

    expect(await release(instance)).toEqual([]);
    await bot.click(findButton(world.message, 'primary'));
    expect(world.changes).toEqual(['cloudformation:DeleteStack']);
  });

  it('needs a new click if somebody has chosen to keep a blocker since', async () => {
    const { bot, network, group, release } = await approved(table);
    await bot.store.pause('U0APPROVER', 0);
    const leak = addLeakedLambdaInterface(network, { groups: [group] });
    await bot.run(10 * MINUTE, { step: 10 * MINUTE });
    await bot.click(findButton(world.message, /Keep/));
    await bot.store.resume(1);

    expect(await release(leak)).toEqual([]);
  });

  it('needs a new click if a bucket that the stack empties has filled up', async () => {
    let bucket;
    const { release } = await approved((stack) => {
      bucket = addBucket(world.account, { stack, name: 'uploads', items: objectVersions(1) });
      addCustomResource(stack, 'AutoDelete', {
        type: 'Custom::S3AutoDeleteObjects',
        properties: { BucketName: 'uploads' },
        dependsOn: ['uploads'],
        answers: () => true,
        delete: () => (bucket.data.items = []),
      });
      return 'AutoDelete';
    });
    bucket.data.items = objectVersions(300);

    expect([await release(), bucket.data.items.length]).toEqual([[], 300]);
  });
});

it('says, when it offers to empty the only data store, that the retry follows unasked', async () => {
  const bot = await world.deploy({ optIns: ['emptying'] });
  const stack = addStack(world.account, 'shop');
  addCluster(addNetwork(world.account), { stack, name: 'shop-eks' });
  addBucket(world.account, { stack, items: objectVersions(3), dependsOn: ['shop-eks'] });
  stack.deleteAndWait();
  await bot.settle();

  const [, emptying] = textOf(world.message).split('its own approval');
  expect(emptying).toMatch(/retries the delete.*EKS cluster shop-eks/s);
});
