// Turns what happened into a signal in the right incident's inbox.
import type { Aws } from '../aws/aws.ts';
import { securityGroupsBy, vpcsBy } from '../aws/network.ts';
import { hasScope, isExcluded } from './state/scope.ts';
import type { DependencyViolation, Signal } from './state/signals.ts';
import { subjectOf } from './state/status.ts';
import { newIncident } from './state/incident.ts';
import { type Target, TargetError } from '../core/target.ts';
import { MINUTE } from '../core/time.ts';
import type { Needs } from './bot.ts';
import { ownerOf } from './event-owner.ts';
import { incidentIdOf } from './ids.ts';
import { currentRoute, routeTo } from './routes.ts';
import { ignoreDelete, isUnwatchedStack } from './unwatched-stacks.ts';

interface SignalEvent {
  type: 'signal';
  target: Required<Target>;
  signal: Signal;
}

/** In a default VPC, a security group can be deleted by its name. */
interface GroupByName {
  type: 'security-group-by-name';
  name: string;
  account: string;
  region: string;
  refusal: Omit<DependencyViolation, 'resource'>;
}

/** What an EventBridge event comes to. */
export type ParsedEvent = SignalEvent | GroupByName;

type RouteNeeds = Needs<'settings' | 'store' | 'aws' | 'waits' | 'now'>;

/** CloudFormation tries a resource for about 17 minutes. A name, too, soon stands for something else. */
const SHORT_ROUTE_LASTS = 20 * MINUTE;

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

async function securityGroupNamed(
  bot: RouteNeeds,
  aws: Aws,
  { name, account, region }: GroupByName,
): Promise<string | undefined> {
  const byName = { type: 'resource', id: `group-name/${name}`, account, region } as const;
  const saved = await currentRoute(bot, byName);
  if (saved) return saved.groupId;
  const [[vpc], groups] = await Promise.all([
    vpcsBy(aws, 'is-default', 'true'),
    securityGroupsBy(aws, 'group-name', name),
  ]);
  const groupId = groups.find(({ VpcId, GroupName }) => VpcId === vpc?.VpcId && GroupName === name)?.GroupId;
  await bot.store.saveRoute(byName, { ...routeTo(bot, undefined, SHORT_ROUTE_LASTS), groupId });
  return groupId;
}

/** Nothing for what the deployment does not watch. */
async function watchedOwnerOf(
  bot: RouteNeeds,
  aws: Aws,
  { target, signal }: SignalEvent,
): Promise<Required<Target> | undefined> {
  const owner = await ownerOf(bot, aws, target, signal);
  if (!owner || !(await isUnwatchedStack(bot, aws, owner))) return owner;
  await ignoreDelete(bot, aws, owner);
  return undefined;
}

/** However often a caller is refused, the account is asked once where that goes, and the inbox gets only a few. */
async function routeRefusal(
  bot: RouteNeeds,
  aws: Aws,
  event: SignalEvent,
  byCloudFormation: boolean,
): Promise<string | undefined> {
  const { target, signal } = event;
  const saved = await currentRoute(bot, target);
  // CloudFormation's refusal may lead to a stack that no longer lists the resource, so it follows only its own route.
  const isUsable = saved && (!byCloudFormation || saved.passedOnAt === undefined);
  if (isUsable && (!saved.stack || bot.now() - (saved.passedOnAt ?? 0) < bot.waits.offerAfter)) return undefined;
  const lasts = byCloudFormation || target.type === 'cluster' ? SHORT_ROUTE_LASTS : undefined;
  const route = isUsable ? saved : routeTo(bot, await watchedOwnerOf(bot, aws, event), lasts);
  const id = route.stack && (await wakeIncident(bot, route.stack, signal));
  if (!byCloudFormation) await bot.store.saveRoute(target, { ...route, passedOnAt: bot.now() });
  else if (!isUsable) await bot.store.saveRoute(target, route);
  return id;
}

async function routeSignal(bot: RouteNeeds, aws: Aws, event: SignalEvent): Promise<string | undefined> {
  const { target, signal } = event;
  if (signal.type === 'dependency-violation') return routeRefusal(bot, aws, event, signal.byCloudFormation);
  const saved = target.type === 'stack' && hasScope(bot.settings) ? await currentRoute(bot, target) : undefined;
  const owner = saved ? saved.stack : await watchedOwnerOf(bot, aws, event);
  // Only questions follow this route, since the name may pass to a cluster in another VPC.
  if (owner?.type === 'vpc-deletes') await bot.store.saveRoute(target, routeTo(bot, owner, 0));
  return owner && wakeIncident(bot, owner, signal);
}

export async function routeEvent(bot: RouteNeeds, aws: Aws, event: ParsedEvent): Promise<string | undefined> {
  if (event.type === 'security-group-by-name') {
    const { account, region, refusal } = event;
    const id = await securityGroupNamed(bot, aws, event);
    if (id === undefined) return undefined;
    const target = { type: 'resource', id, account, region } as const;
    return routeEvent(bot, aws, { type: 'signal', target, signal: { ...refusal, resource: id } });
  }
  try {
    return await routeSignal(bot, aws, event);
  } catch (error) {
    // An event can outlive what it is about.
    if (error instanceof TargetError) return undefined;
    throw error;
  }
}
