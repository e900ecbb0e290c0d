import { describe, expect, test } from '@jest/globals';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import { addEnvironment, areDeleted, setbacksOf } from './build.ts';
import * as build from '../stand-in/index.ts';

const cli = useCommandLine();

describe('an ordinary environment goes, with no failed attempt', () => {
  const SHAPES = {
    'an endpoint in the app, and a database in the stack that it imports'({ app, data, network, dataGroup }) {
      build.addDatabase(network, { stack: data, groups: [dataGroup] });
      build.addEndpoint(network, { stack: app });
    },
    'a NAT gateway in the app, and a bastion in the network stack'({ app, base, network }) {
      build.addInstance(network, { stack: base, subnet: network.subnets[1] });
      const routes = [
        { DestinationCidrBlock: '0.0.0.0/0', NatGatewayId: build.addNatGateway(network, { stack: app }).id },
      ];
      const table = build.addRouteTable(network, { stack: app, routes });
      build.addRouteTableAssociation(network, table, network.subnets[1], { stack: app });
    },
    'an endpoint and a function in each of two stacks'({ app, data, network, appGroup, dataGroup }) {
      for (const [stack, group] of [
        [app, appGroup],
        [data, dataGroup],
      ]) {
        build.addEndpoint(network, { stack });
        build.addFunction(network, { stack, name: stack.name, groups: [group] });
        build.addLambdaInterface(network, {
          groups: [group],
          subnet: network.subnets[1],
          releaseAfter: 5 * build.MINUTE,
        });
      }
    },
    'the app’s rule in the data stack’s group'({ app, network, dataGroup, appGroup }) {
      build.addRule(network, dataGroup, { stack: app, from: appGroup });
    },
    'a hand-made rule in the data stack’s group that refers to the app’s'({ network, dataGroup, appGroup }) {
      build.addRule(network, dataGroup, { from: appGroup });
    },
    'the app’s listener rule and target group on a shared balancer'({ app, data, network }) {
      const { arn } = build.addBalancer(network, { stack: data, type: 'application' });
      const targetGroup = build.addTargetGroup(network, { stack: app, name: 'web' });
      const balancer = cli.account.find(arn);
      const uses = [...balancer.uses];
      const rule = build.addListenerRule(network, arn, { stack: app, targetGroup, dependsOn: [targetGroup] });
      // The stand-in does not free a target group when its rule goes.
      app.resource(rule).delete = () => (cli.account.remove(rule), cli.account.setUses(balancer, uses));
    },
    'the app’s node group, whose nodes are in the app’s group, on an imported cluster'({
      app,
      data,
      network,
      appGroup,
    }) {
      const cluster = build.addCluster(network, { stack: data });
      const owner = build.addNodeGroup(cluster, { stack: app, dependsOn: [appGroup] });
      const tags = {
        ...build.ownedBy(cluster),
        'eks:cluster-name': cluster.name,
        'eks:nodegroup-name': 'workers',
        'aws:autoscaling:groupName': 'eks-workers',
      };
      build.addInstance(network, { groups: [cluster.group, appGroup], tags, owner });
    },
    'the app’s Ingress, whose balancer is in the app’s group, on an imported cluster'({
      app,
      data,
      network,
      appGroup,
    }) {
      const cluster = build.addCluster(network, { stack: data });
      const { arn } = build.addControllerBalancer(network, { cluster, type: 'application', groups: [appGroup] });
      build.addManifest(app, 'Ingress', {
        cluster,
        dependsOn: [appGroup],
        answers: () => true,
        delete: () => cli.account.call('elastic-load-balancing-v2', 'DeleteLoadBalancer', { LoadBalancerArn: arn }),
      });
    },
    'the app’s node role in Karpenter’s instance profile, on an imported cluster'({ app, data, network }) {
      const cluster = build.addCluster(network, { stack: data });
      const role = build.addRole(cli.account, { stack: app, name: 'KarpenterNode' });
      const profile = build.addKarpenterProfile(cli.account, { cluster, role });
      const release = () => cli.account.home.remove(profile);
      build.addManifest(app, 'NodeClass', {
        cluster,
        dependsOn: ['KarpenterNode'],
        answers: () => true,
        delete: release,
      });
    },
    'a hand-made rule from the app’s group in the cluster’s group'({ data, network, appGroup }) {
      const cluster = build.addCluster(network, { stack: data });
      build.addRule(network, cluster.group, { from: appGroup });
    },
    'the app’s rule in the imported cluster’s group'({ app, data, network, appGroup }) {
      const cluster = build.addCluster(network, { stack: data });
      build.addRule(network, cluster.group, { stack: app, from: appGroup });
    },
  };

  test.each(Object.keys(SHAPES))('%s', async (shape) => {
    const environment = addEnvironment(cli.account);
    SHAPES[shape](environment);

    const { status } = await cli.runOnMany('delete pr-1-* --yes --destroy-data');
    expect([status, areDeleted(environment.stacks), setbacksOf(environment.stacks)]).toEqual([0, true, 0]);
  });
});

describe('what a later stack’s cluster has keeps everything', () => {
  test.each([
    [
      'a balancer in the app’s group, with no manifest that could release it',
      ({ network, appGroup }, cluster) =>
        build.addControllerBalancer(network, { cluster, type: 'application', groups: [appGroup] }),
    ],
    [
      'a node with the keep tag, which relies on the app’s endpoint',
      ({ network, app }, cluster) => [
        build.addEndpoint(network, { stack: app }),
        build.addKarpenterNode(network, { cluster, tags: KEEP }),
      ],
    ],
  ])('%s', async (_, add) => {
    const environment = addEnvironment(cli.account);
    add(environment, build.addCluster(environment.network, { stack: environment.data }));

    expect([(await cli.runOnMany('delete pr-1-app pr-1-data --yes')).status, cli.aws.mutations]).toEqual([1, []]);
  });
});
