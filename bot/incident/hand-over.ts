// A stack deletes this cluster or resource, and only the stack's own incident may act on that.
import type { Subject } from '../core/diagnosis.ts';
import type { Target } from '../core/target.ts';
import type { Needs } from './bot.ts';
import { stackThatDeleted } from './cluster-owner.ts';
import type { IncidentAccess } from './reconcile-context.ts';
import type { Incident } from './state/incident.ts';
import type { Signal } from './state/signals.ts';
import { wakeIncident } from './wake.ts';

/** The stack that takes over, and what its incident should know besides. */
async function successorOf(
  bot: Needs<'store' | 'aws'>,
  { target, memory }: Incident,
  { type, id, name, account, region, phase }: Subject,
): Promise<{ stack: Required<Target>; signals: Signal[] } | undefined> {
  if (type !== target.type) return { stack: { type, id, account, region }, signals: [] };
  const record = type === 'cluster' && phase !== 'live' ? memory.clusters.find((it) => it.name === name) : undefined;
  if (record?.deleteSeenAt === undefined) return undefined;
  const stack = await stackThatDeleted(bot.store, bot.aws(region), target.id, record);
  const cluster = { ...record, deleteSeenAt: record.deleteSeenAt };
  return stack && { stack, signals: [{ type: 'cluster-deleted', cluster, tags: {}, byCloudFormation: false }] };
}

/** True if the incident has been handed over, and so is closed. */
export async function handOverIfOwned(
  bot: Needs<'settings' | 'store' | 'aws' | 'now'>,
  context: IncidentAccess<'handedOver'>,
  subject: Subject,
): Promise<boolean> {
  const successor = await successorOf(bot, context.incident, subject);
  if (!successor) return false;
  const { id: from, memory } = context.incident;
  const handedOver: Signal = { type: 'handed-over', from, kept: memory.kept ?? [], wasHeld: memory.wasHeld };
  for (const signal of [handedOver, ...successor.signals]) await wakeIncident(bot, successor.stack, signal);
  context.apply.handedOver(successor.stack, bot.now());
  return true;
}
