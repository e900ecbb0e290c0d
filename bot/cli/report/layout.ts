// A report is paragraphs of lines, and is printed for a terminal or as Markdown. What is in a line stays text in both.
import { styleText } from 'node:util';
import wrapAnsi from 'wrap-ansi';
import type { Tier } from '../../core/blocker.ts';
import { plain, type Terminal } from '../terminal.ts';

type Style = Tier | 'strong' | 'dim' | 'command';
export type Span = string | { text: string; style: Style };

export interface Line {
  depth: number;
  spans: Span[];
}

export type Report = Line[][];

export const styled = (style: Style, text: string): Span => ({ text, style });
export const line = (...spans: Span[]): Line => ({ depth: 0, spans });
export const indented = (lines: Line[]): Line[] => lines.map(({ depth, spans }) => ({ depth: depth + 1, spans }));

const COLOURS: Record<Style, Parameters<typeof styleText>[0]> = {
  auto: 'green',
  approval: 'yellow',
  wait: 'cyan',
  manual: 'red',
  strong: 'bold',
  dim: 'dim',
  command: 'bold',
};
const MIN_COLUMNS = 20;

const isCommand = (span: Span): boolean => typeof span === 'object' && span.style === 'command';

function terminalLine({ depth, spans }: Line, { colour, columns }: Pick<Terminal, 'colour' | 'columns'>): string {
  const indent = '  '.repeat(depth);
  const text = spans
    .map((span) => {
      if (typeof span === 'string') return plain(span);
      return colour ? styleText(COLOURS[span.style], plain(span.text), { validateStream: false }) : plain(span.text);
    })
    .join('');
  // A command or an id that is broken cannot be copied.
  if (columns === undefined || spans.some(isCommand)) return indent + text;
  return wrapAnsi(text, Math.max(MIN_COLUMNS, columns - indent.length)).replace(/^/gm, indent);
}

const paragraphsIn = (report: Report): Report => report.filter((lines) => lines.length > 0);

export const forTerminal = (report: Report, terminal: Pick<Terminal, 'colour' | 'columns'>): string =>
  paragraphsIn(report)
    .map((lines) => lines.map((one) => terminalLine(one, terminal)).join('\n'))
    .join('\n\n');

/** A word of only these is neither markup, nor anything that GitHub turns into a link, a mention or an emoji. */
const PLAIN_WORD = /^[("]?(?!www\.|gh-\d|[\da-f]{7,40}\b)[\p{L}\p{N}][-\p{L}\p{N}’'.,/]*[)",.:;?]{0,3}$|^·$/iu;
/** At the start of a line, this would begin a list. */
const LIST_NUMBER = /^(\d+)([.)])(?= |$)/;

function codeSpan(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(longest + 1);
  return longest > 0 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

/** A backslash does not stop GitHub from making a mention or a link, and a code span does. */
const markdownText = (text: string): string =>
  plain(text).replace(/(\S+?)([,.]?)(?=\s|$)/g, (whole, word: string, stop: string) =>
    PLAIN_WORD.test(whole) || /^[,.:;)]+$/.test(whole) ? whole : codeSpan(word) + stop,
  );

/** Text is joined before it is marked up, since two code spans that touch would be read as one. */
function markdownSpans(spans: Span[]): string {
  let [done, text] = ['', ''];
  for (const span of spans) {
    if (typeof span === 'string') text += span;
    else if (span.style !== 'command' && span.style !== 'strong') text += span.text;
    else {
      done +=
        markdownText(text) + (isCommand(span) ? codeSpan(plain(span.text)) : `**${markdownText(span.text.trim())}**`);
      text = '';
    }
  }
  return done + markdownText(text);
}

function markdownLine({ depth, spans }: Line): string {
  const text = markdownSpans(spans).trim().replace(LIST_NUMBER, '$1\\$2');
  return depth === 0 ? `\n${text}\n` : `${'  '.repeat(depth - 1)}- ${text}`;
}

export const asMarkdown = (report: Report): string =>
  report
    .flat()
    .map(markdownLine)
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
