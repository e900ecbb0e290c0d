// The words for several deletes in one VPC, which share a message.
import type { Subject } from '../../core/diagnosis.ts';
import { typeOfId } from '../../core/target.ts';
import { shownName } from '../../core/verdict.ts';
import { listOf, nounFor } from '../../core/words.ts';
import type { IncidentView } from '../../incident/ports/notifier.ts';
import { text } from '../mrkdwn.ts';

const MAX_NAMED = 6;

/** The predicate of "Deletes in vpc-0a1b2c3d". */
export function stateOfDeletes({ status, isOnCourse, diagnosis: { subject, blockers } }: IncidentView): string {
  if (status === 'finished') return subject.phase === 'deleted' ? 'are done' : 'are no longer blocked';
  if (subject.phase === 'deleted') return 'left things behind';
  return blockers.length === 0 || isOnCourse ? 'are under way' : 'are blocked';
}

const labelOf = (part: Subject): string =>
  `${part.type === 'cluster' ? 'cluster' : nounFor(typeOfId(part.id))} ${shownName(part)}`;

/** A sentence for each way in which they stand. */
export function describeParts({ status, diagnosis: { subject } }: IncidentView): string {
  const headings = {
    failed: status === 'finished' ? 'Free to go' : 'Refused',
    deleting: 'Being deleted',
    deleted: 'Deleted',
  };
  return Object.entries(headings)
    .flatMap(([phase, heading]) => {
      const labels = (subject.parts ?? []).filter((part) => part.phase === phase).map(labelOf);
      return labels.length > 0 ? `${heading}: ${text(listOf(labels, MAX_NAMED), 450)}.` : [];
    })
    .join(' ');
}
