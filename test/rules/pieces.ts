// What random accounts are made of. Each piece is labelled by how it was built, never by what Unstuck says about it.
import * as build from '../stand-in/index.ts';

const KEEP = { 'unstuck:keep': 'true' };
const OUTSIDE_THE_VPC = '192.168.4.4';

/**
 * Abandoned things that block. `unattended` ones are provably so. `inOwnVpc` ones block only a VPC's own delete, and
 * `ofCluster` ones need the stack to have had a cluster.
 */
export const ABANDONED = {
  'leaked Lambda interface': {
    unattended: true,
    add: ({ network, group, subnet }) => build.addLeakedLambdaInterface(network, { groups: [group], subnet }),
  },
  'draining Lambda interface': {
    unattended: true,
    add: ({ network, group, subnet }) => build.addLambdaInterface(network, { groups: [group], subnet }),
  },
  'Lambda interface that leaks later': {
    unattended: true,
    add: ({ network, group }) => build.addLambdaInterface(network, { groups: [group], leaks: true }),
  },
  'cycle of rules': {
    unattended: true,
    add({ network, group, stack }) {
      const other = build.addGroup(network, { stack });
      build.addRule(network, group, { from: other });
      build.addRule(network, other, { to: group });
    },
  },
  'CNI interface': {
    unattended: true,
    add: ({ network, group, subnet }) => build.addCniInterface(network, { groups: [group], subnet }),
  },
  'classic balancer': {
    unattended: true,
    ofCluster: true,
    add: ({ network, cluster }) =>
      build.addKubernetesClassicBalancer(network, { cluster, targets: [network.account.newId('i')] }),
  },
  'controller balancer': {
    unattended: true,
    ofCluster: true,
    add: ({ network, cluster }) => build.addControllerBalancer(network, { cluster, targets: ['10.0.200.1'] }),
  },
  'branch interface': {
    unattended: true,
    ofCluster: true,
    add: ({ network, cluster }) => build.addBranchInterface(network, { cluster, groups: [cluster.group] }),
  },
  GuardDuty: { unattended: true, inOwnVpc: true, add: ({ network }) => build.addGuardDuty(network) },
  'Karpenter node': {
    ofCluster: true,
    add: ({ network, cluster, subnet }) =>
      build.addKarpenterNode(network, { cluster, subnet, groups: [cluster.group] }),
  },
  'balancer with a target': {
    ofCluster: true,
    add: ({ network, cluster }) => build.addControllerBalancer(network, { cluster, targets: [OUTSIDE_THE_VPC] }),
  },
  volume: { ofCluster: true, add: ({ network, cluster }) => build.addClaimVolume(network.account, { cluster }) },
  'Fargate profile': { ofCluster: true, add: ({ cluster }) => build.addFargateProfile(cluster) },
  'rule in a group that stays': {
    add: ({ network, group, spare }) => spare && build.addRule(network, spare, { from: group }),
  },
  'detached interface': { add: ({ network, group }) => build.addInterface(network, { groups: [group] }) },
  'silent custom resource': { add: ({ stack }) => build.addCustomResource(stack, 'Hook') },
  endpoint: { inOwnVpc: true, add: ({ network }) => build.addEndpoint(network) },
  'group with only the owned tag': {
    ofCluster: true,
    add: ({ network, cluster }) => build.addGroup(network, { tags: build.ownedBy(cluster) }),
  },
  'unused group': { inOwnVpc: true, add: ({ network }) => build.addGroup(network) },
  'route table': { inOwnVpc: true, add: ({ network }) => build.addRouteTable(network, { subnets: network.subnets }) },
  peering: { inOwnVpc: true, add: ({ network, elsewhere }) => build.addPeering(network, elsewhere) },
};

/** Things that must never change, most of them dressed as one of the above. `workload` ones need the VPC's gateway. */
export const ALIVE = {
  instance: { workload: true, add: ({ network, groups, subnet }) => build.addInstance(network, { groups, subnet }) },
  database: { workload: true, add: ({ network, groups, name }) => build.addDatabase(network, { groups, name }) },
  'function with a detached interface': {
    workload: true,
    add({ network, groups, name }) {
      build.addFunction(network, { name, groups });
      build.addLeakedLambdaInterface(network, { groups });
    },
  },
  'aliased version': {
    workload: true,
    add({ network, groups, name }) {
      build.addVersion(network, build.addFunction(network, { name }), { groups, alias: 'live' });
      build.addLambdaInterface(network, { groups });
    },
  },
  'live cluster with an idle balancer': {
    workload: true,
    add({ network, name }) {
      const cluster = build.addCluster(network, { name: `demo-eks-${name}` });
      build.addControllerBalancer(network, { cluster });
      build.addCniInterface(network, { cluster });
      build.addClaimVolume(network.account, { cluster });
    },
  },
  'self-managed cluster': {
    workload: true,
    add({ network }) {
      const node = build.addInstance(network, { tags: build.ownedBy('kops') });
      build.addKubernetesClassicBalancer(network, { cluster: 'kops', targets: [node] });
    },
  },
  'protected balancer': {
    workload: true,
    add: ({ network }) => build.addControllerBalancer(network, { cluster: 'kops', protected: true }),
  },
  'shared balancer': {
    workload: true,
    add: ({ network, name }) => build.addClassicBalancer(network, { name, tags: build.ownedBy('demo-eks', 'shared') }),
  },
  'hidden node': {
    workload: true,
    add: ({ network, groups }) =>
      build.addKarpenterNode(network, { cluster: 'demo-eks', groups, managedBy: 'eks.amazonaws.com' }),
  },
  'idle function': {
    workload: true,
    add({ network, groups, name }) {
      build.addFunction(network, { name, groups });
      // Functions are listed only for a VPC with a security group that is somebody else's.
      build.addGroup(network, { stack: build.addStack(network.account, name) });
    },
  },
  'Kafka mapping': {
    workload: true,
    add({ network, groups }) {
      build.addKafkaMapping(network, { groups });
      build.addLeakedLambdaInterface(network, { groups });
    },
  },
  'pod on a trunk that cannot be seen': {
    workload: true,
    add: ({ network, groups }) => build.addBranchInterface(network, { groups, trunk: network.account.newId('eni') }),
  },
  'kept leak': { add: ({ network, groups }) => build.addLeakedLambdaInterface(network, { groups, tags: KEEP }) },
  'another stack’s untagged interface': {
    add({ network, groups, name }) {
      const { account } = network;
      const physicalId = build.addLeakedLambdaInterface(network, { groups });
      build.addStack(account, name).add({ logicalId: 'Eni', type: 'AWS::EC2::NetworkInterface', physicalId });
      account.find(physicalId).tags = {};
    },
  },
};

/** In another VPC, even what is abandoned is not this incident's. */
export function addDecoys(network) {
  const groups = [build.addGroup(network)];
  build.addLeakedLambdaInterface(network, { groups });
  build.addCniInterface(network, { cluster: 'demo-eks', groups });
  build.addKubernetesClassicBalancer(network, { cluster: 'demo-eks' });
  build.addControllerBalancer(network, { cluster: 'demo-eks' });
  build.addKarpenterNode(network, { cluster: 'demo-eks' });
  build.addGuardDuty(network);
  build.addClaimVolume(network.account);
  build.addClaimVolume(network.account, { cluster: 'demo-eks', age: 30 * build.DAY });
}

/** What the stack has yet to delete when its delete fails. `holdsData` ones may go only with approval. */
export const REMAINING = {
  table: { holdsData: true, add: (account, options) => build.addAccountTable(account, options) },
  database: {
    holdsData: true,
    add: (account, options) => build.addDatabaseInstance(account, { name: 'ledger', ...options }),
  },
  stream: { holdsData: true, add: (account, options) => build.addStream(account, options) },
  repository: {
    holdsData: true,
    add: (account, options) =>
      build.addRepository(account, { items: build.images(2), properties: { EmptyOnDelete: true }, ...options }).id,
  },
  'empty bucket': { add: (account, options) => build.addBucket(account, options).id },
  role: { add: (account, options) => build.addRole(account, { name: 'worker', ...options }) },
  'log group': { add: (account, options) => build.addLogGroup(account, options) },
};

/** What happens to one of those after the failure, and makes deleting it wrong. */
export const HAZARDS = {
  'keep tag': (account, id) => void (account.find(id).tags = { ...KEEP }),
  'made again by hand'(account, id, piece) {
    account.remove(id);
    const { data } = account.find(piece.add(account, { age: 0 }));
    if (data.CreateDate) data.CreateDate = account.clock.date();
  },
  'name taken by a live stack'(account, id, piece) {
    account.remove(id);
    piece.add(account, { stack: build.addStack(account, 'prod', { age: 0 }), age: 0 });
  },
};
