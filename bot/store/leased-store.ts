// An item with an inbox, a due time and a lease. Each change is one conditional write, so none needs a transaction.
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Signal } from '../incident/state/signals.ts';
import { type Lease, LeaseLostError, type LeasedStore } from '../incident/ports/store.ts';
import { DAY } from '../core/time.ts';
import { migrate, STORED_FORMAT, type StoredValues } from './formats.ts';
import { type Item, type Items, type Key, pack, unpack } from './items.ts';

/** As long as CloudFormation remembers a deleted stack. */
export const STATE_LIFETIME = 90 * DAY;

/** The one partition of the index. */
export const OPEN = 'open';

const SET_STATE = 'SET #body = :body, #format = :format, #expiresAt = :expiresAt';
const STILL_HELD = '#version = :version';

/**
 * Each signal, with the exact text by which it is removed. An inbox is added to without rewriting its item, so each
 * signal has a format number of its own. Format 1 had none.
 */
function inboxOf(item: Item = {}): Map<Signal, string> {
  const texts = [...((item.inbox as Set<string> | undefined) ?? [])];
  return new Map(
    texts.map((text) => {
      const { format = 1, ...signal } = JSON.parse(text) as { format?: number };
      return [migrate('signal', format, signal), text];
    }),
  );
}

class TableLease<State> implements Lease<State> {
  readonly signals: Signal[];
  private readonly stored: Map<Signal, string>;
  /** Steps run side by side, and an older state must never land after a newer. */
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly items: Items,
    private readonly key: Key,
    private readonly taken: Item,
    readonly state: State,
    readonly wasAbandoned: boolean,
  ) {
    this.stored = inboxOf(taken);
    this.signals = [...this.stored.keys()];
  }

  async save(state: State, handled: Signal[] = []): Promise<void> {
    if (!(await this.write(state, handled, SET_STATE, STILL_HELD))) throw new LeaseLostError(this.key.pk);
  }

  async inbox(): Promise<Signal[]> {
    return [...inboxOf(await this.items.get(this.key)).keys()];
  }

  async release(state: State, dueAt?: number, handled: Signal[] = []): Promise<boolean> {
    const schedule =
      dueAt === undefined ? ' REMOVE #leaseUntil, #open, #dueAt' : ', #dueAt = :dueAt REMOVE #leaseUntil';
    if (await this.write(state, handled, SET_STATE + schedule, `${STILL_HELD} AND #wakes = :wakes`, dueAt))
      return false;
    if (await this.write(state, handled, `${SET_STATE} REMOVE #leaseUntil`, STILL_HELD)) return true;
    throw new LeaseLostError(this.key.pk);
  }

  private write(state: State, handled: Signal[], changes: string, ConditionExpression: string, dueAt?: number) {
    const UpdateExpression = handled.length > 0 ? `${changes} DELETE #inbox :handled` : changes;
    const values = {
      version: this.taken.version,
      wakes: this.taken.wakes,
      body: pack(state),
      format: STORED_FORMAT,
      expiresAt: this.items.expiryIn(STATE_LIFETIME),
      handled: new Set(handled.map((signal) => this.stored.get(signal))),
      dueAt,
    };
    return this.oneAtATime(() => this.items.update(this.key, { UpdateExpression, ConditionExpression }, values));
  }
}

export function leasedStore<Kind extends 'incident' | 'digest'>(
  items: Items,
  kind: Kind,
  prefix: string,
): LeasedStore<StoredValues[Kind]> {
  const keyOf = (id: string): Key => ({ pk: prefix + id, sk: 'state' });

  return {
    async wake(id, { initial, signal } = {}) {
      const create = ', #body = if_not_exists(#body, :body), #format = if_not_exists(#format, :format)';
      const update = {
        UpdateExpression:
          `SET #open = :open, #dueAt = :atOnce, #expiresAt = :expiresAt${initial ? create : ''} ` +
          `ADD #wakes :one${signal ? ', #inbox :signal' : ''}`,
        ConditionExpression: initial ? undefined : 'attribute_exists(#body)',
      };
      const values = {
        open: OPEN,
        atOnce: 0,
        one: 1,
        body: initial && pack(initial),
        format: STORED_FORMAT,
        expiresAt: items.expiryIn(STATE_LIFETIME),
        signal: new Set([JSON.stringify({ format: STORED_FORMAT, ...signal })]),
      };
      return (await items.update(keyOf(id), update, values)) !== undefined;
    },

    async take(id, now, until) {
      // Each lease has a version of its own. Knowing it lets the SDK repeat a write whose answer was lost.
      const update = {
        UpdateExpression: 'SET #version = :version, #leaseUntil = :until',
        ConditionExpression:
          '#dueAt <= :now AND (attribute_not_exists(#leaseUntil) OR #leaseUntil < :now OR #version = :version)',
        ReturnValues: 'ALL_OLD' as const,
      };
      const version = randomUUID();
      const before = await items.update(keyOf(id), update, { now, until, version });
      if (!before) return undefined;
      const wasAbandoned = before.leaseUntil !== undefined && before.version !== version;
      return new TableLease(items, keyOf(id), { ...before, version }, unpack(kind, before), wasAbandoned);
    },

    async read(id) {
      const item = await items.get(keyOf(id));
      return item && unpack(kind, item);
    },

    async readWithInbox(id) {
      const item = await items.get(keyOf(id));
      return item && { state: unpack(kind, item), signals: [...inboxOf(item).keys()] };
    },
  };
}
