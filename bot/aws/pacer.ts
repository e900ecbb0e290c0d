// Keeps Unstuck to its share of each request rate. The rest belongs to the account's own deployments.
import { type Clock, SECOND } from '../core/time.ts';
import { type ApiCall, type Rate, ratesFor } from './rates.ts';

/** Of each rate, and of its burst. */
const SHARE = 0.5;

/** The gap between calls doubles when AWS throttles one, and shrinks with each that it answers. */
const GAP = { least: 0.1 * SECOND, most: 5 * SECOND, shrinks: 0.75 };

export interface Reservation {
  rate: string;
  duration: number;
  now: number;
  /** Nothing is reserved if it would start later than this. */
  startBy?: number;
}

/**
 * Hands out the time of each rate, so that all who reserve from it stay within one share. A reservation follows the
 * last one, or starts at `now` if that has ended. It gives the time at which it ends.
 */
export type Reserve = (reservation: Reservation) => Promise<number | undefined>;

export function reserveInMemory(): Reserve {
  const ends = new Map<string, number>();
  return ({ rate, duration, now, startBy = Infinity }) => {
    const start = Math.max(ends.get(rate) ?? now, now);
    if (start > startBy) return Promise.resolve(undefined);
    ends.set(rate, start + duration);
    return Promise.resolve(start + duration);
  };
}

export interface Waiting {
  signal: AbortSignal;
  goesFirst?: boolean;
  /** The call is not to be sent after this time. */
  sendBy?: number;
}

type Waiter = Waiting & { resolve: (maySend: boolean) => void };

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
    private readonly reserve: (reservation: Omit<Reservation, 'rate'>) => ReturnType<Reserve>,
  ) {
    this.interval = SECOND / (perSecond * SHARE);
    this.burst = Math.max(1, Math.floor(burst * SHARE));
  }

  /** False if the call got no slot in time. */
  wait(waiting: Waiting): Promise<boolean> {
    return new Promise((resolve) => {
      const place = waiting.goesFirst
        ? this.waiting.findLastIndex(({ goesFirst }) => goesFirst) + 1
        : this.waiting.length;
      this.waiting.splice(place, 0, { ...waiting, resolve });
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

  /** About a second's worth, or two if many calls wait. That keeps reservations few, and lets workers take turns. */
  private async reserveSlots(sendBy?: number): Promise<void> {
    const perSecond = SECOND / this.interval;
    const count = Math.min(this.burst, Math.ceil(Math.max(perSecond, Math.min(this.waiting.length, 2 * perSecond))));
    const startBy = sendBy === undefined ? undefined : sendBy + (this.burst - 1) * this.interval;
    const end = await this.reserve({ duration: count * this.interval, now: this.clock.now(), startBy });
    if (end !== undefined) this.slots = Array.from({ length: count }, (_, n) => end - (count - 1 - n) * this.interval);
  }

  /** The first call that is still to be sent. Those before it are let go, and use no slot. */
  private first(): Waiter | undefined {
    const isLate = ({ signal, sendBy = Infinity }: Waiter): boolean => signal.aborted || this.clock.now() > sendBy;
    while (this.waiting[0] && isLate(this.waiting[0])) this.waiting.shift()?.resolve(false);
    return this.waiting[0];
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    for (let waiter = this.first(); waiter; waiter = this.first()) {
      while (this.clock.now() < this.notBefore) await this.clock.sleep(this.notBefore - this.clock.now());
      const now = this.clock.now();
      this.slots = this.slots.filter((slot) => slot >= now);
      if (this.slots.length === 0) await this.reserveSlots(waiter.sendBy);
      const [slot] = this.slots;
      if (slot === undefined) {
        this.waiting.splice(this.waiting.indexOf(waiter), 1);
        waiter.resolve(false);
        continue;
      }
      const early = slot - this.burst * this.interval - this.clock.now();
      if (early >= 1) await this.clock.sleep(Math.ceil(early));
      if (!this.first()) break;
      this.slots.shift();
      this.notBefore = Math.max(this.notBefore, this.clock.now() + Math.round(this.gap));
      this.waiting.shift()?.resolve(true);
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
      new RateQueue(rate, this.clock, (reservation) => this.reserve({ ...reservation, rate: name }));
    this.queues.set(name, queue);
    return queue;
  }

  /** Waits until the call may be sent. Nothing if it was aborted, or cannot be sent in time. */
  async turnFor(call: ApiCall, waiting: Waiting): Promise<Turn | undefined> {
    const queues = ratesFor(call).map(([name, rate]) => this.queueFor(name, rate));
    for (const queue of queues) if (!(await queue.wait(waiting))) return undefined;
    const [narrowest] = queues;
    const slowdowns = narrowest?.slowdowns ?? 0;
    return { answered: () => narrowest?.speedUp(), throttled: () => narrowest?.slowDown(slowdowns) };
  }
}
