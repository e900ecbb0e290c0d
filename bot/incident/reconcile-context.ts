import type { Signal } from './state/signals.ts';
import type { JournalRecord, Lease } from './ports/store.ts';
import type { Incident } from './state/incident.ts';
import type { Person } from './ports/wake-up.ts';
import type { Bot } from './bot.ts';

/** One worker's time with one incident, from taking its lease to releasing it. */
export class ReconcileContext {
  incident: Incident;
  /** Why the account could not be read. */
  problem?: string;
  /** By blocker key: how far a long step has come. */
  readonly progress: Record<string, string> = {};
  /** Sent once the incident's message is up to date. */
  readonly replies: { to: Person; text: string }[] = [];
  private handled: Signal[] = [];

  constructor(
    readonly bot: Bot,
    readonly lease: Lease<Incident>,
    public paused: boolean,
    readonly watchingSince: number,
  ) {
    this.incident = lease.state;
  }

  change(changes: Partial<Incident>): void {
    this.incident = { ...this.incident, ...changes };
  }

  changeJournal(changes: Partial<Incident['journal']>): void {
    this.change({ journal: { ...this.incident.journal, ...changes } });
  }

  /** They leave the inbox in the same write that saves their effect. */
  markHandled(...signals: Signal[]): void {
    this.handled.push(...signals);
  }

  record(number: number, record: Pick<JournalRecord, 'entry' | 'step'>): Promise<void> {
    return this.bot.store.record({ incident: this.incident.id, target: this.incident.target, number, ...record });
  }

  async save(): Promise<void> {
    const handled = [...this.handled];
    await this.lease.save(this.incident, handled);
    this.handled = this.handled.filter((signal) => !handled.includes(signal));
  }

  release(nextCheckAt?: number): Promise<boolean> {
    return this.lease.release({ ...this.incident, nextCheckAt }, nextCheckAt, this.handled);
  }
}
