import type { StackEvent, StackResourceSummary } from '@aws-sdk/client-cloudformation';
import type { Resource } from '../core/diagnosis.ts';
import { errorCodeIn, saysUnauthorised, unwrapReason } from '../core/reason.ts';
import { nounFor } from '../core/words.ts';
import { STACK_TAG } from '../core/tags.ts';
import type { Aws } from './aws.ts';
import { USUAL_DELETE_TIMES } from './delete-times.ts';
import { securityGroupsBy } from './network.ts';
import { hasProvider, isCustom, isProvidersAnswer, providerFailureIn } from './provider.ts';
import { eventProperties, lastDeleteStart } from './stack-history.ts';
import { describeStack, type KnownStack, listResources, STACK_TYPE } from './stacks.ts';
import { tagsOf } from './tags.ts';
import { type Declaration, declarationsOf, type DeletionPolicy, type Properties } from './template.ts';

/**
 * - `pending`: the stack has yet to delete it.
 * - `kept`: a Retain policy, or a person, told the stack to leave it. A policy that cannot be told counts as Retain.
 * - `abandoned`: a forced delete left it.
 */
export type Disposition = 'pending' | 'deleted' | 'kept' | 'abandoned';

export interface Member {
  resource: Resource & Required<Pick<Resource, 'stack'>>;
  physicalId: string;
  disposition: Disposition;
  /** A retry might delete it: it is pending, or counts as kept only because its policy cannot be told. */
  mayBeDeleted: boolean;
  /** As the template has them. */
  declared: Properties;
  deletionPolicy?: DeletionPolicy;
}

/** A root stack, its nested stacks, and all their resources. */
export interface StackTree {
  root: KnownStack;
  stacks: KnownStack[];
  members: Member[];
  /** Why a template could not be read. Without it, what the stack retains is unknown. */
  gaps?: unknown[];
}

/** kubectl and Helm echo what they were given, which can hold secrets. */
function safeReason(type: string, reason: string): string {
  const echoesInput = hasProvider(type) && /Kubernetes|Helm/i.test(type) && isProvidersAnswer(reason);
  if (!echoesInput) return unwrapReason(reason);
  const what = saysUnauthorised(reason) ? 'that it is not authorised' : 'a failure';
  return `The provider reported ${what}. Its output is in the stack’s events.`;
}

export function memberFrom(
  stackId: string,
  row: StackResourceSummary | StackEvent,
  disposition: Disposition,
  declaration?: Declaration,
): Member {
  const { LogicalResourceId: logicalId = '', PhysicalResourceId: physicalId = '', ResourceType: type = '' } = row;
  const since = ('LastUpdatedTimestamp' in row ? row.LastUpdatedTimestamp : row.Timestamp)?.getTime() ?? 0;
  const { ResourceStatusReason: said = '', ResourceStatus: status = '' } = row;
  const failure = {
    reason: said ? safeReason(type, said) : undefined,
    errorCode: errorCodeIn(said),
    provider: hasProvider(type) && status === 'DELETE_FAILED' ? providerFailureIn(said) : undefined,
  };
  return {
    resource: {
      id: isCustom(type) || !physicalId ? logicalId : physicalId,
      type,
      label: `${nounFor(type)} ${logicalId}`,
      usualDeleteTime: USUAL_DELETE_TIMES.get(type),
      stack: { id: stackId, logicalId, status, ...failure, since, cdkPath: declaration?.cdkPath },
    },
    physicalId,
    disposition,
    mayBeDeleted: disposition === 'pending',
    declared: declaration?.properties ?? {},
    deletionPolicy: declaration?.deletionPolicy,
  };
}

/** Whether the stack leaves a resource when it comes to it. `root` is the root of the stack's tree. */
function retentionOf(policy: DeletionPolicy, root: KnownStack): 'retained' | 'deleted' | 'unknown' {
  if (policy === 'unknown') return 'unknown';
  if (policy === 'Delete' || policy === 'Snapshot') return 'deleted';
  // CreateStack has an option that makes every Retain a RetainExceptOnCreate.
  if (policy === 'Retain' && !root.RetainExceptOnCreate) return 'retained';
  if (root.StackStatus === 'ROLLBACK_IN_PROGRESS') return 'deleted';
  // AWS does not say whether the delete that ends a failed rollback counts as part of it.
  return root.StackStatus === 'ROLLBACK_FAILED' ? 'unknown' : 'retained';
}

async function dispositionOf(
  aws: Aws,
  stack: KnownStack,
  row: StackResourceSummary,
  retained: boolean,
): Promise<Disposition> {
  const neverMade = !row.PhysicalResourceId && row.ResourceStatus !== 'DELETE_FAILED';
  if (row.ResourceStatus === 'DELETE_COMPLETE' || neverMade) return 'deleted';
  // Whatever its policy seems to be, CloudFormation does not retain what it has tried to delete.
  const attempted = row.ResourceStatus === 'DELETE_FAILED' || row.ResourceStatus === 'DELETE_IN_PROGRESS';
  if (retained && !attempted) return 'kept';
  if (row.ResourceStatus !== 'DELETE_SKIPPED') return stack.StackStatus === 'DELETE_COMPLETE' ? 'deleted' : 'pending';
  if (/Force Delete/i.test(row.ResourceStatusReason ?? '')) return 'abandoned';
  if (stack.DeletionMode !== 'FORCE_DELETE_STACK') return 'kept';
  // What an earlier attempt skipped, somebody chose to retain.
  const forcedAt = (await lastDeleteStart(aws, stack.StackId)) ?? Infinity;
  return (row.LastUpdatedTimestamp?.getTime() ?? 0) > forcedAt ? 'abandoned' : 'kept';
}

/** CloudFormation knows a group that was declared without a VPC by its name. Everything else knows it by its id. */
export async function withGroupId<Row extends StackResourceSummary | StackEvent>(
  aws: Aws,
  stackId: string,
  row: Row,
): Promise<Row> {
  const name = row.PhysicalResourceId;
  if (row.ResourceType !== 'AWS::EC2::SecurityGroup' || !name || name.startsWith('sg-')) return row;
  const group = (await securityGroupsBy(aws, 'group-name', name)).find(
    ({ Tags }) => tagsOf(Tags)[STACK_TAG] === stackId,
  );
  return { ...row, PhysicalResourceId: group?.GroupId ?? name };
}

/** The members of a nested stack that may be retained as a whole. */
const perhapsRetained = (tree: StackTree): StackTree => ({
  ...tree,
  members: tree.members.map((member) =>
    member.disposition === 'pending' ? { ...member, disposition: 'kept' } : member,
  ),
});

/** A forced delete can leave a nested stack that has yet to go. */
export const hasGone = ({ root, members }: StackTree): boolean =>
  root.StackStatus === 'DELETE_COMPLETE' && members.every(({ disposition }) => disposition !== 'pending');

export const readTree = (aws: Aws, root: KnownStack): Promise<StackTree> => readSubtree(aws, root, root);

async function readSubtree(aws: Aws, stack: KnownStack, root: KnownStack): Promise<StackTree> {
  const gaps: unknown[] = [];
  const [rows, declarations] = await Promise.all([
    listResources(aws, stack.StackId),
    declarationsOf(aws, stack.StackId).catch((error: unknown) => void gaps.push(error)),
  ]);
  const members = await Promise.all(
    rows.map(async (row) => {
      const declaration = declarations?.get(row.LogicalResourceId ?? '');
      // With no template at all, the gap stops every step, and the diagnosis still covers every resource.
      const retention = declarations ? retentionOf(declaration?.deletionPolicy ?? 'unknown', root) : 'deleted';
      const disposition = await dispositionOf(aws, stack, row, retention !== 'deleted');
      const known =
        disposition === 'deleted'
          ? row
          : await withGroupId(aws, stack.StackId, row).catch((error: unknown) => void gaps.push(error));
      const member = memberFrom(stack.StackId, known ?? row, disposition, declaration);
      const settled = row.ResourceStatus === 'DELETE_SKIPPED' || stack.StackStatus === 'DELETE_COMPLETE';
      return disposition === 'kept' && retention === 'unknown' && !settled ? { ...member, mayBeDeleted: true } : member;
    }),
  );
  // A retained child is a stack of its own from now on.
  const nested = members.filter(
    ({ resource, disposition, mayBeDeleted, physicalId }) =>
      resource.type === STACK_TYPE && (disposition !== 'kept' || mayBeDeleted) && physicalId,
  );
  const children = await Promise.all(
    nested.map(async ({ physicalId, disposition }) => {
      const child = await describeStack(aws, physicalId);
      const leftAlive = disposition === 'abandoned' && !child?.StackStatus?.startsWith('DELETE_');
      if (!child || leftAlive) return [];
      const subtree = await readSubtree(aws, child, root);
      return [disposition === 'kept' ? perhapsRetained(subtree) : subtree];
    }),
  );
  return {
    root: stack,
    stacks: [stack, ...children.flat().flatMap(({ stacks }) => stacks)],
    members: [...members, ...children.flat().flatMap((child) => child.members)],
    gaps: [...gaps, ...children.flat().flatMap((child) => child.gaps ?? [])],
  };
}

/** A member's properties, from its events or else from the template, with references to its siblings resolved. */
export async function propertiesOf(
  aws: Aws,
  tree: Pick<StackTree, 'stacks' | 'members'>,
  member: Member,
): Promise<Properties> {
  const { id: stackId, logicalId } = member.resource.stack;
  const resolved = await eventProperties(aws, stackId, logicalId);
  if (resolved) return resolved;

  const parameters = tree.stacks.find(({ StackId }) => StackId === stackId)?.Parameters ?? [];
  const resolve = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(resolve);
    if (typeof value !== 'object' || value === null) return value;
    if (!('Ref' in value))
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, resolve(inner)]));
    const sibling = tree.members.find(
      ({ resource }) => resource.stack.id === stackId && resource.stack.logicalId === value.Ref,
    );
    const parameter = parameters.find(({ ParameterKey }) => ParameterKey === value.Ref);
    return sibling?.physicalId ?? parameter?.ResolvedValue ?? parameter?.ParameterValue ?? value;
  };
  return resolve(member.declared) as Properties;
}
