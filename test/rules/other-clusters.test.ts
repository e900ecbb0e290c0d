// Rule 7, where tags point to a deleted cluster and something else points to another.
import { expect, test } from '@jest/globals';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';

const cli = useCommandLine();

/** The stack's cluster goes, and then its bucket fails. */
function deletedCluster(network, stack = build.addStack(cli.account, 'blue'), leave = () => undefined) {
  const cluster = build.addCluster(network, { stack, name: 'main' });
  const left = leave(cluster);
  build.addBucket(cli.account, { stack, items: build.objectVersions(1) });
  stack.deleteAndWait();
  return { stack, left };
}

test('a namesake’s load balancer stays, once the cluster’s own VPC has gone', async () => {
  const network = build.addNetwork(cli.account);
  const { arn } = build.addKubernetesClassicBalancer(build.addNetwork(cli.account), { cluster: 'main' });
  const { stack } = deletedCluster(network);
  [...network.subnets, network.vpc].forEach((id) => cli.account.remove(id));

  await cli.fix(stack, '--yes');
  expect(cli.account.exists(arn)).toBe(true);
});

test('a leftover goes from a shared VPC, although the cluster’s subnets have gone with the stack', async () => {
  const stack = build.addStack(cli.account, 'blue');
  const shared = build.addNetwork(cli.account);
  const { left } = deletedCluster({ ...shared, subnets: [build.addSubnet(shared, { stack })] }, stack, (cluster) =>
    build.addKubernetesClassicBalancer(shared, { cluster }),
  );

  await cli.fix(stack, '--auto');
  expect(cli.account.exists(left.arn)).toBe(false);
});

test('a node that has joined a live cluster stays, whatever its tags say', async () => {
  const network = build.addNetwork(cli.account);
  const { group } = build.addCluster(network, { name: 'green' });
  const { stack, left } = deletedCluster(network, undefined, (cluster) =>
    [[], [group]].map((groups) => build.addKarpenterNode(network, { cluster, groups })),
  );

  await cli.fix(stack, '--yes');
  expect(left.map(cli.account.exists)).toEqual([false, true]);
});

test('a live cluster’s leaked interface needs approval, although no tag names the cluster', async () => {
  const stack = build.addStack(cli.account);
  const network = build.addNetwork(cli.account);
  const { group } = build.addCluster(network, { name: 'green' });
  const leaked = build.addCniInterface(network, { groups: [group, build.addGroup(network, { stack })] });
  stack.deleteAndWait();

  expect((await cli.diagnose(stack)).tiers[leaked]).toBe('approval');
});
