// CloudTrail is some minutes late, and allows two look-ups a second.
import { expect, it } from '@jest/globals';
import { addCustomResource, addStack, MINUTE, textOf } from '../stand-in/index.ts';
import { useWorld } from './world.ts';

const world = useWorld();

/** A delete that has a message at once, and then a pass each minute. Gives the minute of each look-up. */
async function lookUpsOver(minutes: number, { loggedAfter = Infinity } = {}) {
  const { account, aws } = world;
  const bot = await world.deploy();
  addCustomResource(addStack(account, 'demo'), 'Seeder');
  account.call('cloudformation', 'DeleteStack', { StackName: 'demo' }, aws.identities.person(account.id, 'dana'));
  const unlogged = account.eventHistory.splice(0);
  const start = aws.clock.now();
  const lookUps = [];
  aws.before(({ operation }) => operation === 'LookupEvents' && lookUps.push((aws.clock.now() - start) / MINUTE));
  for (let minute = 0; minute < minutes; minute++) {
    if (minute === loggedAfter) account.eventHistory.push(...unlogged);
    await bot.receive(world.slack.command('demo'));
    await bot.settle();
    aws.clock.advance(MINUTE);
  }
  return lookUps;
}

it('asks who requested a delete every three minutes, six times at most', async () => {
  expect(await lookUpsOver(20)).toEqual([0, 3, 6, 9, 12, 15]);
  expect(textOf(world.message)).not.toContain('requested by');
});

it('stops asking once it knows', async () => {
  expect(await lookUpsOver(11, { loggedAfter: 5 })).toEqual([0, 3, 6]);
  expect(textOf(world.message)).toContain('delete requested by dana');
});
