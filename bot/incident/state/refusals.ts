// Transitions for refused deletes. A repeated refusal only says that its caller is still trying: it causes no reading.
import { clusterNameIn } from '../../core/target.ts';
import { type Caller, type Incident, isOpen, type Refusal, reopen, type Waits } from './incident.ts';
import type { DependencyViolation } from './signals.ts';
import { CALLER_STOPS_AFTER, isBetweenWaves, isDismissedRefusal, startAfresh, startNextWave } from './waves.ts';

const MAX_BLOCKED_RESOURCES = 200;
const MAX_CALLERS = 3;

export const hasStoppedTrying = ({ refusals }: Incident, id: string, now: number): boolean =>
  now - (refusals?.[id]?.lastAt ?? Infinity) >= CALLER_STOPS_AFTER;

export function withCaller(incident: Incident, caller?: Caller): Incident {
  const { callers = [] } = incident;
  if (!caller || callers.some(({ name }) => name === caller.name)) return incident;
  return { ...incident, callers: [...callers, caller].slice(-MAX_CALLERS) };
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

function resume(incident: Incident, now: number): Incident {
  if (incident.target.type !== 'vpc-deletes') return reopen(incident, now);
  return isBetweenWaves(incident, now) ? startNextWave(incident, now) : startAfresh(incident, now);
}

/** Whether a reading or a later call has overtaken it. */
function isOutdated(
  { status, triggers, memory, readAt = 0 }: Incident,
  { resource, at = Infinity }: DependencyViolation,
): boolean {
  const deleteSeenAt = memory.clusters.find(({ name }) => name === clusterNameIn(resource))?.deleteSeenAt ?? 0;
  return at <= deleteSeenAt || (status === 'finished' && triggers.blockedResources.includes(resource) && at < readAt);
}

/** Cloud Control's calls look like CloudFormation's too, and have no stack. */
export const isByStack = ({ target }: Incident, { byCloudFormation }: DependencyViolation): boolean =>
  byCloudFormation && target.type === 'stack';

function noting(incident: Incident, signal: DependencyViolation, now: number): Incident {
  const { resource, caller } = signal;
  const { triggers, refusals } = incident;
  const isKnown = triggers.blockedResources.includes(resource);
  const blocked = isKnown ? incident : withBlockedResources(incident, [...triggers.blockedResources, resource]);
  if (isByStack(incident, signal)) return blocked;
  const firstAt = (isKnown ? refusals?.[resource]?.firstAt : undefined) ?? now;
  const isByEks = caller?.name === 'eks.amazonaws.com' || undefined;
  return withCaller(withRefusal(blocked, resource, { firstAt, lastAt: now, isByEks }), caller);
}

export function refusalReceived(before: Incident, signal: DependencyViolation, now: number, waits: Waits): Incident {
  const { resource } = signal;
  const isKnown = before.triggers.blockedResources.includes(resource);
  if (isDismissedRefusal(before, signal, now)) {
    // "Check again" is to find only what that message was about, and its next waves.
    const isOfThisMessage = before.status === 'dismissed' && !before.refusals?.[resource]?.isDismissed;
    return isOfThisMessage
      ? noting(before, signal, now)
      : withRefusal(before, resource, { firstAt: now, lastAt: now, isDismissed: true });
  }
  if (!isByStack(before, signal) && isOutdated(before, signal)) return before;

  const incident = noting(isOpen(before) ? before : resume(before, now), signal, now);
  if (isByStack(before, signal)) return { ...incident, debounceUntil: undefined };
  // Nothing is offered for a live stack's resource.
  const firstLook = now + (before.target.type === 'stack' ? waits.debounce : waits.offerAfter);
  if (!isOpen(before)) {
    const fruitlessChecks = isKnown && before.status === 'finished' ? (before.fruitlessChecks ?? 0) + 1 : 0;
    const backOff = fruitlessChecks > 1 ? now + waits.backOff(fruitlessChecks, true) : 0;
    return { ...incident, fruitlessChecks, debounceUntil: Math.max(firstLook, backOff) };
  }
  if (isKnown) return incident;
  const { target, openedAt, readAt, nextCheckAt, debounceUntil, triggers } = before;
  const isNew = readAt === undefined && debounceUntil === undefined && triggers.blockedResources.length === 0;
  return {
    ...incident,
    openedAt: target.type === 'vpc-deletes' ? now : openedAt,
    checks: 0,
    debounceUntil: isNew ? firstLook : debounceUntil && Math.min(debounceUntil, firstLook),
    nextCheckAt: nextCheckAt && Math.min(nextCheckAt, now + waits.offerAfter),
  };
}
