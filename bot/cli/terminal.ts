import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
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
  try {
    return await lines.question(question);
  } catch {
    return ''; // Ctrl-C or Ctrl-D.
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

export const processTerminal = (): Terminal => ({
  print: (text) => void process.stdout.write(`${text}\n`),
  note: (text) => void process.stderr.write(`${text}\n`),
  ask: process.stdin.isTTY ? ask : undefined,
  colour: Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.stdout.hasColors(),
  beforeSignal,
  now: Date.now,
  sleep,
});
