// Turns what happened into a signal in the right incident's inbox.
import type { Aws } from '../aws/aws.ts';
import { securityGroupsBy, vpcsBy } from '../aws/network.ts';
import { hasScope, isExcluded } from './state/scope.ts';
import type { Signal } from './state/signals.ts';
import { subjectOf } from './state/status.ts';
import { newIncident } from './state/incident.ts';
import { type Target, TargetError } from '../core/target.ts';
import { STACK_TAG } from '../core/tags.ts';
import { MINUTE } from '../core/time.ts';
import { isBeingDeleted, resolveTarget, rootStackFor } from '../engine/resolve.ts';
import type { Needs } from './bot.ts';
import { stackThatDeleted } from './cluster-owner.ts';
import { incidentIdOf } from './ids.ts';
import { readSubject } from './locate.ts';
import { currentRoute, ignoreDelete, isUnwatchedStack, scopeHashOf } from './unwatched-stacks.ts';

/** What an EventBridge event comes to. */
export type ParsedEvent =
  | { type: 'signal'; target: Required<Target>; signal: Signal }
  /** In a default VPC, a security group can be deleted by its name. */
  | { type: 'security-group-by-name'; name: string; account: string; region: string; byCloudFormation: boolean };

/** Gives the incident's id, or nothing if its name is excluded. */
export async function wakeIncident(
  bot: Needs<'settings' | 'store' | 'now'>,
  target: Required<Target>,
  signal: Signal,
): Promise<string | undefined> {
  const initial = newIncident(incidentIdOf(target), target, bot.now());
  if (isExcluded(bot.settings, subjectOf(initial))) return undefined;
  await bot.store.incidents.wake(initial.id, { initial, signal });
  return initial.id;
}

async function securityGroupNamed(aws: Aws, name: string): Promise<string | undefined> {
  const [[vpc], groups] = await Promise.all([
    vpcsBy(aws, 'is-default', 'true'),
    securityGroupsBy(aws, 'group-name', name),
  ]);
  return groups.find(({ VpcId, GroupName }) => VpcId === vpc?.VpcId && GroupName === name)?.GroupId;
}

/** By the time a call's event arrives, its stack may have dropped the resource, or be gone. A tag or the index tells. */
async function ownerOf(
  bot: Needs<'store' | 'aws' | 'now'>,
  aws: Aws,
  { target, signal }: ParsedEvent & { type: 'signal' },
): Promise<Required<Target>> {
  const resolved = await resolveTarget(aws, target);
  if (resolved.type === 'stack') return resolved;
  const indexed =
    signal.type === 'cluster-deleted' && (await stackThatDeleted(bot.store, aws, resolved.id, signal.cluster));
  if (indexed) return indexed;
  if (!('byCloudFormation' in signal && signal.byCloudFormation)) return resolved;
  const { tags } = signal.type === 'cluster-deleted' ? signal : await readSubject(bot, resolved, resolved.region);
  const stackId = tags[STACK_TAG];
  const root = stackId === undefined ? undefined : await rootStackFor(aws, { type: 'stack', id: stackId });
  // A live stack's incident would not look at what a cluster has left.
  const isOwner = root && (resolved.type === 'resource' || isBeingDeleted(root));
  return isOwner ? { ...resolved, type: 'stack', id: root.StackId } : resolved;
}

/** CloudFormation tries a resource for about 17 minutes. */
const ROUTE_LASTS = 20 * MINUTE;

/** Nothing for a stack that the deployment does not watch. Events that repeat are routed without a call. */
async function watchedOwnerOf(
  bot: Needs<'settings' | 'store' | 'aws' | 'now'>,
  aws: Aws,
  event: ParsedEvent & { type: 'signal' },
): Promise<Required<Target> | undefined> {
  const { target, signal } = event;
  const isRefusal = signal.type === 'dependency-violation' && signal.byCloudFormation;
  const mayBeSaved = isRefusal || (target.type === 'stack' && hasScope(bot.settings));
  const saved = mayBeSaved ? await currentRoute(bot, target) : undefined;
  if (saved) return saved.stack;

  const owner = await ownerOf(bot, aws, event);
  const stack = (await isUnwatchedStack(bot, aws, owner)) ? undefined : owner;
  if (!stack) await ignoreDelete(bot, aws, owner);
  if (isRefusal && owner.type === 'stack')
    await bot.store.saveRoute(target, { stack, scope: scopeHashOf(bot.settings), until: bot.now() + ROUTE_LASTS });
  return stack;
}

export async function routeEvent(
  bot: Needs<'settings' | 'store' | 'aws' | 'now'>,
  aws: Aws,
  event: ParsedEvent,
): Promise<string | undefined> {
  if (event.type === 'security-group-by-name') {
    const { name, account, region, byCloudFormation } = event;
    const id = await securityGroupNamed(aws, name);
    if (id === undefined) return undefined;
    const signal = { type: 'dependency-violation', resource: id, byCloudFormation } as const;
    return routeEvent(bot, aws, { type: 'signal', target: { type: 'resource', id, account, region }, signal });
  }
  try {
    const target = await watchedOwnerOf(bot, aws, event);
    return target && (await wakeIncident(bot, target, event.signal));
  } catch (error) {
    // An event can outlive what it is about.
    if (error instanceof TargetError) return undefined;
    throw error;
  }
}
