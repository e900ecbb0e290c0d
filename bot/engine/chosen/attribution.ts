// Which findings go with a chosen stack, and so are only a matter of order.
import { groupIdsOf, byIds, interfacesBy } from '../../aws/network.ts';
import { type Member, propertiesOf, type StackTree } from '../../aws/stack-tree.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { type Finding, identitiesOf, withoutStep } from '../../blockers/kind.ts';
import { hasKeepTag } from '../../core/tags.ts';
import type { MergedFinding } from '../discover.ts';

/** What could not be read, is kept, or is retained by the stack itself, goes with no other stack. */
function canGoWithOthers(finding: Finding, context: DiagnosisContext): boolean {
  const isRetained = identitiesOf(finding).some((identity) => context.member(identity)?.disposition === 'kept');
  return finding.unknown === undefined && !isRetained && !hasKeepTag(finding.tags ?? {});
}

export const otherStacksDeleting = (finding: Finding, context: DiagnosisContext): string[] =>
  canGoWithOthers(finding, context) ? context.otherChosen.rootsDeleting(identitiesOf(finding)) : [];

/** A network interface's security groups, or its subnet if it has none. For anything else, what it holds. */
async function marksOf({ covers, blocks }: MergedFinding, { aws }: DiagnosisContext): Promise<string[]> {
  if (covers.size === 0) return [...blocks];
  const interfaces = await byIds(aws, interfacesBy, [...covers]);
  return interfaces.flatMap((eni) => (groupIdsOf(eni).length > 0 ? groupIdsOf(eni) : eni.SubnetId));
}

/** Whether the resource names one of the marks, or its stack has one of those security groups. */
async function isTied(member: Member, tree: StackTree, marks: string[], { aws }: DiagnosisContext): Promise<boolean> {
  const hasGroup = tree.members.some(({ physicalId }) => physicalId.startsWith('sg-') && marks.includes(physicalId));
  const properties = hasGroup ? '' : JSON.stringify(await propertiesOf(aws, tree, member));
  return hasGroup || marks.some((mark) => properties.includes(JSON.stringify(mark)));
}

/** Those of `perhapsMadeBy` that are tied to it. A tie that cannot be read is none. */
async function likelyMakers(entry: MergedFinding, context: DiagnosisContext): Promise<[Member, StackTree][]> {
  const { perhapsMadeBy = [] } = entry.finding;
  if (perhapsMadeBy.length === 0 || !canGoWithOthers(entry.finding, context)) return [];
  const marks = await marksOf(entry, context).catch(() => []);
  const makers = perhapsMadeBy.map(async (member): Promise<[Member, StackTree][]> => {
    const tree = context.otherChosen.members.find((other) => other === member)?.tree ?? context.tree;
    return tree && (await isTied(member, tree, marks, context).catch(() => false)) ? [[member, tree]] : [];
  });
  return (await Promise.all(makers)).flat();
}

/** What a chosen stack deletes is only waited for. That stack's own diagnosis judges it. */
export async function attributed(entry: MergedFinding, context: DiagnosisContext): Promise<MergedFinding> {
  const owners = otherStacksDeleting(entry.finding, context);
  const makers = owners.length > 0 ? [] : await likelyMakers(entry, context);
  if (owners.length + makers.length === 0) return entry;
  const { command, cluster, ...finding } = withoutStep(entry.finding, 'wait');
  const pending = makers.filter(([{ disposition }]) => disposition === 'pending');
  const own = pending.filter(([, tree]) => tree === context.tree).map(([{ physicalId }]) => physicalId);
  const afterStacks = [...new Set([...owners, ...pending.map(([, { root }]) => root.StackId)])];
  if (own.length > 0 || afterStacks.length === 0) return { ...entry, finding: { ...finding, after: own } };
  return { ...entry, finding, afterStacks };
}
