// What a wake-up leaves in an incident's inbox: the few facts that reading the account would not give.
import type { ClusterRecord } from '../../core/cluster.ts';
import type { Subject } from '../../core/diagnosis.ts';
import {
  type Incident,
  isDismissedSince,
  isOpen,
  isClosedUnfinished,
  reopen,
  resetAttempts,
  type Waits,
} from './incident.ts';
import { rememberCluster } from '../../core/memory.ts';
import type { Tags } from '../../core/tags.ts';
import { HOUR, SECOND } from '../../core/time.ts';
import type { Click, Person } from '../ports/wake-up.ts';

export interface StackEvent {
  type: 'stack-event';
  /** `failed` is the stack's failure or a resource's. */
  what: 'progress' | 'failed' | 'cancelled';
  at: number;
  /** It comes from one of Unstuck's retries. */
  own: boolean;
}

export interface DependencyViolation {
  type: 'dependency-violation';
  resource: string;
  byCloudFormation: boolean;
}

export interface ClusterDeleted {
  type: 'cluster-deleted';
  cluster: ClusterRecord & { deleteSeenAt: number };
  tags: Tags;
  by?: string;
  byCloudFormation: boolean;
}

export interface Asked {
  type: 'asked';
  by: Person;
  isApprover: boolean;
  at: number;
}

/** From the incident of a cluster or resource that has since become part of this stack's delete. */
export interface HandedOver {
  type: 'handed-over';
  kept: string[];
}

/** A click is left only once its author is known to be an approver. */
export type Signal =
  StackEvent | DependencyViolation | ClusterDeleted | Asked | Click | HandedOver | { type: 'swept'; backlog: boolean };

const MAX_BLOCKED_RESOURCES = 50;
/** An event's time is cut to the second, and comes from another clock. */
const CLOCK_SLACK = 3 * SECOND;

const withTriggers = (incident: Incident, triggers: Partial<Incident['triggers']>): Incident => ({
  ...incident,
  triggers: { ...incident.triggers, ...triggers },
});

/** What was dismissed or has stopped stays so. */
const wake = (incident: Incident, now: number): Incident => {
  if (isOpen(incident)) return { ...incident, debounceUntil: undefined };
  return isClosedUnfinished(incident) ? incident : reopen(incident, now);
};

function applyDependencyViolation(before: Incident, signal: DependencyViolation, now: number, waits: Waits): Incident {
  const isNew =
    before.readAt === undefined && before.debounceUntil === undefined && before.triggers.blockedResources.length === 0;
  const resumes = !isOpen(before) && before.status !== 'dismissed';
  const woken = resumes ? reopen(before, now) : before;
  const blockedResources = [...new Set([...woken.triggers.blockedResources, signal.resource])].slice(
    -MAX_BLOCKED_RESOURCES,
  );
  const incident = withTriggers(woken, { blockedResources });
  if (signal.byCloudFormation) return { ...incident, debounceUntil: undefined };
  return isNew || resumes ? { ...incident, debounceUntil: now + waits.debounce } : incident;
}

function applyClusterDelete(before: Incident, { cluster, tags, by }: ClusterDeleted, now: number): Incident {
  const earlier = before.memory.clusters.find(({ name }) => name === cluster.name);
  if (cluster.deleteSeenAt <= (earlier?.deleteSeenAt ?? -Infinity)) return before;
  // A name can be used again, and nothing about the older cluster holds for the newer.
  const isNamesake = earlier?.createdAt !== undefined && (cluster.createdAt ?? 0) > earlier.createdAt + CLOCK_SLACK;
  const clusters = before.memory.clusters.filter((known) => !isNamesake || known !== earlier);
  const remembering = { ...before, memory: rememberCluster({ ...before.memory, clusters }, cluster) };
  if (before.target.type !== 'cluster') return wake(remembering, now);
  const isLaterDelete = isOpen(before) || !isClosedUnfinished(before) || cluster.deleteSeenAt > (before.closedAt ?? 0);
  const incident = isLaterDelete ? resetAttempts(reopen(remembering, now)) : remembering;
  return withTriggers({ ...incident, formerTags: tags, requestedBy: by }, { eventReceived: true });
}

function applySignal(incident: Incident, signal: Signal, now: number, waits: Waits): Incident {
  switch (signal.type) {
    case 'stack-event': {
      const woken = wake(incident, now);
      const cancelled = signal.what === 'cancelled' && signal.at > (incident.closedAt ?? -Infinity) - CLOCK_SLACK;
      return withTriggers(woken, { ...(!signal.own && { eventReceived: true }), ...(cancelled && { cancelled }) });
    }
    case 'dependency-violation':
      return applyDependencyViolation(incident, signal, now, waits);
    case 'cluster-deleted':
      return applyClusterDelete(incident, signal, now);
    case 'swept':
      return withTriggers(wake(incident, now), { backlog: signal.backlog });
    case 'asked': {
      const reopens = signal.isApprover && !isDismissedSince(incident, signal.at);
      const woken = reopens ? resetAttempts(reopen(incident, now)) : wake(incident, now);
      return withTriggers({ ...woken, bypassesDigest: true, shown: undefined }, { asked: true });
    }
    case 'handed-over': {
      const kept = [...new Set([...(incident.memory.kept ?? []), ...signal.kept])];
      return wake({ ...incident, memory: { ...incident.memory, kept } }, now);
    }
    case 'click':
      return incident;
  }
}

/** Takes in all but clicks, which are judged against a fresh diagnosis. Taking a signal in twice is harmless. */
export function signalsReceived(incident: Incident, signals: Signal[], now: number, waits: Waits): Incident {
  // These go first, so that any other signal ends the debounce that they begin.
  const ordered = signals.toSorted(
    (a, b) => Number(b.type === 'dependency-violation') - Number(a.type === 'dependency-violation'),
  );
  return ordered.reduce((state, signal) => applySignal(state, signal, now, waits), incident);
}

/** Whether the last reading of the account already saw all that these signals tell of. */
export const areAlreadySeen = (incident: Incident, signals: Signal[]): boolean =>
  isOpen(incident) &&
  signals.length > 0 &&
  signals.every(
    (signal) =>
      signal.type === 'stack-event' &&
      signal.what !== 'cancelled' &&
      (signal.own || incident.triggers.eventReceived === true) &&
      signal.at + CLOCK_SLACK < (incident.readAt ?? -Infinity),
  );

/** Notices that somebody has deleted again, which starts the attempts and the 24 hours afresh. */
export function requestFollowed(
  incident: Incident,
  earlier: Subject | undefined,
  signals: Signal[],
  now: number,
): Incident {
  const { subject } = incident;
  if (!subject) return incident;
  // A deleted stack shows no request, but a forced delete is always a new one.
  if (subject.forced && earlier && !earlier.forced) return resetAttempts(reopen(incident, now));
  const { requestedAt } = subject;
  const known = incident.requestedAt ?? (isClosedUnfinished(incident) ? incident.closedAt : undefined) ?? -Infinity;
  if (subject.type === 'stack' && requestedAt !== undefined && requestedAt > known) {
    return { ...resetAttempts(reopen(incident, now)), requestedAt, requestedBy: undefined, lookUps: 0 };
  }
  // A live stack shows no request. Its update's clean-up tries three times, so only a much later failure is a new one.
  const isLaterFailure = (signal: Signal): boolean =>
    signal.type === 'stack-event' &&
    signal.what !== 'progress' &&
    signal.at > (incident.closedAt ?? Infinity) + (signal.what === 'failed' ? HOUR : 0);
  return subject.phase === 'live' && signals.some(isLaterFailure) ? resetAttempts(reopen(incident, now)) : incident;
}
