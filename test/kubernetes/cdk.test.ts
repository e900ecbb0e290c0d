import { describe, expect, test } from '@jest/globals';
import { Stack } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { LayerVersion } from 'aws-cdk-lib/aws-lambda';
import { CLUSTER_TYPES, FARGATE_PROFILE_TYPES } from '../../bot/aws/eks.ts';
import { KUBERNETES_TYPES } from '../../bot/blockers/kubernetes/declared.ts';
import { HOME, templatesOf } from '../infra/synthesise.ts';
import {
  addCluster,
  addControllerBalancer,
  addCustomResource,
  addNetwork,
  addNodeGroup,
  addStack,
  deleteClusterAndWait,
} from '../stand-in/index.ts';
import { useCluster } from './harness.ts';
import { Kubernetes } from './stand-in/server.ts';

const world = useCluster(new Kubernetes());

function synthesise(module, clusterProps) {
  const templates = templatesOf((app) => {
    const stack = new Stack(app, 'Eks', { env: HOME });
    const layer = LayerVersion.fromLayerVersionArn(
      stack,
      'Kubectl',
      `arn:aws:lambda:eu-west-1:${HOME.account}:layer:k:1`,
    );
    const cluster = new module.FargateCluster(stack, 'Cluster', {
      version: module.KubernetesVersion.V1_34,
      ...clusterProps(layer),
    });
    // The ARN is a token, which turns the manifest into a join.
    const metadata = { name: 'shop', annotations: { cluster: cluster.clusterArn } };
    cluster.addManifest('Shop', { apiVersion: 'v1', kind: 'Namespace', metadata });
    cluster.addHelmChart('Keda', {
      chart: 'keda',
      release: 'keda',
      namespace: 'scaling',
      repository: 'https://charts.example',
    });
    new module.KubernetesPatch(stack, 'Patch', {
      cluster,
      resourceName: 'deployment/web',
      applyPatch: {},
      restorePatch: {},
    });
    cluster.getServiceLoadBalancerAddress('api');
  });
  return Object.entries(templates.Eks.Resources);
}

describe.each([
  ['aws-eks', synthesise(eks, (kubectlLayer) => ({ kubectlLayer }))],
  ['aws-eks-v2', synthesise(eksV2, (kubectlLayer) => ({ kubectlProviderOptions: { kubectlLayer } }))],
])('a stack made with %s', (_, resources) => {
  const ofTypes = (types) => resources.filter(([, { Type }]) => types.includes(Type));

  /** Puts the template's cluster and Kubernetes resources, as they were synthesised, into a stand-in stack. */
  function deploy(propertiesFrom: string) {
    const stack = (world.stack = addStack(world.account, 'synthesised'));
    const [[logicalId, { Type: type }]] = ofTypes(CLUSTER_TYPES);
    const cluster = addCluster(addNetwork(stack), { stack, logicalId, type, name: 'Cluster9EE0221C-6ab3' });
    for (const [id, { Type, Properties }] of ofTypes(KUBERNETES_TYPES)) {
      addCustomResource(stack, id, { type: Type, properties: Properties, dependsOn: [logicalId] });
    }
    stack.deleteAndWait();
    if (propertiesFrom === 'template') stack.events.forEach((event) => delete event.ResourceProperties);
    return cluster;
  }

  test('has no EKS custom resource that Unstuck does not know', () => {
    const known = [...CLUSTER_TYPES, ...FARGATE_PROFILE_TYPES, ...KUBERNETES_TYPES];
    const types = resources.map(([, { Type }]) => Type);
    expect(types.filter((type) => type.startsWith('Custom::AWSCDK-EKS') && !known.includes(type))).toEqual([]);
    expect(types).toEqual(expect.arrayContaining(KUBERNETES_TYPES));
    expect([ofTypes(CLUSTER_TYPES).length, ofTypes(FARGATE_PROFILE_TYPES).length]).toEqual([1, 1]);
  });

  test.each(['events', 'template'])('tells its cluster and its objects by its %s', async (source) => {
    const cluster = deploy(source);
    const { evidence } = await world.diagnose();
    for (const left of ['Namespace shop', 'Helm release scaling/keda', 'its patch on deployment/web']) {
      expect(evidence).toContain(`may leave ${left} in the cluster`);
    }

    deleteClusterAndWait(cluster);
    const { skips } = await world.diagnose();
    expect(Object.fromEntries(skips.map(({ id, tier }) => [id, tier]))).toEqual(
      Object.fromEntries(ofTypes(KUBERNETES_TYPES).map(([id]) => [id, 'auto'])),
    );
  });
});

describe('a stack made by eksctl', () => {
  function deploy() {
    const stack = (world.stack = addStack(world.account, 'eksctl-shop-cluster', { roleArn: null }));
    const network = addNetwork(stack);
    return addCluster(network, { stack, logicalId: 'ControlPlane', type: 'AWS::EKS::Cluster', name: 'shop' });
  }

  test('has its deleted cluster’s balancer removed unattended', async () => {
    const cluster = deploy();
    const { arn } = addControllerBalancer(cluster.network, { cluster });
    world.stack.deleteAndWait();
    const { blockers } = (await world.diagnose()).diagnosis;
    expect(blockers).toContainEqual(expect.objectContaining({ id: arn, tier: 'auto' }));
  });

  test('does not lose the node group that a stack of its own still has', async () => {
    const stack = addStack(world.account, 'eksctl-shop-nodegroup-main', { roleArn: null });
    addNodeGroup(deploy(), { stack, logicalId: 'ManagedNodeGroup', name: 'main' });
    world.stack.deleteAndWait();
    const nodeGroup = (await world.diagnose()).diagnosis.blockers.find(({ id }) => id.includes('main'));
    expect(nodeGroup).toMatchObject({
      tier: 'manual',
      evidence: expect.arrayContaining([expect.stringContaining(`belongs to stack ${stack.name}.`)]),
    });
  });
});
