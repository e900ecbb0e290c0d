// Transitions for reading the account.
import type { Subject } from '../../core/diagnosis.ts';
import type { Memory } from '../../core/memory.ts';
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

export const accountRead = (incident: Incident, subject: Subject, memory: Memory, readAt: number): Incident => ({
  ...withMemory(incident, memory),
  subject,
  readAt,
  failedReads: 0,
  checks: incident.subject?.phase === subject.phase ? incident.checks : 0,
});

export const readFailed = (incident: Incident): Incident => ({ ...incident, failedReads: incident.failedReads + 1 });

/** A stack's incident has taken over this cluster or resource. */
export const handedOver = (incident: Incident, now: number): Incident =>
  close(incident, incident.shouldNotify ? 'stopped' : 'finished', now);

export const requesterLookedUp = (incident: Incident, requestedBy: string | undefined): Incident => ({
  ...incident,
  requestedBy,
  lookUps: incident.lookUps + 1,
});
