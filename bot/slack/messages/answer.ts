import type { Answer } from '../../incident/ports/notifier.ts';
import { count } from '../../core/words.ts';
import { context, dotted, lines, MAX_SECTION_LENGTH, type Message, note, section } from '../blocks.ts';
import { mention, text } from '../mrkdwn.ts';
import { headlineBlocks } from './headlines.ts';
import { accountLabel, slashCommand } from './wording.ts';

export function answerMessage(answer: Answer): Message {
  const account = accountLabel(answer);
  const resume = slashCommand('resume', answer);
  switch (answer.type) {
    case 'text': {
      const words = text(answer.text, MAX_SECTION_LENGTH);
      return { text: dotted(words, account), blocks: [section(words), context(account)] };
    }
    case 'switched':
      return note(
        answer.paused
          ? `${mention(answer.by)} paused Unstuck in ${account}. It keeps reporting, and changes nothing until ${resume}.`
          : `${mention(answer.by)} resumed Unstuck in ${account}.`,
      );
    case 'list': {
      const { entries, paused } = answer;
      const title = `${entries.length === 0 ? 'No open incidents' : count(entries.length, 'open incident')} in ${account}`;
      const heading = section(lines(`*${title}*`, paused && `Unstuck is paused there until ${resume}.`));
      return { text: title, blocks: headlineBlocks([heading], entries, { buttons: false }) };
    }
  }
}
