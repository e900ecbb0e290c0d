// An EKS VPC as Terraform's modules make it, with no stack.
import {
  addCluster,
  addCniInterface,
  addControllerBalancer,
  addGroup,
  addKarpenterNode,
  addNetwork,
  addRule,
  addTrafficGroup,
  ownedBy,
} from '../stand-in/index.ts';

export function addEksVpc(account, name = 'shop', { subnets = 2 } = {}) {
  const network = addNetwork(account, { subnets, tags: { Name: name, ManagedBy: 'terraform' } });
  network.subnets.forEach((id, index) => account.tag(id, { Name: `${name}-${index}`, ManagedBy: 'terraform' }));
  const tags = { ...ownedBy(name), Name: `${name}-node`, ManagedBy: 'terraform' };
  const nodeGroup = addGroup(network, { name: `${name}-node`, tags });
  return { network, nodeGroup, cluster: addCluster(network, { name }) };
}

/** What the cluster's controllers made, and Terraform knows nothing of. */
export function addLeftovers({ network, cluster, nodeGroup }) {
  const node = addKarpenterNode(network, { cluster, groups: [nodeGroup] });
  const traffic = addTrafficGroup(network, { cluster });
  const balancer = addControllerBalancer(network, { cluster, groups: [traffic], targets: [node] });
  const rule = addRule(network, nodeGroup, { from: traffic, port: 8080 });
  const leak = addCniInterface(network, { cluster, groups: [nodeGroup], subnet: network.subnets[1] });
  return { node, traffic, balancer, rule, leak };
}
