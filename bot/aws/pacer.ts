// Keeps Unstuck to its share of each request rate. The rest belongs to the account's own deployments.
import { type Clock, SECOND } from '../core/time.ts';
import { type ApiCall, type Rate, ratesFor } from './rates.ts';

/** Of each rate, and of its burst. */
const SHARE = 0.5;

/** The gap between calls doubles when AWS throttles one, and shrinks with each that it answers. */
const GAP = { least: 0.1 * SECOND, most: 5 * SECOND, shrinks: 0.75 };

/**
 * Hands out the time of each rate, so that all who reserve from it stay within one share. A reservation follows the
 * last one, or starts at `now` if that has ended. It gives the time at which it ends.
 */
export type Reserve = (rate: string, duration: number, now: number) => Promise<number>;

export function reserveInMemory(): Reserve {
  const ends = new Map<string, number>();
  return (rate, duration, now) => {
    const end = Math.max(ends.get(rate) ?? now, now) + duration;
    ends.set(rate, end);
    return Promise.resolve(end);
  };
}

interface Waiter {
  signal: AbortSignal;
  goesFirst: boolean;
  resolve: () => void;
}

/**
 * The calls that wait for one rate. Reserved time is cut into slots of one call each. A slot can be used up to a burst
 * early, and never late, so unused slots cannot add up to a larger burst.
 */
class RateQueue {
  private readonly interval: number;
  private readonly burst: number;
  private waiting: Waiter[] = [];
  private slots: number[] = [];
  private isRunning = false;
  private gap = 0;
  private notBefore = 0;
  /** Calls that were sent together are throttled together, and count once. */
  slowdowns = 0;

  constructor(
    { perSecond, burst }: Rate,
    private readonly clock: Clock,
    private readonly reserve: (duration: number) => Promise<number>,
  ) {
    this.interval = SECOND / (perSecond * SHARE);
    this.burst = Math.max(1, Math.floor(burst * SHARE));
  }

  wait(signal: AbortSignal, goesFirst: boolean): Promise<void> {
    return new Promise((resolve) => {
      const place = goesFirst ? this.waiting.findLastIndex((waiter) => waiter.goesFirst) + 1 : this.waiting.length;
      this.waiting.splice(place, 0, { signal, goesFirst, resolve });
      if (!this.isRunning) void this.run();
    });
  }

  slowDown(slowdownsWhenSent: number): void {
    if (slowdownsWhenSent !== this.slowdowns) return;
    this.slowdowns++;
    this.gap = Math.min(GAP.most, 2 * Math.max(this.gap, this.interval, GAP.least));
    this.notBefore = this.clock.now() + this.gap;
  }

  speedUp(): void {
    this.gap = this.gap < GAP.least ? 0 : this.gap * GAP.shrinks;
  }

  /** At least a second's worth, which keeps reservations few. At most a burst, which lets other workers take turns. */
  private async reserveSlots(): Promise<void> {
    const count = Math.min(this.burst, Math.max(this.waiting.length, Math.ceil(SECOND / this.interval)));
    const end = await this.reserve(count * this.interval);
    this.slots = Array.from({ length: count }, (_, index) => end - (count - 1 - index) * this.interval);
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    while (this.waiting.length > 0) {
      if (this.waiting[0]?.signal.aborted) {
        this.waiting.shift()?.resolve();
        continue;
      }
      while (this.clock.now() < this.notBefore) await this.clock.sleep(this.notBefore - this.clock.now());
      const now = this.clock.now();
      this.slots = this.slots.filter((slot) => slot >= now);
      if (this.slots.length === 0) await this.reserveSlots();
      const early = (this.slots.shift() ?? now) - this.burst * this.interval - this.clock.now();
      if (early >= 1) await this.clock.sleep(Math.ceil(early));
      this.notBefore = Math.max(this.notBefore, this.clock.now() + Math.round(this.gap));
      this.waiting.shift()?.resolve();
    }
    this.isRunning = false;
  }
}

/** How a call tells the pacer what became of it. */
export interface Turn {
  answered(): void;
  throttled(): void;
}

export class Pacer {
  private readonly queues = new Map<string, RateQueue>();

  /** `reserve` must not reject. */
  constructor(
    readonly clock: Clock,
    private readonly reserve: Reserve = reserveInMemory(),
  ) {}

  private queueFor(name: string, rate: Rate): RateQueue {
    const queue =
      this.queues.get(name) ??
      new RateQueue(rate, this.clock, (duration) => this.reserve(name, duration, this.clock.now()));
    this.queues.set(name, queue);
    return queue;
  }

  /** Waits until the call may be sent. */
  async turnFor(call: ApiCall, signal: AbortSignal, goesFirst = false): Promise<Turn> {
    const queues = ratesFor(call).map(([name, rate]) => this.queueFor(name, rate));
    for (const queue of queues) await queue.wait(signal, goesFirst);
    const [narrowest] = queues;
    const slowdowns = narrowest?.slowdowns ?? 0;
    return { answered: () => narrowest?.speedUp(), throttled: () => narrowest?.slowDown(slowdowns) };
  }
}
