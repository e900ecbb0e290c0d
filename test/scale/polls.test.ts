// What `fix` does while it waits.
import { expect, it } from '@jest/globals';
import { useWorld } from '../bot/world.ts';
import { runUnstuck } from '../cli/run.ts';
import { addApp, addHealthyApp, addSlow, failWithDrainingInterface, times } from './accounts.ts';
import * as build from '../stand-in/index.ts';
import { MINUTE, SECOND } from '../stand-in/index.ts';

const world = useWorld();

/** `rounds` are the calls between each two pauses of ten seconds. */
async function fix(...flags) {
  const { aws, account } = world;
  const start = aws.clock.elapsed;
  const calls = [];
  aws.before(({ action }) => void calls.push({ action, at: aws.clock.elapsed - start }));
  const result = await runUnstuck(account, ['fix', 'demo', '--yes', ...flags]);
  const starts = calls.flatMap(({ at }, index) => (at - calls[index - 1]?.at >= 10 * SECOND ? index : []));
  const rounds = starts.map((first, index) => (starts[index + 1] ?? calls.length) - first);
  const minuteOf = (action) => calls.find((call) => call.action === action)?.at / MINUTE;
  const diagnoses = rounds.filter((count) => count > 5).length;
  return {
    ...result,
    polls: rounds.length - diagnoses,
    diagnoses,
    minuteOf,
    usualPoll: rounds.toSorted((a, b) => a - b)[rounds.length >> 1],
  };
}

function appWithYoungInterface() {
  const { stack, network, everything } = addApp(world.account, 'demo', 99, { releaseAfter: 0 });
  const group = build.addGroup(network, { stack, name: 'Pods', dependsOn: everything });
  const add = () => build.addCniInterface(network, { groups: [group], age: 0 });
  return { stack, add };
}

it('deletes a CNI interface soon after it is five minutes old', async () => {
  const { stack, add } = appWithYoungInterface();
  add();
  stack.delete();
  expect((await fix()).minuteOf('ec2:DeleteNetworkInterface')).toBeLessThan(6.5);
});

it('saves the attempt when a CNI interface leaks a few minutes into it', async () => {
  const { stack, network, everything } = addApp(world.account, 'demo', 99, { releaseAfter: 0 });
  const groups = [build.addGroup(network, { stack, name: 'Pods', dependsOn: everything })];
  build.addLambdaInterface(network, { groups, releaseAfter: 6 * MINUTE });
  world.aws.clock.after(5 * MINUTE, () => build.addCniInterface(network, { groups, age: MINUTE }));
  stack.delete();
  await fix();
  expect(world.changes).toEqual(['ec2:DeleteNetworkInterface']);
});

it('polls three VPCs with five calls', async () => {
  const stack = build.addStack(world.account);
  times(3, () => build.addNetwork(stack));
  addSlow(stack, 'AWS::CloudFront::Distribution', 10 * MINUTE, { dependsOn: [...stack.resources.keys()] });
  stack.delete();
  expect((await fix()).usualPoll).toBeLessThanOrEqual(5);
});

it('polls a cluster and two VPCs with five calls', async () => {
  const stack = build.addStack(world.account);
  const [network] = times(2, () => build.addNetwork(stack));
  build.addCluster(network, { stack });
  addSlow(stack, 'AWS::CloudFront::Distribution', 10 * MINUTE, { dependsOn: [...stack.resources.keys()] });
  stack.delete();
  expect((await fix()).usualPoll).toBeLessThanOrEqual(5);
});

it('retries soon after a cluster’s update has ended', async () => {
  const { stack, network, everything } = addApp(world.account, 'demo', 99, { releaseAfter: 0 });
  build.addCluster(network, { stack, updatingFor: 16 * MINUTE, dependsOn: everything });
  const start = world.aws.clock.elapsed;
  stack.deleteAndWait();
  const endsIn = 16 - (world.aws.clock.elapsed - start) / MINUTE;
  expect((await fix()).minuteOf('cloudformation:DeleteStack') - endsIn).toBeLessThan(1);
});

it('polls an interface that Lambda is releasing, and goes on as soon as it has gone', async () => {
  const { stack } = failWithDrainingInterface(world.account, 10 * MINUTE);
  const start = world.aws.clock.now();
  const { status, polls, diagnoses } = await fix();
  expect(status).toBe(0);
  expect(polls).toBeGreaterThan(50);
  expect(diagnoses).toBeLessThanOrEqual(4);
  expect(stack.data.DeletionTime - start).toBeLessThan(11 * MINUTE);
});

it('polls a stack that is being deleted, and ends as soon as it has gone', async () => {
  const { stack } = addHealthyApp(world.account);
  stack.delete();
  const { status, polls, diagnoses } = await fix();
  expect(status).toBe(0);
  expect(polls).toBeGreaterThan(80);
  expect(diagnoses).toBeLessThanOrEqual(3);
  expect(world.aws.clock.now() - stack.events.at(-1).Timestamp).toBeLessThan(15_000);
});

it('sees the stack’s cluster go, and clears what it left before the delete fails', async () => {
  const stack = build.addStack(world.account);
  const network = build.addNetwork(stack);
  const balancer = build.addControllerBalancer(network, { cluster: build.addCluster(network, { stack }) });
  stack.delete();
  expect((await fix()).status).toBe(0);
  expect(world.account.exists(balancer.arn)).toBe(false);
  expect(world.changes).not.toContain('cloudformation:DeleteStack');
});
