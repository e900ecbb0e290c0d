// Settles the steps that an earlier worker died in. No approval is used again, and only what is known is reported.
import type { Aws } from '../aws/aws.ts';
import { describeFailure } from '../aws/errors.ts';
import { OWN_TOKEN_PREFIX } from '../aws/stack-history.ts';
import { eventsOf, isAboutStack } from '../aws/stacks.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import type { Needs } from './bot.ts';
import { writeRecord } from './journal.ts';
import type { StepRecord } from './ports/store.ts';
import type { IncidentAccess } from './reconcile-context.ts';
import { recoveredOutcome } from './state/recovery.ts';
import type { RecoveredStep } from './state/steps.ts';

async function hasRetriedSince(aws: Aws, stackId: string, since: number): Promise<boolean> {
  for await (const event of eventsOf(aws, stackId)) {
    if ((event.Timestamp?.getTime() ?? -Infinity) < since) break;
    const isDeleteStart = isAboutStack(event) && event.ResourceStatus === 'DELETE_IN_PROGRESS';
    if (isDeleteStart && event.ClientRequestToken?.startsWith(OWN_TOKEN_PREFIX)) return true;
  }
  return false;
}

async function findRetryEvent(
  bot: Needs<'aws' | 'monitor'>,
  region: string,
  { entry, step }: StepRecord,
): Promise<boolean | undefined> {
  if (!step.isRetry || entry.result !== 'interrupted') return undefined;
  try {
    return await hasRetriedSince(bot.aws(region), entry.id, entry.at);
  } catch (error) {
    bot.monitor.note('Could not tell whether a retry began', { cause: describeFailure(error) });
    return undefined;
  }
}

export async function recoverSteps(
  bot: Needs<'store' | 'aws' | 'monitor'>,
  context: IncidentAccess<'stepsRecovered'>,
  diagnosis: Diagnosis,
): Promise<void> {
  const { incident } = context;
  const { inFlight } = incident.journal;
  if (inFlight.length === 0) return;
  const recovered: RecoveredStep[] = [];
  // A step is recorded before it is carried out, so one without a record never began.
  for await (const { number, entry, step } of bot.store.recordsAfter(incident.id, Math.min(...inFlight) - 1)) {
    if (!step || entry.type !== 'step' || !inFlight.includes(number)) continue;
    const record = { entry, step };
    const outcome = recoveredOutcome(record, diagnosis, await findRetryEvent(bot, incident.target.region, record));
    if (outcome === 'done' && entry.result !== 'done') {
      await writeRecord(bot.store, incident, number, { entry: { ...entry, result: 'done' }, step });
    }
    recovered.push({ step, outcome });
  }
  context.apply.stepsRecovered(recovered);
}
