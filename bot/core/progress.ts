// Tells a delete that is only slow from one that is stuck.
import type { Diagnosis, Resource } from './diagnosis.ts';
import { HOUR } from './time.ts';

/** A hang with no known cause, or one that AWS is expected to end, is given this long. */
export const UNEXPLAINED_HANG = HOUR;

/** Whether it has been deleting for this long, and for longer than is usual for its type. */
export const isOverdue = ({ stack, usualDeleteTime = 0 }: Resource, now: number, time: number): boolean =>
  stack?.status === 'DELETE_IN_PROGRESS' && now - stack.since >= Math.max(time, usualDeleteTime);

/** Whether the delete that is under way is set to succeed, if the steps that need nobody are taken. */
export function isOnCourse({ subject, resources, blockers }: Diagnosis, now: number, hangAfter: number): boolean {
  const beingReleased = new Set(blockers.flatMap(({ reportOnly, blocks }) => (reportOnly ? [] : blocks)));
  const isInTrouble = (resource: Resource): boolean =>
    resource.stack?.status === 'DELETE_FAILED' ||
    isOverdue(resource, now, beingReleased.has(resource.id) ? UNEXPLAINED_HANG : hangAfter);
  return (
    subject.phase === 'deleting' &&
    blockers.every(({ tier }) => tier === 'auto' || tier === 'wait') &&
    !resources.some(isInTrouble)
  );
}
