// A VPC outlives many deletes. This tells the next wave of one teardown from another teardown, above all after Dismiss.
import type { ClusterRecord } from '../../core/cluster.ts';
import { DAY, HOUR, MINUTE } from '../../core/time.ts';
import { type Caller, type Dismissal, type Incident, resetAttempts, watchAgain, withNewMessage } from './incident.ts';
import type { DependencyViolation } from './signals.ts';

/** Terraform gives up after 20 minutes, and a controller pauses for 17 at most. */
export const CALLER_STOPS_AFTER = HOUR;
/** A dismissed delete that is tried again after such a pause is another delete. */
const DISMISSAL_LASTS = 7 * DAY;

/** A destroy comes in waves, and its incident can finish between two of them. */
export const isBetweenWaves = ({ status, closedAt = 0 }: Incident, now: number): boolean =>
  status !== 'dismissed' && now - closedAt < CALLER_STOPS_AFTER;

/** A caller that is still waiting tries more often than this. */
const RETRIES_WITHIN = 5 * MINUTE;

/** Goes on in the same message. What was free when it finished is meant to go only if somebody is still trying that. */
export function startNextWave(incident: Incident, now: number): Incident {
  const { status, triggers, refusals } = incident;
  const isTried = (id: string): boolean =>
    status !== 'finished' || now - (refusals?.[id]?.lastAt ?? 0) < RETRIES_WITHIN;
  return {
    ...watchAgain(incident, now),
    triggers: { ...triggers, blockedResources: triggers.blockedResources.filter(isTried) },
  };
}

/** Each run of a pipeline has a session of its own. */
const roleOf = ({ name }: Caller): string => name.replace(/\/.*/, '');

function lastDismissal({
  status,
  closedAt = 0,
  callers = [],
  memory,
  formerDismissal,
}: Incident): Dismissal | undefined {
  if (status !== 'dismissed') return formerDismissal;
  const clusters = [
    ...Object.entries(formerDismissal?.clusters ?? {}).filter(([, at]) => closedAt - at < DISMISSAL_LASTS),
    ...memory.clusters.map(({ name, deleteSeenAt = 0 }) => [name, deleteSeenAt] as const),
  ];
  return {
    at: closedAt,
    callers: callers.filter(({ isService }) => !isService).map(roleOf),
    clusters: Object.fromEntries(clusters),
  };
}

/** A caller that cannot be told apart counts as the same. */
const isSameCaller = ({ callers }: Dismissal, caller?: Caller): boolean =>
  !caller || caller.isService === true || callers.length === 0 || callers.includes(roleOf(caller));

/** A VPC's dismissal covers the deletes that it knew of, and their callers' next waves. Any other covers all. */
export function isDismissedRefusal(
  incident: Incident,
  { resource, at, caller }: DependencyViolation,
  now: number,
): boolean {
  const { target, status, triggers, refusals } = incident;
  if (target.type !== 'vpc-deletes') return status === 'dismissed';
  const dismissal = lastDismissal(incident);
  const isKnown = triggers.blockedResources.includes(resource);
  if (!dismissal || (isKnown && status !== 'dismissed')) return false;
  const earlier = refusals?.[resource];
  if ((isKnown || earlier?.isDismissed) && now - (earlier?.lastAt ?? 0) < DISMISSAL_LASTS) return true;
  return (at ?? now) < dismissal.at + CALLER_STOPS_AFTER && isSameCaller(dismissal, caller);
}

/** A call that is delivered late, or again, must not undo a later dismissal. */
export function isDismissedClusterDelete(
  incident: Incident,
  { name, deleteSeenAt = 0 }: ClusterRecord,
  caller?: Caller,
): boolean {
  const dismissal = lastDismissal(incident);
  if (!dismissal || deleteSeenAt > dismissal.at) return false;
  return Object.hasOwn(dismissal.clusters, name) || isSameCaller(dismissal, caller);
}

/** Opens a VPC's incident for other deletes than it closed on. It forgets those, so what was dismissed is not resumed. */
export function startAfresh(incident: Incident, now: number): Incident {
  const { status, triggers, memory, generation = 0 } = incident;
  const isDismissed = (id: string): boolean => status === 'dismissed' && triggers.blockedResources.includes(id);
  const dismissed = Object.entries(incident.refusals ?? {})
    .filter(([id, refusal]) => isDismissed(id) || refusal.isDismissed)
    .map(([id, refusal]) => [id, { ...refusal, isDismissed: true }] as const);
  return {
    ...resetAttempts(
      withNewMessage(watchAgain({ ...incident, memory: { ...memory, clusters: [], companions: [] } }, now)),
    ),
    triggers: { blockedResources: [] },
    refusals: Object.fromEntries(dismissed),
    clusterTags: undefined,
    callers: undefined,
    generation: generation + 1,
    formerDismissal: lastDismissal(incident),
  };
}
