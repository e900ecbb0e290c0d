// Transitions that decide how an incident stands, whether it stays open, and whether people are notified.
import type { Diagnosis } from '../../core/diagnosis.ts';
import { close, type Incident, isClosedUnfinished, isOpen, WATCH_FOR } from './incident.ts';
import { isWatched, type Scope } from './scope.ts';
import { type Capabilities, heldByIn, isOnlyAQuestion, needsNotification, statusOf, subjectOf } from './status.ts';

export interface AssessmentOptions extends Capabilities {
  scope: Scope;
  /** How long a resource may be deleting before it counts as hanging. */
  hang: number;
  now: number;
}

function stopIfOverdue(incident: Incident, { scope, now }: AssessmentOptions): Incident {
  if (now - incident.openedAt < WATCH_FOR) return incident;
  const shouldNotify = incident.shouldNotify || isWatched(scope, subjectOf(incident));
  return close({ ...incident, shouldNotify }, 'stopped', now);
}

/** `problem` is given once the failure to read has lasted. */
export function assessedUnread(incident: Incident, problem: string | undefined, options: AssessmentOptions): Incident {
  if (!isOpen(incident)) return incident;
  const isReported = problem !== undefined && isWatched(options.scope, subjectOf(incident));
  return stopIfOverdue(isReported ? { ...incident, status: 'undiagnosed', shouldNotify: true } : incident, options);
}

export function assessed(before: Incident, diagnosis: Diagnosis, options: AssessmentOptions): Incident {
  const { scope, hang, now } = options;
  const status = statusOf(diagnosis, before, options, now);
  const incident = { ...before, heldBy: heldByIn(diagnosis) };
  if (!isOpen(incident)) {
    const isResolved = status === 'finished' && isClosedUnfinished(incident);
    return isResolved ? { ...incident, status, dismissedBy: undefined } : incident;
  }
  if (!isWatched(scope, subjectOf(incident)))
    return close(incident, incident.shouldNotify ? 'stopped' : 'finished', now);

  // The first advice is about the cause. Later advice would be about whatever happened to be left.
  const hasCause = diagnosis.blockers.some(({ tier, step, unknown }) => tier !== 'wait' && !step?.retry && !unknown);
  const updated = {
    ...incident,
    status,
    prevention: incident.prevention ?? (hasCause ? diagnosis.prevention : undefined),
    shouldNotify: incident.shouldNotify || needsNotification(diagnosis, incident.triggers, now, hang),
    checks: status === incident.status ? incident.checks : 0,
  };
  const isOver = status === 'finished' || isOnlyAQuestion(diagnosis, incident.triggers);
  return isOver ? close(updated, status, now) : stopIfOverdue(updated, options);
}
