// Rules 5 and 12 for what the stack's own load balancers serve.
import { describe, expect, test } from '@jest/globals';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { failingStacks } from './failing-stacks.ts';

const cli = useCommandLine();
const { failed } = failingStacks(cli);
const exists = (id) => cli.account.exists(id);
const prod = () => build.addStack(cli.account, 'prod');
const taskAddress = (task) => cli.account.partsOf(task, 'network-interface')[0].data.PrivateIpAddress;

describe('the stack’s load balancer', () => {
  test.each([
    ['classic', (network, options) => build.addClassicBalancer(network, options)],
    ['application', (network, options) => build.addBalancer(network, { type: 'application', ...options })],
  ])('(%s) stays while it serves a live stack’s instance', async (_, add) => {
    const { stack, id } = failed((data, network) =>
      add(network, { stack: data, targets: [build.addInstance(network, { stack: prod() })] }),
    );
    await cli.fix(stack, '--auto');
    expect(exists(id.arn)).toBe(true);
  });

  test('stays while it serves a live cluster’s node', async () => {
    const { stack, id } = failed((data, network) => {
      const node = build.addKarpenterNode(network, { cluster: build.addCluster(network, { name: 'live' }) });
      return build.addBalancer(network, { stack: data, targets: [node] });
    });
    await cli.fix(stack, '--auto');
    expect(exists(id.arn)).toBe(true);
  });

  test('goes if its targets are nobody’s, or are the stack’s own nodes in a live cluster', async () => {
    const { stack, id } = failed((data, network) => {
      build.addNodeGroup(build.addCluster(network, { name: 'live' }), { stack: data, nodes: 1 });
      const targets = [cli.account.all('instance')[0].id, build.addInstance(network)];
      return { targets, ...build.addBalancer(network, { stack: data, targets }) };
    });
    expect((await cli.fix(stack, '--auto')).status).toBe(0);
    expect([id.arn, id.targets[1]].map(exists)).toEqual([false, true]);
  });

  test.each([
    ['the keep tag', false],
    ['the keep tag and a Retain policy', true],
  ])('stays while its rule has %s', async (_, retain) => {
    const { stack } = failed((data, network) => {
      const { arn } = build.addBalancer(network, { stack: data, type: 'application' });
      build.addListenerRule(network, arn, { stack: data, retain });
    });
    const [rule] = cli.account.all('listener-rule');
    Object.assign(rule, { arn: rule.id }).tags['unstuck:keep'] = '';
    await cli.fix(stack, '--auto');
    expect(exists(rule.id)).toBe(true);
  });
});

test('the stack’s balancer stays while it serves a live stack’s Fargate service', async () => {
  const { stack, id } = failed((data, network) => {
    const live = prod();
    const cluster = build.addEcsCluster(cli.account, { stack: live });
    const { task } = build.addEcsService(network, cluster, {
      stack: live,
      groups: [build.addGroup(network, { stack: live })],
    });
    return build.addBalancer(network, { stack: data, type: 'application', targets: [taskAddress(task)] });
  });
  await cli.fix(stack, '--auto');
  expect(exists(id.arn)).toBe(true);
});

test('the stack’s target group stays while it serves a live stack’s instance', async () => {
  const { stack, id } = failed((data, network) => {
    const targets = [build.addInstance(network, { stack: prod() })];
    const targetGroup = build.addTargetGroup(network, { stack: data, targets });
    build.addBalancer(network, { targetGroup });
    return targets[0];
  });
  const { retry, evidence } = await cli.diagnose(stack);
  expect([retry, evidence(id)]).toEqual(['manual', expect.stringContaining('It depends on target group')]);
});

describe('the stack’s own workload holds nothing, though it runs', () => {
  const addService = (stack, network, targets) => {
    const { targetGroup } = build.addBalancer(network, { stack, type: 'application', targets });
    const properties = { LoadBalancers: [{ TargetGroupArn: targetGroup }] };
    build.addThing(cli.account, 'service', 'web', { stack, type: 'AWS::ECS::Service', properties });
  };

  test('on a live stack’s instance', async () => {
    const { stack } = failed((data, network) =>
      addService(data, network, [build.addInstance(network, { stack: prod() })]),
    );
    expect((await cli.diagnose(stack)).retry).toBe('auto');
  });

  test('in a live stack’s security group with the keep tag', async () => {
    const { stack } = failed((data, network) => {
      const groups = [build.addGroup(network, { stack: prod(), tags: { ...KEEP } })];
      const { task } = build.addEcsService(network, build.addEcsCluster(cli.account), { groups });
      addService(data, network, [taskAddress(task)]);
    });
    expect((await cli.diagnose(stack)).retry).toBe('auto');
  });

  test('on a live cluster’s node', async () => {
    const { stack } = failed((data, network) => {
      const cluster = build.addCluster(network, { name: 'live' });
      const node = build.addKarpenterNode(network, { cluster });
      const { targetGroup } = build.addBalancer(network, { stack: data, type: 'application', targets: [node] });
      const objects = [
        {
          apiVersion: 'elbv2.k8s.aws/v1beta1',
          kind: 'TargetGroupBinding',
          metadata: { name: 'web' },
          spec: { targetGroupARN: targetGroup },
        },
      ];
      build.addManifest(data, 'Binding', { cluster: 'live', objects, answers: () => true });
    });
    expect((await cli.diagnose(stack)).retry).toBe('auto');
  });
});

test('a target in another failed stack holds nothing, so two such stacks do not wait for each other', async () => {
  const network = build.addNetwork(cli.account);
  const stuck = (name) => {
    const stack = build.addStack(cli.account, name);
    const base = stack.nest('Base');
    const group = build.addGroup(network, { stack: stack.nest('Jobs', { dependsOn: ['Base'] }) });
    build.addLeakedLambdaInterface(network, { groups: [group] });
    return { stack, base };
  };
  const [app, edge] = [stuck('app'), stuck('edge')];
  const group = build.addGroup(network, { stack: app.base });
  const instance = build.addInstance(network, { stack: app.base, groups: [group] });
  build.addBalancer(network, { stack: edge.base, targets: [instance] });
  build.addRule(network, group, { stack: edge.base, from: '10.0.0.0/16' });
  for (const { stack } of [edge, app]) expect(stack.deleteAndWait()).toBe('DELETE_FAILED');
  for (const { stack } of [edge, app, edge, app]) await cli.fix(stack, '--yes', '--destroy-data');
  expect([edge.stack.status, app.stack.status]).toEqual(['DELETE_COMPLETE', 'DELETE_COMPLETE']);
});
