import type { Aws } from '../aws/aws.ts';
import type { Place } from '../aws/place.ts';
import { type Member, propertiesOf, type StackTree } from '../aws/stack-tree.ts';
import type { Properties } from '../aws/template.ts';
import type { ClusterRecord } from '../core/cluster.ts';
import { type Actor, hasChosen, type Resource, type Subject } from '../core/diagnosis.ts';
import type { Ref } from '../core/facts.ts';
import type { ChosenStacks } from './chosen-stacks.ts';
import type { Clusters } from './clusters.ts';
import type { Identity } from './kind.ts';

/** Stands for a known cluster, so that kinds can report what it left. Its id is the cluster's name. */
export const CLUSTER_LEFTOVERS = 'Unstuck::ClusterLeftovers';
/** Stands for something that goes with a blocker that an earlier pass removed. */
export const COMPANION = 'Unstuck::Companion';

interface ContextParts {
  aws: Aws;
  place: Place;
  subject: Subject;
  actor: Actor;
  now: number;
  hangAfter: number;
  clusters: Clusters;
  otherChosen: ChosenStacks;
  /** The kinds add to it, and it is remembered. */
  vpcsWithFunctions: Set<string>;
  /** What is meant to go. */
  toDelete: Resource[];
  tree?: StackTree;
}

/** What the kinds can see during one pass. */
export class DiagnosisContext {
  readonly aws: Aws;
  readonly place: Place;
  readonly subject: Subject;
  readonly actor: Actor;
  readonly now: number;
  readonly hangAfter: number;
  readonly clusters: Clusters;
  readonly otherChosen: ChosenStacks;
  readonly vpcsWithFunctions: Set<string>;
  readonly toDelete: Resource[];
  readonly tree?: StackTree;
  private readonly idsToDelete: Set<string>;
  private readonly members = new Map<string, Member[]>();
  private readonly membersByResource: Map<Resource, Member>;

  constructor(parts: ContextParts) {
    this.aws = parts.aws;
    this.place = parts.place;
    this.subject = parts.subject;
    this.actor = parts.actor;
    this.now = parts.now;
    this.hangAfter = parts.hangAfter;
    this.clusters = parts.clusters;
    this.otherChosen = parts.otherChosen;
    this.vpcsWithFunctions = parts.vpcsWithFunctions;
    this.toDelete = parts.toDelete;
    this.tree = parts.tree;
    this.idsToDelete = new Set(parts.toDelete.map(({ id }) => id));
    this.membersByResource = new Map(parts.tree?.members.map((member) => [member.resource, member]));
    for (const member of parts.tree?.members ?? []) {
      this.members.set(member.physicalId, [...(this.members.get(member.physicalId) ?? []), member]);
    }
  }

  /** The stack is live, and a person has chosen to delete it. */
  get awaitsFirstDelete(): boolean {
    return this.subject.phase === 'live' && hasChosen(this.actor);
  }

  /** The clusters whose leftovers this incident clears. */
  get ownClusters(): ClusterRecord[] {
    return this.subject.phase === 'live' && !this.awaitsFirstDelete ? [] : this.clusters.known;
  }

  isOwnCluster(name: string): boolean {
    return this.ownClusters.some((cluster) => cluster.name === name);
  }

  get hasStack(): boolean {
    return this.subject.type === 'stack';
  }

  /** Whether it is meant to go, and no stack is deleting it. Its delete is left to its caller. */
  isBareTarget(id: string): boolean {
    return !this.hasStack && this.idsToDelete.has(id);
  }

  /** The doomed stack's resource with this physical id, whatever has become of it. */
  member({ id, type }: Identity): Member | undefined {
    return this.members.get(id)?.find(({ resource }) => type === undefined || resource.type === type);
  }

  memberFor(resource: Resource): Member | undefined {
    return this.membersByResource.get(resource);
  }

  /** A resource as CloudFormation names it. A custom resource's `id` is only its logical id. */
  refOf(resource: Resource): Ref {
    return { type: resource.type, id: this.memberFor(resource)?.physicalId ?? resource.id };
  }

  /** Whether it is the doomed stack, or one that is nested in it. */
  isOwnStack(stackId: string): boolean {
    return this.tree?.stacks.some(({ StackId }) => StackId === stackId) ?? false;
  }

  /** The resources of these types that the stack has yet to delete. */
  pending(...types: string[]): Member[] {
    return (this.tree?.members ?? []).filter(
      ({ disposition, resource }) => disposition === 'pending' && types.includes(resource.type),
    );
  }

  /** A deletion policy that cannot be evaluated counts as Retain, but the retry may delete these all the same. */
  get perhapsDeleted(): Resource[] {
    return (this.tree?.members ?? [])
      .filter(({ disposition, mayBeDeleted }) => mayBeDeleted && disposition === 'kept')
      .map(({ resource }) => resource);
  }

  /** Whether this EC2 id is meant to go: the target, a pending resource, or one that a forced delete abandoned. */
  isDoomed(id: string): boolean {
    return this.idsToDelete.has(id) || this.member({ id })?.disposition === 'abandoned';
  }

  /** The VPCs that are meant to go. */
  get doomedVpcIds(): string[] {
    const ids = [...this.idsToDelete, ...this.members.keys()].filter(
      (id) => id.startsWith('vpc-') && this.isDoomed(id),
    );
    return [...new Set(ids)];
  }

  /** A stack resource's resolved properties. They can hold secrets: never put them in a finding. */
  async properties(resource: Resource): Promise<Properties> {
    const member = this.memberFor(resource);
    return member && this.tree ? propertiesOf(this.aws, this.tree, member) : {};
  }

  /** One of them, if it is plain text. CloudFormation does not record what a dynamic reference stood for. */
  async textProperty(resource: Resource, name: string): Promise<string | undefined> {
    const value = (await this.properties(resource))[name];
    return typeof value === 'string' && !value.includes('{{resolve:') ? value : undefined;
  }

  async requiredProperty(resource: Resource, name: string): Promise<string> {
    const value = await this.textProperty(resource, name);
    if (value === undefined) throw new Error(`The stack does not tell the ${name} of ${resource.label}`);
    return value;
  }
}
