// Makes every "Keep this" count before a step is taken, in whichever incident it was clicked.
import pMap from 'p-map';
import { Place } from '../aws/place.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { RESOURCE_TYPES } from '../core/target.ts';
import type { Needs } from './bot.ts';
import { hashOf, incidentIdOf } from './ids.ts';
import { writeRecord } from './journal.ts';
import type { Store } from './ports/store.ts';
import type { Click } from './ports/wake-up.ts';
import type { IncidentAccess } from './reconcile-context.ts';
import { isStopClick } from './state/clicks.ts';
import type { Incident, PendingKeep } from './state/incident.ts';
import { matchKeeps } from './state/keeps.ts';
import { nextRecordNumber } from './state/steps.ts';

const READS_AT_ONCE = 10;

/** True if a pending click was for something in this diagnosis, which is then out of date. */
export async function applyPendingKeeps(
  bot: Needs<'store'>,
  context: IncidentAccess<'keepMatched'>,
  diagnosis: Diagnosis,
): Promise<boolean> {
  const matched = matchKeeps(context.incident.pendingKeeps, diagnosis, hashOf);
  for (const keep of matched) {
    const { at, by, label } = keep;
    const entry = { type: 'kept', at, subjectName: diagnosis.subject.name, by, label } as const;
    await writeRecord(bot.store, context.incident, nextRecordNumber(context.incident), { entry });
    context.apply.keepMatched(keep);
  }
  return matched.length > 0;
}

/** The incidents that its network resources and clusters may have had. */
function relatedIncidents({ target, memory, handedOverFrom }: Incident, { resources }: Diagnosis): string[] {
  if (target.type !== 'stack' && target.type !== 'vpc-deletes') return [];
  const place = new Place(target.account, target.region);
  const ids = [
    ...resources.filter(({ type }) => Object.values(RESOURCE_TYPES).includes(type)).map(({ id }) => id),
    ...memory.clusters.map(({ name }) => place.clusterArn(name)),
  ];
  const vpcIds = [
    ...resources.flatMap(({ id, isVpc, vpcId }) => (isVpc ? id : vpcId) ?? []),
    ...memory.clusters.flatMap((it) => it.vpcIds ?? []),
  ];
  const targets = [
    ...ids.map((id) => ({ ...target, type: 'resource' as const, id })),
    ...(target.type === 'stack' ? vpcIds : []).map((id) => ({ ...target, type: 'vpc-deletes' as const, id })),
  ];
  return [...new Set([...handedOverFrom, ...targets.map(incidentIdOf)])];
}

/** A name or a logical id can stand for another thing in another incident. An EC2 id or an ARN cannot. */
const UNIQUE_ID = /^(arn:|[a-z-]+-[0-9a-f]{8,17}$)/;

async function keepsFromOtherIncidents(
  store: Store,
  { target }: Incident,
  diagnosis: Diagnosis,
): Promise<PendingKeep[]> {
  return matchKeeps(await store.sharedKeeps(target), diagnosis, hashOf)
    .filter(({ id }) => UNIQUE_ID.test(id))
    .map(({ token, by, at }) => ({ token, by, at }));
}

/**
 * A stack can be ready to act before a related incident has handed over, and a closed one never does. So the stack's
 * incident reads them itself. Gives a click that one of them has yet to decide.
 */
export async function inheritKeeps(
  bot: Needs<'store'>,
  context: IncidentAccess<'keepsInherited'>,
  diagnosis: Diagnosis,
): Promise<Click | undefined> {
  const { incidents } = bot.store;
  const ids = relatedIncidents(context.incident, diagnosis);
  const [read, shared] = await Promise.all([
    pMap(ids, (id) => incidents.readWithInbox(id), { concurrency: READS_AT_ONCE }),
    keepsFromOtherIncidents(bot.store, context.incident, diagnosis),
  ]);
  const related = read.filter((found) => found !== undefined);
  context.apply.keepsInherited(
    related.map(({ state }) => state),
    shared,
    hashOf,
  );
  const undecided = related.filter(({ signals }) => signals.some(isStopClick));
  await pMap(undecided, ({ state }) => incidents.wake(state.id), { concurrency: READS_AT_ONCE });
  return undecided[0]?.signals.find(isStopClick);
}
