import assert from 'node:assert/strict';
import { failWithLeaks, times } from '../scale/accounts.ts';
import * as build from '../stand-in/index.ts';
import { runOn } from './accounts.ts';
import { median } from './process.ts';

async function diagnose(aws, account, expectedBlockers: number) {
  const run = await runOn(aws, account);
  assert.equal(run.report.blockers.length, expectedBlockers);
  return run;
}

/** An EKS stack that two controller balancers hold. */
export function addStuckEksStack(account) {
  const stack = build.addStack(account);
  const network = build.addNetwork(stack);
  const cluster = build.addCluster(network, { stack, groups: [build.addGroup(network, { stack })] });
  const traffic = build.addTrafficGroup(network, { cluster });
  build.addRule(network, cluster.group, { from: traffic });
  build.addControllerBalancer(network, { cluster });
  build.addControllerBalancer(network, { cluster, type: 'application', groups: [traffic] });
  return stack;
}

/** Each unrelated VPC has 25 groups, 200 interfaces, 15 balancers and 50 functions. */
export async function callsBeside(aws, unrelatedVpcs: number) {
  const account = aws.freshAccount();
  addStuckEksStack(account).deleteAndWait();
  times(unrelatedVpcs, (team) => {
    const network = build.addNetwork(account);
    const groups = times(25, () => build.addGroup(network));
    times(200, (index) => build.addInterface(network, { groups: [groups[index % 25]] }));
    times(15, () => build.addControllerBalancer(network, { cluster: `team-${team}` }));
    times(50, (index) => build.addFunction(network, { name: `team-${team}-${index}`, groups: groups.slice(0, 1) }));
  });
  await diagnose(aws, account, 8);
  return aws.calls.length;
}

/** Every interface is a blocker with a step of its own, which is the costliest case. */
export async function diagnoseInterfaces(aws, interfaces: number) {
  const account = aws.freshAccount();
  failWithLeaks(account, interfaces);
  let megabytes = 0;
  const milliseconds = await median(3, async () => {
    const run = await diagnose(aws, account, interfaces + 1);
    megabytes = Math.max(megabytes, run.megabytes);
    return run.milliseconds;
  });
  return { milliseconds, megabytes };
}
