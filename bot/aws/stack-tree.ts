import type { StackEvent, StackResourceSummary } from '@aws-sdk/client-cloudformation';
import type { Resource } from '../core/diagnosis.ts';
import { saysUnauthorised, unwrapReason } from '../core/reason.ts';
import { nounFor } from '../core/words.ts';
import { STACK_TAG } from '../core/tags.ts';
import type { Aws } from './aws.ts';
import { securityGroupsBy } from './network.ts';
import { eventProperties, lastDeleteStart } from './stack-history.ts';
import { describeStack, type KnownStack, listResources, STACK_TYPE } from './stacks.ts';
import { tagsOf } from './tags.ts';
import { type Declaration, declarationsOf, type Properties } from './template.ts';

/**
 * - `pending`: the stack has yet to delete it.
 * - `kept`: a Retain policy, or a person, told the stack to leave it.
 * - `abandoned`: a forced delete left it.
 */
export type Disposition = 'pending' | 'deleted' | 'kept' | 'abandoned';

export interface Member {
  resource: Resource & Required<Pick<Resource, 'stack'>>;
  physicalId: string;
  disposition: Disposition;
  /** As the template has them. */
  declared: Properties;
}

/** A root stack, its nested stacks, and all their resources. */
export interface StackTree {
  root: KnownStack;
  stacks: KnownStack[];
  members: Member[];
  /** Why a template could not be read. Without it, what the stack retains is unknown. */
  gaps?: unknown[];
}

export const isCustom = (type: string): boolean =>
  type.startsWith('Custom::') || type === 'AWS::CloudFormation::CustomResource';

/** kubectl and Helm echo what they were given, which can hold secrets. */
function safeReason(type: string, reason: string): string {
  const echoesInput = /^Custom::AWSCDK-EKS-(Kubernetes|Helm)/.test(type) && reason.includes('Message returned');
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
  const reason = row.ResourceStatusReason ? safeReason(type, row.ResourceStatusReason) : undefined;
  const status = row.ResourceStatus ?? '';
  return {
    resource: {
      id: isCustom(type) || !physicalId ? logicalId : physicalId,
      type,
      label: `${nounFor(type)} ${logicalId}`,
      stack: { id: stackId, logicalId, status, reason, since, cdkPath: declaration?.cdkPath },
    },
    physicalId,
    disposition,
    declared: declaration?.properties ?? {},
  };
}

async function dispositionOf(
  aws: Aws,
  stack: KnownStack,
  row: StackResourceSummary,
  retained: boolean,
): Promise<Disposition> {
  const neverMade = !row.PhysicalResourceId && row.ResourceStatus !== 'DELETE_FAILED';
  if (row.ResourceStatus === 'DELETE_COMPLETE' || neverMade) return 'deleted';
  // A policy that depends on a condition was not Retain, if CloudFormation has tried to delete the resource.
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

export async function readTree(aws: Aws, root: KnownStack): Promise<StackTree> {
  const gaps: unknown[] = [];
  const [rows, declarations] = await Promise.all([
    listResources(aws, root.StackId),
    declarationsOf(aws, root.StackId).catch((error: unknown) => void gaps.push(error)),
  ]);
  const members = await Promise.all(
    rows.map(async (row) => {
      const declaration = declarations?.get(row.LogicalResourceId ?? '');
      const disposition = await dispositionOf(aws, root, row, declaration?.retained ?? false);
      const known =
        disposition === 'deleted'
          ? row
          : await withGroupId(aws, root.StackId, row).catch((error: unknown) => void gaps.push(error));
      return memberFrom(root.StackId, known ?? row, disposition, declaration);
    }),
  );
  // A retained child is a stack of its own from now on.
  const nested = members.filter(
    ({ resource, disposition, physicalId }) => resource.type === STACK_TYPE && disposition !== 'kept' && physicalId,
  );
  const children = await Promise.all(
    nested.map(async ({ physicalId, disposition }) => {
      const child = await describeStack(aws, physicalId);
      const leftAlive = disposition === 'abandoned' && !child?.StackStatus?.startsWith('DELETE_');
      return child && !leftAlive ? [await readTree(aws, child)] : [];
    }),
  );
  return {
    root,
    stacks: [root, ...children.flat().flatMap(({ stacks }) => stacks)],
    members: [...members, ...children.flat().flatMap((child) => child.members)],
    gaps: [...gaps, ...children.flat().flatMap((child) => child.gaps ?? [])],
  };
}

/** A member's properties, from its events or else from the template, with references to its siblings resolved. */
export async function propertiesOf(aws: Aws, tree: StackTree, member: Member): Promise<Properties> {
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
