import fc from 'fast-check';
import { Place } from '../../bot/aws/place.ts';
import { sessionPolicy } from '../../bot/aws/session-policy.ts';
import { DELETE_HANDLERS } from '../../bot/engine/retry/delete-handlers.ts';
import { retryPermissions } from '../../bot/engine/retry/policy.ts';
import { Resolved } from '../infra/resolve.ts';
import { HOME, synthesise } from '../infra/synthesise.ts';
import { evaluate } from '../stand-in/iam/policy.ts';
import * as build from '../stand-in/index.ts';
import { isGone, useWorld } from './world.ts';

const world = useWorld();
const { policies } = new Resolved(synthesise().Bot, HOME).role('fixer');

const NO_ROLE = { roleArn: null };
const VIA_CLOUDFORMATION = { 'aws:CalledVia': ['cloudformation.amazonaws.com'] };

/** Fails the stack's first delete before it comes to these. */
function hold(stack, dependsOn) {
  const outside = build.addNetwork(world.account, { subnets: 1 });
  const group = build.addGroup(outside, { stack, name: 'Held', dependsOn });
  return build.addLeakedLambdaInterface(outside, { groups: [group] });
}
const holdAll = (stack) => hold(stack, [...stack.resources.keys()]);

/** One or more of every type that counts as networking. */
function addWholeVpc(stack, subnets, addresses = 0) {
  const network = { ...build.addNetwork(stack, { subnets }), addresses };
  const acl = build.addAcl(network, { stack });
  build.addAclEntry(network, acl, { stack });
  for (const subnet of network.subnets) {
    const table = build.addRouteTable(network, { stack });
    build.addRoute(network, table, { stack, route: { DestinationCidrBlock: '0.0.0.0/0', GatewayId: network.gateway } });
    build.addRouteTableAssociation(network, table, subnet, { stack });
    build.addAclAssociation(network, acl, subnet, { stack });
  }
  const group = build.addGroup(network, { stack });
  build.addRule(network, group, { stack, from: group });
  build.addRule(network, group, { stack, to: '10.0.0.0/8' });
  build.addNatGateway(network, { stack });
  build.addEndpoint(network, { stack, groups: [group] });
  build.addVpnGateway(network, { attachedBy: stack });
  return network;
}

/** Fails the delete, and tells a bot that is held to the construct's fixer role. One event is as good as hundreds. */
async function failAndTellBot(stack) {
  build.addRole(world.account, { name: 'unstuck-fixer', policies });
  const bot = await world.deploy();
  bot.hearsEvents = false;
  expect(stack.deleteAndWait()).toBe('DELETE_FAILED');
  bot.putEvent(world.aws.events.at(-1));
  return bot;
}

const offer = () => world.slack.messages.flatMap(build.buttonsOf).find(({ style }) => style);

/** Deletes the stack, and approves what is offered until it has gone. Gives the last retry's session policy. */
async function finish(stack, meanwhile = () => {}) {
  const bot = await failAndTellBot(stack);
  meanwhile();
  for (let round = 0; round < 4 && !isGone(stack)(); round++) {
    await bot.runUntil(() => isGone(stack)() || offer(), { step: 5 * build.MINUTE });
    if (!isGone(stack)()) await bot.click(offer());
    stack.wait();
    expect(world.aws.denials).toEqual([]);
  }
  expect(stack.status).toBe('DELETE_COMPLETE');
  const sessions = world.aws.calls.filter(({ operation }) => operation === 'AssumeRole');
  return JSON.parse(sessions.findLast(({ input }) => input.Policy.includes('DeleteStack')).input.Policy);
}

const allows = (policy, action, id, context) =>
  evaluate([policy], { action, resource: world.account.arnOf(id), context }) === 'allow';

/** Another stack's network, and the changes to it that a policy allows. */
function addBystander() {
  const stack = build.addStack(world.account, 'demo-production');
  // Each network of the stand-in counts its public addresses from the same start.
  addWholeVpc(stack, 2, 100);
  const before = world.account.snapshot();
  const changes = Object.values(DELETE_HANDLERS).flatMap((handler) => handler.changes);
  return {
    allowedBy: (policy, context) =>
      changes.filter((action) => [...before.keys()].some((id) => allows(policy, action, id, context))),
    changes: () => world.account.changesSince(before),
  };
}

describe('a stack with no service role', () => {
  test('that is small is deleted under exact ARNs', async () => {
    const bystander = addBystander();
    const stack = build.addStack(world.account, 'demo', NO_ROLE);
    const child = stack.nest('Network');
    build.addAcl(build.addNetwork(child), { stack: child });
    holdAll(stack);

    const policy = await finish(stack);
    expect(bystander.allowedBy(policy, VIA_CLOUDFORMATION)).toEqual([]);
    expect(bystander.changes()).toMatchObject({ removed: [], changed: [] });
  });

  test.each([
    ['an ordinary VPC', 'demo', 2, 0],
    ['a long name, many subnets and many nested stacks', 'd'.repeat(100), 20, 25],
  ])('with %s is deleted, by a session that cannot touch a bystander', async (_, name, subnets, nested) => {
    const bystander = addBystander();
    const stack = build.addStack(world.account, name, NO_ROLE);
    const network = addWholeVpc(stack, subnets);
    for (let n = 0; n < nested; n++) build.addGroup(network, { stack: stack.nest(`Part${n}`) });
    holdAll(stack);

    const policy = await finish(stack);
    expect(world.account.exists(network.vpc)).toBe(false);
    expect(bystander.allowedBy(policy)).toEqual([]);
    expect(bystander.changes()).toMatchObject({ removed: [], changed: [] });
    const someInterface = world.account.newId('eni');
    expect(allows(policy, 'ec2:DisassociateAddress', someInterface, VIA_CLOUDFORMATION)).toBe(false);
  });

  test('is deleted after somebody has removed its resources by hand', async () => {
    const stack = build.addStack(world.account, 'demo', NO_ROLE);
    const network = build.addNetwork(stack, { subnets: 1 });
    const [subnet] = network.subnets;
    const [table, acl] = [build.addRouteTable(network, { stack }), build.addAcl(network, { stack })];
    build.addRouteTableAssociation(network, table, subnet, { stack });
    build.addAclAssociation(network, acl, subnet, { stack });
    const nat = build.addNatGateway(network, { stack });
    holdAll(stack);

    await finish(stack, () =>
      [nat.id, nat.address, table, acl, subnet, network.gateway].forEach((id) => world.account.remove(id)),
    );
    expect(world.account.exists(network.vpc)).toBe(false);
  });

  test('may leave a shared route table, but not delete it', async () => {
    const stack = build.addStack(world.account, 'demo', NO_ROLE);
    const shared = build.addNetwork(world.account);
    const table = build.addRouteTable(shared);
    build.addRouteTable(shared, { stack });
    build.addRouteTableAssociation(shared, table, build.addSubnet(shared, { stack }), { stack });
    holdAll(stack);

    const policy = await finish(stack);
    expect(allows(policy, 'ec2:DeleteRouteTable', table, VIA_CLOUDFORMATION)).toBe(false);
    expect(world.account.exists(table)).toBe(true);
  });

  const route = { DestinationCidrBlock: '0.0.0.0/0' };
  test.each([
    ['rule', (net, stack) => build.addRule(net, build.addGroup(net), { stack, from: '10.0.0.0/8' })],
    [
      'rule in a retained group',
      (net, stack) => build.addRule(net, build.addGroup(net, { stack, retain: true }), { stack, from: '10.0.0.0/8' }),
    ],
    ['route', (net, stack) => build.addRoute(net, build.addRouteTable(net), { stack, route })],
    ['ACL entry', (net, stack) => build.addAclEntry(net, build.addAcl(net), { stack })],
    [
      'ACL association',
      (net, stack) => build.addAclAssociation(net, build.addAcl(net, { stack }), net.subnets[0], { stack }),
    ],
  ])('is not retried if its %s is part of something that stays', async (_, add) => {
    const stack = build.addStack(world.account, 'demo', NO_ROLE);
    add(build.addNetwork(world.account), stack);
    holdAll(stack);
    await (await failAndTellBot(stack)).settle();

    expect(build.textOf(world.message)).toContain('no service role');
    expect(offer()).toBeUndefined();
    expect(world.changes).not.toContain('cloudformation:DeleteStack');
  });
});

describe('a stack with a service role and 30 failed nested stacks', () => {
  function addFailingTree(rename = () => {}) {
    const stack = build.addStack(world.account, 'demo');
    const network = build.addNetwork(world.account);
    const groups = Array.from({ length: 30 }, (_, n) => {
      const child = stack.nest(`Part${n}`);
      rename(child, n);
      return build.addGroup(network, { stack: child });
    });
    build.addLeakedLambdaInterface(network, { groups });
    return stack;
  }

  test('is retried, by a session that cannot delete a stack with a similar name', async () => {
    const bystander = addBystander();
    expect(bystander.allowedBy(await finish(addFailingTree()))).toEqual([]);
  });

  test('is reported, and not tried, if they were imported under names of their own', async () => {
    const stack = addFailingTree((child, n) => (child.data.StackName = `imported-${n}`));
    await (await failAndTellBot(stack)).settle();

    expect(build.textOf(world.message)).toContain('may not retry stack demo');
    expect(world.changes).not.toContain('cloudformation:DeleteStack');
  });
});

test('the stand-in refuses a session that has only the delete itself', () => {
  const { account } = world;
  const stack = build.addStack(account, 'demo', NO_ROLE);
  const network = build.addNetwork(account);
  build.addGroup(network, { stack });
  account.remove(build.addSubnet(network, { stack }));
  stack.nest('Child');
  const policy = JSON.parse(
    sessionPolicy([{ actions: ['ec2:DeleteSecurityGroup', 'ec2:DescribeS*'], resources: ['*'] }]),
  );

  stack.deleteAndWait({ caller: world.aws.identities.session(account.arn('iam', 'role/narrow'), 'test', policy) });
  expect(world.aws.denials.map(({ action }) => action)).toEqual([
    'ec2:DescribeInstances',
    'ec2:DeleteSubnet',
    'cloudformation:DescribeStacks',
  ]);
});

test('the policy for any stack fits, allows all that is needed, and gives the session nothing on a bystander', () => {
  const handlers = Object.values(DELETE_HANDLERS);
  const shapes = fc.record({
    region: fc.constantFrom('us-east-1', 'ap-southeast-7', 'us-gov-west-1', 'cn-northwest-1', 'eusc-de-east-1'),
    nameLength: fc.integer({ min: 1, max: 128 }),
    failedChildren: fc.oneof(fc.nat(3), fc.nat(200)),
    rolePath: fc.option(fc.nat(570)),
    counts: fc.tuple(...handlers.map(() => fc.oneof(fc.constant(0), fc.nat(2), fc.nat(40)))),
    own: fc.boolean(),
    someGone: fc.boolean(),
  });
  const property = fc.property(shapes, ({ region, nameLength, failedChildren, rolePath, counts, own, someGone }) => {
    const place = new Place('111122223333', region);
    const stackNamed = (StackName) => ({
      StackName,
      StackId: place.arn('cloudformation', `stack/${StackName}/${world.aws.uuid()}`),
    });
    const root = stackNamed('s'.repeat(nameLength));
    const children = Array.from({ length: failedChildren }, (_, n) =>
      stackNamed(`${root.StackName.slice(0, 60)}-Part${n}-1A2B3C4D5E6F`),
    );
    const roleArn = rolePath === null ? undefined : `arn:aws:iam::111122223333:role/${'r'.repeat(rolePath)}x`;
    const left = roleArn ? [] : handlers.flatMap((handler, n) => Array(counts[n]).fill(handler));
    const address = () => place.arn('ec2', `elastic-ip/${world.account.newId('eipalloc')}`);
    const grants = left.map(({ changes }, n) => ({
      actions: changes,
      arns: someGone && n % 7 === 0 ? undefined : [address()],
      own: own || n % 2 === 0,
    }));
    const reads = left.flatMap((handler) => handler.reads);

    const text = sessionPolicy(retryPermissions({ place, root, stacks: [root, ...children], roleArn, grants, reads }));
    expect(text.length).toBeLessThanOrEqual(2048);
    const policy = JSON.parse(text);
    const direct = [
      ...[root, ...children].map(({ StackId }) => ['cloudformation:DeleteStack', StackId]),
      ...[...new Set(reads)].map((action) => [action, '*']),
      ...(roleArn ? [['iam:PassRole', roleArn]] : []),
    ];
    const handled = grants.flatMap(({ actions, arns = [address()] }) => actions.map((action) => [action, arns[0]]));
    expect(direct.filter(([action, arn]) => !allows(policy, action, arn))).toEqual([]);
    expect(handled.filter(([action, arn]) => !allows(policy, action, arn, VIA_CLOUDFORMATION))).toEqual([]);
    const others = [address(), stackNamed(`${root.StackName}-production`).StackId, stackNamed(root.StackName).StackId];
    const changes = handlers.flatMap((handler) => handler.changes);
    expect(changes.filter((action) => others.some((arn) => allows(policy, action, arn)))).toEqual([]);
  });
  fc.assert(property, { seed: 9, numRuns: 150 });
});
