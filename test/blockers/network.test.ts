import { describe, expect, test } from '@jest/globals';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { addSite, KEEP } from './site.ts';

const cli = useCommandLine();

describe('Lambda interfaces', () => {
  test('a leaked one is deleted unattended, and its twin in another VPC stays', async () => {
    const { stack, network, group } = addSite(cli.account);
    const leaked = build.addLeakedLambdaInterface(network, { groups: [group] });
    const twin = build.addLeakedLambdaInterface(build.addNetwork(cli.account));
    stack.deleteAndWait();

    const { tiers, blockers } = await cli.diagnose('demo');
    expect(tiers).toEqual({ [leaked]: 'auto' });
    expect(blockers[0].blocks.sort()).toEqual([group, network.subnets[0], network.vpc].sort());
    expect((await cli.fix('demo', '--auto')).status).toBe(0);
    expect([stack.status, cli.account.exists(twin)]).toEqual(['DELETE_COMPLETE', true]);
  });

  test('cleared while CloudFormation is still retrying, the first delete succeeds', async () => {
    const { stack, network, group } = addSite(cli.account);
    build.addLeakedLambdaInterface(network, { groups: [group] });
    stack.delete();

    expect((await cli.fix(stack, '--auto')).status).toBe(0);
    expect(stack.events.map((event) => event.ResourceStatus)).not.toContain('DELETE_FAILED');
    expect(cli.aws.mutations.map((call) => call.operation)).toEqual(['DeleteNetworkInterface']);
  });

  test('a draining one is waited for, and never touched', async () => {
    const { stack, network, group } = addSite(cli.account);
    const draining = build.addLambdaInterface(network, { groups: [group] });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [draining]: 'wait' });
    const { status, err } = await cli.fix(stack, '--auto');
    expect([status, err]).toEqual([0, expect.stringContaining(`Waiting for Lambda interface ${draining}`)]);
    expect(cli.aws.mutations.map((call) => call.operation)).toEqual(['DeleteStack']);
  });

  test('an unused old version is offered, and only that version goes', async () => {
    const { stack, network, group } = addSite(cli.account);
    const reports = build.addFunction(network, { name: 'reports' });
    const old = build.addVersion(network, reports, { groups: [group] });
    const newer = build.addVersion(network, reports);
    build.addLambdaInterface(network, { groups: [group] });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [old]: 'approval' });
    expect(await cli.fix(stack, '--auto')).toMatchObject({ status: 1, removed: [] });
    expect((await cli.fix(stack, '--yes')).status).toBe(0);
    expect([old, newer, reports].map(cli.account.exists)).toEqual([false, true, true]);
  });

  test.each([{ alias: 'live' }, { weightedAlias: 'canary' }, { mapping: true }, { provisioned: true }])(
    'a version in use (%j) stays',
    async (use) => {
      const { stack, network, group } = addSite(cli.account);
      const version = build.addVersion(network, build.addFunction(network), { groups: [group], ...use });
      build.addLambdaInterface(network, { groups: [group] });
      stack.deleteAndWait();

      expect((await cli.diagnose(stack)).tiers).toEqual({ [version]: 'manual' });
      expect(await cli.refuses(stack)).toBe(true);
    },
  );

  test('a detached one stays while a live function could attach it again', async () => {
    const { stack, network, group } = addSite(cli.account);
    const billing = build.addFunction(network, { name: 'billing', groups: [group] });
    build.addLeakedLambdaInterface(network, { name: 'something-else', groups: [group] });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [billing]: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('a function with another set of groups is not a user', async () => {
    const network = build.addNetwork(cli.account);
    const stack = build.addStack(cli.account);
    const group = build.addGroup(network, { stack });
    const other = build.addGroup(network, { name: 'other' });
    const bystander = build.addFunction(network, { groups: [other] });
    const leaked = build.addLeakedLambdaInterface(network, { groups: [group, other] });
    stack.deleteAndWait();

    const { status, removed } = await cli.fix(stack, '--auto');
    expect([status, removed.sort()]).toEqual([0, expect.arrayContaining([leaked, group])]);
    expect([bystander, other].map(cli.account.exists)).toEqual([true, true]);
  });

  test('one in a nested stack is found from any stack of the tree', async () => {
    const stack = build.addStack(cli.account);
    const network = build.addNetwork(stack.nest('Network'));
    const child = stack.nest('Provider');
    build.addLeakedLambdaInterface(network, { groups: [build.addGroup(network, { stack: child })] });
    stack.deleteAndWait();

    expect((await cli.fix(child, '--auto')).status).toBe(0);
    expect(stack.status).toBe('DELETE_COMPLETE');
  });
});

describe('security group rules', () => {
  test.each([
    ['ingress', (group) => ({ from: group })],
    ['egress', (group) => ({ to: group })],
  ])('a cycle of %s rules between three of the stack’s groups is broken unattended', async (_name, toward) => {
    const { stack, network, group } = addSite(cli.account);
    const ring = [group, ...['Db', 'Cache'].map((name) => build.addGroup(network, { stack, name }))];
    const rules = ring.map((holder, n) => build.addRule(network, holder, toward(ring[(n + 1) % 3])));
    expect(Object.keys((await cli.diagnose(stack)).tiers).sort()).toEqual(rules.sort());
    stack.deleteAndWait();

    expect((await cli.fix(stack, '--auto')).status).toBe(0);
  });

  test('a rule in a live group is offered, and its neighbours on the same port survive', async () => {
    const network = build.addNetwork(cli.account);
    const stack = build.addStack(cli.account);
    const group = build.addGroup(network, { stack });
    const shared = build.addGroup(network, { name: 'shared-db' });
    build.addInstance(network, { groups: [shared] });
    const neighbours = ['10.9.0.0/16', build.addGroup(network)].map((from) =>
      build.addRule(network, shared, { from, port: 5432 }),
    );
    const rule = build.addRule(network, shared, { from: group, port: 5432, description: 'app' });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [rule]: 'approval' });
    expect(await cli.fix(stack, '--auto')).toMatchObject({ status: 1, removed: [] });
    const { status, err } = await cli.fix(stack, '--yes');
    expect([status, err]).toEqual([0, expect.stringContaining(`${shared} ingress, tcp 5432, group ${group}`)]);
    expect([rule, ...neighbours].map(cli.account.exists)).toEqual([false, true, true]);
  });

  test('a rule stays while the group that it admits has a member', async () => {
    const network = build.addNetwork(cli.account);
    const web = build.addGroup(network, { name: 'web' });
    const instance = build.addInstance(network, { groups: [web] });
    const rule = build.addRule(network, build.addGroup(network, { name: 'db' }), { from: web });

    expect((await cli.diagnose(web)).tiers).toEqual({ [instance]: 'manual', [rule]: 'manual' });
    expect(await cli.refuses(web)).toBe(true);
  });

  const declaring = (list) => (group, from, data) =>
    (data.resource(group).properties.SecurityGroupIngress = list(from));

  function ruleInStack(declare, groupOptions) {
    const network = build.addNetwork(cli.account);
    const [stack, data] = [build.addStack(cli.account), build.addStack(cli.account, 'data')];
    const [from, group] = [
      build.addGroup(network, { stack }),
      build.addGroup(network, { stack: data, ...groupOptions }),
    ];
    declare(group, from, data);
    // Only the template tells, as when the events have been cut short.
    data.events.forEach((event) => delete event.ResourceProperties);
    return {
      stack,
      group,
      rule: build.addRule(network, group, { from }),
      other: build.addRule(network, group, { from: '10.9.0.0/16' }),
    };
  }

  test('a rule that somebody added by hand to another stack’s group is revoked with approval', async () => {
    const { stack, rule, group, other } = ruleInStack(
      declaring(() => [{ CidrIp: '10.9.0.0/16' }, { SourceSecurityGroupId: 'sg-0123456789abcdef0' }]),
    );
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [rule]: 'approval' });
    expect((await cli.fix(stack, '--yes')).status).toBe(0);
    expect([rule, group, other].map(cli.account.exists)).toEqual([false, true, true]);
  });

  test.each(
    [
      ['declares it', declaring((from) => [{ SourceSecurityGroupId: from }])],
      ['may declare it through an import', declaring(() => [{ SourceSecurityGroupId: { 'Fn::ImportValue': 'app' } }])],
      ['may declare it under a condition', declaring(() => ({ 'Fn::If': ['Linked', [], []] }))],
      [
        'declares it as a resource from before rules had ids',
        (GroupId, from, data) =>
          data.add({
            logicalId: 'In',
            type: 'AWS::EC2::SecurityGroupIngress',
            physicalId: 'In',
            properties: { GroupId, SourceSecurityGroupId: from },
          }),
      ],
      ['has the keep tag on the group', () => undefined, { tags: KEEP }],
    ].map(([name, declare, options = {}]) => [name, declare, options]),
  )('a rule in another stack’s group stays if that stack %s', async (_name, declare, options) => {
    const { stack, rule } = ruleInStack(declare, options);
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [rule]: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });
});

describe('plumbing made outside the stack', () => {
  const PLUMBING = [
    ['NAT gateway', (network, options) => build.addNatGateway(network, options).id],
    ['regional NAT gateway', (network, options) => build.addRegionalNatGateway(network, options).id],
    ['interface endpoint', (network, options) => build.addEndpoint(network, options).id],
    ['gateway endpoint', (network, options) => build.addEndpoint(network, { type: 'Gateway', ...options }).id],
    ['mount target', (network, options) => build.addMountTarget(network, options).id],
    ['unused group', (network, options) => build.addGroup(network, options)],
    ['route table', (network, options) => build.addRouteTable(network, { subnets: network.subnets, ...options })],
    ['ACL', (network, options) => build.addAcl(network, { subnets: network.subnets, ...options })],
    ['peering', (network, options) => build.addPeering(build.addNetwork(network.account), network, options)],
    ['detached interface', (network, options) => build.addInterface(network, options)],
  ];

  test.each(PLUMBING)('a %s is offered, and the one in the next VPC stays', async (_name, add) => {
    const { stack, network } = addSite(cli.account);
    const [blocker, twin] = [add(network), add(build.addNetwork(cli.account))];
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [blocker]: 'approval' });
    expect(await cli.fix(stack, '--auto')).toMatchObject({ status: 1, removed: [] });
    const { status, removed } = await cli.fix(stack, '--yes');
    expect([status, cli.account.exists(blocker), cli.account.exists(twin)]).toEqual([0, false, true]);
    expect(removed.filter((id) => /^(fs|eipalloc)-/.test(id))).toEqual([]);
  });

  test.each(PLUMBING)('a %s stays if it is tagged to be kept', async (_name, add) => {
    const { stack, network } = addSite(cli.account);
    const kept = add(network, { tags: KEEP });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [kept]: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('the stack’s own regional NAT gateway, and the route table that it made, are no blockers', async () => {
    const { stack, network } = addSite(cli.account);
    build.addRegionalNatGateway(network, { stack });
    expect((await cli.diagnose(stack)).tiers).toEqual({});
  });

  test('a regional NAT gateway stays while something that it serves does', async () => {
    const { stack, network } = addSite(cli.account);
    const [{ id }, instance] = [build.addRegionalNatGateway(network), build.addInstance(network)];
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [id]: 'manual', [instance]: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test('a regional NAT gateway stays if its route table has the keep tag', async () => {
    const { stack, network } = addSite(cli.account);
    cli.account.tag(build.addRegionalNatGateway(network).routeTable, { 'unstuck:keep': 'true' });
    stack.deleteAndWait();

    expect(await cli.refuses(stack)).toBe(true);
  });

  test('a NAT gateway stays if only its subnet is being deleted', async () => {
    const network = build.addNetwork(cli.account);
    const stack = build.addStack(cli.account);
    const { id } = build.addNatGateway(network, { subnet: build.addSubnet(network, { stack }) });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [id]: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test.each([
    ['VPN gateway', (network) => build.addVpnGateway(network)],
    ['egress-only gateway', (network) => build.addEgressOnlyGateway(network)],
    ['interface in use by something unknown', (network) => build.addInterface(network, { attachedTo: '444455556666' })],
    [
      'interface of another account',
      (network) => build.addLeakedLambdaInterface(network, { data: { OwnerId: '444455556666' } }),
    ],
  ])('a %s is named and left', async (_name, add) => {
    const { stack, network } = addSite(cli.account);
    const blocker = add(network);
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [blocker]: 'manual' });
    expect(await cli.refuses(stack)).toBe(true);
  });

  test.each(['guardduty-data', 'guardduty-data-fips'])(
    'the %s endpoint and its group go unattended',
    async (service) => {
      const { stack, network } = addSite(cli.account);
      const { endpoint, group } = build.addGuardDuty(network, { service });
      stack.deleteAndWait();

      expect((await cli.diagnose(stack)).tiers).toEqual({ [endpoint]: 'auto', [group]: 'auto' });
      expect((await cli.fix(stack, '--auto')).status).toBe(0);
    },
  );

  test('GuardDuty’s tag on another endpoint does not make it GuardDuty’s', async () => {
    const { stack, network } = addSite(cli.account);
    const { id } = build.addEndpoint(network, { tags: { GuardDutyManaged: 'true' } });
    stack.deleteAndWait();

    expect((await cli.diagnose(stack)).tiers).toEqual({ [id]: 'approval' });
  });

  test('a blocker that keeps coming back is given up on', async () => {
    const { stack, network } = addSite(cli.account);
    build.addGuardDuty(network);
    stack.deleteAndWait();
    const tags = { GuardDutyManaged: 'true' };
    cli.aws.after(
      ({ operation }) =>
        operation === 'DeleteVpcEndpoints' && build.addEndpoint(network, { service: 'guardduty-data', tags }),
    );

    const { status, out } = await cli.fix(stack, '--auto');
    expect([status, out]).toEqual([1, expect.stringContaining('has tried 8 times')]);
  });
});

test('empty pages and throttling hide nothing', async () => {
  const { stack, network, group } = addSite(cli.account);
  const instance = build.addInstance(network, { groups: [group], managedBy: 'eks.amazonaws.com' });
  stack.deleteAndWait();
  cli.aws.emptyPages = true;
  cli.aws.throttle('*', { every: 9 });

  expect((await cli.diagnose(stack)).tiers).toEqual({ [instance]: 'manual' });
});

test('a VPC’s default group is never reported as free to delete', async () => {
  const { defaultGroup } = build.addNetwork(cli.account);

  expect((await cli.diagnose(defaultGroup)).tiers).toEqual({ [defaultGroup]: 'manual' });
});

test('a reading that takes long is still acted on', async () => {
  const { stack, network } = addSite(cli.account);
  build.addLeakedLambdaInterface(network);
  stack.deleteAndWait();
  cli.aws.before(({ operation }) => operation === 'ListFunctions' && cli.aws.clock.advance(3 * build.MINUTE));

  expect((await cli.fix(stack, '--auto')).status).toBe(0);
});
