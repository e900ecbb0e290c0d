// Workers share no memory, so the table keeps the time until which each request rate is reserved.
import { DAY } from '../core/time.ts';
import type { Store } from '../incident/ports/store.ts';
import type { Items } from './items.ts';

const START_NOW = {
  UpdateExpression: 'SET #until = :end, #expiresAt = :expiresAt',
  ConditionExpression: 'attribute_not_exists(#until) OR #until <= :now',
};
const FOLLOW_LAST = {
  UpdateExpression: 'SET #until = if_not_exists(#until, :now) + :duration',
  ConditionExpression: 'attribute_not_exists(#until) OR #until <= :startBy',
  ReturnValues: 'ALL_NEW' as const,
};

export function reserveIn(items: Items): Store['reserve'] {
  const lastEnds = new Map<string, number>();
  return async ({ rate, now, startBy = Number.MAX_SAFE_INTEGER, ...reservation }) => {
    const key = { pk: `rate#${rate}`, sk: 'reserved' };
    const duration = Math.ceil(reservation.duration);
    const values = { now, startBy, duration, end: now + duration, expiresAt: items.expiryIn(DAY) };
    const mayBeFree = (lastEnds.get(rate) ?? now) <= now;
    const wasFree = mayBeFree && (await items.update(key, START_NOW, values)) !== undefined;
    const end = wasFree ? values.end : (await items.update(key, FOLLOW_LAST, values))?.until;
    if (typeof end !== 'number') return undefined;
    lastEnds.set(rate, end);
    return end;
  };
}
