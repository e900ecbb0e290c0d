// What an approver's click does to an incident, judged against the account as it is now.
import type { Diagnosis } from '../../core/diagnosis.ts';
import type { ThreadEntry } from '../ports/notifier.ts';
import {
  close,
  type Incident,
  isDismissedSince,
  isOpen,
  type OfferKind,
  resetAttempts,
  watchAgain,
} from './incident.ts';
import { subjectOf } from './status.ts';
import { approvalFor, approve, offerOf, offersIn } from '../../core/rules/approval.ts';
import { HOUR } from '../../core/time.ts';
import type { Click } from '../ports/wake-up.ts';
import { count } from '../../core/words.ts';

/** An approval that has spent longer than this in the queue or the dead letters has expired. */
const CLICK_LASTS = HOUR;
const CLICKS_REMEMBERED = 20;

export interface ClickDecision {
  incident: Incident;
  /** For the audit trail. */
  entry?: ThreadEntry;
  /** For the person who clicked. */
  reply?: string;
}

export interface ClickContext {
  /** Absent if the account could not be read. */
  diagnosis?: Diagnosis;
  tokenOf: (blockerId: string) => string;
  now: number;
}

const refuse = (incident: Incident, why: string): ClickDecision => ({
  incident,
  reply: `${why} Your click changed nothing.`,
});

function whyClosed({ status }: Incident): string {
  if (status === 'dismissed') return 'This incident has already been dismissed. “Check again” reopens it.';
  if (status === 'stopped') return 'This offer has expired: Unstuck has stopped checking. “Check again” renews it.';
  return 'This incident is already finished.';
}

const headed = (incident: Incident, { at }: Click) => ({ at, subjectName: subjectOf(incident).name });

function decideApproval(incident: Incident, click: Click, { diagnosis, now }: ClickContext): ClickDecision | undefined {
  const kind: OfferKind = click.button.action === 'approve' ? 'ordinary' : 'destructive';
  const offer = incident.offers[kind];
  if (incident.clicks.some(({ ref }) => ref !== undefined && ref === click.button.ref)) {
    return refuse(incident, 'That plan has already been approved, and an approval is used once.');
  }
  if (!isOpen(incident)) return refuse(incident, whyClosed(incident));
  if (now - click.at > CLICK_LASTS) return refuse(incident, 'Your approval expired before Unstuck could use it.');
  if (!diagnosis) return undefined;
  if (!offer || offer.id !== click.button.ref) {
    return refuse(incident, 'That button is out of date: the plan has changed. The message shows the current one.');
  }

  const approval = approve(offer.steps, click.by.userId, click.at);
  const covered = offersIn(diagnosis.blockers)[kind].filter((blocker) => approvalFor(blocker, [approval], now));
  if (covered.length === 0) {
    return refuse(incident, 'That button is out of date: the account has changed. The message shows how it is now.');
  }
  const lapsed = diagnosis.blockers.filter(
    (blocker) => blocker.key in offer.steps && blocker.tier !== 'auto' && !covered.some((it) => it === blocker),
  );
  return {
    incident: {
      ...watchAgain(incident, now),
      approvals: [
        ...incident.approvals.filter(({ expiresAt }) => now < expiresAt),
        { ...approval, steps: offerOf(covered) },
      ],
      offers: { ...incident.offers, [kind]: undefined },
      offerVersions: { ...incident.offerVersions, [kind]: incident.offerVersions[kind] + 1 },
    },
    entry: {
      ...headed(incident, click),
      type: 'approved',
      by: approval.by,
      steps: covered.length,
      destroysData: kind === 'destructive',
    },
    reply:
      lapsed.length > 0
        ? `Your approval leaves out ${count(lapsed.length, 'step')} that changed after the message was written.`
        : undefined,
  };
}

function decideKeep(incident: Incident, click: Click, { diagnosis, tokenOf }: ClickContext): ClickDecision | undefined {
  if (!diagnosis) return undefined;
  const blocker = diagnosis.blockers.find(({ id }) => tokenOf(id) === click.button.ref);
  if (!blocker) return refuse(incident, 'That resource is gone, or is no longer in the way.');
  const kept = incident.memory.kept ?? [];
  if (kept.includes(blocker.id)) return refuse(incident, `Unstuck is already keeping ${blocker.label}.`);
  return {
    incident: { ...incident, memory: { ...incident.memory, kept: [...kept, blocker.id] } },
    entry: { ...headed(incident, click), type: 'kept', by: click.by.userId, label: blocker.label },
  };
}

function decide(incident: Incident, click: Click, context: ClickContext): ClickDecision | undefined {
  const by = click.by.userId;
  switch (click.button.action) {
    case 'approve':
    case 'approve-destroy':
      return decideApproval(incident, click, context);
    case 'keep':
      return decideKeep(incident, click, context);
    case 'dismiss':
      if (!isOpen(incident)) return refuse(incident, whyClosed(incident));
      return {
        incident: { ...close(incident, 'dismissed', context.now), dismissedBy: by },
        entry: { ...headed(incident, click), type: 'dismissed', by },
      };
    case 'check':
      if (isDismissedSince(incident, click.at)) return refuse(incident, 'This incident has been dismissed since.');
      return {
        incident: {
          ...resetAttempts(watchAgain(incident, context.now)),
          shouldNotify: true,
          bypassesDigest: true,
          shown: undefined,
        },
        reply: `Unstuck has checked ${subjectOf(incident).name} again. Its message is up to date.`,
      };
    case 'test':
      return { incident };
  }
}

/** Nothing if the click has to wait until the account can be read. */
export function decideClick(incident: Incident, click: Click, context: ClickContext): ClickDecision | undefined {
  const { by, at, button } = click;
  const isRedelivery = incident.clicks.some((it) => it.by === by.userId && it.at === at && it.action === button.action);
  if (isRedelivery && (button.action === 'check' || button.action === 'dismiss') && isOpen(incident))
    return { incident };
  const decision = decide(incident, click, context);
  if (!decision || decision.incident === incident) return decision;
  const honoured = { by: by.userId, at, action: button.action, ref: button.action === 'keep' ? undefined : button.ref };
  return {
    ...decision,
    incident: { ...decision.incident, clicks: [...incident.clicks, honoured].slice(-CLICKS_REMEMBERED) },
  };
}

/** Refusals go before approvals, so that two people who click at once get the stricter outcome. */
export const strictestFirst = (clicks: Click[]): Click[] => {
  const rank = ({ button }: Click): number => Number(button.action.startsWith('approve'));
  return clicks.toSorted((a, b) => rank(a) - rank(b) || a.at - b.at);
};
