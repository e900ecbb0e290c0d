import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { createLogUpdate } from 'log-update';
import type { Clock } from '../core/time.ts';

/** 0: nothing blocks. 1: something blocks, or is left. 2: bad usage, or an error. */
export type ExitStatus = 0 | 1 | 2;

/** The command line's whole contact with its user and the clock. */
export interface Terminal extends Clock {
  /** A result, for standard output. */
  print(text: string): void;
  /** Progress and errors, for standard error. */
  note(text: string): void;
  /** Absent when nobody is there to answer. */
  ask?: (question: string) => Promise<string>;
  colour: boolean;
  /** Absent unless standard output is a terminal. */
  columns?: number;
  /** Replaces the lines that stay below all other output. Absent unless standard error is a terminal. */
  showLive?: (text: string) => void;
  /** The listener runs when a signal is about to end the process. */
  beforeSignal?(listener: (signal: string) => void): void;
}

const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text from AWS or from people, on one line, with nothing in it that a terminal would obey. */
export const plain = (text: string): string => text.replace(UNPRINTABLE, escaped);

export const asJson = (value: unknown): string => JSON.stringify(value, null, 2).split('\n').map(plain).join('\n');

async function ask(question: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  // While it reads a line, the terminal sends no signal for Ctrl-C.
  lines.once('SIGINT', () => {
    lines.close();
    process.kill(process.pid, 'SIGINT');
  });
  try {
    return await lines.question(question);
  } catch {
    return ''; // Ctrl-D.
  } finally {
    lines.close();
  }
}

/** Resolves once all that has been written has left the process. */
export const flushed = (): Promise<unknown> =>
  Promise.all([process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))));

function beforeSignal(listener: (signal: string) => void): void {
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.once(signal, () => {
      listener(signal);
      void flushed().then(() => process.kill(process.pid, signal));
    });
  }
}

export function processTerminal(): Terminal {
  const { stdin, stdout, stderr, env } = process;
  const liveArea = stderr.isTTY && env.TERM !== 'dumb' ? createLogUpdate(stderr, { showCursor: true }) : undefined;
  let live = '';
  let isAsking = false;
  /** What is written while a question is open waits for its answer. */
  const held: (() => void)[] = [];

  const draw = (): void => (live && !isAsking ? liveArea?.(live) : liveArea?.clear());
  const write = (stream: NodeJS.WriteStream, text: string): void => {
    if (isAsking) return void held.push(() => write(stream, text));
    liveArea?.clear();
    stream.write(`${text}\n`);
    draw();
  };
  const askAlone = async (question: string): Promise<string> => {
    isAsking = true;
    draw();
    const answer = await ask(question);
    isAsking = false;
    held.splice(0).forEach((later) => later());
    return answer;
  };
  const showLive = (text: string): void => {
    live = text;
    if (!isAsking) draw();
  };

  return {
    print: (text) => write(stdout, text),
    note: (text) => write(stderr, text),
    ask: stdin.isTTY ? askAlone : undefined,
    colour: Boolean(stdout.isTTY) && !env.NO_COLOR && stdout.hasColors(),
    columns: stdout.columns || undefined,
    showLive: liveArea && showLive,
    beforeSignal: (listener) =>
      beforeSignal((signal) => {
        isAsking = false;
        listener(signal);
      }),
    now: Date.now,
    sleep,
  };
}
