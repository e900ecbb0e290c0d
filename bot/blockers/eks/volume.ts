import * as ec2 from '@aws-sdk/client-ec2';
import { type Aws, collect, once } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { tagsOf } from '../../aws/tags.ts';
import { ownedTag } from '../../core/cluster.ts';
import { HOUR } from '../../core/time.ts';
import { CLUSTER_LEFTOVERS, type DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, ofType, withoutStep } from '../kind.ts';
import { MONTHLY_PER_GIB } from '../network/prices.ts';
import { claimedBy, isLeftBy } from './leftovers.ts';

const KIND = 'volume';
const ACTIONS = ['ec2:CreateSnapshot', 'ec2:DeleteVolume'];
/** Passes come minutes apart. After a longer gap, the volume may have been attached and written to unseen. */
const SNAPSHOT_COUNTS_FOR = HOUR;

const detachedVolumes = once((aws, cluster: string) => {
  const Filters = [
    { Name: 'status', Values: ['available'] },
    {
      Name: 'tag-key',
      Values: [ownedTag(cluster), 'KubernetesCluster', 'ebs.csi.aws.com/cluster-name', 'eks:eks-cluster-name'],
    },
  ];
  const pages = ec2.paginateDescribeVolumes(
    { client: aws.client(ec2.EC2Client), pageSize: 500 },
    { Filters, IncludeManagedResources: true },
  );
  return collect(pages, (page) => page.Volumes);
});

async function snapshotThenDelete(
  VolumeId: string,
  Description: string,
  context: DiagnosisContext,
  fixer: Aws,
): Promise<'unfinished' | void> {
  const pages = ec2.paginateDescribeSnapshots(
    { client: context.aws.client(ec2.EC2Client) },
    { OwnerIds: ['self'], Filters: [{ Name: 'volume-id', Values: [VolumeId] }] },
  );
  const own = (await collect(pages, (page) => page.Snapshots)).filter(
    (snapshot) => snapshot.Description === Description,
  );
  const isFresh = ({ State, StartTime, CompletionTime = StartTime }: ec2.Snapshot): boolean =>
    State === 'completed' && context.now - (CompletionTime?.getTime() ?? 0) < SNAPSHOT_COUNTS_FOR;
  const client = fixer.client(ec2.EC2Client);

  if (own.some(isFresh)) {
    await unless('InvalidVolume.NotFound', client.send(new ec2.DeleteVolumeCommand({ VolumeId })));
    return;
  }
  if (own.some(({ State }) => State === 'pending')) return 'unfinished';
  const failed = own.find(({ State }) => State === 'error');
  if (failed) throw new Error(`Snapshot ${failed.SnapshotId} failed, so the volume stays`);
  await client.send(new ec2.CreateSnapshotCommand({ VolumeId, Description }));
  return 'unfinished';
}

async function describe(volume: ec2.Volume, name: string, context: DiagnosisContext): Promise<Finding> {
  const { VolumeId: id = '', Size = 0, VolumeType = '' } = volume;
  const tags = tagsOf(volume.Tags);
  const label = `volume ${id} (${Size} GiB ${VolumeType})`;
  const claim = tags['kubernetes.io/created-for/pvc/name'];
  const { partition, region } = context.place;
  const finding: Finding = {
    kind: KIND,
    id,
    label,
    tags,
    cluster: await context.clusters.tieOf(tags, { createdAt: volume.CreateTime?.getTime() }),
    tier: 'approval',
    evidence: [`Cluster ${name} made it${claim ? ` for the claim ${claim}` : ''}, and nothing has it attached.`],
    monthlyCost: Size * (MONTHLY_PER_GIB[VolumeType] ?? 0),
    link: context.place.link('ec2', `VolumeDetails:volumeId=${id}`),
    step: {
      summary: `Snapshot ${label}, then delete it`,
      impact: 'removes',
      touches: [{ type: 'AWS::EC2::Volume', id }],
      affects: [],
      notes: ['The snapshot stays. EC2 does not tell when the volume was last written to.'],
      permissions: [
        { actions: ACTIONS, resources: [context.place.arn('ec2', `volume/${id}`)] },
        { actions: ['ec2:CreateSnapshot'], resources: [`arn:${partition}:ec2:${region}::snapshot/*`] },
      ],
      record: `The snapshot’s description names ${id}. Its tags were ${JSON.stringify(tags)}`,
      // The approval's time in the description keeps a snapshot that was taken under another from counting.
      run: (aws, { approvedAt = context.now }) =>
        snapshotThenDelete(
          id,
          `Taken by Unstuck before deleting ${id} of cluster ${name}, as approved at ${new Date(approvedAt).toISOString()}`,
          context,
          aws,
        ),
    },
  };
  return volume.Operator?.Managed
    ? withoutStep(finding, 'manual', `${volume.Operator.Principal} manages it.`)
    : finding;
}

export const volume: Kind = {
  name: KIND,
  summary:
    'A detached EBS volume of a deleted cluster: deleted only after a snapshot, taken under the same approval, has completed',
  tiers: ['approval', 'manual'],
  reads: ['ec2:DescribeSnapshots', 'ec2:DescribeVolumes'],
  changes: ACTIONS,
  prevention: 'Delete PersistentVolumeClaims while the EBS CSI driver still runs.',
  holders: {
    of: ofType(CLUSTER_LEFTOVERS),
    find: async ({ id: name }, context) => {
      const claimed = (await detachedVolumes(context.aws, name)).filter(({ Tags }) => claimedBy(name, tagsOf(Tags)));
      return (await Promise.all(claimed.map((found) => describe(found, name, context)))).filter(isLeftBy(name));
    },
  },
};
