// Policies on a role, records in a zone: things that a template can make, but that CloudFormation has no id for.
import { parse } from '@aws-sdk/util-arn-parser';
import pMap from 'p-map';
import { inRegion } from '../aws/aws.ts';
import { required } from '../aws/required.ts';
import { eventProperties } from '../aws/stack-history.ts';
import { type Disposition, type Member, memberFrom, propertiesOf, type StackTree } from '../aws/stack-tree.ts';
import {
  byLatestChange,
  describeStack,
  exportsOf,
  importerNames,
  type KnownStack,
  listResources,
  newestStacks,
} from '../aws/stacks.ts';
import { declarationsOf, type Properties } from '../aws/template.ts';
import type { DiagnosisContext } from './context.ts';
import type { Identity } from './kind.ts';
import { identityOf } from './owners/owner.ts';

/** A stack's resource that may have made the thing in question. */
export interface Claim {
  member: Member;
  /** The resources that its template can refer to. */
  siblings: Member[];
  stack: () => Promise<KnownStack>;
  /** They can hold secrets: never put them in a finding. */
  properties: () => Promise<Properties>;
}

const STACKS_AT_ONCE = 4;
/** Most take two calls: one for their resources, and one for their template. */
const MAX_STACKS_READ = 30;
const SOME_STACKS_UNREAD = `Not checked: whether another stack made it. Only ${MAX_STACKS_READ} of the region’s stacks were read: the importers of this one’s exports, then the latest to change.`;

function claimOf({ aws }: DiagnosisContext, tree: StackTree, member: Member): Claim {
  let properties: Promise<Properties> | undefined;
  return {
    member,
    siblings: tree.members,
    stack: () => Promise.resolve(tree.root),
    properties: () =>
      (properties ??= inRegion(aws, parse(tree.root.StackId).region, (there) => propertiesOf(there, tree, member))),
  };
}

const matching = <One extends Member>(members: One[], types: string[], disposition: Disposition): One[] =>
  members.filter((member) => member.disposition === disposition && types.includes(member.resource.type));

function ownClaims(context: DiagnosisContext, types: string[], disposition: Disposition): Claim[] {
  const { tree } = context;
  return tree ? matching(tree.members, types, disposition).map((member) => claimOf(context, tree, member)) : [];
}

/** The resources of these types that the doomed stack has yet to delete. */
export const pendingClaims = (context: DiagnosisContext, types: string[]): Claim[] =>
  ownClaims(context, types, 'pending');

export const keptClaims = (context: DiagnosisContext, types: string[]): Claim[] => ownClaims(context, types, 'kept');

/** The resources of these types in one other stack. */
async function claimsIn(context: DiagnosisContext, types: string[], stackId: string): Promise<Claim[]> {
  const { aws } = context;
  const rows = (await listResources(aws, stackId)).filter((row) => row.ResourceStatus !== 'DELETE_COMPLETE');
  if (!rows.some(({ ResourceType = '' }) => types.includes(ResourceType))) return [];
  const declarations = await declarationsOf(aws, stackId);
  const members = rows.map((row) => memberFrom(stackId, row, 'pending', declarations.get(row.LogicalResourceId ?? '')));
  const stack = async (): Promise<KnownStack> => required(await describeStack(aws, stackId), `stack ${stackId}`);
  const properties = async (member: Member): Promise<Properties> =>
    (await eventProperties(aws, stackId, member.resource.stack.logicalId)) ??
    propertiesOf(aws, { stacks: [await stack()], members }, member);
  return members
    .filter(({ resource }) => types.includes(resource.type))
    .map((member) => ({ member, siblings: members, stack, properties: () => properties(member) }));
}

/** The resources of these types in these stacks, unless one is the doomed stack. */
export async function foreignClaims(context: DiagnosisContext, types: string[], stackIds: string[]): Promise<Claim[]> {
  const others = stackIds.filter((stackId) => !context.isOwnStack(stackId));
  return (await pMap(others, (id) => claimsIn(context, types, id), { concurrency: STACKS_AT_ONCE })).flat();
}

export interface ClaimSearch {
  claims: Claim[];
  /** A sentence for the offer, if some stacks were not read. */
  unchecked?: string;
}

/** The same, for a thing that any stack may have made. The importers of the stack's exports are read first. */
export async function searchClaims(context: DiagnosisContext, types: string[]): Promise<ClaimSearch> {
  const { aws, tree, subject, otherChosen } = context;
  // What an update has dropped comes without its stack's tree.
  const own = tree?.stacks ?? (subject.type === 'stack' ? [await describeStack(aws, subject.id)] : []);
  const [names, { stacks, complete }] = await Promise.all([
    Promise.all(own.flatMap((stack) => (stack ? exportsOf(stack) : [])).map((name) => importerNames(aws, name))),
    newestStacks(aws, 'live'),
  ]);
  // The chosen stacks have been read already, and so use up none of the bound, unless they have changed since.
  const known = otherChosen.trees
    .flatMap((chosen) => chosen.stacks)
    .filter(({ StackId, LastUpdatedTime }) =>
      stacks.every((now) => now.StackId !== StackId || now.LastUpdatedTime?.getTime() === LastUpdatedTime?.getTime()),
    );
  const isKnown = (id: string): boolean => known.some(({ StackId }) => StackId === id);
  const importers = [...new Set(names.flat())].filter(
    (name) => ![...own, ...known].some((stack) => stack?.StackName === name),
  );
  const idOf = async (name: string): Promise<string | undefined> =>
    (stacks.find(({ StackName }) => StackName === name) ?? (await describeStack(aws, name)))?.StackId;
  const ids = [
    ...(await Promise.all(importers.slice(0, MAX_STACKS_READ).map(idOf))),
    ...byLatestChange(stacks).map(({ StackId }) => StackId),
  ];
  const others = [
    ...new Set(ids.flatMap((id) => (id === undefined || context.isOwnStack(id) || isKnown(id) ? [] : id))),
  ];
  // A claim that cannot be read in full matches much, so a stranger's must come before a chosen stack's.
  const claims = [
    ...(await foreignClaims(context, types, others.slice(0, MAX_STACKS_READ))),
    ...(['kept', 'pending'] as const)
      .flatMap((disposition) => matching(otherChosen.members, types, disposition))
      .map((member) => claimOf(context, member.tree, member)),
  ];
  return complete && others.length <= MAX_STACKS_READ ? { claims } : { claims, unchecked: SOME_STACKS_UNREAD };
}

/** What it means for a finding that a retained resource, or another stack's, made the thing. */
export async function claimedBy({
  member,
  stack,
}: Claim): Promise<{ tier: 'wait' | 'manual'; evidence: string[]; identities: Identity[] }> {
  const { label } = member.resource;
  if (member.disposition === 'kept')
    return { tier: 'manual', evidence: [`It comes from ${label}, which the stack retains.`], identities: [] };
  const { StackName, StackStatus } = await stack();
  const deleting = StackStatus === 'DELETE_IN_PROGRESS';
  return {
    tier: deleting ? 'wait' : 'manual',
    evidence: [`It comes from ${label} of stack ${StackName}${deleting ? ', which is being deleted' : ''}.`],
    identities: [identityOf(member)],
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
    const sibling = claim.siblings.find(({ resource: { stack } }) => stack.id === id && stack.logicalId === first);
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
