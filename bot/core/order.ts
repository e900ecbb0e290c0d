// The order in which stacks are deleted.

/** Stack `first` has to go before stack `then`. Both are ARNs. */
export interface Dependency {
  first: string;
  then: string;
  /** A clause about the first: "has function api". */
  why: string;
  /** It is only the better order, and is dropped where another says otherwise. */
  givesWay?: boolean;
}

export class Order {
  private readonly byLater = new Map<string, Dependency[]>();

  /** What must go directly before this stack. */
  before(id: string): Dependency[] {
    return this.byLater.get(id) ?? [];
  }

  /** Every stack that must go before this one, directly or not. */
  allBefore(id: string): Set<string> {
    const found = new Set(this.before(id).map(({ first }) => first));
    for (const other of found) for (const { first } of this.before(other)) found.add(first);
    return found;
  }

  /** Every stack that must go after this one, directly or not. */
  allAfter(id: string): string[] {
    const all = [...this.byLater.values()].flat();
    const found = new Set([id]);
    for (const one of found) for (const { first, then } of all) if (first === one) found.add(then);
    return [...found].slice(1);
  }

  /** False, and nothing is added, if the two would then wait for each other. */
  add(dependency: Dependency): boolean {
    const { first, then } = dependency;
    if (first === then || this.allBefore(first).has(then)) return false;
    if (!this.before(then).some((known) => known.first === first))
      this.byLater.set(then, [...this.before(then), dependency]);
    return true;
  }

  /** Once a stack has gone, it waits for nothing, and nothing waits through it. */
  remove(id: string): void {
    this.byLater.delete(id);
  }

  /** For each stack, the length of the longest chain that must go before it. */
  depths(ids: string[]): Map<string, number> {
    const depths = new Map<string, number>();
    const depthOf = (id: string): number => {
      const depth = depths.get(id) ?? Math.max(0, ...this.before(id).map(({ first }) => depthOf(first) + 1));
      depths.set(id, depth);
      return depth;
    };
    ids.forEach(depthOf);
    return depths;
  }
}
