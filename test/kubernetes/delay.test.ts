// A change in a cluster has the same minute as a change in AWS.
import { expect, it } from '@jest/globals';
import { runUnstuck } from '../cli/run.ts';
import { eventually } from './eventually.ts';
import { useCluster } from './harness.ts';
import { kubeconfigFor } from './kubeconfig.ts';
import * as k8s from './objects.ts';
import { Kubernetes } from './stand-in/server.ts';
import { addManifest, MINUTE, throttled } from '../stand-in/index.ts';

const kubernetes = new Kubernetes();
const world = useCluster(kubernetes);

it('does not delete an APIService ten minutes after its stack was protected', async () => {
  const { aws, account, stack, cluster } = world;
  const space = k8s.namespace('team');
  const metrics = k8s.apiService('external.metrics.k8s.io', 'team/metrics');
  await kubernetes.apply(space, k8s.service('team/metrics'), metrics);
  addManifest(stack, 'Manifest', { cluster, objects: [space] });
  await kubernetes.remove(space);
  expect(stack.deleteAndWait()).toBe('DELETE_FAILED');
  await eventually(async () => (await world.diagnose()).fixes.length > 0);
  kubernetes.access.serve(cluster);
  world.files.write('kubeconfig', kubeconfigFor({ mine: kubernetes }));

  // The diagnosis takes three minutes. Then the confirmation's read of the keep tags is throttled for ten.
  let [searches, isSlow, until] = [0, true, undefined];
  aws.before((call) => {
    if (call.operation === 'GetTemplate' && isSlow) {
      isSlow = false;
      aws.clock.advance(3 * MINUTE);
    }
    if (call.input.TagFilters?.[0].Key !== 'unstuck:keep' || ++searches < 2) return;
    if (until === undefined) {
      until = aws.clock.now() + 10 * MINUTE;
      aws.clock.after(MINUTE / 2, () => (stack.data.EnableTerminationProtection = true));
    }
    if (aws.clock.now() < until) throw throttled(call);
  });
  const { err } = await runUnstuck(account, ['fix', 'demo', '--yes', '--timeout', '1800']);
  expect([until, stack.data.EnableTerminationProtection]).toEqual([expect.any(Number), true]);
  expect([await kubernetes.find(metrics), err]).toEqual([expect.anything(), expect.not.stringContaining('Done')]);
});
