import { claimsIn } from '../../core/cluster.ts';
import type { Tags } from '../../core/tags.ts';
import type { Finding } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';

export const claimedBy = (cluster: string, tags: Tags): boolean => claimsIn(tags).owners.includes(cluster);

/** A claim that does not stand up makes a thing nobody's leftover. It is reported only if it blocks. */
export const isLeftBy =
  (name: string) =>
  ({ cluster }: Pick<Finding, 'cluster'>): boolean =>
    cluster?.name === name && (cluster.standing === 'gone' || cluster.standing === 'deleting');

/** Reads something from each VPC that the cluster may have been in. */
export async function leftoversIn<Item>(
  cluster: string,
  context: DiagnosisContext,
  read: (vpcId: string) => Promise<Item[]>,
): Promise<Item[]> {
  return (await Promise.all((await context.clusters.vpcsOf(cluster)).map(read))).flat();
}
