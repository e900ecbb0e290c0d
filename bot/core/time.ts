import { count } from './words.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export interface Clock {
  now(): number;
  sleep(time: number): Promise<void>;
}

/** A resource that has been deleting for this long is reported, without waiting for CloudFormation's hour. */
export const HANG_AFTER = 15 * MINUTE;

/** "2026-03-01", in UTC. */
export const dateOf = (time: number | Date): string => new Date(time).toISOString().slice(0, 10);

/** "2026-03-01 at 14:05 UTC". */
export const minuteOf = (time: number | Date): string =>
  `${dateOf(time)} at ${new Date(time).toISOString().slice(11, 16)} UTC`;

/** "50 minutes", "3 hours", "4 days". */
export function durationOf(time: number): string {
  if (time < 2 * HOUR) return count(Math.floor(time / MINUTE), 'minute');
  return time < 2 * DAY ? count(Math.floor(time / HOUR), 'hour') : count(Math.floor(time / DAY), 'day');
}
