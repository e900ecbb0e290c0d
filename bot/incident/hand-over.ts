// A stack deletes this cluster or resource, and only the stack's own incident may act on that.
import type { Aws } from '../aws/aws.ts';
import type { Subject } from '../core/diagnosis.ts';
import type { Target } from '../core/target.ts';
import { rootStackFor } from '../engine/resolve.ts';
import type { Part } from '../engine/vpc-deletes.ts';
import type { Needs } from './bot.ts';
import { stackThatDeleted } from './cluster-owner.ts';
import type { IncidentAccess } from './reconcile-context.ts';
import { routeTo } from './routes.ts';
import type { Incident } from './state/incident.ts';
import type { Signal } from './state/signals.ts';
import { wakeIncident } from './wake.ts';

type HandOverNeeds = Needs<'settings' | 'store' | 'aws' | 'now'>;

/** The stack that takes over, and what its incident should know besides. */
interface Successor {
  stack: Required<Target>;
  signals: Signal[];
}

async function successorOfCluster(
  bot: Needs<'store'>,
  aws: Aws,
  { memory }: Incident,
  { type, id, name, phase }: Subject,
): Promise<Successor | undefined> {
  const record = type === 'cluster' && phase !== 'live' ? memory.clusters.find((it) => it.name === name) : undefined;
  if (record?.deleteSeenAt === undefined) return undefined;
  const stack = await stackThatDeleted(bot.store, aws, id, record);
  const cluster = { ...record, deleteSeenAt: record.deleteSeenAt };
  return stack && { stack, signals: [{ type: 'cluster-deleted', cluster, tags: {}, byCloudFormation: false }] };
}

async function tell(bot: HandOverNeeds, { id: from, memory }: Incident, { stack, signals }: Successor): Promise<void> {
  const handedOver: Signal = { type: 'handed-over', from, kept: memory.kept ?? [], wasHeld: memory.wasHeld };
  for (const signal of [handedOver, ...signals]) await wakeIncident(bot, stack, signal);
}

/** True if the incident has been handed over, and so is closed. */
export async function handOverIfOwned(
  bot: HandOverNeeds,
  context: IncidentAccess<'handedOver'>,
  subject: Subject,
): Promise<boolean> {
  const { incident } = context;
  const { type, id, account, region } = subject;
  const successor =
    type === incident.target.type
      ? await successorOfCluster(bot, bot.aws(region), incident, subject)
      : { stack: { type, id, account, region }, signals: [] };
  if (!successor) return false;
  await tell(bot, incident, successor);
  context.apply.handedOver(successor.stack, bot.now());
  return true;
}

async function successorOfPart(
  bot: HandOverNeeds,
  aws: Aws,
  incident: Incident,
  part: Subject,
): Promise<Successor | undefined> {
  const { type, phase, account, region } = part;
  if (type === 'resource' && phase === 'deleted') return undefined;
  const [indexed, root] = await Promise.all([successorOfCluster(bot, aws, incident, part), rootStackFor(aws, part)]);
  return indexed ?? (root && { stack: { type: 'stack', id: root.StackId, account, region }, signals: [] });
}

/** Gives those of a VPC's deletes that are no stack's. Nothing if stacks have taken them all, and the incident is closed. */
export async function handOverOwnedParts(
  bot: HandOverNeeds,
  aws: Aws,
  context: IncidentAccess<'handedOver' | 'partsLeft'>,
  parts: Part[],
): Promise<Part[] | undefined> {
  const successors = await Promise.all(parts.map((part) => successorOfPart(bot, aws, context.incident, part)));
  for (const [index, part] of parts.entries()) {
    const successor = successors[index];
    if (!successor) continue;
    await tell(bot, context.incident, successor);
    await bot.store.saveRoute(part, routeTo(bot, successor.stack));
    context.apply.partsLeft([part.id]);
  }
  const [first] = successors;
  if (!first || !successors.every(Boolean)) return parts.filter((_, index) => !successors[index]);
  context.apply.handedOver(first.stack, bot.now());
  return undefined;
}
