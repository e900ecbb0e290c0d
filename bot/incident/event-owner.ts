// Which incident an event belongs to.
import type { Aws } from '../aws/aws.ts';
import { isDenied } from '../aws/errors.ts';
import { Place } from '../aws/place.ts';
import { readTree } from '../aws/stack-tree.ts';
import { claimsIn } from '../core/cluster.ts';
import { STACK_TAG } from '../core/tags.ts';
import { CLUSTER_NAME, clusterNameIn, type Target } from '../core/target.ts';
import { isBeingDeleted, resolveTarget, rootStackFor } from '../engine/resolve.ts';
import { locatePart } from '../engine/vpc-deletes.ts';
import type { Needs } from './bot.ts';
import { stackThatDeleted } from './cluster-owner.ts';
import { incidentIdOf } from './ids.ts';
import { isDismissedSince, isOpen } from './state/incident.ts';
import { isExcluded, isWatched } from './state/scope.ts';
import type { ClusterDeleted, DependencyViolation, Signal } from './state/signals.ts';
import { isDismissedClusterDelete } from './state/waves.ts';

type Owner = Required<Target>;
type OwnerNeeds = Needs<'settings' | 'store' | 'aws' | 'now'>;

/** For `catch`. The resource's own incident then names the permission that is missing. */
const ifDenied =
  <Value>(instead: Value) =>
  (error: unknown): Value => {
    if (isDenied(error)) return instead;
    throw error;
  };

/** By the time a call's event arrives, its stack may have dropped the resource, or be gone. A tag or the index tells. */
async function stackOrItself(bot: OwnerNeeds, aws: Aws, target: Owner, signal: Signal): Promise<Owner> {
  const resolved = await resolveTarget(aws, target);
  if (resolved.type === 'stack') return resolved;
  const indexed =
    signal.type === 'cluster-deleted' && (await stackThatDeleted(bot.store, aws, resolved.id, signal.cluster));
  if (indexed) return indexed;
  if (!('byCloudFormation' in signal && signal.byCloudFormation)) return resolved;
  const found = signal.type === 'cluster-deleted' ? signal : await locatePart(aws, resolved).catch(ifDenied(undefined));
  const stackId = found?.tags[STACK_TAG];
  const root = stackId === undefined ? undefined : await rootStackFor(aws, { type: 'stack', id: stackId });
  // A live stack's incident would not look at what a cluster has left.
  const isOwner = root && (resolved.type === 'resource' || isBeingDeleted(root));
  return isOwner ? { ...resolved, type: 'stack', id: root.StackId } : resolved;
}

/** The incident that clears what this cluster leaves, unless that is its VPC's. */
async function ownerOfLeftovers(
  bot: OwnerNeeds,
  aws: Aws,
  target: Owner,
  name: string,
  at: number,
): Promise<Owner | undefined> {
  const cluster: Owner = {
    ...target,
    type: 'cluster',
    id: new Place(target.account, target.region).clusterArn(name),
  };
  const resolved = await resolveTarget(aws, cluster);
  if (resolved.type === 'stack') return resolved;
  const stack = await stackThatDeleted(bot.store, aws, cluster.id, { name, deleteSeenAt: at });
  const own = stack ? undefined : await bot.store.incidents.read(incidentIdOf(cluster));
  return own && isOpen(own) ? cluster : stack;
}

/** A stack that is deleting a VPC looks at all that is in it. */
async function stackDeleting(aws: Aws, vpc: Owner): Promise<Owner | undefined> {
  const root = await rootStackFor(aws, vpc);
  if (!root || !isBeingDeleted(root)) return undefined;
  const { members } = await readTree(aws, root);
  const isPending = members.some(({ physicalId, disposition }) => physicalId === vpc.id && disposition === 'pending');
  return isPending ? { ...vpc, type: 'stack', id: root.StackId } : undefined;
}

async function ownerOfRefusal(
  bot: OwnerNeeds,
  aws: Aws,
  target: Owner,
  signal: DependencyViolation,
): Promise<Owner | undefined> {
  // Somebody has asked about it, or an earlier release heard of it.
  const own = target.type === 'resource' ? await bot.store.incidents.read(incidentIdOf(target)) : undefined;
  if (own && (isOpen(own) || own.status === 'dismissed')) return target;
  const found = await locatePart(aws, target);
  if (!found || !isWatched(bot.settings, { name: clusterNameIn(target.id), tags: found.tags })) return undefined;
  if (found.vpcId === undefined) return target;
  const vpc: Owner = { ...target, type: 'resource', id: found.vpcId };
  // EKS and the controllers are refused while a stack deletes their cluster, too.
  const [name] = signal.resource.startsWith('sg-')
    ? claimsIn(found.tags).owners.filter((it) => CLUSTER_NAME.test(it))
    : [];
  if (name !== undefined && signal.caller?.isService && isExcluded(bot.settings, { name, tags: {} })) return undefined;
  const ofCluster =
    name === undefined ? undefined : await ownerOfLeftovers(bot, aws, target, name, signal.at ?? bot.now());
  return ofCluster ?? (await stackDeleting(aws, vpc)) ?? { ...vpc, type: 'vpc-deletes' };
}

async function ownerOfClusterDelete(
  bot: OwnerNeeds,
  target: Owner,
  signal: ClusterDeleted,
): Promise<Owner | undefined> {
  const { cluster, tags, by, byCloudFormation, byUnknownStack } = signal;
  const [vpcId] = cluster.vpcIds ?? [];
  // A stack's cluster waits in an incident of its own for that stack to be found.
  if (vpcId === undefined || byCloudFormation || byUnknownStack) return target;
  const shared: Owner = { ...target, type: 'vpc-deletes', id: vpcId };
  const [own, ofVpc] = await Promise.all([target, shared].map((one) => bot.store.incidents.read(incidentIdOf(one))));
  if (ofVpc && isDismissedClusterDelete(ofVpc, cluster, by === undefined ? undefined : { name: by })) return undefined;
  if (own && (isOpen(own) || isDismissedSince(own, cluster.deleteSeenAt))) return target;
  // The VPC's incident must not take a cluster that is not watched for an earlier one of the same name.
  const hasNamesake = ofVpc?.memory.clusters.some(({ name }) => name === cluster.name) === true;
  return hasNamesake || isWatched(bot.settings, { name: cluster.name, tags }) ? shared : undefined;
}

/** Nothing for a resource or cluster that is not watched, or that has gone since it was refused. */
export async function ownerOf(bot: OwnerNeeds, aws: Aws, target: Owner, signal: Signal): Promise<Owner | undefined> {
  const owner = await stackOrItself(bot, aws, target, signal);
  if (owner.type === 'stack') return owner;
  if (signal.type === 'cluster-deleted') return ownerOfClusterDelete(bot, owner, signal);
  if (signal.type !== 'dependency-violation') return owner;
  return ownerOfRefusal(bot, aws, owner, signal).catch(ifDenied(owner));
}

/**
 * A question about one of a VPC's deletes, or about a VPC with several, goes to the message that they have. Once that
 * is closed it does not: it would open again for all of them.
 */
export async function ownerOfQuestion({ store }: Needs<'store'>, target: Owner): Promise<Owner> {
  if (target.type === 'stack') return target;
  const isVpc = target.type === 'resource' && target.id.startsWith('vpc-');
  const shared = isVpc ? { ...target, type: 'vpc-deletes' as const } : (await store.savedRoute(target))?.stack;
  const incident = shared?.type === 'vpc-deletes' ? await store.incidents.read(incidentIdOf(shared)) : undefined;
  if (!incident || !isOpen(incident)) return target;
  const parts = incident.subject?.parts ?? [];
  const isAboutIt = [...incident.triggers.blockedResources, ...parts.map(({ id }) => id)].includes(target.id);
  return isAboutIt || (isVpc && parts.length > 1) ? incident.target : target;
}
