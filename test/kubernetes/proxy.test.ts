import { beforeEach, describe, expect, test } from '@jest/globals';
import { connect } from '../../bot/aws/kubernetes/connection.ts';
import { ClusterReads } from '../../bot/aws/kubernetes/reads.ts';
import { addManifest } from '../stand-in/index.ts';
import { useCluster } from './harness.ts';
import * as k8s from './objects.ts';
import { Kubernetes } from './stand-in/server.ts';

const kubernetes = new Kubernetes();
const world = useCluster(kubernetes);
const scaler = k8s.scaledObject('shop/worker');

beforeEach(() => {
  kubernetes.apply(k8s.definitionOf(scaler), scaler);
  kubernetes.remove(scaler);
  addManifest(world.stack, 'Manifest', { cluster: world.cluster, objects: [scaler] });
  world.stack.deleteAndWait();
});

describe.each([
  [200, 'text/html', '<html>hunter2</html>'],
  [200, 'application/json', '{"message":"hunter2"}'],
  [200, 'application/json', '{"kind":"List","apiVersion":"v1","items":["hunter2'],
  [200, 'application/json', ''],
  [404, 'text/html', '<html>hunter2</html>'],
  [404, 'text/plain', '404 page not found'],
  [404, 'application/json', '{"code":404,"message":"hunter2"}'],
])('a proxy’s answer (%i, %s, %s)', (status, type, body) => {
  const page = { status, headers: { 'content-type': type }, body };

  test('does not mean that an object is missing', async () => {
    kubernetes.proxy = ({ url }) => url.includes('/customresourcedefinitions/') && page;
    const { fixes, evidence, diagnosis } = await world.diagnose();
    expect(fixes).toEqual([]);
    expect(evidence).toContain(`The answer (status ${status}) was incomplete or not from Kubernetes.`);
    expect(JSON.stringify(diagnosis)).not.toContain('hunter2');
  });

  test('does not mean that a step is done', async () => {
    const { fixes, take } = await world.diagnose();
    kubernetes.proxy = ({ method }) => method === 'PATCH' && page;
    await expect(take(fixes[0])).rejects.toThrow('not from Kubernetes');
    expect(kubernetes.find(scaler)).toBeDefined();
  });
});

test('the server’s own plain 404, for an API group that is not installed, means that there are none', async () => {
  const page = { status: 404, headers: { 'content-type': 'text/plain', 'audit-id': '1' }, body: '404 page not found' };
  kubernetes.proxy = ({ url }) => url.includes('/gateways') && page;
  const reads = new ClusterReads(await connect(world.as('worker'), world.account.find(world.cluster.arn).data, 'bot'));
  expect(await reads.balancers()).toEqual([]);
});
