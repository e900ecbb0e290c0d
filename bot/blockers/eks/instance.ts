import { DescribeInstanceAttributeCommand, EC2Client, TerminateInstancesCommand } from '@aws-sdk/client-ec2';
import { once } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { type Instance, instancesBy, interfacesIn } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Tags } from '../../core/tags.ts';
import { type Finding, type Identity, type Kind, ofType } from '../kind.ts';
import { unownedInterface } from '../network/unowned-interface.ts';
import { CLUSTER_LEFTOVERS, type DiagnosisContext } from '../context.ts';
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

const hasTerminationProtection = once(async (aws, InstanceId: string) => {
  const command = new DescribeInstanceAttributeCommand({ InstanceId, Attribute: 'disableApiTermination' });
  return (await aws.client(EC2Client).send(command)).DisableApiTermination?.Value === true;
});

function identitiesOf(id: string, tags: Tags): Identity[] {
  const { 'aws:autoscaling:groupName': scalingGroup, 'eks:nodegroup-name': nodegroup } = tags;
  return [
    { id },
    ...(scalingGroup ? [{ type: 'AWS::AutoScaling::AutoScalingGroup', id: scalingGroup }] : []),
    ...(nodegroup ? [{ type: 'AWS::EKS::Nodegroup', id: `${tags['eks:cluster-name']}/${nodegroup}` }] : []),
  ];
}

async function judge(instance: Instance, found: Finding, context: DiagnosisContext): Promise<Finding> {
  const { InstanceId: id, VpcId: vpcId, Operator } = instance;
  const { tags = {}, label } = found;
  const cluster = await context.clusters.tieOf(tags, { vpcId, createdAt: instance.LaunchTime?.getTime() });
  const saying = (...more: string[]): Finding => ({ ...found, cluster, evidence: [...found.evidence, ...more] });
  const clusterIsGoing = cluster?.standing === 'doomed' || cluster?.standing === 'deleting';
  if (Operator?.Managed && !clusterIsGoing) return saying(`${Operator.Principal} manages it.`);
  if (!cluster) return found;
  if (!clusterIsGoing && cluster.standing !== 'gone')
    return saying(`It is a node of cluster ${cluster.name}, which may be alive.`);

  const protection = (await hasTerminationProtection(context.aws, id)) ? 'It has termination protection.' : undefined;
  if (clusterIsGoing)
    return { ...saying(`It is a node of cluster ${cluster.name}, which has yet to go.`), tier: 'wait', protection };

  const maker = tags['karpenter.sh/nodepool'] ? 'Karpenter launched it for' : 'It was a node of';
  const scalingGroup = tags['aws:autoscaling:groupName'];
  return {
    ...saying(
      `${maker} cluster ${cluster.name}, which is gone.`,
      ...(scalingGroup ? [`Auto Scaling group ${scalingGroup} replaces it, unless that is gone too.`] : []),
    ),
    tier: 'approval',
    protection,
    step: {
      summary: `Terminate ${label}`,
      permissions: [{ actions: [ACTION], resources: [context.place.arn('ec2', `instance/${id}`)] }],
      run: async (aws) => {
        const command = new TerminateInstancesCommand({ InstanceIds: [id] });
        await unless('InvalidInstanceID.NotFound', aws.client(EC2Client).send(command));
      },
    },
  };
}

export async function instanceFinding(instance: Instance, context: DiagnosisContext): Promise<Finding> {
  const { InstanceId: id, State, InstanceType } = instance;
  const tags = tagsOf(instance.Tags);
  const identities = identitiesOf(id, tags);
  const found: Finding = {
    kind: KIND,
    id,
    label: `instance ${id}${tags.Name ? ` (${tags.Name})` : ''}`,
    tier: 'manual',
    evidence: [`It is ${State?.Name} (${InstanceType}).`],
    identities,
    link: context.place.link('ec2', `InstanceDetails:instanceId=${id}`),
  };
  if (State?.Name === 'shutting-down') return { ...found, tier: 'wait' };
  const running = { ...found, tags, workloadIn: instance.VpcId };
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
  reads: ['ec2:DescribeInstanceAttribute', 'ec2:DescribeInstances'],
  changes: [ACTION],
  prevention:
    'Terminate instances before deleting their network; with Karpenter, delete the NodePools while it still runs.',
  holders: {
    of: ofType(CLUSTER_LEFTOVERS),
    find: async ({ id: name }, context) => {
      const nodes = await leftoversIn(name, context, (vpcId) => nodesIn(vpcId, context));
      const claimed = nodes.filter(({ Tags }) => claimedBy(name, tagsOf(Tags)));
      return (await Promise.all(claimed.map((node) => instanceFinding(node, context)))).filter(isLeftBy(name));
    },
  },
  interfaces: {
    claims: (eni) => Boolean(eni.Attachment?.InstanceId),
    identify: async (eni, context) => {
      const id = eni.Attachment?.InstanceId ?? '';
      const owner = await findInstance(id, eni.VpcId, context);
      return [owner ? await instanceFinding(owner, context) : unownedInterface(eni, context)];
    },
  },
};
