import { quote } from 'shell-quote';
import type { CommonOptions } from '../session.ts';
import { type Line, line, styled } from './layout.ts';

const quoted = (word: string): string =>
  /^[-\w:/.=,@+]+$/.test(word) ? word : /^[-\w*]+$/.test(word) ? `'${word}'` : quote([word]);

/** The line that gives the next command. It is safe to paste. `region` is for words that do not give theirs. */
export function runLine(words: string[], { profile }: CommonOptions, region?: string): Line {
  const place = [...(region ? ['--region', region] : []), ...(profile ? ['--profile', profile] : [])];
  return line('Run: ', styled('command', ['unstuck', ...words, ...place].map(quoted).join(' ')));
}
