import { interfacesAt, interfacesIn, isDetached, type NetworkInterface } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import { MINUTE } from '../../core/time.ts';
import { CLUSTER_LEFTOVERS, type DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, ofType, withoutStep } from '../kind.ts';
import { NETWORK_INTERFACE } from '../network/locate.ts';
import { actionsToRemove } from '../network/removal.ts';
import { removableInterface, unownedInterface } from '../network/unowned-interface.ts';
import { identifyByMarks } from '../owners/other-service.ts';
import { isTaskInterface } from '../owners/task.ts';
import { findInstance, instanceFinding } from './instance.ts';
import { claimedBy, isLeftBy, leftoversIn } from './leftovers.ts';

const KIND = 'cni-interface';
const TRUNK_TAG = 'vpcresources.k8s.aws/trunk-eni-id';
/** The CNI makes an interface first and attaches it afterwards, and gives itself this long to do so. */
const ATTACHING_TAKES = 5 * MINUTE;

const isBranch = (eni: NetworkInterface): boolean =>
  !eni.Attachment?.AttachmentId &&
  !isTaskInterface(eni) &&
  (eni.InterfaceType === 'branch' || eni.Description === 'aws-k8s-branch-eni');

const namedNode = (eni: NetworkInterface): string | undefined =>
  tagsOf(eni.TagSet)['node.k8s.amazonaws.com/instance_id'] ??
  /^aws-K8S-(i-[0-9a-f]+)$/.exec(eni.Description ?? '')?.[1];

const claims = (eni: NetworkInterface): boolean => isBranch(eni) || (isDetached(eni) && namedNode(eni) !== undefined);

async function identify(eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  const tags = tagsOf(eni.TagSet);
  const trunkId = tags[TRUNK_TAG];
  const [trunk] = trunkId ? await interfacesAt(context.aws, eni.VpcId, trunkId) : [];
  const nodeId = trunk?.Attachment?.InstanceId ?? namedNode(eni) ?? (trunk && namedNode(trunk));
  const trunkGone = isBranch(eni) && trunkId !== undefined && !trunk;
  if (nodeId === undefined && !trunkGone) return identifyByMarks(eni, context);
  if (nodeId !== undefined && !/^i-[0-9a-f]+$/.test(nodeId)) return [unownedInterface(eni, context)];

  const node = nodeId === undefined ? undefined : await findInstance(nodeId, eni.VpcId, context);
  // A branch interface is in use without an attachment. It is then a pod's, and its node's if that can be told.
  if (!isDetached(eni)) return node ? [await instanceFinding(node, context)] : identifyByMarks(eni, context);

  const stamp = Date.parse(tags['node.k8s.amazonaws.com/createdAt'] ?? '');
  const createdAt = Number.isNaN(stamp) ? undefined : stamp;
  const noun = isBranch(eni) ? 'pod interface' : 'VPC CNI interface';
  const finding = {
    kind: KIND,
    ...removableInterface(eni, context, { noun, isLeaked: !node }),
    tier: 'auto' as const,
    evidence: [nodeId ? `It is detached, and its node ${nodeId} is gone.` : `Its trunk ${trunkId} went with its node.`],
    cluster: await context.clusters.tieOf(tags, { vpcId: eni.VpcId, createdAt }),
  };
  if (node) {
    const evidence = [`It was made for node ${node.InstanceId}, which exists.`];
    return [
      await instanceFinding(node, context),
      { ...finding, evidence, follows: node.InstanceId, after: [node.InstanceId] },
    ];
  }
  if (createdAt !== undefined && context.now - createdAt < ATTACHING_TAKES) {
    return [
      {
        ...withoutStep(finding, 'wait'),
        evidence: ['It is under five minutes old, and may be about to be attached.'],
        waitEndsAt: createdAt + ATTACHING_TAKES,
      },
    ];
  }
  // The CNI tags an interface with its cluster only if it has been told the name.
  const live = finding.cluster ? undefined : await context.clusters.liveClusterWith(eni.Groups);
  const offered = (why: string): Finding[] => [{ ...finding, tier: 'approval', evidence: [...finding.evidence, why] }];
  if (live) return offered(`It is in the security group of cluster ${live}, which exists.`);
  return createdAt !== undefined || trunkGone ? [finding] : offered('It has no tag that tells its age.');
}

export const cniInterface: Kind = {
  name: KIND,
  summary:
    'A VPC CNI or branch interface: deleted once it is detached, its node is gone and it is over five minutes old. With approval if its cluster lives on',
  tiers: ['auto', 'approval', 'wait', 'manual'],
  reads: ['ec2:DescribeInstances', 'ec2:DescribeNetworkInterfaces'],
  changes: actionsToRemove(NETWORK_INTERFACE),
  prevention: 'Drain nodes before terminating them, and keep the VPC CNI running until the last node has gone.',
  interfaces: { claims, identify },
  holders: {
    of: ofType(CLUSTER_LEFTOVERS),
    find: async ({ id: name }, context) => {
      const enis = await leftoversIn(name, context, (vpcId) => interfacesIn(context.aws, vpcId));
      const claimed = enis.filter((eni) => claims(eni) && claimedBy(name, tagsOf(eni.TagSet)));
      const findings = (await Promise.all(claimed.map((eni) => identify(eni, context)))).flat();
      return findings.filter(isLeftBy(name));
    },
  },
};
