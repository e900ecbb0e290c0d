// Shows how far each target has come: in place on a terminal, and otherwise a line for each change.
import { MINUTE } from '../core/time.ts';
import { forTerminal, indented, line, styled } from './report/layout.ts';
import type { Terminal } from './terminal.ts';

/** Pipelines give up on a job that stays silent. */
const REPEAT_AFTER = MINUTE;
const MAX_LIVE_ROWS = 12;

const STATES = ['finished', 'stopped', 'under way', 'waiting for others'] as const;
export type State = (typeof STATES)[number];

interface Row {
  name: string;
  state: State;
  text: string;
  since: number;
}

/** One target's part of the display. */
export interface TargetProgress {
  /** A line that stays. */
  note(text: string): void;
  /** What it is waiting for. It is said again only after a silence. */
  waiting(text: string): void;
  enter(state: State, text?: string): void;
}

const elapsed = (time: number): string =>
  `${Math.floor(time / MINUTE)}:${String(Math.floor((time % MINUTE) / 1000)).padStart(2, '0')}`;

export class Progress {
  private readonly rows: Row[] = [];
  private saidAt: number;

  constructor(private readonly terminal: Terminal) {
    this.saidAt = terminal.now();
  }

  private get isLive(): boolean {
    return this.rows.length > 1 && this.terminal.showLive !== undefined;
  }

  private say(text: string): void {
    this.terminal.note(forTerminal([[line(text)]], this.terminal));
    this.saidAt = this.terminal.now();
  }

  private summary(): string {
    const counts = STATES.map((state) => [this.rows.filter((row) => row.state === state).length, state] as const);
    return counts.flatMap(([count, state]) => (count > 0 ? `${count} ${state}` : [])).join(', ');
  }

  private draw(): void {
    if (!this.isLive) return;
    const shown = ['under way', 'waiting for others'].flatMap((state) =>
      this.rows.filter((row) => row.state === state),
    );
    const rows = shown
      .slice(0, MAX_LIVE_ROWS)
      .map(({ name, state, text, since }) =>
        state === 'under way'
          ? line(styled('strong', name), ` ${elapsed(this.terminal.now() - since)} ${text}`)
          : line(styled('dim', `${name} ${text}`)),
      );
    this.terminal.showLive?.(forTerminal([[line(styled('wait', this.summary())), ...indented(rows)]], this.terminal));
  }

  /** For work that comes before any one target's. */
  busy(text: string): void {
    if (this.terminal.showLive) this.terminal.showLive(text);
    else if (this.terminal.now() - this.saidAt >= REPEAT_AFTER) this.say(text);
  }

  add(name: string): TargetProgress {
    const row: Row = { name, state: 'under way', text: '', since: this.terminal.now() };
    this.rows.push(row);
    const note = (text: string): void => this.say(this.rows.length > 1 ? `${name}: ${text}` : text);
    return {
      note,
      waiting: (text) => {
        const isNew = text !== row.text;
        row.text = text;
        if (this.isLive) return this.draw();
        if (text && isNew) note(text);
        else if (this.terminal.now() - this.saidAt >= REPEAT_AFTER)
          this.say(this.rows.length > 1 || !text ? `${this.summary()}.` : text);
      },
      enter: (state, text = '') => {
        Object.assign(row, { state, text, since: this.terminal.now() });
        this.draw();
      },
    };
  }

  clear(): void {
    this.terminal.showLive?.('');
  }
}
