// What an incident must remember from a delete that only had cheap looks.
import { expect, it } from '@jest/globals';
import { addSlow } from '../scale/accounts.ts';
import * as build from '../stand-in/index.ts';
import { HOUR, MINUTE } from '../stand-in/index.ts';
import { useWorld } from './world.ts';

const world = useWorld();

/** Its delete is throttled once, after ten minutes in which a distribution goes. The rest of the stack comes after it. */
function deleteThatFailsOnce(stack) {
  let tries = 0;
  stack.add({
    logicalId: 'Alarm',
    type: 'AWS::CloudWatch::Alarm',
    physicalId: 'errors',
    dependsOn: [...stack.resources.keys()],
    delete() {
      if (tries++ === 0) throw new build.AwsError('Throttling', 'Rate exceeded', 400);
    },
  });
  addSlow(stack, 'AWS::CloudFront::Distribution', 10 * MINUTE, { dependsOn: ['Alarm'] });
  stack.delete();
}

it('remembers that a VPC has a function, once Lambda has taken its interface back', async () => {
  const { account } = world;
  const bot = await world.deploy();
  const stack = build.addStack(account);
  const network = build.addNetwork(stack);
  const groups = [build.addGroup(network, { stack })];
  build.addFunction(network, { name: 'monthly-billing', groups });
  const eni = build.addLambdaInterface(network, { name: 'monthly-billing', groups });
  deleteThatFailsOnce(stack);
  await bot.run(5 * MINUTE);
  // The function has been idle, so Lambda takes its interface back.
  account.remove(eni);
  await bot.run(HOUR, { step: 5 * MINUTE });
  expect([account.exists(network.vpc), world.changes]).toEqual([true, []]);
});

it('asks before a retry if an outside instance was moved away during the delete', async () => {
  const { account } = world;
  const bot = await world.deploy();
  const stack = build.addStack(account);
  const network = build.addNetwork(account);
  const instance = build.addInstance(network, { groups: [build.addGroup(network, { stack })] });
  deleteThatFailsOnce(stack);
  await bot.run(5 * MINUTE);
  account.remove(instance);
  await bot.run(HOUR, { step: 5 * MINUTE });
  expect(world.changes).toEqual([]);
});
