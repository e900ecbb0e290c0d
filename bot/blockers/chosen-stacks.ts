import { parse } from '@aws-sdk/util-arn-parser';
import type { Aws } from '../aws/aws.ts';
import type { Member, StackTree } from '../aws/stack-tree.ts';
import { STACK_TYPE } from '../aws/stacks.ts';
import type { Subject } from '../core/diagnosis.ts';
import { Order } from '../core/order.ts';
import type { Identity } from './kind.ts';

/** Any other type's physical id names another thing in each region. */
const GLOBAL_TYPE = /^AWS::(CloudFront|IAM|Route53|GlobalAccelerator)::/;

export interface ChosenMember extends Member {
  tree: StackTree;
}

export interface TeardownState {
  /** The other chosen stacks that have gone, or are still expected to. */
  otherTrees: StackTree[];
  order: Order;
  /** The version of each chosen stack that the plan showed, by its ARN. */
  versions: Map<string, string>;
  /** Says why another chosen stack stays, for one reading. Absent while the plan checks each stack anyway. */
  whyStays?: (reading: Aws, rootId: string) => Promise<string | undefined>;
}

/** The other stacks that the same `unstuck delete` is to delete, as they were last read. They never allow a step. */
export class ChosenStacks {
  /** Those in this region. */
  readonly trees: StackTree[];
  /** Their resources, and the global ones of those in other regions. */
  readonly members: ChosenMember[];
  /** The ARNs of those that the plan has put after this one. */
  readonly laterIds: string[];
  private readonly byPhysicalId = new Map<string, ChosenMember[]>();
  private readonly reasonsToStay = new Map<string, Promise<string | undefined> | undefined>();

  constructor(
    subject: Pick<Subject, 'id' | 'region'>,
    readonly teardown: TeardownState = { otherTrees: [], order: new Order(), versions: new Map() },
  ) {
    const trees = teardown.otherTrees;
    this.laterIds = teardown.order.allAfter(subject.id);
    this.trees = trees.filter(({ root }) => parse(root.StackId).region === subject.region);
    this.members = trees.flatMap((tree) => {
      const isHere = this.trees.includes(tree);
      return tree.members
        .filter(({ physicalId, resource }) => physicalId && (isHere || GLOBAL_TYPE.test(resource.type)))
        .map((member) => ({ ...member, tree }));
    });
    for (const member of this.members)
      this.byPhysicalId.set(member.physicalId, [...(this.byPhysicalId.get(member.physicalId) ?? []), member]);
  }

  /** The tree that has this stack, as its root or nested in it. */
  treeWith(stackId: string): StackTree | undefined {
    return this.trees.find(({ stacks }) => stacks.some(({ StackId }) => StackId === stackId));
  }

  /** A sentence, if this stack, or one that has to go before it, can no longer go. */
  async whyMayStay(reading: Aws, rootId: string): Promise<string | undefined> {
    if (!this.reasonsToStay.has(rootId)) this.reasonsToStay.set(rootId, this.teardown.whyStays?.(reading, rootId));
    return this.reasonsToStay.get(rootId);
  }

  /** The resources of these types that they have yet to delete. */
  pending(...types: string[]): ChosenMember[] {
    return this.members.filter(
      ({ disposition, resource }) => disposition === 'pending' && types.includes(resource.type),
    );
  }

  /** The root stacks whose delete takes a thing that goes with any of these. None if one of them is retained. */
  rootsDeleting(identities: Identity[]): string[] {
    const members = identities.flatMap(({ id, type }) =>
      (this.byPhysicalId.get(id) ?? []).filter(({ resource }) => type === undefined || resource.type === type),
    );
    if (members.some(({ disposition }) => disposition === 'kept')) return [];
    const roots = identities
      .filter(({ type }) => type === STACK_TYPE)
      .flatMap(({ id }) =>
        this.trees.filter(({ root }) => root.StackId === id && root.StackStatus !== 'DELETE_COMPLETE'),
      )
      .map(({ root }) => root.StackId);
    const owners = members.filter(({ disposition }) => disposition === 'pending').map(({ tree }) => tree.root.StackId);
    return [...new Set([...roots, ...owners])];
  }
}
