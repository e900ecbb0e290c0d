import type { Place } from '../../aws/place.ts';
import type { Ref } from '../../core/facts.ts';
import { hasKeepTag, KEEP_TAG } from '../../core/tags.ts';
import { inspect } from '../index.ts';
import type { Row } from '../row.ts';

/**
 * For a data store inside another, such as a Kafka topic, that has no tags and can be described only with access to
 * the data. It has gone if the outer one has, and that one's keep tag covers it.
 */
export const inside =
  (noun: string, outerOf: (id: string, place: Place) => Ref): Row['inspect'] =>
  async (aws, { id }, place) => {
    const outer = await inspect(aws, outerOf(id, place), place);
    if (outer === 'not-found') return outer;
    if (outer === 'no-row') throw new Error(`The ${noun} of ${id} cannot be told`);
    const protection = hasKeepTag(outer.tags) ? `Its ${noun} is tagged ${KEEP_TAG}.` : null;
    return { arn: outer.arn, tags: {}, protection, age: 'untold', data: {}, dependents: [] };
  };
