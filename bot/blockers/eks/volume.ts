import * as ec2 from '@aws-sdk/client-ec2';
import { type Aws, collect, once } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { tagsOf } from '../../aws/tags.ts';
import { ownedTag } from '../../core/cluster.ts';
import { DAY } from '../../core/time.ts';
import { type Finding, type Kind, ofType } from '../kind.ts';
import { MONTHLY_PER_GIB } from '../network/prices.ts';
import { CLUSTER_LEFTOVERS, type DiagnosisContext } from '../context.ts';
import { claimedBy, isLeftBy } from './leftovers.ts';

const KIND = 'volume';
const ACTIONS = ['ec2:CreateSnapshot', 'ec2:DeleteVolume'];
/** An older snapshot may lack what was written since. */
const SNAPSHOT_COUNTS_FOR = DAY;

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
  cluster: string,
  context: DiagnosisContext,
  fixer: Aws,
): Promise<'unfinished' | void> {
  const Description = `Taken by Unstuck before deleting ${VolumeId} of cluster ${cluster}`;
  const pages = ec2.paginateDescribeSnapshots(
    { client: context.aws.client(ec2.EC2Client) },
    { OwnerIds: ['self'], Filters: [{ Name: 'volume-id', Values: [VolumeId] }] },
  );
  const own = (await collect(pages, (page) => page.Snapshots)).filter(
    (snapshot) => snapshot.Description === Description,
  );
  const recent = own.filter(({ StartTime }) => context.now - (StartTime?.getTime() ?? 0) < SNAPSHOT_COUNTS_FOR);
  const client = fixer.client(ec2.EC2Client);

  if (recent.some(({ State }) => State === 'completed')) {
    await unless('InvalidVolume.NotFound', client.send(new ec2.DeleteVolumeCommand({ VolumeId })));
    return;
  }
  if (own.some(({ State }) => State === 'pending')) return 'unfinished';
  const failed = recent.find(({ State }) => State === 'error');
  if (failed)
    throw new Error(`Snapshot ${failed.SnapshotId} failed, so the volume stays. Delete that snapshot to try again`);
  await client.send(new ec2.CreateSnapshotCommand({ VolumeId, Description }));
  return 'unfinished';
}

async function describe(volume: ec2.Volume, name: string, context: DiagnosisContext): Promise<Finding> {
  const { VolumeId: id = '', Size = 0, VolumeType = '' } = volume;
  const tags = tagsOf(volume.Tags);
  const label = `volume ${id} (${Size} GiB ${VolumeType})`;
  const claim = tags['kubernetes.io/created-for/pvc/name'];
  const { partition, region } = context.place;
  return {
    kind: KIND,
    id,
    label,
    tags,
    cluster: await context.clusters.tieOf(tags, { createdAt: volume.CreateTime?.getTime() }),
    tier: volume.Operator?.Managed ? 'manual' : 'approval',
    evidence: [`Cluster ${name} made it${claim ? ` for the claim ${claim}` : ''}, and nothing has it attached.`],
    monthlyCost: Size * (MONTHLY_PER_GIB[VolumeType] ?? 0),
    link: context.place.link('ec2', `VolumeDetails:volumeId=${id}`),
    step: {
      summary: `Snapshot ${label}, then delete it`,
      permissions: [
        { actions: ACTIONS, resources: [context.place.arn('ec2', `volume/${id}`)] },
        { actions: ['ec2:CreateSnapshot'], resources: [`arn:${partition}:ec2:${region}::snapshot/*`] },
      ],
      record: `The snapshot’s description names ${id}. Its tags were ${JSON.stringify(tags)}`,
      run: (aws) => snapshotThenDelete(id, name, context, aws),
    },
  };
}

export const volume: Kind = {
  name: KIND,
  summary: 'A detached EBS volume of a deleted cluster: deleted only after its snapshot has completed',
  tiers: ['approval'],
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
