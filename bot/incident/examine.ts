// Reads the account for an incident.
import { parse, validate } from '@aws-sdk/util-arn-parser';
import { describeFailure, isDenied } from '../aws/errors.ts';
import type { BotActor } from '../core/diagnosis.ts';
import { TargetError } from '../core/target.ts';
import { diagnose, type Examination } from '../engine/diagnose.ts';
import type { BotSettings, Needs } from './bot.ts';
import { indexClusters } from './cluster-owner.ts';
import { handOverIfOwned } from './hand-over.ts';
import { applyPendingKeeps } from './keeps.ts';
import type { IncidentAccess } from './reconcile-context.ts';
import type { Incident } from './state/incident.ts';
import { subjectOf } from './state/status.ts';

/** A failure to read is usually gone by the next check, so people are notified only of one that lasts. */
const FAILED_READS_TO_TELL = 3;

export interface Reading {
  /** Absent if the account cannot be read, or if the incident has been handed over. */
  examination?: Examination;
  /** Why the account cannot be read, once that has lasted. */
  problem?: string;
}

function actorFor(settings: BotSettings, { target: { id }, triggers }: Incident, watchingSince: number): BotActor {
  const { mode, optIns, stackDeletionRole, ownStacks } = settings;
  const name = validate(id) ? parse(id).resource.split('/')[1] : undefined;
  return {
    type: 'bot',
    mode,
    optIns,
    stackDeletionRole,
    ownStackIds: ownStacks.includes(id) || ownStacks.includes(name ?? id) ? [id] : ownStacks,
    watchingSince: triggers.eventReceived ? undefined : watchingSince,
  };
}

async function read(
  bot: Needs<'settings' | 'aws' | 'waits' | 'now'>,
  incident: Incident,
  watchingSince: number,
): Promise<Examination> {
  const { target, memory } = incident;
  const now = bot.now();
  const actor = actorFor(bot.settings, incident, watchingSince);
  try {
    return await diagnose(bot.aws(target.region), target, { actor, memory, now, hangAfter: bot.waits.hang });
  } catch (error) {
    if (!(error instanceof TargetError)) throw error;
    const subject = { ...subjectOf(incident), phase: 'deleted' as const };
    return { diagnosis: { subject, resources: [], blockers: [] }, runs: new Map(), memory, readAt: now };
  }
}

type ReadNeeds = Needs<'settings' | 'store' | 'monitor' | 'aws' | 'waits' | 'now'>;

async function readOnce(
  bot: ReadNeeds,
  context: IncidentAccess<'accountRead' | 'readFailed' | 'handedOver'>,
  watchingSince: number,
): Promise<Reading> {
  const { target, formerTags } = context.incident;
  try {
    const examination = await read(bot, context.incident, watchingSince);
    const { diagnosis, memory, readAt } = examination;
    if (await handOverIfOwned(bot, context, diagnosis.subject)) return {};
    const subject = { ...diagnosis.subject, tags: { ...formerTags, ...diagnosis.subject.tags } };
    const withFormerTags = { ...diagnosis, subject };
    context.apply.accountRead(withFormerTags, memory, readAt);
    return { examination: { ...examination, diagnosis: withFormerTags } };
  } catch (error) {
    bot.monitor.failed('Could not read the account', error, { target: target.id });
    context.apply.readFailed();
    const { failedReads, triggers } = context.incident;
    const lasts = isDenied(error) || failedReads >= FAILED_READS_TO_TELL || triggers.asked;
    return { problem: lasts ? describeFailure(error) : undefined };
  }
}

/** Every reading comes from here, so none that is acted on lists a blocker whose "Keep this" is still pending. */
export async function examine(
  bot: ReadNeeds,
  context: IncidentAccess<'accountRead' | 'readFailed' | 'handedOver' | 'clusterIndexed' | 'keepMatched'>,
  watchingSince: number,
): Promise<Reading> {
  const reading = await readOnce(bot, context, watchingSince);
  if (!reading.examination) return reading;
  await indexClusters(bot.store, context);
  const isOutdated = await applyPendingKeeps(bot, context, reading.examination.diagnosis);
  return isOutdated ? examine(bot, context, watchingSince) : reading;
}
