// While the approvers' user group cannot be read, everybody gets a reply and nothing is loosened.
import { expect, it } from '@jest/globals';
import { buttonValue } from '../../bot/incident/ports/wake-up.ts';
import { addLeakedLambdaInterface, findButton, HOUR, MINUTE, textOf } from '../stand-in/index.ts';
import { stackWithRule, useWorld } from './world.ts';

const world = useWorld();
const CANNOT_CHECK = 'could not read the approvers’ user group';

async function offeredWithGroupUnreadable() {
  world.slack.groups.S0ONCALL = ['U0APPROVER'];
  const bot = await world.deploy({ approvers: ['S0ONCALL', 'U0LISTED'] });
  const built = stackWithRule(world.account);
  built.stack.deleteAndWait();
  await bot.settle();
  const mend = world.slack.fail('missing_scope', { method: 'usergroups.users.list' });
  return { bot, mend, ...built };
}

const later = (bot) => bot.run(HOUR, { step: 30 * MINUTE });

it.each(['primary', /Check/])(
  'refuses %s with a reply, raises the alarm, and does not honour it later',
  async (label) => {
    const { bot, mend } = await offeredWithGroupUnreadable();
    await bot.click(findButton(world.message, label));
    expect(bot.metrics.Failures).toBe(1);

    mend();
    await later(bot);
    expect(world.whispers).toEqual([expect.stringMatching(`${CANNOT_CHECK}.*Nothing has changed`)]);
    expect([world.changes, world.thread, bot.deadLetters.messages()]).toEqual([[], [], []]);
  },
);

it.each([
  [/Keep/, 'chose to keep'],
  [/Dismiss/, 'dismissed this'],
])('takes no step while %s is undecided, and then honours an approver’s', async (label, entry) => {
  const { bot, mend, rule } = await offeredWithGroupUnreadable();
  const approve = findButton(world.message, 'primary');
  await bot.click(findButton(world.message, label));
  await bot.click(approve, { user: 'U0LISTED' });
  await later(bot);
  expect(world.whispers).toEqual([expect.stringMatching(`${CANNOT_CHECK}.*Your click is saved`)]);
  expect(textOf(world.message)).toContain('until it has checked a click by @U0APPROVER');

  mend();
  await later(bot);
  expect([world.changes, world.account.exists(rule)]).toEqual([[], true]);
  expect(world.thread.at(-1)).toContain(entry);
});

it.each([/Keep/, /Dismiss/])('drops a stranger’s %s once the group can be read, and carries on', async (label) => {
  const { bot, mend, network, group } = await offeredWithGroupUnreadable();
  const leak = addLeakedLambdaInterface(network, { groups: [group] });
  await bot.click(findButton(world.message, label), { user: 'U0STRANGER' });
  expect(world.changes).toEqual([]);

  mend();
  await later(bot);
  expect(world.account.exists(leak)).toBe(false);
  expect(world.whispers.at(-1)).toMatch(/^U0STRANGER: You are not an approver/);
  expect(findButton(world.message, 'primary')).toBeDefined();
});

it('saves a "Keep this" even if no reply can be sent', async () => {
  const { bot, mend } = await offeredWithGroupUnreadable();
  const comeBack = world.slack.goDown();
  await bot.click(findButton(world.message, /Keep/));
  expect(bot.queue.messages()).toEqual([]);

  comeBack();
  mend();
  await later(bot);
  expect(world.thread).toEqual([expect.stringContaining('chose to keep')]);
});

it('pauses, but does not resume', async () => {
  const { bot } = await offeredWithGroupUnreadable();
  await bot.command('pause');
  await bot.command('resume');
  expect(await bot.store.isPaused()).toBe(true);
  expect(world.whispers).toEqual([
    expect.stringMatching(`${CANNOT_CHECK}.*paused all the same`),
    expect.stringMatching(`${CANNOT_CHECK}.*Nothing has changed`),
  ]);
});

it('says so in answer to the test button', async () => {
  const { bot } = await offeredWithGroupUnreadable();
  const value = buttonValue({ action: 'test', account: world.account.id });
  await bot.click({ action: { type: 'button', action_id: 'test', value }, message: { channel: world.slack.channel } });
  expect(world.whispers).toEqual([expect.stringMatching(`It works.*${CANNOT_CHECK}`)]);
});
