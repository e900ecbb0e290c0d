import { EC2Client, TerminateInstancesCommand } from '@aws-sdk/client-ec2';
import { once } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { type Instance, instancesBy, interfacesIn } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import { clusterOfGroup } from '../../core/cluster.ts';
import { type Tags, withNameTag } from '../../core/tags.ts';
import { minuteOf } from '../../core/time.ts';
import { listOf } from '../../core/words.ts';
import { dataVolumesOf, volumesOf } from '../../resources/ec2-dependents.ts';
import { CLUSTER_LEFTOVERS, type DiagnosisContext } from '../context.ts';
import { type Change, type Finding, type Identity, type Kind, ofType, withoutStep } from '../kind.ts';
import { identifyByMarks } from '../owners/other-service.ts';
import { isTaskInterface } from '../owners/task.ts';
import { withFailedLookup } from '../unknown.ts';
import { claimedBy, isLeftBy, leftoversIn } from './leftovers.ts';

const KIND = 'instance';
const ACTION = 'ec2:TerminateInstances';

const instancesIn = once(
  async (aws, vpcId: string) =>
    new Map((await instancesBy(aws, 'vpc-id', vpcId)).map((instance) => [instance.InstanceId, instance])),
);

/** An instance's interface can be in another VPC than the instance. */
export const findInstance = async (
  id: string,
  vpcId: string,
  { aws }: DiagnosisContext,
): Promise<Instance | undefined> =>
  (await instancesIn(aws, vpcId)).get(id) ?? (await instancesBy(aws, 'instance-id', id))[0];

const NODE_TAGS =
  /^(karpenter\.sh\/(nodepool|provisioner-name)|eks:(eks-)?cluster-name|aws:eks:cluster-name|aws:autoscaling:groupName)$/;

/** People put the `owned` tag on instances that are no nodes, such as a bastion. */
const isNodeOf = (cluster: string, { SecurityGroups = [] }: Instance, tags: Tags): boolean =>
  Object.keys(tags).some((key) => NODE_TAGS.test(key)) ||
  SecurityGroups.some(({ GroupName }) => clusterOfGroup(GroupName) === cluster);

/** An instance, and the Auto Scaling group or node group that it goes with. */
export function identitiesOfInstance(id: string, tags: Tags): Identity[] {
  const { 'aws:autoscaling:groupName': scalingGroup, 'eks:nodegroup-name': nodegroup } = tags;
  return [
    { id },
    ...(scalingGroup ? [{ type: 'AWS::AutoScaling::AutoScalingGroup', id: scalingGroup }] : []),
    ...(nodegroup ? [{ type: 'AWS::EKS::Nodegroup', id: `${tags['eks:cluster-name']}/${nodegroup}` }] : []),
  ];
}

function termination(instance: Instance, label: string, context: DiagnosisContext): Change {
  const { InstanceId: id, LaunchTime } = instance;
  const volumeIds = volumesOf(instance).map((volume) => volume.id);
  const dataVolumes = dataVolumesOf(instance).map((volume) => `EBS volume ${volume.id}`);
  return {
    summary: `Terminate ${label}`,
    ...(dataVolumes.length > 0 ? { impact: 'destroys', destroys: listOf(dataVolumes) } : { impact: 'disrupts' }),
    touches: [{ type: 'AWS::EC2::Instance', id }],
    affects: [],
    risks: dataVolumes.map((volume) => `destroys ${volume}`),
    notes: [
      ...(LaunchTime ? [`It was last started on ${minuteOf(LaunchTime)}.`] : []),
      `Whatever runs on it stops${volumeIds.length > 0 ? `, and ${listOf(volumeIds)} will be deleted with it` : ''}.`,
    ],
    permissions: [{ actions: [ACTION], resources: [context.place.arn('ec2', `instance/${id}`)] }],
    run: async (aws) => {
      const command = new TerminateInstancesCommand({ InstanceIds: [id] });
      await unless('InvalidInstanceID.NotFound', aws.client(EC2Client).send(command));
    },
  };
}

async function judge(instance: Instance, found: Finding, context: DiagnosisContext): Promise<Finding> {
  const { VpcId: vpcId, Operator } = instance;
  const { tags = {}, label } = found;
  const cluster = await context.clusters.tieOf(tags, { vpcId, createdAt: instance.LaunchTime?.getTime() });
  const staying = (why: string): Finding => withoutStep({ ...found, cluster }, 'manual', why);
  const clusterIsGoing = cluster?.standing === 'doomed' || cluster?.standing === 'deleting';
  if (Operator?.Managed) {
    return withoutStep({ ...found, cluster }, clusterIsGoing ? 'wait' : 'manual', `${Operator.Principal} manages it.`);
  }
  if (!cluster) return found;
  if (!isNodeOf(cluster.name, instance, tags)) {
    return staying(`It is tagged as cluster ${cluster.name}’s, but nothing shows that it is a node.`);
  }
  if (!clusterIsGoing && cluster.standing !== 'gone')
    return staying(`It is a node of cluster ${cluster.name}, which may be alive.`);

  const liveCluster = await context.clusters.liveClusterWith(instance.SecurityGroups);
  if (liveCluster) return staying(`It is in the security group of cluster ${liveCluster}, which exists.`);

  const maker = tags['karpenter.sh/nodepool'] ? 'Karpenter launched it for' : 'It was launched as a node of';
  const scalingGroup = tags['aws:autoscaling:groupName'];
  const evidence = [
    ...found.evidence,
    `${maker} cluster ${cluster.name}${clusterIsGoing ? '' : ', which is gone'}.`,
    ...(scalingGroup ? [`Auto Scaling group ${scalingGroup} replaces it, unless that is gone too.`] : []),
  ];
  return { ...found, cluster, evidence, tier: 'approval', step: termination(instance, label, context) };
}

export async function instanceFinding(instance: Instance, context: DiagnosisContext): Promise<Finding> {
  const { InstanceId: id, State, InstanceType } = instance;
  const tags = tagsOf(instance.Tags);
  const identities = identitiesOfInstance(id, tags);
  const found: Finding = {
    kind: KIND,
    id,
    label: `instance ${withNameTag(id, tags)}`,
    tier: 'manual',
    evidence: [`It is ${State?.Name} (${InstanceType}).`],
    identities,
    prevention:
      tags['karpenter.sh/nodepool'] && 'Delete Karpenter’s NodePools while it still runs, before the cluster.',
    link: context.place.link('ec2', `InstanceDetails:instanceId=${id}`),
  };
  if (State?.Name === 'shutting-down') return withoutStep(found, 'wait');
  const { VpcId: vpcId, SubnetId } = instance;
  const running = {
    ...found,
    tags,
    runsIn: vpcId ? [{ vpcId, subnetIds: SubnetId ? [SubnetId] : undefined }] : undefined,
  };
  if (identities.some((identity) => context.member(identity)?.disposition === 'pending')) return running;
  return judge(instance, running, context).catch(withFailedLookup(running));
}

/** A VPC with no instance's interface in it has no instances, which saves a call. */
async function nodesIn(vpcId: string, { aws }: DiagnosisContext): Promise<Instance[]> {
  const any = (await interfacesIn(aws, vpcId)).some(({ Attachment }) => Attachment?.InstanceId);
  return any ? [...(await instancesIn(aws, vpcId)).values()] : [];
}

export const instance: Kind = {
  name: KIND,
  summary: 'An instance: terminated only if it was a node (Karpenter’s or self-managed) of a deleted cluster',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['ec2:DescribeInstances'],
  changes: [ACTION],
  prevention: 'Terminate instances before deleting their network.',
  holders: {
    of: ofType(CLUSTER_LEFTOVERS),
    find: async ({ id: name }, context) => {
      const nodes = await leftoversIn(name, context, (vpcId) => nodesIn(vpcId, context));
      const claimed = nodes.filter(({ Tags }) => claimedBy(name, tagsOf(Tags)));
      return (await Promise.all(claimed.map((node) => instanceFinding(node, context)))).filter(isLeftBy(name));
    },
  },
  interfaces: {
    claims: (eni) => Boolean(eni.Attachment?.InstanceId) && !isTaskInterface(eni),
    identify: async (eni, context) => {
      const id = eni.Attachment?.InstanceId ?? '';
      const owner = await findInstance(id, eni.VpcId, context);
      // A service's own instance is in the service's account.
      return owner ? [await instanceFinding(owner, context)] : identifyByMarks(eni, context);
    },
  },
};
