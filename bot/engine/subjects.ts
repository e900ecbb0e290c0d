// What is being deleted, for each type of target.
import type { Aws } from '../aws/aws.ts';
import { describeCluster } from '../aws/eks.ts';
import type { Place } from '../aws/place.ts';
import { cleanupFailures, lastDeleteRequest } from '../aws/stack-history.ts';
import { memberFrom, readTree, type StackTree, withGroupId } from '../aws/stack-tree.ts';
import { describeStack, type KnownStack, STACK_TYPE, stackOwning, wasDeleteCancelled } from '../aws/stacks.ts';
import { tagsOf } from '../aws/tags.ts';
import type { Phase, Resource, Subject } from '../core/diagnosis.ts';
import { hasKeepTag, KEEP_TAG, type Tags, withNameTag } from '../core/tags.ts';
import { typeOfId } from '../core/target.ts';
import { nounFor } from '../core/words.ts';
import { isBeingDeleted, placeOfArn } from './resolve.ts';

/** One set of resources to look at together. */
export interface ResourceSet {
  toDelete: Resource[];
  tree?: StackTree;
  /** Failed look-ups on which everything here depends. */
  gaps?: unknown[];
  /** Why nothing here may be touched, where that is not so of the whole subject. */
  protection?: string;
  /** Nobody has asked to delete these. */
  hypothetical?: boolean;
}

export interface ResolvedTarget {
  subject: Subject;
  resourceSets: ResourceSet[];
}

export function bareResource(id: string, tags: Tags = {}): Resource {
  const type = typeOfId(id);
  return { id, type, label: `${nounFor(type)} ${withNameTag(id, tags)}` };
}

export const bareCluster = (name: string): Resource => ({
  id: name,
  type: 'AWS::EKS::Cluster',
  label: `cluster ${name}`,
});

function phaseOf({ root, stacks }: StackTree): Phase {
  if (!isBeingDeleted(root)) return 'live';
  if (stacks.some(({ StackStatus }) => StackStatus === 'DELETE_IN_PROGRESS')) return 'deleting';
  if (root.StackStatus === 'DELETE_COMPLETE') return 'deleted';
  return root.StackStatus === 'ROLLBACK_FAILED' ? 'rollback-failed' : 'failed';
}

export function protectionOf({ root, stacks, members }: StackTree): string | undefined {
  if (root.EnableTerminationProtection) return `Stack ${root.StackName} has termination protection.`;
  const hasGone = (stack: KnownStack): boolean =>
    stack !== root &&
    stack.StackStatus === 'DELETE_COMPLETE' &&
    members.every(({ resource, disposition }) => resource.stack.id !== stack.StackId || disposition !== 'abandoned');
  const kept = stacks.find((stack) => hasKeepTag(tagsOf(stack.Tags)) && !hasGone(stack));
  return kept && `Stack ${kept.StackName} is tagged ${KEEP_TAG}.`;
}

const pendingIn = ({ members }: StackTree): Resource[] =>
  members.filter(({ disposition }) => disposition === 'pending').map(({ resource }) => resource);

export const wholeStack = (tree: StackTree): Resource[] => [
  { id: tree.root.StackId, type: STACK_TYPE, label: `stack ${tree.root.StackName}` },
  ...pendingIn(tree),
];

/** What a stack's last update dropped without managing to delete it. */
export async function droppedBy(aws: Aws, tree: StackTree): Promise<ResourceSet[]> {
  const updated = tree.stacks.filter(
    ({ StackStatus = '', LastUpdatedTime }) =>
      StackStatus.startsWith('UPDATE_') || (StackStatus.startsWith('DELETE_') && LastUpdatedTime),
  );
  const events = (await Promise.all(updated.map(({ StackId }) => cleanupFailures(aws, StackId)))).flat();
  const resourceSets = events.map(async (event): Promise<ResourceSet[]> => {
    const stackId = event.StackId ?? '';
    const { resource, physicalId } = memberFrom(stackId, await withGroupId(aws, stackId, event), 'pending');
    // Some stack may have taken it in since.
    if (tree.members.some((member) => member.physicalId === physicalId) || (await stackOwning(aws, physicalId)))
      return [];
    if (resource.type !== STACK_TYPE) return [{ toDelete: [resource] }];
    const child = await describeStack(aws, physicalId);
    if (child?.StackStatus !== 'DELETE_FAILED') return [];
    const childTree = await readTree(aws, child);
    return [{ toDelete: pendingIn(childTree), tree: childTree, protection: protectionOf(childTree) }];
  });
  const all = (await Promise.all(resourceSets)).flat();
  const unowned = all.filter((resourceSet) => !resourceSet.tree).flatMap(({ toDelete }) => toDelete);
  return [...(unowned.length > 0 ? [{ toDelete: unowned }] : []), ...all.filter((resourceSet) => resourceSet.tree)];
}

/** Without the time of its request, which takes the stack's history. */
export function stackSubject(tree: StackTree): Subject {
  const { root } = tree;
  const place = placeOfArn(root.StackId);
  return {
    type: 'stack',
    id: root.StackId,
    name: root.StackName,
    account: place.account,
    region: place.region,
    phase: phaseOf(tree),
    status: root.StackStatus,
    tags: tagsOf(root.Tags),
    forced: root.DeletionMode === 'FORCE_DELETE_STACK',
    ...(wasDeleteCancelled(root) && { cancelled: true }),
    protection: protectionOf(tree),
    link: place.stackLink(root.StackId),
  };
}

/** `focus` narrows the look at a live stack to the one resource that somebody asked about. */
export async function readStackTarget(aws: Aws, root: KnownStack, focus?: string): Promise<ResolvedTarget> {
  const requested = root.StackStatus === 'DELETE_FAILED' || root.StackStatus === 'DELETE_IN_PROGRESS';
  const gaps: unknown[] = [];
  const noteGap = (error: unknown): undefined => void gaps.push(error);
  const [tree, requestedAt] = await Promise.all([
    readTree(aws, root),
    requested ? lastDeleteRequest(aws, root.StackId).catch(noteGap) : undefined,
  ]);
  const subject = { ...stackSubject(tree), requestedAt };
  if (subject.phase !== 'live') return { subject, resourceSets: [{ toDelete: wholeStack(tree), tree, gaps }] };
  if (focus) return { subject, resourceSets: [{ toDelete: [bareResource(focus)], hypothetical: true }] };
  const dropped = (await droppedBy(aws, tree).catch(noteGap)) ?? [];
  return { subject, resourceSets: [...dropped, { toDelete: wholeStack(tree), tree, gaps, hypothetical: true }] };
}

/** A root stack that a person has chosen to delete, whatever state it is in. */
export async function readChosenStack(aws: Aws, root: KnownStack): Promise<ResolvedTarget> {
  const tree = await readTree(aws, root);
  return { subject: stackSubject(tree), resourceSets: [{ toDelete: wholeStack(tree), tree }] };
}

export function resourceTarget(id: string, { account, region }: Place): ResolvedTarget {
  const subject: Subject = { type: 'resource', id, name: id, account, region, phase: 'failed', tags: {} };
  return { subject, resourceSets: [{ toDelete: [bareResource(id)] }] };
}

export async function readClusterTarget(aws: Aws, name: string, place: Place): Promise<ResolvedTarget> {
  const cluster = await describeCluster(aws, name);
  const phase = !cluster ? 'deleted' : cluster.status === 'DELETING' ? 'deleting' : 'live';
  const subject: Subject = {
    type: 'cluster',
    id: place.clusterArn(name),
    name,
    account: place.account,
    region: place.region,
    phase,
    status: cluster?.status,
    tags: cluster?.tags ?? {},
  };
  return {
    subject,
    resourceSets: [phase === 'live' ? { toDelete: [bareCluster(name)], hypothetical: true } : { toDelete: [] }],
  };
}
