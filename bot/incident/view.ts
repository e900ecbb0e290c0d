import { type Actionable, isActionable } from '../core/blocker.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { channelFor } from './state/scope.ts';
import { openOffers } from './state/status.ts';
import type { Controls, IncidentView } from './ports/notifier.ts';
import { type Incident, isOpen } from './state/incident.ts';
import { approvalFor, offerOf } from '../core/rules/approval.ts';
import { mayChangeThings } from './bot.ts';
import { hashOf } from './ids.ts';
import type { ReconcileContext } from './reconcile-context.ts';

export function offerIdOf({ id, offerVersions }: Incident, shown: Actionable[]): string {
  const kind = shown.some(({ step }) => step.destroys !== undefined) ? 'destructive' : 'ordinary';
  return hashOf([id, kind, offerVersions[kind], Object.entries(offerOf(shown)).sort()]);
}

function controlsOf({ bot, incident }: ReconcileContext, diagnosis: Diagnosis): Controls {
  const acts = isOpen(incident) && mayChangeThings(bot.settings);
  const removable = diagnosis.blockers.filter(({ step, tier }) => step && !step.retry && tier !== 'manual');
  return {
    offers: acts ? openOffers(diagnosis, incident, bot.now()) : { ordinary: [], destructive: [] },
    offerId: (shown) => offerIdOf(incident, shown),
    keepable: acts ? removable.map((blocker) => ({ blocker, token: hashOf(blocker.id) })) : [],
    dismiss: isOpen(incident),
    check: true,
  };
}

export function viewOf(context: ReconcileContext, diagnosis: Diagnosis): IncidentView {
  const { settings } = context.bot;
  const { id, status, requestedBy, done, doneCount, dismissedBy, approvals, incompleteSteps } = context.incident;
  const approved = diagnosis.blockers.filter(isActionable).flatMap((blocker) => {
    const approval = approvalFor(blocker, approvals, context.bot.now());
    return approval ? [[blocker.key, approval.by] as const] : [];
  });
  const failures = Object.entries(incompleteSteps).flatMap(([key, { error }]) =>
    error ? [[key, error] as const] : [],
  );
  return {
    incident: id,
    channel: channelFor(settings, diagnosis.subject),
    accountName: settings.accountName,
    status,
    diagnosis: { ...diagnosis, prevention: context.incident.prevention ?? diagnosis.prevention },
    problem: context.problem,
    requestedBy,
    done,
    doneCount,
    approved: Object.fromEntries(approved),
    notes: { ...Object.fromEntries(failures), ...context.progress },
    dismissedBy,
    mode: settings.mode,
    paused: context.paused,
    controls: settings.approvers.length > 0 && status !== 'finished' ? controlsOf(context, diagnosis) : undefined,
  };
}
