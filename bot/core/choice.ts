// Which stacks somebody means.
import type { Tags } from './tags.ts';
import { parseTarget, type Target, TargetError, trimmed } from './target.ts';

/** A stack of a CDK cloud assembly. */
export interface AssemblyStack {
  name: string;
  /** Absent where the app leaves them to the credentials. */
  account?: string;
  region?: string;
  dependsOn: AssemblyStack[];
}

export interface Choice {
  /** The targets and patterns, as they were typed. */
  words: string[];
  targets: Target[];
  /** Names with `*`, over root stacks. */
  patterns: string[];
  assemblies: { directory: string; stacks: AssemblyStack[] }[];
  /** They only narrow the rest. Alone, they choose from all root stacks. */
  tags: Tags;
}

export const MAX_STACKS = 500;
const PATTERN = /^[-a-z0-9*]{1,128}$/i;

export function parseWords(words: string[]): Pick<Choice, 'words' | 'targets' | 'patterns'> {
  if (words.length > MAX_STACKS) throw new TargetError(`Give at most ${MAX_STACKS} targets.`);
  const texts = [...new Set(words.map(trimmed))];
  const isPattern = (text: string): boolean => text.includes('*') && !/^https?:|console\./i.test(text);
  const patterns = texts.filter(isPattern);
  const wrong = patterns.find((pattern) => !PATTERN.test(pattern));
  if (wrong !== undefined) {
    throw new TargetError(
      `No stack’s name can match ${JSON.stringify(wrong.slice(0, 200))}. A pattern has only letters, digits, hyphens and *.`,
    );
  }
  return { words: texts, patterns, targets: texts.filter((text) => !isPattern(text)).map(parseTarget) };
}

/** Values are literal, so nothing is trimmed from them. */
export function parseTags(pairs: string[]): Tags {
  const tags = new Map<string, string>();
  for (const pair of pairs) {
    const [, key, value] = /^([^=]+)=(.*\S.*)$/s.exec(pair) ?? [];
    if (!key?.trim() || !value)
      throw new TargetError(
        `--tag takes KEY=VALUE, with neither empty, and not ${JSON.stringify(pair.slice(0, 200))}.`,
      );
    if ((tags.get(key) ?? value) !== value)
      throw new TargetError(`--tag gives two values for ${JSON.stringify(key)}, and no stack can have both.`);
    tags.set(key, value);
  }
  return Object.fromEntries(tags);
}

export function matchesPattern(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return name === first;
  let position = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && position <= name.length - last.length;
}

export const hasTags = (tags: Tags, wanted: Tags): boolean =>
  Object.entries(wanted).every(([key, value]) => Object.hasOwn(tags, key) && tags[key] === value);

/** The target, if the choice is nothing but one. */
export function plainTargetOf({ targets, patterns, assemblies, tags }: Choice): Target | undefined {
  return targets.length === 1 && patterns.length + assemblies.length + Object.keys(tags).length === 0
    ? targets[0]
    : undefined;
}
