import type { Aws } from '../aws/aws.ts';
import { clustersIn, declaredSubnets, physicalIdsIn, vpcsOfDeletedCluster } from '../aws/cluster-vpcs.ts';
import { deletedStackWithCluster } from '../aws/deleted-stacks.ts';
import { describeCluster } from '../aws/eks.ts';
import type { Member, StackTree } from '../aws/stack-tree.ts';
import {
  claimsIn,
  clusterOfGroup,
  type ClusterLookup,
  type ClusterRecord,
  type ClusterTie,
  type ExistingCluster,
  hasControllerMarks,
  type Origin,
  type Standing,
  standingOf,
  strictestTie,
} from '../core/cluster.ts';
import { STACK_TAG, type Tags } from '../core/tags.ts';
import { DAY, HOUR } from '../core/time.ts';
import { isSameAsRecorded } from '../resources/age.ts';

/** EKS takes well under this to delete a cluster. */
const MAX_DELETE_TIME = HOUR;

function clusterRecordOf({ physicalId, resource }: Member, tree: StackTree): ClusterRecord {
  const { id, status, since } = resource.stack;
  const stack = tree.stacks.find(({ StackId }) => StackId === id);
  const deletion = status === 'DELETE_COMPLETE' ? { deletedAt: since } : {};
  return { name: physicalId, createdAt: stack?.CreationTime?.getTime(), ...deletion };
}

/** The clusters that this incident knows of, and what EKS says about any other. */
export class Clusters {
  private readonly records = new Map<string, ClusterRecord>();
  private readonly searches = new Map<string, Promise<string[]>>();
  /** The stacks, deleted in the last day, that had clusters which are not this incident's own. */
  private readonly formerStacks = new Map<string, StackTree>();
  /** The names of all the recorded clusters that are not this incident's own. */
  private readonly others = new Set<string>();
  private readonly lookUps = new Map<string, Promise<ClusterRecord | undefined>>();
  /** The names that neither EKS nor any record knows. */
  readonly unknown = new Set<string>();

  constructor(
    private readonly aws: Aws,
    private readonly now: number,
    remembered: ClusterRecord[],
    private readonly tree?: StackTree,
    /** The other stacks that a person has chosen to delete with this one. */
    private readonly otherTrees: StackTree[] = [],
    private readonly lookUp?: ClusterLookup,
  ) {
    const owned = tree ? clustersIn(tree).map((member) => clusterRecordOf(member, tree)) : [];
    for (const record of [...owned, ...remembered]) this.note(record);
  }

  /** The incident's own, whose leftovers it clears. */
  get known(): ClusterRecord[] {
    return [...this.records.values()].filter(({ name }) => !this.others.has(name));
  }

  record(name: string): ClusterRecord | undefined {
    return this.records.get(name);
  }

  private note(record: ClusterRecord): void {
    const facts = Object.entries(record).filter(([, value]) => value !== undefined);
    this.records.set(record.name, { ...this.record(record.name), ...Object.fromEntries(facts), name: record.name });
  }

  /** Where a known cluster is or was. The answer is remembered, because clearing up removes the traces. */
  vpcsOf(name: string): Promise<string[]> {
    const search = this.searches.get(name) ?? this.search(name);
    this.searches.set(name, search);
    return search;
  }

  private async search(name: string): Promise<string[]> {
    const { vpcIds: known, whyUnplaced } = this.record(name) ?? {};
    if (!known && whyUnplaced !== undefined) throw new Error(whyUnplaced);
    const vpcIds = known ?? (await vpcsOfDeletedCluster(this.aws, name, this.formerStacks.get(name) ?? this.tree));
    this.note({ name, vpcIds });
    return vpcIds ?? [];
  }

  private pendingMember(name: string): Member | undefined {
    return clustersIn(this.tree).find(
      ({ physicalId, disposition }) => physicalId === name && disposition === 'pending',
    );
  }

  /** Whether the name of a cluster that the stack has yet to delete has passed to another cluster. */
  async isReplaced(name: string): Promise<boolean> {
    const member = this.pendingMember(name);
    const cluster = await describeCluster(this.aws, name);
    if (!this.tree || !member || !cluster) return false;
    const { createdAt, tags = {} } = cluster;
    if (createdAt && !(await isSameAsRecorded(this.aws, member.resource.stack, name, { age: { createdAt }, tags })))
      return true;
    const { vpcId = '', subnetIds = [] } = cluster.resourcesVpcConfig ?? {};
    const ownVpcs = physicalIdsIn(this.tree, 'AWS::EC2::VPC');
    if (ownVpcs.length === 0 || ownVpcs.includes(vpcId)) return false;
    if (tags[STACK_TAG] === member.resource.stack.id) return false;
    return !(await declaredSubnets(this.aws, this.tree, member)).some((subnet) => subnetIds.includes(subnet));
  }

  /** The other chosen stack that has yet to delete the cluster which has this name now. */
  async otherStackDeleting(name: string): Promise<string | undefined> {
    for (const tree of this.otherTrees) {
      const theirs = new Clusters(this.aws, this.now, [], tree);
      if (theirs.pendingMember(name) && !(await theirs.isReplaced(name))) return tree.root.StackId;
    }
    return undefined;
  }

  private async existing(name: string): Promise<ExistingCluster | undefined> {
    const cluster = await describeCluster(this.aws, name);
    if (!cluster) return undefined;
    const vpcId = cluster.resourcesVpcConfig?.vpcId;
    const doomed = this.pendingMember(name) !== undefined && !(await this.isReplaced(name));
    if (cluster.status === 'DELETING') await this.lookElsewhere(name);
    const record = this.record(name);
    const isSame = record && record.deletedAt === undefined && record.vpcIds?.includes(vpcId ?? '') !== false;
    const underway = isSame && cluster.status === 'DELETING';
    if (!doomed && !underway) return (await this.otherStackDeleting(name)) ? { vpcId, deletion: 'stack' } : { vpcId };
    this.note({ name, vpcIds: vpcId ? [vpcId] : undefined, createdAt: cluster.createdAt?.getTime() });
    return { vpcId, deletion: underway ? 'underway' : 'stack' };
  }

  private async lookInDeletedStacks(name: string): Promise<void> {
    const since = this.now - DAY;
    const hadIt = ({ physicalId, disposition, resource }: Member): boolean =>
      physicalId === name && disposition === 'deleted' && resource.stack.since >= since;
    const tree =
      this.otherTrees.find((other) => clustersIn(other).some(hadIt)) ??
      (await deletedStackWithCluster(this.aws, name, since));
    const member = clustersIn(tree).find(({ physicalId }) => physicalId === name);
    if (!tree || !member || this.record(name)) return;
    this.formerStacks.set(name, tree);
    this.others.add(name);
    this.note(clusterRecordOf(member, tree));
  }

  private async lookElsewhere(name: string): Promise<void> {
    if (!this.lookUp || this.record(name)) return;
    const lookUp = this.lookUps.get(name) ?? this.lookUp(name);
    this.lookUps.set(name, lookUp);
    const record = await lookUp;
    if (!record || this.record(name)) return;
    this.others.add(name);
    this.note(record);
  }

  /** For a name that EKS does not know. What is made under that name from now on is another cluster's. */
  private async noteAbsence(name: string): Promise<void> {
    if (!this.record(name)) await this.lookInDeletedStacks(name);
    await this.lookElsewhere(name);
    const record = this.record(name);
    if (!record) this.unknown.add(name);
    else if (record.deleteSeenAt !== undefined && record.deletedAt === undefined)
      this.note({ name, deletedAt: Math.min(this.now, record.deleteSeenAt + MAX_DELETE_TIME) });
  }

  /** What has become of the cluster with this name, as seen from a thing that claims to be its. */
  async standingOf(name: string, thing: Origin = {}): Promise<Standing> {
    const existing = await this.existing(name);
    if (!existing) await this.noteAbsence(name);
    // A volume is in no VPC, and is in doubt too if the cluster cannot be placed.
    if (!existing && (thing.vpcId ?? thing.createdAt) && this.record(name)) await this.vpcsOf(name);
    return standingOf(thing, this.record(name), existing);
  }

  /** The name of a live cluster whose own security group is among these. */
  async liveClusterWith(groups: { GroupName?: string }[] = []): Promise<string | undefined> {
    for (const name of groups.flatMap(({ GroupName }) => clusterOfGroup(GroupName) ?? [])) {
      const existing = await this.existing(name);
      if (existing && !existing.deletion) return name;
    }
    return undefined;
  }

  /** Nothing if no cluster claims to own the thing. With several claims, the strictest counts. */
  async tieOf(tags: Tags, thing: Origin): Promise<ClusterTie | undefined> {
    const { owners, sharers } = claimsIn(tags);
    if (owners.length === 0) return undefined;
    const marked = hasControllerMarks(tags, thing.name);
    const ties = [...owners, ...sharers].map(async (name) => ({
      name,
      marked,
      standing: await this.standingOf(name, thing),
    }));
    return strictestTie(await Promise.all(ties));
  }
}
