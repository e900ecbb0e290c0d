import type { Diagnosis } from '../core/diagnosis.ts';
import { isWatched } from './state/scope.ts';
import { heldByIn, isMereQuestion, isTrouble, statusOf, subjectOf } from './state/status.ts';
import type { Status } from './ports/notifier.ts';
import { close, isOpen, isSetAside, WATCH_FOR } from './state/incident.ts';
import { mayChangeThings } from './bot.ts';
import type { ReconcileContext } from './reconcile-context.ts';

function closeAs(turn: ReconcileContext, status: Status): void {
  turn.incident = close(turn.incident, status, turn.bot.now());
  if (status === 'finished' && turn.incident.noticed) turn.bot.monitor.count('finished');
}

function stopIfOverdue(turn: ReconcileContext): void {
  if (turn.bot.now() - turn.incident.openedAt < WATCH_FOR) return;
  turn.change({ noticed: turn.incident.noticed || isWatched(turn.bot.settings, subjectOf(turn.incident)) });
  closeAs(turn, 'stopped');
}

/** Decides how the incident stands, whether it stays open, and whether people should hear of it. */
export function assess(turn: ReconcileContext, diagnosis?: Diagnosis): void {
  const { bot, incident } = turn;
  const { settings } = bot;
  if (!diagnosis) {
    if (!isOpen(incident)) return;
    if (turn.problem && isWatched(settings, subjectOf(incident))) turn.change({ status: 'undiagnosed', noticed: true });
    return stopIfOverdue(turn);
  }

  const powers = { acts: mayChangeThings(settings), hasApprovers: settings.approvers.length > 0 };
  const status = statusOf(diagnosis, incident, powers, bot.now());
  turn.change({ heldBy: heldByIn(diagnosis) });
  if (!isOpen(incident)) {
    if (status === 'finished' && isSetAside(incident)) turn.change({ status, dismissedBy: undefined });
    return;
  }
  if (!isWatched(settings, subjectOf(incident))) return closeAs(turn, incident.noticed ? 'stopped' : 'finished');

  const noticed = incident.noticed || isTrouble(diagnosis, incident.concern, bot.now(), bot.waits.hang);
  // The first advice is about the cause. Later advice would be about whatever happened to be left.
  const hasCause = diagnosis.blockers.some(({ tier, step, unknown }) => tier !== 'wait' && !step?.retry && !unknown);
  if (hasCause) turn.change({ prevention: incident.prevention ?? diagnosis.prevention });
  turn.change({ status, noticed, ...(status !== incident.status && { checks: 0 }) });
  if (status === 'finished' || isMereQuestion(diagnosis, incident.concern)) closeAs(turn, status);
  else stopIfOverdue(turn);
}
