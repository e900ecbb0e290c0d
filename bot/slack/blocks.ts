import type {
  ActionsBlock,
  Button as ButtonElement,
  ContextBlock,
  KnownBlock,
  MrkdwnElement,
  SectionBlock,
} from '@slack/web-api';
import { type Button, buttonValue } from '../incident/ports/wake-up.ts';

export interface Message {
  /** For notifications and screen readers. */
  text: string;
  blocks: KnownBlock[];
}

export const MAX_SECTION_LENGTH = 3000;
const MAX_BLOCKS = 50;
/** Slack refuses a message near 13,000 characters without saying what it counts, so this counts all the JSON. */
const MAX_CHARACTERS = 12_000;

/** `verbatim` stops Slack from making links and mentions out of bare words. */
export const mrkdwn = (text: string): MrkdwnElement => ({ type: 'mrkdwn', text, verbatim: true });

export const plain = (text: string) => ({ type: 'plain_text' as const, text });

export const section = (text: string, accessory?: ButtonElement): SectionBlock => ({
  type: 'section',
  text: mrkdwn(text),
  accessory,
});

export const context = (text: string): ContextBlock => ({ type: 'context', elements: [mrkdwn(text)] });

export const actions = (elements: ButtonElement[]): ActionsBlock[] =>
  elements.length > 0 ? [{ type: 'actions', elements }] : [];

export const button = (
  label: string,
  meaning: Button,
  looks: Pick<ButtonElement, 'style' | 'confirm'> = {},
): ButtonElement => ({
  type: 'button',
  text: plain(label),
  action_id: meaning.action,
  value: buttonValue(meaning),
  ...looks,
});

type Part = string | false | undefined;

export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');

export const dotted = (...parts: Part[]): string => parts.filter(Boolean).join(' · ');

/** As few sections as will hold these paragraphs, none of which is split. */
export function sections(paragraphs: string[]): SectionBlock[] {
  const texts: string[] = [];
  for (const paragraph of paragraphs) {
    const joined = lines(texts.at(-1), paragraph);
    if (texts.length > 0 && joined.length <= MAX_SECTION_LENGTH) texts[texts.length - 1] = joined;
    else texts.push(paragraph);
  }
  return texts.map((text) => section(text));
}

/** Whether the blocks take at most this share of a message. */
export const fits = (blocks: KnownBlock[], share = 1): boolean =>
  blocks.length <= MAX_BLOCKS * share && JSON.stringify(blocks).length <= MAX_CHARACTERS * share;

/** The longest beginning of the list that passes the test. */
export function mostThatFit<Item>(items: Item[], passes: (some: Item[]) => boolean): Item[] {
  if (passes(items)) return items;
  let [passing, failing] = [0, items.length];
  while (failing - passing > 1) {
    const middle = Math.floor((passing + failing) / 2);
    if (passes(items.slice(0, middle))) passing = middle;
    else failing = middle;
  }
  return items.slice(0, passing);
}

export const note = (text: string): Message => ({ text, blocks: [section(text)] });
