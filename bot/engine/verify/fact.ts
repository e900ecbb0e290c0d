// Turns what AWS answered, or its failure, into a fact.
import { describeFailure, failedAction } from '../../aws/errors.ts';
import { type DataStore, type Fact, known, type Protection, type Unknown } from '../../core/facts.ts';
import { hasKeepTag, KEEP_TAG, type Tags } from '../../core/tags.ts';
import type { Inspection } from '../../resources/row.ts';

export const KEPT: Protection = { by: 'keep-tag', why: `It is tagged ${KEEP_TAG}.` };

export const unknown = (error: unknown): Unknown => ({
  known: false,
  why: describeFailure(error),
  action: failedAction(error),
});

export const factOf = <Value>(read: () => Promise<Value>): Promise<Fact<Value>> => read().then(known, unknown);

export const dataStoreIn = ({ data }: Inspection): DataStore | null =>
  data && { ...data, lastUsedAt: data.lastUsedAt?.getTime() };

export const settingOf = ({ protection }: Inspection): Protection | null =>
  protection === null ? null : { by: 'setting', why: protection };

export const isKept = (tags: Tags): Protection | null => (hasKeepTag(tags) ? KEPT : null);
