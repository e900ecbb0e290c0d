// Chooses how much of the account to read for an incident. The cost follows the trouble.
import type { Aws } from '../aws/aws.ts';
import { describeStack, type KnownStack } from '../aws/stacks.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import type { Memory } from '../core/memory.ts';
import { MINUTE } from '../core/time.ts';
import { type DiagnoseOptions, diagnoseIn, type Examination } from '../engine/diagnose.ts';
import { lookAtDelete } from '../engine/look.ts';
import { stackSubject } from '../engine/subjects.ts';
import { readParts } from '../engine/vpc-deletes.ts';
import type { Needs } from './bot.ts';
import { handOverOwnedParts } from './hand-over.ts';
import { hashOf } from './ids.ts';
import type { IncidentAccess } from './reconcile-context.ts';
import { type Incident, isOpen } from './state/incident.ts';
import { isWatched } from './state/scope.ts';
import type { Signal } from './state/signals.ts';

/** Some blockers change with time alone, so the same signs are diagnosed again this often. */
const DIAGNOSIS_LASTS = 5 * MINUTE;

const withoutSteps = (diagnosis: Diagnosis, memory: Memory, readAt: number): Examination => ({
  diagnosis,
  runs: new Map(),
  memory,
  readAt,
});

/** Whether nobody has been shown a blocker, and nothing waits to be decided against one. */
function isUntroubled(incident: Incident, signals: Signal[]): boolean {
  const { shouldNotify, heldBy, status, approvals, journal, incompleteSteps } = incident;
  return (
    isOpen(incident) &&
    status === 'working' &&
    !(shouldNotify && heldBy !== '') &&
    approvals.length + journal.inFlight.length + Object.keys(incompleteSteps).length === 0 &&
    signals.every(({ type }) => type !== 'click' && type !== 'asked')
  );
}

/** `signs` is a hash of those that call for a diagnosis. */
async function look(
  aws: Aws,
  root: KnownStack,
  { triggers, diagnosed }: Incident,
  { memory, now, hangAfter }: Required<Pick<DiagnoseOptions, 'memory' | 'now' | 'hangAfter'>>,
): Promise<{ examination: Examination } | { signs: string }> {
  const options = { memory, now, hangAfter, refused: triggers.blockedResources };
  // The diagnosis says what could not be read.
  const seen = await lookAtDelete(aws, root, options).catch(() => undefined);
  const signs = hashOf(seen?.signs ?? 'unread');
  const isKnown = diagnosed?.signs === signs && now - diagnosed.at < Math.min(DIAGNOSIS_LASTS, hangAfter);
  if (!seen || (seen.signs.length > 0 && !isKnown)) return { signs };
  aws.calls?.throwIfCutShort();
  return { examination: withoutSteps(seen.diagnosis, seen.memory, now) };
}

type ReadNeeds = Needs<'settings' | 'store' | 'aws' | 'waits' | 'now'>;
export type AccountAccess = IncidentAccess<'signsDiagnosed' | 'handedOver' | 'partsLeft', 'signals'>;

async function diagnoseVpcDeletes(
  bot: ReadNeeds,
  aws: Aws,
  context: AccountAccess,
  options: DiagnoseOptions,
): Promise<Examination | undefined> {
  const { target, triggers, memory, clusterTags, refusals } = context.incident;
  const seen = {
    refused: triggers.blockedResources.filter((id) => !(refusals?.[id]?.isByEks && memory.clusters.length > 0)),
    clusters: memory.clusters.map((record) => ({ ...record, tags: clusterTags?.[record.name] ?? {} })),
  };
  const unowned = await handOverOwnedParts(bot, aws, context, await readParts(aws, target, seen));
  if (!unowned) return undefined;
  // A resource that has gone has no tags to match, and leaves nothing to do.
  const parts = unowned.filter(
    (part) => (part.type === 'resource' && part.phase === 'deleted') || isWatched(bot.settings, part),
  );
  const clusters = memory.clusters.filter((record) =>
    parts.some((part) => part.name === record.name && !part.isReplaced),
  );
  return diagnoseIn(aws, target, { ...options, parts, memory: { ...memory, clusters } });
}

/** With `inFull`, as after a step, a cheap look is not enough. Nothing if the incident has been handed over. */
export async function readAccount(
  bot: ReadNeeds,
  context: AccountAccess,
  options: DiagnoseOptions,
  inFull: boolean,
): Promise<Examination | undefined> {
  const { incident } = context;
  const { target } = incident;
  const aws = bot.aws(target.region);
  if (target.type === 'vpc-deletes') return diagnoseVpcDeletes(bot, aws, context, options);
  const root = target.type === 'stack' ? await describeStack(aws, target.id) : undefined;
  const subject = root && stackSubject({ root, stacks: [root], members: [] });
  if (subject && !isWatched(bot.settings, subject) && !incident.shouldNotify)
    return withoutSteps({ subject, resources: [], blockers: [] }, options.memory, options.now);
  if (inFull || root?.StackStatus !== 'DELETE_IN_PROGRESS' || !isUntroubled(incident, context.signals))
    return diagnoseIn(aws, target, options);

  const seen = await look(aws, root, incident, { ...options, hangAfter: bot.waits.hang });
  if ('examination' in seen) return seen.examination;
  const examination = await diagnoseIn(aws, target, options);
  // Anything else may need a step or a message by the next look.
  if (examination.diagnosis.blockers.every(({ tier, waitEndsAt }) => tier === 'wait' && waitEndsAt === undefined))
    context.apply.signsDiagnosed(seen.signs, options.now);
  return examination;
}
