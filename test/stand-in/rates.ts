import { SECOND } from './clock.ts';

/** Calls a second, and the burst, by IAM prefix. Lambda's and EC2's are AWS's own; the others are estimates. */
export const RATES = { cloudformation: [10, 20], iam: [15, 30], lambda: [15, 15], ec2: [20, 100] };

/** A token bucket for each service, which every caller shares. */
export class RequestRates {
  #buckets = new Map<string, { tokens: number; at: number }>();
  #rates: Record<string, number[]>;
  #now: () => number;

  constructor(rates: Record<string, number[]>, now: () => number) {
    this.#rates = rates;
    this.#now = now;
  }

  /** False if the call is to be throttled. */
  take(service: string) {
    if (!this.#rates[service]) return true;
    const [perSecond, burst] = this.#rates[service];
    const now = this.#now();
    const last = this.#buckets.get(service) ?? { tokens: burst, at: now };
    const tokens = Math.min(burst, last.tokens + ((now - last.at) * perSecond) / SECOND);
    this.#buckets.set(service, { tokens: tokens >= 1 ? tokens - 1 : tokens, at: now });
    return tokens >= 1;
  }
}
