export type Hook<Call> = (call: Call) => unknown;

type Side = 'before' | 'after';

/** What a test runs on either side of each call to a stand-in. */
export class Hooks<Call> {
  #hooks = { before: new Set<Hook<Call>>(), after: new Set<Hook<Call>>() };

  /** Returns a function that lifts the hook. */
  add(side: Side, hook: Hook<Call>) {
    this.#hooks[side].add(hook);
    return () => this.#hooks[side].delete(hook);
  }

  /** In the order in which they were added, until one throws. */
  async run(side: Side, call: Call) {
    for (const hook of this.#hooks[side]) await hook(call);
  }

  clear() {
    for (const hooks of Object.values(this.#hooks)) hooks.clear();
  }
}
