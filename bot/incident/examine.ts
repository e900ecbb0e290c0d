import { describeFailure, isDenied } from '../aws/errors.ts';
import type { BotActor, Subject } from '../core/diagnosis.ts';
import { subjectOf } from './state/status.ts';
import { close } from './state/incident.ts';
import { TargetError } from '../core/target.ts';
import { diagnose, type Examination } from '../engine/diagnose.ts';
import type { ReconcileContext } from './reconcile-context.ts';
import { wakeIncident } from './wake.ts';

/** A failure to read is usually gone by the next check, so people are notified only of one that lasts. */
const FAILED_READS_TO_TELL = 3;

function actorFor({ bot, incident, watchingSince }: ReconcileContext): BotActor {
  const { mode, optIns, stackDeletionRole, ownStacks } = bot.settings;
  const { id } = incident.target;
  const isOwn = ownStacks.includes(id) || ownStacks.includes(id.split('/')[1] ?? id);
  return {
    type: 'bot',
    mode,
    optIns,
    stackDeletionRole,
    ownStackIds: isOwn ? [id] : ownStacks,
    watchingSince: incident.triggers.eventReceived ? undefined : watchingSince,
  };
}

async function read(context: ReconcileContext): Promise<Examination> {
  const { bot, incident } = context;
  const { target, memory } = incident;
  const now = bot.now();
  try {
    return await diagnose(bot.aws(target.region), target, {
      actor: actorFor(context),
      memory,
      now,
      hangAfter: bot.waits.hang,
    });
  } catch (error) {
    if (!(error instanceof TargetError)) throw error;
    const subject = { ...subjectOf(incident), phase: 'deleted' as const };
    return { diagnosis: { subject, resources: [], blockers: [] }, runs: new Map(), memory, readAt: now };
  }
}

/** A stack has begun to delete this cluster or resource, and only the stack's own incident may act on that. */
async function handOver(context: ReconcileContext, { type, id, account, region }: Subject): Promise<undefined> {
  const { bot, incident } = context;
  await wakeIncident(bot, { type, id, account, region }, { type: 'handed-over', kept: incident.memory.kept ?? [] });
  context.incident = close(incident, incident.shouldNotify ? 'stopped' : 'finished', bot.now());
  return undefined;
}

/** Reads the account afresh. Nothing if it cannot be read, or if the incident has been handed over. */
export async function examine(context: ReconcileContext): Promise<Examination | undefined> {
  try {
    const examination = await read(context);
    const { diagnosis, memory, readAt } = examination;
    if (diagnosis.subject.type !== context.incident.target.type) return await handOver(context, diagnosis.subject);
    const { formerTags, subject: earlier } = context.incident;
    const subject = { ...diagnosis.subject, tags: { ...formerTags, ...diagnosis.subject.tags } };
    context.problem = undefined;
    context.change({ subject, memory, readAt, failedReads: 0, ...(earlier?.phase !== subject.phase && { checks: 0 }) });
    return { ...examination, diagnosis: { ...diagnosis, subject } };
  } catch (error) {
    context.bot.monitor.failed('Could not read the account', error, { target: context.incident.target.id });
    const failedReads = context.incident.failedReads + 1;
    const lasts = isDenied(error) || failedReads >= FAILED_READS_TO_TELL || context.incident.triggers.asked;
    context.problem = lasts ? describeFailure(error) : undefined;
    context.change({ failedReads });
    return undefined;
  }
}
