import type { JournalRecord, Store } from './ports/store.ts';
import type { Incident } from './state/incident.ts';
import { asShown, subjectOf } from './state/status.ts';

/** A record's target is one that a person could give. */
export function writeRecord(
  store: Pick<Store, 'record'>,
  incident: Incident,
  number: number,
  record: Pick<JournalRecord, 'entry' | 'step'>,
): Promise<void> {
  const { target } = incident;
  if (target.type !== 'vpc-deletes') return store.record({ incident: incident.id, target, number, ...record });
  const subject = subjectOf(incident);
  const { type, id, name } = asShown(subject);
  return store.record({
    incident: incident.id,
    target: { ...target, type: type === 'cluster' ? type : 'resource', id },
    parts: [target.id, ...(subject.parts ?? []).map((part) => part.id)],
    number,
    ...record,
    entry: { ...record.entry, subjectName: name },
  });
}
