// Policies on a role, records in a zone: things that a template can make, but that CloudFormation has no id for.
import pMap from 'p-map';
import { type Member, memberFrom, propertiesOf, type StackTree } from '../aws/stack-tree.ts';
import { describeStack, listResources, liveStackIds } from '../aws/stacks.ts';
import { declarationsOf, type Properties } from '../aws/template.ts';
import type { DiagnosisContext } from './context.ts';

/** A stack's resource that may have made the thing in question. */
export interface Claim {
  member: Member;
  tree: StackTree;
  /** They can hold secrets: never put them in a finding. */
  properties: () => Promise<Properties>;
}

/** CloudFormation allows about ten reads a second. */
const STACKS_AT_ONCE = 4;

const claimsAmong = (
  context: DiagnosisContext,
  tree: StackTree,
  types: string[],
  disposition: Member['disposition'],
): Claim[] =>
  tree.members
    .filter((member) => member.disposition === disposition && types.includes(member.resource.type))
    .map((member) => ({ member, tree, properties: () => propertiesOf(context.aws, tree, member) }));

/** The resources of these types that the doomed stack has yet to delete. */
export const pendingClaims = (context: DiagnosisContext, types: string[]): Claim[] =>
  context.tree ? claimsAmong(context, context.tree, types, 'pending') : [];

export const keptClaims = (context: DiagnosisContext, types: string[]): Claim[] =>
  context.tree ? claimsAmong(context, context.tree, types, 'kept') : [];

/** The resources of these types in other stacks: in the given ones, or else in all of the region's. */
export async function foreignClaims(context: DiagnosisContext, types: string[], stackIds?: string[]): Promise<Claim[]> {
  const { aws } = context;

  const read = async (stackId: string): Promise<Claim[]> => {
    const rows = (await listResources(aws, stackId)).filter((row) => row.ResourceStatus !== 'DELETE_COMPLETE');
    if (!rows.some(({ ResourceType = '' }) => types.includes(ResourceType))) return [];
    const [root, declarations] = await Promise.all([describeStack(aws, stackId), declarationsOf(aws, stackId)]);
    const members = rows.map((row) =>
      memberFrom(stackId, row, 'pending', declarations.get(row.LogicalResourceId ?? '')),
    );
    return root ? claimsAmong(context, { root, stacks: [root], members }, types, 'pending') : [];
  };
  const others = (stackIds ?? (await liveStackIds(aws))).filter((stackId) => !context.isOwnStack(stackId));
  return (await pMap(others, read, { concurrency: STACKS_AT_ONCE })).flat();
}

/** What it means for a finding that a retained resource, or another stack's, made the thing. */
export function claimedBy({ member, tree }: Claim): { tier: 'wait' | 'manual'; evidence: string[] } {
  const { label } = member.resource;
  if (member.disposition === 'kept')
    return { tier: 'manual', evidence: [`It comes from ${label}, which the stack retains.`] };
  const deleting = tree.root.StackStatus === 'DELETE_IN_PROGRESS';
  return {
    tier: deleting ? 'wait' : 'manual',
    evidence: [`It comes from ${label} of stack ${tree.root.StackName}${deleting ? ', which is being deleted' : ''}.`],
  };
}

const ANYTHING = '.*';
const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** What a property can come to, as a pattern. The parts that only CloudFormation can work out match anything. */
function patternOf(value: unknown, claim: Claim): string {
  if (typeof value === 'string') {
    const fixedParts = value.split(/\$\{[^}]*\}|\{\{resolve:[^}]*\}\}|^\*{4}$/);
    return fixedParts.map(literal).join(ANYTHING);
  }
  if (typeof value !== 'object' || value === null) return ANYTHING;
  const [name, argument] = Object.entries(value)[0] ?? ([] as unknown[]);
  const [first, second, third] = [argument].flat() as unknown[];
  // A security group's GroupId is its physical id.
  if (name === 'Ref' || (name === 'Fn::GetAtt' && second === 'GroupId')) {
    const { id } = claim.member.resource.stack;
    const sibling = claim.tree.members.find(({ resource: { stack } }) => stack.id === id && stack.logicalId === first);
    if (first === 'AWS::NoValue') return '';
    return sibling ? literal(sibling.physicalId) : ANYTHING;
  }
  if (name === 'Fn::Sub') return patternOf(first, claim);
  if (name === 'Fn::If') return `(?:${patternOf(second, claim)}|${patternOf(third, claim)})`;
  if (name === 'Fn::Join' && typeof first === 'string' && Array.isArray(second)) {
    return second.map((part) => patternOf(part, claim)).join(literal(first));
  }
  return ANYTHING;
}

/** Whether a property, or one of a list of them, names this. `unsure` is the answer where nothing of it can be read. */
export function names(claim: Claim, property: unknown, actual: string, unsure = true): boolean {
  return [property ?? []].flat().some((value) => {
    const pattern = patternOf(value, claim);
    return pattern === ANYTHING ? unsure : new RegExp(`^${pattern}$`, 'i').test(actual);
  });
}

/** The objects in a property that is a list of them. */
export const entriesOf = (property: unknown): Properties[] =>
  [property].flat().filter((entry): entry is Properties => typeof entry === 'object' && entry !== null);
