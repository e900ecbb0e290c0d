// Transitions for reading the account.
import type { Diagnosis } from '../../core/diagnosis.ts';
import type { Memory } from '../../core/memory.ts';
import { endIfHeld } from '../../core/rules/approval.ts';
import type { Target } from '../../core/target.ts';
import { close, type Incident, withMemory } from './incident.ts';

/** Until this pass ends, the next check is the one that would take over from it. */
export const passStarted = (incident: Incident): Incident => ({
  ...incident,
  nextCheckAt: undefined,
  checks: incident.checks + 1,
});

export const checkScheduled = (incident: Incident, nextCheckAt: number | undefined): Incident => ({
  ...incident,
  nextCheckAt,
});

export const accountRead = (
  incident: Incident,
  { subject, blockers }: Diagnosis,
  memory: Memory,
  readAt: number,
): Incident => ({
  ...withMemory(incident, memory),
  approvals: endIfHeld(incident.approvals, blockers, memory.kept),
  subject,
  readAt,
  partlyUnreadSince: blockers.some(({ unknown }) => unknown) ? (incident.partlyUnreadSince ?? readAt) : undefined,
  failedReads: 0,
  handedOverTo: undefined,
  checks: incident.subject?.phase === subject.phase ? incident.checks : 0,
});

export const signsDiagnosed = (incident: Incident, signs: string, at: number): Incident => ({
  ...incident,
  diagnosed: { at, signs },
});

export const readFailed = (incident: Incident): Incident => ({ ...incident, failedReads: incident.failedReads + 1 });

/** A stack's incident has taken over this cluster or resource. */
export function handedOver(incident: Incident, handedOverTo: Required<Target>, now: number): Incident {
  if (incident.status === 'dismissed') return { ...incident, handedOverTo };
  return { ...close(incident, incident.shouldNotify ? 'stopped' : 'finished', now), handedOverTo };
}

export const clusterIndexed = (incident: Incident, name: string): Incident => ({
  ...incident,
  indexedClusters: [...incident.indexedClusters, name],
});

export const requesterLookedUp = (incident: Incident, requestedBy: string | undefined): Incident => ({
  ...incident,
  requestedBy,
  lookUps: incident.lookUps + 1,
});
