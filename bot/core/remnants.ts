import type { Diagnosis, Remnant } from './diagnosis.ts';
import { listOf } from './words.ts';

const HEADINGS: Record<Remnant['how'], string> = {
  retained: 'Retained',
  skipped: 'Skipped',
  snapshot: 'A final snapshot is kept of',
};

export const labelWithId = ({ label, id }: Pick<Remnant, 'label' | 'id'>): string =>
  label.endsWith(` ${id}`) ? label : `${label} (${id})`;

/** Sentences on what a deleted stack has left. `most` is how many names each may give. */
export function describeRemnants({ remnants = [] }: Pick<Diagnosis, 'remnants'>, most = Infinity): string[] {
  return Object.entries(HEADINGS).flatMap(([how, heading]) => {
    const some = remnants.filter((remnant) => remnant.how === how);
    const mayHaveLeftMore = how === 'skipped' && some.some(({ hasProvider }) => hasProvider);
    const warning = mayHaveLeftMore ? ' Whatever a skipped resource’s provider made may still exist.' : '';
    return some.length > 0 ? [`${heading}: ${listOf(some.map(labelWithId), most)}.${warning}`] : [];
  });
}
