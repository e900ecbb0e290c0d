// Transitions for refused deletes. A repeated refusal only says that its caller is still trying: it causes no reading.
import { DAY, HOUR } from '../../core/time.ts';
import { clusterNameIn } from '../../core/target.ts';
import {
  type Caller,
  type Incident,
  isOpen,
  type Refusal,
  reopen,
  resetAttempts,
  type Waits,
  watchAgain,
  withNewMessage,
} from './incident.ts';
import type { DependencyViolation } from './signals.ts';

const MAX_BLOCKED_RESOURCES = 200;
const MAX_CALLERS = 3;
/** Terraform gives up after 20 minutes, and a controller pauses for 17 at most. */
export const CALLER_STOPS_AFTER = HOUR;
/** A dismissed delete that is tried again after such a pause is another delete. */
const DISMISSAL_LASTS = 7 * DAY;

export const hasStoppedTrying = ({ refusals }: Incident, id: string, now: number): boolean =>
  now - (refusals?.[id]?.lastAt ?? Infinity) >= CALLER_STOPS_AFTER;

export function withCaller(incident: Incident, caller?: Caller): Incident {
  if (!caller) return incident;
  const others = (incident.callers ?? []).filter(({ name }) => name !== caller.name);
  const isKnown = others.length < (incident.callers?.length ?? 0);
  return isKnown ? incident : { ...incident, callers: [...others, caller].slice(-MAX_CALLERS) };
}

function withRefusal(incident: Incident, id: string, refusal: Refusal): Incident {
  const latestLast = Object.entries({ ...incident.refusals, [id]: refusal }).sort(
    ([, a], [, b]) => a.lastAt - b.lastAt,
  );
  return { ...incident, refusals: Object.fromEntries(latestLast.slice(-MAX_BLOCKED_RESOURCES)) };
}

const withBlockedResources = (incident: Incident, blockedResources: string[]): Incident => ({
  ...incident,
  triggers: { ...incident.triggers, blockedResources: blockedResources.slice(-MAX_BLOCKED_RESOURCES) },
});

/** These ids and cluster ARNs are no longer this incident's business. */
export function partsLeft(incident: Incident, ids: string[]): Incident {
  const names = ids.filter((id) => id.startsWith('arn:')).map(clusterNameIn);
  const { triggers, memory, clusterTags = {} } = incident;
  return {
    ...withBlockedResources(
      incident,
      triggers.blockedResources.filter((id) => !ids.includes(id)),
    ),
    memory: { ...memory, clusters: memory.clusters.filter(({ name }) => !names.includes(name)) },
    clusterTags: Object.fromEntries(Object.entries(clusterTags).filter(([name]) => !names.includes(name))),
  };
}

/** Opens a VPC's incident for other deletes than it closed on. It forgets those, so what was dismissed is not resumed. */
export function startAfresh(incident: Incident, now: number): Incident {
  const { status, closedAt, triggers, memory, formerDismissalAt } = incident;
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
    formerDismissalAt: status === 'dismissed' ? closedAt : formerDismissalAt,
  };
}

/** A destroy comes in waves, and its incident can finish between two of them. */
export const isBetweenWaves = ({ status, closedAt = 0 }: Incident, now: number): boolean =>
  status !== 'dismissed' && now - closedAt < CALLER_STOPS_AFTER;

function resume(incident: Incident, now: number): Incident {
  if (incident.target.type !== 'vpc-deletes') return reopen(incident, now);
  return isBetweenWaves(incident, now) ? watchAgain(incident, now) : startAfresh(incident, now);
}

/** A VPC's dismissal covers the deletes that it knew of, and their next waves. Any other covers all. */
function staysDismissed(incident: Incident, { resource, at }: DependencyViolation, now: number): boolean {
  const { target, status, closedAt = 0, triggers, refusals } = incident;
  if (status !== 'dismissed') return false;
  if (target.type !== 'vpc-deletes' || (at ?? now) < closedAt + CALLER_STOPS_AFTER) return true;
  return (
    triggers.blockedResources.includes(resource) && now - (refusals?.[resource]?.lastAt ?? closedAt) < DISMISSAL_LASTS
  );
}

/** Whether a reading or a later call has overtaken it. */
function isOutdated(
  { status, triggers, memory, readAt = 0 }: Incident,
  { resource, at = Infinity }: DependencyViolation,
): boolean {
  const deleteSeenAt = memory.clusters.find(({ name }) => name === clusterNameIn(resource))?.deleteSeenAt ?? 0;
  return at <= deleteSeenAt || (status === 'finished' && triggers.blockedResources.includes(resource) && at < readAt);
}

function noting(
  incident: Incident,
  { resource, byCloudFormation, caller }: DependencyViolation,
  now: number,
): Incident {
  const { triggers, refusals } = incident;
  const isKnown = triggers.blockedResources.includes(resource);
  const blocked = isKnown ? incident : withBlockedResources(incident, [...triggers.blockedResources, resource]);
  if (byCloudFormation) return blocked;
  const firstAt = (isKnown ? refusals?.[resource]?.firstAt : undefined) ?? now;
  const isByEks = caller?.name === 'eks.amazonaws.com' || undefined;
  return withCaller(withRefusal(blocked, resource, { firstAt, lastAt: now, isByEks }), caller);
}

export function refusalReceived(before: Incident, signal: DependencyViolation, now: number, waits: Waits): Incident {
  const { resource, byCloudFormation } = signal;
  const isKnown = before.triggers.blockedResources.includes(resource);
  const earlier = before.refusals?.[resource];
  if (earlier?.isDismissed && now - earlier.lastAt < DISMISSAL_LASTS)
    return withRefusal(before, resource, { ...earlier, lastAt: now });
  if (staysDismissed(before, signal, now)) return noting(before, signal, now);
  if (!byCloudFormation && isOutdated(before, signal)) return before;

  const incident = noting(isOpen(before) ? before : resume(before, now), signal, now);
  if (byCloudFormation) return { ...incident, debounceUntil: undefined };
  // Nothing is offered for a live stack's resource.
  const firstLook = now + (before.target.type === 'stack' ? waits.debounce : waits.offerAfter);
  if (!isOpen(before)) {
    const fruitlessChecks = isKnown && before.status === 'finished' ? (before.fruitlessChecks ?? 0) + 1 : 0;
    const backOff = fruitlessChecks > 1 ? now + waits.backOff(fruitlessChecks, true) : 0;
    return { ...incident, fruitlessChecks, debounceUntil: Math.max(firstLook, backOff) };
  }
  if (isKnown) return incident;
  const { readAt, nextCheckAt, debounceUntil, triggers } = before;
  const isNew = readAt === undefined && debounceUntil === undefined && triggers.blockedResources.length === 0;
  return {
    ...incident,
    checks: 0,
    debounceUntil: isNew ? firstLook : debounceUntil && Math.min(debounceUntil, firstLook),
    nextCheckAt: nextCheckAt && Math.min(nextCheckAt, now + waits.offerAfter),
  };
}
