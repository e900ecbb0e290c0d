import type { Aws } from './aws.ts';
import type { Limits } from './calls.ts';

/** One connection to each region of an account, under the same limits. */
export class Regions {
  private readonly connections = new Map<string, Aws>();

  constructor(
    /** For whatever does not name its region. */
    readonly home: Aws,
    private readonly connect = (region: string): Aws => home.with({ region }),
  ) {
    this.connections.set(home.region, home);
  }

  in(region = this.home.region): Aws {
    const aws = this.connections.get(region) ?? this.connect(region);
    this.connections.set(region, aws);
    return aws;
  }

  /** The same connections, with nothing read yet. All who use the result share one reading of each region. */
  fresh(changes?: Partial<Limits>): Regions {
    return new Regions(this.home.fresh(changes), (region) => this.in(region).fresh(changes));
  }

  close(): void {
    for (const aws of this.connections.values()) aws.close();
  }
}
