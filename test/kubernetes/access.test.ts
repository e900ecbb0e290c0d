import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { rbacManifests } from '../../bot/aws/kubernetes/rbac.ts';
import { addManifest } from '../stand-in/index.ts';
import { ADMIN_TOKEN } from './access.ts';
import { useCluster, USER } from './harness.ts';
import { kubeconfigFor } from './kubeconfig.ts';
import * as k8s from './objects.ts';
import { Kubernetes } from './stand-in/server.ts';

const kubernetes = new Kubernetes();
const production = new Kubernetes();
const world = useCluster(kubernetes);
const scaler = k8s.scaledObject('shop/worker');

beforeAll(() => production.start());
afterAll(() => production.close());

beforeEach(() => {
  kubernetes.apply(k8s.definitionOf(scaler), scaler);
  kubernetes.remove(scaler);
  addManifest(world.stack, 'Manifest', { cluster: world.cluster, objects: [scaler] });
  world.stack.deleteAndWait();
});

const described = () => world.account.find(world.cluster.arn).data;

describe('the user’s kubeconfig', () => {
  const using = (text: string) => {
    world.files.write('kubeconfig', text);
    return world.diagnose(USER);
  };
  const printing = (script: string) => ({
    ...kubernetes,
    user: { exec: { command: process.execPath, args: ['-e', script] } },
  });

  test('is not used if it points at another cluster, whatever that is called', async () => {
    const { fixes, evidence } = await using(kubeconfigFor({ [world.cluster.arn]: production }));
    expect(fixes).toEqual([]);
    expect(evidence).toContain('aws eks update-kubeconfig --name demo --region eu-west-1');
    expect([...production.requests, ...kubernetes.requests]).toEqual([]);
  });

  test('gives the context of this cluster, although another is current', async () => {
    const { fixes } = await using(kubeconfigFor({ production, staging: kubernetes }));
    expect(fixes).toHaveLength(1);
    expect(production.requests).toEqual([]);
  });

  test('may be several files, some missing or empty, saved on Windows', async () => {
    const text = kubeconfigFor({ mine: { ...kubernetes, endpoint: `${kubernetes.endpoint}/` } });
    const saved = world.files.write('saved', `\ufeff${text.replaceAll('\n', '\r\n')}`);
    process.env.KUBECONFIG = [join(world.files.path, 'missing'), process.env.KUBECONFIG, saved].join(delimiter);
    expect((await world.diagnose(USER)).fixes).toHaveLength(1);
  });

  test('may get its token from a command', async () => {
    const credential = { status: { token: ADMIN_TOKEN, expirationTimestamp: '2999-01-01T00:00:00Z' } };
    const { fixes } = await using(kubeconfigFor({ mine: printing(`console.log('${JSON.stringify(credential)}')`) }));
    expect(fixes).toHaveLength(1);
  });

  test.each([
    ['is malformed', () => 'users: [{token: hunter2', 'cannot be read'],
    ['has a command that fails', () => kubeconfigFor({ mine: printing('throw "hunter2"') }), 'credential command'],
    [
      'has a token that is refused',
      () => kubeconfigFor({ mine: { ...kubernetes, user: { token: 'hunter2' } } }),
      'does not accept the credentials of context mine',
    ],
  ])('is not quoted when it %s', async (_, text, cause) => {
    const { diagnosis, evidence } = await using(text());
    expect(evidence).toContain(cause);
    expect(JSON.stringify(diagnosis)).not.toContain('hunter2');
  });
});

describe('the bot', () => {
  test('does not try a private endpoint', async () => {
    described().resourcesVpcConfig.endpointPublicAccess = false;
    expect((await world.diagnose()).evidence).toContain('Its endpoint is private');
    expect(kubernetes.requests).toEqual([]);
  });

  test('sends no token to a server without the cluster’s certificate', async () => {
    described().endpoint = production.endpoint;
    expect((await world.diagnose()).evidence).toContain('The connection to its endpoint failed');
    expect(production.requests).toEqual([]);
  });

  test('gives up on a fenced endpoint, and still offers the skip', async () => {
    described().resourcesVpcConfig.publicAccessCidrs = ['198.51.100.0/24'];
    kubernetes.silent = true;
    const { timeout } = AbortSignal;
    const shortened = jest.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => timeout(ms / 20));
    const { skips, evidence } = await world.diagnose().finally(() => shortened.mockRestore());
    expect(evidence).toContain('did not answer within 8 seconds. It admits only some addresses.');
    expect(skips).toMatchObject([{ tier: 'approval' }]);
  });

  test('does not take a controller for gone when it may not look for it', async () => {
    const [role] = rbacManifests();
    kubernetes.apply({ ...role, rules: role.rules.filter(({ apiGroups }) => !apiGroups.includes('apps')) });
    const { fixes, evidence } = await world.diagnose();
    expect(fixes).toEqual([]);
    expect(evidence).toMatch(/The Kubernetes permission to list \w+ is missing/);
  });

  test.each([
    ['pods', (name, image) => k8s.pod(name, image)],
    ['deployments', (name, image) => k8s.deployment(name, { image })],
  ])('finds a controller on the last page of %s', async (_, make) => {
    kubernetes.apply(make('shop/a', 'web'), make('shop/b', 'web'), make('shop/c', 'kedacore/keda:2'));
    kubernetes.maxPageSize = 1;
    expect((await world.diagnose()).evidence).toContain('(workload shop/c)');
  });

  test('only reads while it diagnoses', async () => {
    expect((await world.diagnose()).fixes).toHaveLength(1);
    expect(kubernetes.requests.filter(({ action }) => !/^(get|list) /.test(action))).toEqual([]);
    expect(world.aws.mutations).toEqual([]);
  });
});
