// Gives out the turns to poll. However many stacks are waited for, a round of polls costs about the same.
import type { Aws } from '../aws/aws.ts';
import type { Regions } from '../aws/regions.ts';
import { listStacks } from '../aws/stacks.ts';
import type { Clock } from '../core/time.ts';

/** Besides those whose delete has ended, which always get their turn. */
const TURNS_PER_ROUND = 4;

export interface Turn {
  /** A reading that the round's polls share. */
  aws: Aws;
  /** The stacks of the region that are being deleted, if the round has listed them. */
  deleting?: Set<string>;
}

interface Waiting {
  region: string;
  /** The stack whose delete is under way. */
  stackId?: string;
  resolve: (turn: Turn) => void;
}

export class Poller {
  private waiting: Waiting[] = [];
  private isRunning = false;

  constructor(
    private readonly regions: Regions,
    private readonly clock: Clock,
    readonly interval: number,
    private readonly deadline: number,
  ) {}

  nextTurn(region: string, stackId?: string): Promise<Turn> {
    return new Promise((resolve) => {
      this.waiting.push({ region, stackId, resolve });
      if (!this.isRunning) void this.run();
    });
  }

  /** Nothing where one stack is cheaper to ask about, or the listing fails. Each poll then asks for itself. */
  private async listDeleting(aws: Aws, waiting: Waiting[]): Promise<Set<string> | undefined> {
    if (waiting.filter(({ region, stackId }) => stackId && region === aws.region).length < 2) return undefined;
    const listed = await listStacks(aws, ['DELETE_IN_PROGRESS']).catch(() => undefined);
    return listed && new Set(listed.flatMap(({ StackId }) => StackId ?? []));
  }

  private async round(): Promise<void> {
    const waiting = [...this.waiting];
    const reading = this.regions.fresh();
    const regions = [...new Set(waiting.map(({ region }) => region))];
    const listings = await Promise.all(regions.map((region) => this.listDeleting(reading.in(region), waiting)));
    const isOver = this.clock.now() >= this.deadline || reading.home.calls?.limits.stop?.aborted === true;
    let turns = 0;
    for (const one of waiting) {
      const deleting = listings[regions.indexOf(one.region)];
      const hasEnded = one.stackId !== undefined && deleting?.has(one.stackId) === false;
      if (!isOver && !hasEnded && ++turns > TURNS_PER_ROUND) continue;
      this.waiting = this.waiting.filter((other) => other !== one);
      one.resolve({ aws: reading.in(one.region), deleting });
    }
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    while (this.waiting.length > 0) {
      await this.clock.sleep(Math.min(this.interval, Math.max(0, this.deadline - this.clock.now())));
      await this.round();
    }
    this.isRunning = false;
  }
}
