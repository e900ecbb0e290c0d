import type { DigestView, Status } from '../../incident/ports/notifier.ts';
import { count } from '../../core/words.ts';
import { context, dotted, lines, type Message, section } from '../blocks.ts';
import { headlineBlocks } from './headlines.ts';
import { accountLabel, STATUSES } from './wording.ts';

export function digestMessage(view: DigestView): Message {
  const { reason, entries, buttons } = view;
  const title =
    reason === 'burst'
      ? `${count(entries.length, 'more delete')} met a blocker at about the same time`
      : `${count(entries.length, 'stack was', 'stacks were')} already stuck when Unstuck was deployed`;
  const tally = (Object.keys(STATUSES) as Status[]).map((status) => {
    const amount = entries.filter((entry) => entry.status === status).length;
    return amount > 0 && `${STATUSES[status].words}: ${amount}`;
  });
  const heading = [
    section(lines(`*${title}*`, reason === 'backlog' && 'Unstuck changes nothing in them without an approval.')),
    context(dotted(accountLabel(view), ...tally)),
  ];
  return {
    text: dotted(title, accountLabel(view)),
    blocks: headlineBlocks(heading, entries, { buttons }),
  };
}
