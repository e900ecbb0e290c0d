// The deletes in one VPC that no stack makes. Only what somebody has tried to delete is meant to go.
import type { Aws } from '../aws/aws.ts';
import { describeCluster } from '../aws/eks.ts';
import { Place } from '../aws/place.ts';
import { locateTarget } from '../blockers/network/locate.ts';
import type { ClusterRecord } from '../core/cluster.ts';
import type { Subject } from '../core/diagnosis.ts';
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

/** A newer cluster of the same name, in the same VPC, has adopted what a deleted one left. */
export type Part = Subject & { isReplaced?: boolean };

/** Where a resource or cluster is. Nothing if it does not exist. */
export async function locatePart(aws: Aws, { type, id }: Target): Promise<{ vpcId?: string; tags: Tags } | undefined> {
  if (type === 'resource') return locateTarget(aws, id);
  const cluster = await describeCluster(aws, clusterNameIn(id));
  return cluster && { vpcId: cluster.resourcesVpcConfig?.vpcId, tags: cluster.tags ?? {} };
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

async function clusterPart(
  aws: Aws,
  { account, region }: Place,
  vpcId: string,
  id: string,
  seen: SeenDeletes,
): Promise<Part> {
  const name = clusterNameIn(id);
  const record = seen.clusters.find((one) => one.name === name);
  const named = await describeCluster(aws, name);
  const here = named?.resourcesVpcConfig?.vpcId === vpcId ? named : undefined;
  // EKS can still say ACTIVE just after the call, so the cluster is known by its age.
  const isSame = Number(here?.createdAt ?? 0) <= (record?.deleteSeenAt ?? -Infinity) && record?.deletedAt === undefined;
  const part = { type: 'cluster' as const, id, name, account, region, isReplaced: here && record && !isSame };
  if (!here || (!isSame && !seen.refused.includes(id))) return { ...part, phase: 'deleted', tags: record?.tags ?? {} };
  const { status, tags = {} } = here;
  return { ...part, phase: isSame || status === 'DELETING' ? 'deleting' : 'failed', status, tags };
}

/** How each of them stands now. */
export function readParts(
  aws: Aws,
  { id: vpcId, account, region }: Required<Target>,
  seen: SeenDeletes,
): Promise<Part[]> {
  const place = new Place(account, region);
  const ids = new Set([...seen.clusters.map(({ name }) => place.clusterArn(name)), ...seen.refused]);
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
