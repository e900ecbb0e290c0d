// A cluster's ARN among the targets tells all of them that it was an EKS cluster.
import type { Aws } from '../../aws/aws.ts';
import { vpcsOfDeletedCluster } from '../../aws/cluster-vpcs.ts';
import { describeCluster } from '../../aws/eks.ts';
import type { Regions } from '../../aws/regions.ts';
import type { Choice } from '../../core/choice.ts';
import type { ClusterLookup, ClusterRecord } from '../../core/cluster.ts';
import { clusterNameIn } from '../../core/target.ts';

async function recordOf(aws: Aws, name: string): Promise<ClusterRecord | undefined> {
  const cluster = await describeCluster(aws, name);
  if (!cluster) return { name, vpcIds: await vpcsOfDeletedCluster(aws, name) };
  const vpcIds = [cluster.resourcesVpcConfig?.vpcId ?? []].flat();
  return cluster.status === 'DELETING' ? { name, vpcIds, createdAt: cluster.createdAt?.getTime() } : undefined;
}

/**
 * Gives the look-up for a region. Each cluster's VPC is found before any step: once its own traces have been cleared,
 * a namesake's would be the only ones. One that cannot be read or placed stays unknown, and its own diagnosis says why.
 */
export async function namedClusters(regions: Regions, { targets }: Choice): Promise<(region: string) => ClusterLookup> {
  const named = await Promise.all(
    targets
      .filter(({ type }) => type === 'cluster')
      .map(async ({ id, region }) => {
        const aws = regions.in(region);
        return { region: aws.region, record: await recordOf(aws, clusterNameIn(id)).catch(() => undefined) };
      }),
  );
  return (region) => (name) =>
    Promise.resolve(named.find((one) => one.region === region && one.record?.name === name)?.record);
}
