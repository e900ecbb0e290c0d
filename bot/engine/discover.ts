// Discover: follows holders outwards from what is meant to go, so that one pass finds every layer.
import { interfacesIn, isDetached } from '../aws/network.ts';
import { CLUSTER_LEFTOVERS, COMPANION, type DiagnosisContext } from '../blockers/context.ts';
import { KINDS } from '../blockers/index.ts';
import { type Finding, identitiesOf, type Identity, withoutStep } from '../blockers/kind.ts';
import { subnetsServedBy } from '../blockers/network/connectivity.ts';
import { identifyAll } from '../blockers/network/interfaces.ts';
import { VPC, vpcOf } from '../blockers/network/locate.ts';
import { hasFailed } from '../blockers/resource-status.ts';
import { ABANDONED } from '../blockers/stack/abandoned.ts';
import { failedLookup, unseenWorkloads } from '../blockers/unknown.ts';
import { isStricter } from '../core/blocker.ts';
import { serves, unionOf } from '../core/connectivity.ts';
import type { Resource } from '../core/diagnosis.ts';
import { RESOURCE_TYPES } from '../core/target.ts';
import { attributed, otherStacksDeleting } from './chosen/attribution.ts';

/** All that the kinds have said about one thing. */
export interface MergedFinding {
  key: string;
  finding: Finding;
  blocks: Set<string>;
  covers: Set<string>;
  /** The other chosen stacks whose delete takes it. */
  afterStacks?: string[];
  /** It holds nothing, but relies on a way in or out that is meant to go. */
  isOnlyCutOff?: boolean;
}

export interface Discovery {
  /** What is meant to go, with the VPC of each network resource, and the subnets that each way in or out serves. */
  resources: Resource[];
  findings: MergedFinding[];
}

export const keyOf = ({ kind, id, scope }: Pick<Finding, 'kind' | 'id' | 'scope'>): string =>
  [kind, id, ...(scope ? [scope] : [])].join(' ');

class Search {
  readonly merged = new Map<string, MergedFinding>();
  private readonly examined = new Set<string>();

  constructor(private readonly context: DiagnosisContext) {}

  private add(finding: Finding, held: string[]): void {
    const key = keyOf(finding);
    const entry = this.merged.get(key) ?? { key, finding, blocks: new Set(), covers: new Set() };
    const earlier = entry.finding;
    const origins = [earlier, finding].flatMap(({ leftoverOf }) => leftoverOf ?? []);
    entry.finding = {
      ...(isStricter(finding.tier, earlier.tier) ? finding : earlier),
      unknown: earlier.unknown ?? finding.unknown,
      leftoverOf: origins.find((origin) => this.context.isOwnCluster(origin)) ?? origins[0],
      runsIn: unionOf(earlier.runsIn, finding.runsIn),
    };
    for (const id of held) entry.blocks.add(id);
    for (const id of finding.covers ?? []) entry.covers.add(id);
    this.merged.set(key, entry);
  }

  /** A failed look-up on which every step depends. */
  noteGap(error: unknown): void {
    this.add(failedLookup(error), [this.context.subject.id]);
  }

  async examine(resource: Resource): Promise<void> {
    const identity = `${resource.type} ${resource.id} ${resource.stack?.id}`;
    if (this.examined.has(identity)) return;
    this.examined.add(identity);

    const standsIn = resource.type === CLUSTER_LEFTOVERS || resource.type === COMPANION;
    const searches = KINDS.flatMap(({ holders }) => (holders?.of(resource) ? [holders] : [])).map(async (holders) => {
      const findings = await holders.find(resource, this.context).catch((error: unknown) => [failedLookup(error)]);
      for (const finding of findings) {
        if (standsIn) this.add({ leftoverOf: resource.id, ...finding }, []);
        else this.add(finding, finding.leftoverOf ? [] : [resource.id]);
      }
      await Promise.all(findings.map((finding) => this.examineInTurn(finding)));
    });
    await Promise.all(searches);
  }

  /** The labels of what holds these resources, without what the stack has yet to delete itself. */
  async holdersOf(resources: Resource[]): Promise<string[]> {
    await Promise.all(resources.map((resource) => this.examine(resource)));
    const isOwn = (identity: Identity): boolean => this.context.member(identity)?.disposition === 'pending';
    return [...this.merged.values()]
      .filter(({ blocks }) => resources.some(({ id }) => blocks.has(id)))
      .filter(({ finding }) => finding.kind !== 'unknown' && !identitiesOf(finding).some(isOwn))
      .map(({ finding }) => finding.label)
      .sort();
  }

  /** What holds a blocker matters only if the blocker could otherwise be removed. */
  private async examineInTurn(finding: Finding): Promise<void> {
    const { id, type, label, vpcId, step, cluster } = finding;
    if (!type || !step || cluster?.standing === 'live' || otherStacksDeleting(finding, this.context).length > 0) return;
    const member = this.context.member({ type, id });
    if (member?.disposition === 'kept' || member?.disposition === 'pending') return;
    await this.examine(member?.resource ?? { id, type, label, vpcId });
  }

  /** What a deleted cluster left. While it exists there is nothing to look for. */
  async examineCluster(name: string): Promise<void> {
    const resource = { id: name, type: CLUSTER_LEFTOVERS, label: `cluster ${name}` };
    try {
      const standing = await this.context.clusters.standingOf(name);
      if (standing === 'gone' || standing === 'deleting') await this.examine(resource);
    } catch (error) {
      this.add({ ...failedLookup(error), leftoverOf: name }, []);
    }
  }

  async withConnectivity(resource: Resource): Promise<Resource> {
    if (resource.type === VPC) return { ...resource, isVpc: true };
    const served = await subnetsServedBy(resource, this.context).catch((error: unknown) => this.noteGap(error));
    // The kinds ask for this too, and report a failure.
    const isInVpc = Object.values(RESOURCE_TYPES).includes(resource.type);
    const vpcId = isInVpc ? await vpcOf(resource, this.context).catch(() => undefined) : undefined;
    return { ...resource, ...(vpcId && { vpcId }), ...(served && { serves: served }) };
  }

  private async workloadsIn(vpcId: string): Promise<Finding[]> {
    const { context } = this;
    const inUse = async (): Promise<Finding[]> =>
      identifyAll(
        (await interfacesIn(context.aws, vpcId)).filter((eni) => !isDetached(eni)),
        context,
        KINDS,
      );
    const searches = [inUse(), ...KINDS.flatMap((kind) => kind.workloadsIn?.(vpcId, context) ?? [])];
    const found = searches.map((search) => search.catch((error: unknown) => [unseenWorkloads(error, vpcId)]));
    return (await Promise.all(found)).flat();
  }

  /** Workloads that hold nothing, but that would be cut off. Call it last. */
  async findDependents(resources: Resource[]): Promise<void> {
    const offered = [...this.merged.values()].filter(({ finding }) => finding.step && finding.serves);
    const connectivity = [...resources, ...offered.map(({ finding }) => finding)].filter((thing) => thing.serves);
    const vpcIds = new Set(connectivity.flatMap((thing) => thing.serves ?? []).map(({ vpcId }) => vpcId));
    // Everything in a doomed VPC holds it, and so has been found already.
    const staying = [...vpcIds].filter((vpcId) => !this.context.isDoomed(vpcId));
    const workloads = (await Promise.all(staying.map((vpcId) => this.workloadsIn(vpcId)))).flat();
    const known = new Set(this.merged.keys());

    for (const finding of workloads) {
      const needed = connectivity.filter((thing) => serves(thing.serves, finding.runsIn)).map(({ id }) => id);
      if (needed.length === 0 || (finding.tier === 'wait' && !finding.mayBeStaying)) continue;
      const { cluster } = finding;
      if (known.has(keyOf(finding)) && finding.kind !== 'unknown') this.add(finding, []);
      else if (finding.tier === 'wait') this.add(finding, needed);
      // It goes with its cluster, unless the check finds that it must stay.
      else if (finding.step && (cluster?.standing === 'doomed' || cluster?.standing === 'deleting'))
        this.add({ ...finding, leftoverOf: cluster.name }, []);
      else this.add(withoutStep(finding, 'manual', 'It relies on a way in or out that is being deleted.'), needed);
    }
    const found = [...this.merged.values()].map(({ finding }) => finding);
    if (!this.context.hasStack) for (const entry of offered) this.putAfter(entry, [...workloads, ...found]);
    for (const entry of this.merged.values()) if (!known.has(entry.key)) entry.isOnlyCutOff = true;
  }

  /** Where no stack sets the order, a way in or out goes only once every workload that it serves has gone. */
  private putAfter(way: MergedFinding, workloads: Finding[]): void {
    const { id, serves: served, after = [] } = way.finding;
    const users = workloads.filter(({ runsIn }) => serves(served, runsIn));
    for (const user of users) if (!this.merged.has(keyOf(user))) this.add(user, [id]);
    way.finding = { ...way.finding, after: [...new Set([...after, ...users.map((user) => user.id)])] };
  }
}

/** A bare resource is its caller's to delete. What a controller or EKS made for a deleted cluster has no caller left. */
function isLeftToCaller(
  { finding, blocks }: MergedFinding,
  context: DiagnosisContext,
  otherTargets: string[],
): boolean {
  const { id, step, cluster, leftoverOf = '' } = finding;
  const isTarget = context.isBareTarget(id) || (blocks.size === 0 && otherTargets.includes(id));
  return step !== undefined && isTarget && !(cluster?.marked && context.isOwnCluster(leftoverOf));
}

/** Drops what the stack has yet to delete itself, and folds what it abandoned into the entry that it has as such. */
function outsiders(merged: MergedFinding[], context: DiagnosisContext): MergedFinding[] {
  const abandoned = new Map(
    merged.filter(({ finding }) => finding.kind === ABANDONED).map((entry) => [entry.finding.id, entry]),
  );
  return merged.filter((entry) => {
    const members = identitiesOf(entry.finding).flatMap((identity) => context.member(identity) ?? []);
    const dispositions = members.map(({ disposition }) => disposition);
    if (dispositions.includes('pending') && !dispositions.includes('kept')) return false;
    // A rule inside an abandoned group is a thing of its own.
    const same = entry.finding.partOf
      ? undefined
      : members.map(({ physicalId }) => abandoned.get(physicalId)).find(Boolean);
    if (!same || same === entry) return true;
    entry.blocks.forEach((id) => same.blocks.add(id));
    entry.covers.forEach((id) => same.covers.add(id));
    const { runsIn, unknown, tier, evidence } = entry.finding;
    const finding = tier === 'wait' ? { ...withoutStep(same.finding, tier), evidence } : same.finding;
    same.finding = { ...finding, runsIn, unknown: finding.unknown ?? unknown };
    return false;
  });
}

export interface DiscoverOptions {
  /** Failed look-ups on which every step depends. */
  gaps: unknown[];
  /** Ids that go with a blocker that an earlier pass removed. */
  companions: string[];
  otherBareTargets: string[];
  /** Nobody has asked for the delete, so nothing can be cut off. */
  hypothetical: boolean;
  /** Told the labels of what holds the resources that failed, as soon as those are known. */
  onFirstHolders: (labels: string[]) => void;
}

export async function discover(
  context: DiagnosisContext,
  { gaps, companions, otherBareTargets, hypothetical, onFirstHolders }: DiscoverOptions,
): Promise<Discovery> {
  const { toDelete } = context;
  const search = new Search(context);
  for (const error of gaps) search.noteGap(error);
  const withConnectivity = (resources: Resource[]) =>
    Promise.all(resources.map((resource) => search.withConnectivity(resource)));
  // These start first, so that their calls do not queue behind those for the rest.
  const first = search.holdersOf(toDelete.filter(hasFailed)).then(onFirstHolders);
  const [certain, perhaps] = await Promise.all([
    hypothetical ? toDelete : withConnectivity(toDelete),
    hypothetical ? [] : withConnectivity(context.perhapsDeleted),
    first,
    ...toDelete.map((resource) => search.examine(resource)),
    ...context.ownClusters.map(({ name }) => search.examineCluster(name)),
    ...(hypothetical ? [] : companions).map((id) => search.examine({ id, type: COMPANION, label: id })),
  ]);
  const resources = [...certain, ...perhaps.filter((resource) => resource.serves)];
  await search.findDependents(resources);
  // Nothing can be skipped until a delete has failed.
  const isDue = ({ finding: { step } }: MergedFinding): boolean =>
    !(context.awaitsFirstDelete && step && 'skip' in step);
  const found = outsiders([...search.merged.values()], context)
    .filter((entry) => isDue(entry) && !isLeftToCaller(entry, context, otherBareTargets))
    .toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const findings = await Promise.all(found.map((entry) => attributed(entry, context)));
  return { resources, findings };
}
