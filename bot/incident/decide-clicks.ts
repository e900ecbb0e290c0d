// Decides the clicks in an incident's inbox, and records each decision.
import type { Diagnosis } from '../core/diagnosis.ts';
import type { Needs } from './bot.ts';
import { hashOf } from './ids.ts';
import { writeRecord } from './journal.ts';
import type { Reply } from './publish.ts';
import type { IncidentAccess } from './reconcile-context.ts';
import { decideClick, strictestFirst } from './state/clicks.ts';
import { nextRecordNumber } from './state/steps.ts';

export async function decideClicks(
  bot: Needs<'store' | 'now'>,
  context: IncidentAccess<'clickHonoured', 'signals' | 'markHandled'>,
  diagnosis?: Diagnosis,
): Promise<Reply[]> {
  const replies: Reply[] = [];
  for (const click of strictestFirst(context.signals.filter((signal) => signal.type === 'click'))) {
    const decision = decideClick(context.incident, click, { diagnosis, tokenOf: hashOf, now: bot.now() });
    if (!decision) continue;
    const { entry, reply } = decision;
    if (entry) await writeRecord(bot.store, context.incident, nextRecordNumber(context.incident), { entry });
    context.apply.clickHonoured(click, decision, bot.now());
    context.markHandled(click);
    if (reply) replies.push({ to: click.by, text: reply });
  }
  return replies;
}
