import type { Diagnosis } from '../core/diagnosis.ts';
import { isWatched } from './state/scope.ts';
import { heldByIn, isOnlyAQuestion, needsNotification, statusOf, subjectOf } from './state/status.ts';
import type { Status } from './ports/notifier.ts';
import { close, isOpen, isClosedUnfinished, WATCH_FOR } from './state/incident.ts';
import { mayChangeThings } from './bot.ts';
import type { ReconcileContext } from './reconcile-context.ts';

function closeAs(context: ReconcileContext, status: Status): void {
  context.incident = close(context.incident, status, context.bot.now());
  if (status === 'finished' && context.incident.shouldNotify) context.bot.monitor.count('finished');
}

function stopIfOverdue(context: ReconcileContext): void {
  if (context.bot.now() - context.incident.openedAt < WATCH_FOR) return;
  context.change({
    shouldNotify: context.incident.shouldNotify || isWatched(context.bot.settings, subjectOf(context.incident)),
  });
  closeAs(context, 'stopped');
}

/** Decides how the incident stands, whether it stays open, and whether people should be notified. */
export function assess(context: ReconcileContext, diagnosis?: Diagnosis): void {
  const { bot, incident } = context;
  const { settings } = bot;
  if (!diagnosis) {
    if (!isOpen(incident)) return;
    if (context.problem && isWatched(settings, subjectOf(incident)))
      context.change({ status: 'undiagnosed', shouldNotify: true });
    return stopIfOverdue(context);
  }

  const capabilities = { acts: mayChangeThings(settings), hasApprovers: settings.approvers.length > 0 };
  const status = statusOf(diagnosis, incident, capabilities, bot.now());
  context.change({ heldBy: heldByIn(diagnosis) });
  if (!isOpen(incident)) {
    if (status === 'finished' && isClosedUnfinished(incident)) context.change({ status, dismissedBy: undefined });
    return;
  }
  if (!isWatched(settings, subjectOf(incident)))
    return closeAs(context, incident.shouldNotify ? 'stopped' : 'finished');

  const shouldNotify =
    incident.shouldNotify || needsNotification(diagnosis, incident.triggers, bot.now(), bot.waits.hang);
  // The first advice is about the cause. Later advice would be about whatever happened to be left.
  const hasCause = diagnosis.blockers.some(({ tier, step, unknown }) => tier !== 'wait' && !step?.retry && !unknown);
  if (hasCause) context.change({ prevention: incident.prevention ?? diagnosis.prevention });
  context.change({ status, shouldNotify, ...(status !== incident.status && { checks: 0 }) });
  if (status === 'finished' || isOnlyAQuestion(diagnosis, incident.triggers)) closeAs(context, status);
  else stopIfOverdue(context);
}
