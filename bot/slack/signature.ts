import { createHmac, timingSafeEqual } from 'node:crypto';
import { MINUTE, SECOND } from '../core/time.ts';

/** In either direction: a timestamp from the future would keep a captured request usable for longer. */
const MAX_SKEW = 5 * MINUTE;

export interface SignedRequest {
  /** The bytes as they were sent. */
  body: Buffer;
  timestamp?: string;
  signature?: string;
}

export const isFresh = ({ timestamp = '' }: SignedRequest, now: number): boolean =>
  /^\d{1,12}$/.test(timestamp) && Math.abs(now - Number(timestamp) * SECOND) <= MAX_SKEW;

/** Whether Slack sent this request within the last five minutes. */
export function isFromSlack(request: SignedRequest, signingSecret: string, now: number): boolean {
  const hmac = createHmac('sha256', signingSecret).update(`v0:${request.timestamp}:`).update(request.body);
  const expected = Buffer.from(`v0=${hmac.digest('hex')}`);
  const given = Buffer.from(request.signature ?? '');
  return isFresh(request, now) && given.length === expected.length && timingSafeEqual(given, expected);
}
