import type { JournalRecord, Store } from './ports/store.ts';
import type { Incident } from './state/incident.ts';

export const writeRecord = (
  store: Pick<Store, 'record'>,
  { id, target }: Incident,
  number: number,
  record: Pick<JournalRecord, 'entry' | 'step'>,
): Promise<void> => store.record({ incident: id, target, number, ...record });
