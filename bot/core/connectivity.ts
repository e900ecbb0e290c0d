/** Some subnets of a VPC, or without `subnetIds` all of them. */
export interface Subnets {
  vpcId: string;
  subnetIds?: string[];
}

const overlap = (a: Subnets, b: Subnets): boolean =>
  a.vpcId === b.vpcId && (!a.subnetIds || !b.subnetIds || a.subnetIds.some((id) => b.subnetIds?.includes(id)));

/** Whether a gateway, route or endpoint serves any of the subnets in which a workload runs. */
export const serves = (served: Subnets[] = [], runsIn: Subnets[] = []): boolean =>
  served.some((a) => runsIn.some((b) => overlap(a, b)));

/** One entry for each VPC. Nothing if both are nothing. */
export function unionOf(first?: Subnets[], second?: Subnets[]): Subnets[] | undefined {
  if (!first || !second) return first ?? second;
  const byVpc = new Map<string, Subnets>();
  for (const { vpcId, subnetIds } of [...first, ...second]) {
    const earlier = byVpc.has(vpcId) ? byVpc.get(vpcId)?.subnetIds : [];
    byVpc.set(vpcId, { vpcId, subnetIds: earlier && subnetIds && [...new Set([...earlier, ...subnetIds])].sort() });
  }
  return [...byVpc.values()];
}
