// What the targets of one `diagnose` or `fix` know of each other. A cluster's ARN tells all that it was an EKS cluster.
import type { Aws } from '../../aws/aws.ts';
import { isClaimedOutside, vpcsOfDeletedCluster } from '../../aws/cluster-vpcs.ts';
import { describeCluster } from '../../aws/eks.ts';
import { describeFailure } from '../../aws/errors.ts';
import type { Regions } from '../../aws/regions.ts';
import { locateTarget } from '../../blockers/network/locate.ts';
import type { Choice } from '../../core/choice.ts';
import type { ClusterRecord } from '../../core/cluster.ts';
import { clusterNameIn, type Target } from '../../core/target.ts';
import type { DiagnoseOptions } from '../diagnose.ts';

export type OtherTargets = Pick<DiagnoseOptions, 'otherClusters' | 'otherBareTargets'>;

async function vpcsOfDeleted(aws: Aws, name: string, bareIds: string[]): Promise<string[]> {
  const located = await Promise.all(bareIds.map((id) => locateTarget(aws, id)));
  const named = located.flatMap((found) => found?.vpcId ?? []);
  return (await vpcsOfDeletedCluster(aws, name, undefined, named)) ?? [];
}

/** Nothing for a live cluster. */
async function recordOf(aws: Aws, name: string, bareIds: string[]): Promise<ClusterRecord | undefined> {
  const cluster = await describeCluster(aws, name);
  if (cluster && cluster.status !== 'DELETING') return undefined;
  const vpcIds = cluster ? [cluster.resourcesVpcConfig?.vpcId ?? []].flat() : await vpcsOfDeleted(aws, name, bareIds);
  const hasNamesake = await isClaimedOutside(aws, name, vpcIds);
  return { name, vpcIds, createdAt: cluster?.createdAt?.getTime(), hasNamesake };
}

/**
 * Gives what the targets in a region know. Each cluster's VPC is settled here, before any step: once its own traces
 * have been cleared, a namesake's would be the only ones.
 */
export async function readOtherTargets(
  regions: Regions,
  choice: Choice,
  resolved: Required<Target>[],
): Promise<(region: string) => OtherTargets> {
  const bareIdsIn = (region: string): string[] =>
    resolved.filter((target) => target.type === 'resource' && target.region === region).map(({ id }) => id);
  const clusters = await Promise.all(
    choice.targets
      .filter(({ type }) => type === 'cluster')
      .map(async ({ id, region }) => {
        const [aws, name] = [regions.in(region), clusterNameIn(id)];
        const unplaced = (error: unknown): ClusterRecord => ({
          name,
          whyUnplaced: describeFailure(error),
          hasNamesake: true,
        });
        return { region: aws.region, record: await recordOf(aws, name, bareIdsIn(aws.region)).catch(unplaced) };
      }),
  );
  return (region) => ({
    otherBareTargets: bareIdsIn(region),
    otherClusters: (name) =>
      Promise.resolve(clusters.find((one) => one.region === region && one.record?.name === name)?.record),
  });
}
