// Workers share no memory, so the table keeps the time until which each request rate is reserved.
import { DAY } from '../core/time.ts';
import type { Store } from '../incident/ports/store.ts';
import type { Items } from './items.ts';

const START_NOW = {
  UpdateExpression: 'SET #until = :end, #expiresAt = :expiresAt',
  ConditionExpression: 'attribute_not_exists(#until) OR #until <= :now',
};
const FOLLOW_LAST = { UpdateExpression: 'ADD #until :duration', ReturnValues: 'ALL_NEW' as const };

export function reserveIn(items: Items): Store['reserve'] {
  const lastEnds = new Map<string, number>();
  return async (rate, exactDuration, now) => {
    const key = { pk: `rate#${rate}`, sk: 'reserved' };
    const duration = Math.ceil(exactDuration);
    const values = { now, duration, end: now + duration, expiresAt: items.expiryIn(DAY) };
    const mayBeFree = (lastEnds.get(rate) ?? now) <= now;
    const wasFree = mayBeFree && (await items.update(key, START_NOW, values)) !== undefined;
    const end = wasFree ? values.end : Number((await items.update(key, FOLLOW_LAST, values))?.until);
    lastEnds.set(rate, end);
    return end;
  };
}
