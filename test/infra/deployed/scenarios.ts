// Stuck stacks that between them use the fixer role's rights. Each adds to a stack that has a network.
import * as aws from '../../stand-in/index.ts';

const withCluster = (build) => (stack, network) => build(network, aws.addCluster(network, { stack }), stack);

export const SCENARIOS = {
  'Lambda interfaces and rules': (stack, network) => {
    const groups = [aws.addGroup(network, { stack, name: 'AppGroup' })];
    aws.addLeakedLambdaInterface(network, { groups });
    const versioned = [aws.addGroup(network, { stack, name: 'OldGroup' })];
    aws.addVersion(network, aws.addFunction(network, { name: 'reports' }), { groups: versioned });
    aws.addLambdaInterface(network, { name: 'reports', groups: versioned, releaseAfter: 2 * aws.MINUTE });
    const outside = aws.addGroup(network, { name: 'database' });
    aws.addRule(network, outside, { from: groups[0], port: 5432 });
    aws.addRule(network, outside, { to: groups[0] });
  },

  'what a cluster left': withCluster((network, cluster, stack) => {
    aws.addKubernetesClassicBalancer(network, { cluster });
    aws.addControllerBalancer(network, { cluster, groups: [aws.addTrafficGroup(network, { cluster })] });
    aws.addCniInterface(network, { cluster, groups: [cluster.group] });
    aws.addBranchInterface(network, { cluster });
    const role = aws.addRole(network.account, { stack, name: 'node' });
    aws.addKarpenterNode(network, { cluster, profile: aws.addKarpenterProfile(network.account, { cluster, role }) });
    aws.addClaimVolume(network.account, { cluster });
    aws.addGuardDuty(network);
  }),

  'what holds a cluster': withCluster((_, cluster, stack) => {
    aws.addNodeGroup(cluster);
    aws.addFargateProfile(cluster);
    aws.addCustomResource(stack.nest('Child'), 'Hook', { refuses: 'It broke.' });
  }),

  'plumbing made by hand': (_, network) => {
    aws.addNatGateway(network);
    aws.addEndpoint(network);
    aws.addMountTarget(network);
    aws.addInterface(network);
    aws.addRouteTable(network, { subnets: network.subnets });
    aws.addAcl(network, { subnets: network.subnets });
    aws.addPeering(network, aws.addNetwork(network.account));
  },

  contents: (stack, { account }) => {
    aws.addBucket(account, { stack, items: aws.objectVersions(30), uploads: 2 });
    aws.addBucket(account, { stack, name: 'fast--euw1-az1--x-s3', items: [{ Key: 'scratch', Size: 1 }], uploads: 1 });
    aws.addTableBucket(account, { stack, tables: ['sales.orders'] });
    aws.addVectorBucket(account, { stack, indexes: ['articles'] });
    aws.addRepository(account, { stack, items: aws.images(3) });
    aws.addHostedZone(account, { stack, records: [aws.dnsRecord('www.example.com.')] });
    aws.addBackupVault(account, { stack, points: 2 });
    aws.addWorkgroup(account, { stack, items: [{ saved: 'query-1' }] });
  },

  'IAM attachments': (stack, { account }) => {
    const principals = [aws.addRole, aws.addUser, aws.addUserGroup].map((add) => add(account, { stack }));
    const policy = aws.addPolicy(account);
    for (const principal of principals) {
      aws.attachPolicy(account, principal, policy);
      aws.putInlinePolicy(account, principal, 'extra');
    }
    aws.addMember(account, aws.addUser(account, { name: 'contractor' }), principals[2]);
    aws.addInstanceProfile(account, { role: principals[0] });
  },
};

/** Live things, which the bot must be able to name. */
export function addInterfaceOwners(network) {
  aws.addDatabase(network, { groups: [network.defaultGroup] });
  aws.addCache(network);
  aws.addEcsTask(network, aws.addEcsCluster(network.account));
  aws.addInstance(network);
  aws.addTransitGatewayAttachment(network);
  aws.addEndpointService(network, aws.addBalancer(network).arn);
  const groups = [aws.addGroup(network)];
  aws.addVersion(network, aws.addFunction(network), { groups, provisioned: true });
  aws.addLambdaInterface(network, { groups });
}
