// Which findings go with a chosen stack, and so are only a matter of order.
import { groupIdsOf, byIds, interfacesBy } from '../../aws/network.ts';
import { type Member, propertiesOf, type StackTree } from '../../aws/stack-tree.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { type Finding, identitiesOf, withoutStep } from '../../blockers/kind.ts';
import { isKubernetesResource } from '../../blockers/kubernetes/declared.ts';
import type { Blocker } from '../../core/blocker.ts';
import { chosenOwnersOf } from '../../core/facts.ts';
import { objectionTo } from '../../core/rules/checked.ts';
import type { MergedFinding } from '../discover.ts';

/** What could not be read, or what the stack itself retains, goes with no other stack. */
function canGoWithOthers(finding: Finding, context: DiagnosisContext): boolean {
  const isRetained = identitiesOf(finding).some((identity) => context.member(identity)?.disposition === 'kept');
  return finding.unknown === undefined && !isRetained;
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
  const own = makers.filter(([, tree]) => tree === context.tree).map(([{ physicalId }]) => physicalId);
  if (own.length > 0) return { ...entry, finding: { ...finding, after: own } };
  return { ...entry, finding, afterStacks: [...new Set([...owners, ...makers.map(([, { root }]) => root.StackId)])] };
}

/** What a later stack's cluster has can only be released from inside the cluster, by this stack's manifests and charts. */
function ofLaterCluster(blocker: Blocker, context: DiagnosisContext): Blocker {
  const { tree, subject } = context;
  const mayRelease = subject.phase !== 'failed' && tree?.members.some(({ resource }) => isKubernetesResource(resource));
  if (mayRelease || blocker.blocks.length === 0) return blocker;
  const why = `It belongs to cluster ${blocker.cluster?.name}, whose stack has to go after this one.`;
  return { ...blocker, tier: 'manual', step: undefined, command: undefined, evidence: [...blocker.evidence, why] };
}

/**
 * A verified blocker also waits for the chosen stacks that have its cluster, or something that its step touches.
 * Nothing if it would only be cut off, and is going later anyway.
 */
export async function inOrder(
  blocker: Blocker,
  { isOnlyCutOff }: MergedFinding,
  context: DiagnosisContext,
): Promise<Blocker[]> {
  const { cluster, step, afterStacks = [], tier } = blocker;
  const { laterIds } = context.otherChosen;
  const owners = [...new Set([...afterStacks, ...(chosenOwnersOf(step?.checked ?? []) ?? [])])];
  const ofCluster =
    cluster?.standing === 'doomed' ? await context.clusters.otherStackDeleting(cluster.name) : undefined;
  const all = [...new Set([...owners, ...(ofCluster ? [ofCluster] : [])])];
  if (all.length === 0) return [blocker];
  if (owners.length > 0 && !isOnlyCutOff)
    return [{ ...blocker, afterStacks: all.filter((id) => owners.includes(id) || !laterIds.includes(id)) }];
  const earlier = all.filter((id) => !laterIds.includes(id));
  if (earlier.length > 0) return [{ ...blocker, afterStacks: earlier, givesWay: true }];
  const mustStay = tier === 'manual' || step?.checked.some((checked) => objectionTo(checked)?.tier === 'manual');
  return isOnlyCutOff && !mustStay && blocker.unknown === undefined ? [] : [ofLaterCluster(blocker, context)];
}
