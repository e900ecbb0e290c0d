// Nobody's "Keep this", "Dismiss" or pause may be lost.
import { describe, expect, it } from '@jest/globals';
import {
  addBucket,
  addGroup,
  addLeakedLambdaInterface,
  addNetwork,
  addStack,
  findButton,
  HOUR,
  MINUTE,
  objectVersions,
  SECOND,
  textOf,
} from '../stand-in/index.ts';
import { stackWithLeak, stackWithRule, useWorld } from './world.ts';

const world = useWorld();

/** The bot would delete the network interface unattended, and only a pause holds it back. */
async function aboutToDelete() {
  const bot = await world.deploy();
  await bot.store.pause('U0APPROVER', 0);
  const built = stackWithLeak(world.account);
  built.stack.deleteAndWait();
  await bot.settle();
  async function resume() {
    await bot.store.resume(1);
    await bot.run(HOUR, { step: 30 * MINUTE });
  }
  return { bot, ...built, resume, keep: findButton(world.message, /Keep/) };
}

function expectKept(leak: string) {
  expect([world.changes, world.account.exists(leak)]).toEqual([[], true]);
  expect(textOf(world.slack.messages.at(-1))).toContain('chose to keep');
}

/** Moves the network interface to another security group. Gives a function that moves it back. */
function moveAway({ network, leak }) {
  const { data } = world.account.find(leak);
  const { Groups } = data;
  data.Groups = [{ GroupId: addGroup(network, { name: 'other' }), GroupName: 'other' }];
  return () => void Object.assign(data, { Groups });
}

describe('"Keep this"', () => {
  it('is needed: without it, the network interface goes', async () => {
    const { leak, resume } = await aboutToDelete();
    await resume();
    expect(world.account.exists(leak)).toBe(false);
  });

  it('binds every incident that comes upon the same network interface', async () => {
    const bot = await world.deploy();
    const { stack, network, leak } = stackWithLeak(world.account);
    await bot.command(network.subnets[0]);
    await bot.click(findButton(world.message, /Keep/));
    stack.deleteAndWait();
    await bot.run(HOUR, { step: 30 * MINUTE });
    expectKept(leak);
  });

  it.each([
    ['the look-up that finds its blocker', 'ec2:DescribeNetworkInterfaces'],
    ['the whole diagnosis', 'cloudformation:ListStackResources'],
  ])('outlasts a failure of %s', async (_, action) => {
    const { bot, leak, keep, resume } = await aboutToDelete();
    const mend = world.aws.deny(action);
    await bot.click(keep);
    expect(world.whispers).toEqual([expect.stringContaining('Your choice is saved')]);

    mend();
    await resume();
    expectKept(leak);
    expect(world.thread).toEqual([expect.stringMatching(new RegExp(`U0APPROVER chose to keep .*${leak}`))]);
  });

  it('outlasts a blocker that is briefly not listed', async () => {
    const { bot, keep, resume, ...built } = await aboutToDelete();
    const moveBack = moveAway(built);
    await bot.click(keep);
    expect(textOf(world.message)).not.toContain(built.leak);

    moveBack();
    await resume();
    expectKept(built.leak);
  });

  it('counts for a blocker that appears between two steps of one pass', async () => {
    const { bot, keep, resume, ...built } = await aboutToDelete();
    const moveBack = moveAway(built);
    const other = addLeakedLambdaInterface(built.network, { groups: [built.group] });
    await bot.click(keep);
    world.aws.after(({ action }) => action === 'ec2:DeleteNetworkInterface' && moveBack());

    await resume();
    expect([built.leak, other].map(world.account.exists)).toEqual([true, false]);
  });

  it('counts on a closed incident, once another delete reopens it', async () => {
    const { bot, stack, leak, keep, resume } = await aboutToDelete();
    await bot.click(findButton(world.message, /Dismiss/));
    const mend = world.aws.deny('ec2:DescribeNetworkInterfaces');
    await bot.click(keep);
    mend();

    stack.deleteAndWait();
    await resume();
    expectKept(leak);
  });

  it('is recorded once, however often it is clicked', async () => {
    const { bot, keep } = await aboutToDelete();
    await bot.click(keep);
    await bot.click(keep);
    expect(world.thread).toHaveLength(1);
    expect(world.whispers).toEqual([expect.stringContaining('already keeping')]);
  });
});

describe('on a security group that a stack then deletes', () => {
  async function bareIncident(options = {}) {
    const bot = await world.deploy(options);
    const network = addNetwork(world.account);
    const group = addGroup(network);
    const leak = addLeakedLambdaInterface(network, { groups: [group] });
    const remove = (call) => call('ec2', 'DeleteSecurityGroup', { GroupId: group });
    expect(() => remove(world.account.call.bind(world.account))).toThrow('dependent');
    await bot.run(10 * MINUTE, { step: 10 * MINUTE });
    const [keep, dismiss] = [/Keep/, /Dismiss/].map((label) => findButton(world.message, label));
    function importIntoStack() {
      const stack = addStack(world.account);
      stack.add({ logicalId: 'Imported', type: 'AWS::EC2::SecurityGroup', physicalId: group, delete: remove });
      return stack;
    }
    return { bot, leak, keep, dismiss, importIntoStack };
  }

  it('"Keep this" binds the stack’s incident, though its own is closed and never hands over', async () => {
    const { bot, leak, keep, dismiss, importIntoStack } = await bareIncident();
    await bot.click(keep);
    await bot.click(dismiss);
    importIntoStack().deleteAndWait();
    await bot.settle();
    expectKept(leak);
  });

  it('"Keep this" that is clicked after the hand-over binds the stack’s incident', async () => {
    const { bot, leak, keep, importIntoStack } = await bareIncident();
    const stack = importIntoStack();
    await bot.run(HOUR, { step: 30 * MINUTE });
    await bot.click(keep);
    stack.deleteAndWait();
    await bot.settle();
    expectKept(leak);
  });

  it('"Keep this" from somebody who cannot be checked yet holds the stack’s steps', async () => {
    world.slack.groups.S0ONCALL = ['U0APPROVER'];
    const { bot, leak, keep, importIntoStack } = await bareIncident({ approvers: ['S0ONCALL'] });
    const mend = world.slack.fail('internal_error', { method: 'usergroups.users.list' });
    await bot.click(keep);
    importIntoStack().deleteAndWait();
    await bot.run(5 * MINUTE, { step: 5 * MINUTE });
    expect(world.changes).toEqual([]);

    mend();
    await bot.run(15 * MINUTE, { step: 5 * MINUTE });
    expectKept(leak);
  });

  it('"Dismiss" reaches the incident that has taken over', async () => {
    const { bot, leak, dismiss, importIntoStack } = await bareIncident();
    await bot.store.pause('U0APPROVER', 0);
    importIntoStack().deleteAndWait();
    await bot.settle();
    await bot.click(dismiss);
    await bot.store.resume(1);
    await bot.run(HOUR, { step: 30 * MINUTE });

    expect([world.changes, world.account.exists(leak)]).toEqual([[], true]);
    expect(textOf(world.slack.messages.at(-1))).toMatch(/demo.*Dismissed by/s);
    expect(world.whispers).toEqual([expect.stringContaining('your click went to that one')]);
  });
});

describe('"Dismiss"', () => {
  it('is not undone by an earlier delete that could only be read afterwards', async () => {
    const { bot, stack, leak, resume } = await aboutToDelete();
    const dismiss = findButton(world.message, /Dismiss/);
    const mend = world.aws.deny('cloudformation:ListStackResources');
    stack.deleteAndWait();
    await bot.click(dismiss);

    mend();
    world.aws.events.forEach(bot.putEvent);
    await resume();
    expect([world.changes, world.account.exists(leak)]).toEqual([[], true]);
    expect(textOf(world.message)).toContain('Dismissed by');
  });

  it('counts on an incident that has just stopped', async () => {
    const bot = await world.deploy();
    stackWithRule(world.account).stack.deleteAndWait();
    await bot.settle();
    const dismiss = findButton(world.message, /Dismiss/);
    await bot.run(25 * HOUR, { step: 25 * HOUR });
    await bot.click(dismiss);
    expect(textOf(world.message)).toContain('Dismissed by');
  });
});

it('stops an emptying when the pause switch cannot be read', async () => {
  const { aws, account } = world;
  const bot = await world.deploy({ optIns: ['emptying'] });
  const stack = addStack(account, 'demo');
  const bucket = addBucket(account, { stack, items: objectVersions(200) });
  stack.deleteAndWait();
  await bot.settle();
  aws.maxPageSize = 5;
  aws.after(({ operation }) => {
    if (operation !== 'DeleteObjects') return;
    aws.deny('dynamodb:GetItem');
    aws.clock.advance(3 * SECOND);
  });

  await bot.click(findButton(world.message, 'danger'));
  expect(bucket.data.items.length).toBeGreaterThan(100);
  expect(bucket.data.items.length).toBeLessThan(200);
});
