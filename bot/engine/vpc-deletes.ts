// The deletes in one VPC that no stack makes. Only what somebody has tried to delete is meant to go.
import type { Cluster } from '@aws-sdk/client-eks';
import type { Aws } from '../aws/aws.ts';
import { describeCluster } from '../aws/eks.ts';
import { Place } from '../aws/place.ts';
import { locateTarget } from '../blockers/network/locate.ts';
import type { ClusterRecord } from '../core/cluster.ts';
import type { Phase, Subject } from '../core/diagnosis.ts';
import type { Tags } from '../core/tags.ts';
import { clusterNameIn, type Target } from '../core/target.ts';
import { bareCluster, bareResource, type ResolvedTarget } from './subjects.ts';

/** What the bot has seen of the deletes. */
export interface SeenDeletes {
  /** EC2 ids and cluster ARNs. */
  refused: string[];
  /** Those whose DeleteCluster call succeeded, with the tags that they had then. */
  clusters: (ClusterRecord & { tags: Tags })[];
}

async function resourcePart(aws: Aws, { account, region }: Place, id: string): Promise<Subject> {
  const found = await locateTarget(aws, id);
  return {
    type: 'resource',
    id,
    name: id,
    account,
    region,
    phase: found ? 'failed' : 'deleted',
    tags: found?.tags ?? {},
  };
}

function phaseOf(cluster: Cluster | undefined, isRefused: boolean, record?: ClusterRecord): Phase {
  if (!cluster) return 'deleted';
  const isOlderThanDelete = Number(cluster.createdAt ?? 0) <= (record?.deleteSeenAt ?? -Infinity);
  // EKS can still say ACTIVE just after the call.
  if (isOlderThanDelete && record?.deletedAt === undefined) return 'deleting';
  if (!isRefused) return 'deleted';
  return cluster.status === 'DELETING' ? 'deleting' : 'failed';
}

async function clusterPart(aws: Aws, place: Place, vpcId: string, id: string, seen: SeenDeletes): Promise<Subject> {
  const name = clusterNameIn(id);
  const record = seen.clusters.find((one) => one.name === name);
  const named = await describeCluster(aws, name);
  const phase = phaseOf(
    named?.resourcesVpcConfig?.vpcId === vpcId ? named : undefined,
    seen.refused.includes(id),
    record,
  );
  const cluster = phase === 'deleted' ? undefined : named;
  const { account, region } = place;
  const tags = { ...record?.tags, ...cluster?.tags };
  return { type: 'cluster', id, name, account, region, phase, status: cluster?.status, tags };
}

/** How each of them stands now. */
export function readParts(
  aws: Aws,
  { id: vpcId, account, region }: Required<Target>,
  seen: SeenDeletes,
): Promise<Subject[]> {
  const place = new Place(account, region);
  const ids = new Set([...seen.clusters.map(({ name }) => place.arn('eks', `cluster/${name}`)), ...seen.refused]);
  return Promise.all(
    [...ids].map((id) =>
      id.startsWith('arn:') ? clusterPart(aws, place, vpcId, id, seen) : resourcePart(aws, place, id),
    ),
  );
}

export async function readVpcDeletes(aws: Aws, vpcId: string, place: Place, parts: Subject[]): Promise<ResolvedTarget> {
  const phase = (['deleting', 'failed'] as const).find((one) => parts.some((part) => part.phase === one)) ?? 'deleted';
  const vpc = await resourcePart(aws, place, vpcId);
  const refused = parts.filter((part) => part.phase === 'failed');
  // Once the VPC itself is meant to go, all that is in it is a blocker.
  const isVpcRefused = refused.some(({ id }) => id === vpcId);
  const toDelete = refused
    .filter(({ id, type }) => !isVpcRefused || id === vpcId || type === 'cluster')
    .map(({ id, type, name, tags }) => (type === 'cluster' ? bareCluster(name) : bareResource(id, tags)));
  return { subject: { ...vpc, type: 'vpc-deletes', phase, parts }, resourceSets: [{ toDelete }] };
}
