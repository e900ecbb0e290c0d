// A stack that the deployment does not watch gets no incident, and should cost next to no calls.
import type { StackResourceSummary } from '@aws-sdk/client-cloudformation';
import type { Aws } from '../aws/aws.ts';
import { CLUSTER_TYPES } from '../aws/eks.ts';
import { Place } from '../aws/place.ts';
import { describeStack, listResources, STACK_TYPE } from '../aws/stacks.ts';
import { tagsOf } from '../aws/tags.ts';
import { RESOURCE_TYPES, type Target } from '../core/target.ts';
import { DAY } from '../core/time.ts';
import { isBeingDeleted } from '../engine/resolve.ts';
import type { Needs } from './bot.ts';
import { routeTo } from './routes.ts';
import { hasScope, isWatched } from './state/scope.ts';

/** Events about these are routed by their ids. */
const ROUTED_TYPES = [STACK_TYPE, ...Object.values(RESOURCE_TYPES)];

/** An open incident of such a stack closes at its next check. */
export async function isUnwatchedStack(
  { settings }: Needs<'settings'>,
  aws: Aws,
  { type, id }: Target,
): Promise<boolean> {
  const stack = type === 'stack' && hasScope(settings) ? await describeStack(aws, id) : undefined;
  return stack !== undefined && !isWatched(settings, { name: stack.StackName, tags: tagsOf(stack.Tags) });
}

async function resourcesOfTree(aws: Aws, stackId: string): Promise<StackResourceSummary[]> {
  const rows = await listResources(aws, stackId);
  const nested = rows.flatMap((row) => (row.ResourceType === STACK_TYPE && row.PhysicalResourceId) || []);
  return [...rows, ...(await Promise.all(nested.map((id) => resourcesOfTree(aws, id)))).flat()];
}

/**
 * Saves that the rest of its delete's events go nowhere. Its clusters are indexed as an incident would do it, so that
 * their leftovers stay too. A live stack's tags can still change, so nothing is saved for one.
 */
export async function ignoreDelete(
  bot: Needs<'settings' | 'store' | 'now'>,
  aws: Aws,
  stack: Required<Target>,
): Promise<void> {
  const root = await describeStack(aws, stack.id);
  if (!root || !isBeingDeleted(root)) return;
  const rows = await resourcesOfTree(aws, stack.id);
  const idsOf = (types: string[]): string[] =>
    rows.flatMap(({ ResourceType = '', PhysicalResourceId: id }) => (id && types.includes(ResourceType) ? id : []));
  const place = new Place(stack.account, stack.region);
  await Promise.all(idsOf(CLUSTER_TYPES).map((name) => bot.store.indexCluster(place.clusterArn(name), stack)));
  const route = routeTo(bot, undefined, DAY);
  await Promise.all([stack.id, ...idsOf(ROUTED_TYPES)].map((id) => bot.store.saveRoute({ ...stack, id }, route)));
}
