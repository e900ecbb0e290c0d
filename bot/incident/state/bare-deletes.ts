// How a delete that no stack makes is going. Nothing shows its progress, so this goes by the calls that the bot has heard.
import { type Blocker, isActionable } from '../../core/blocker.ts';
import type { Diagnosis, Subject } from '../../core/diagnosis.ts';
import { Graph } from '../../core/graph.ts';
import { UNEXPLAINED_HANG } from '../../core/progress.ts';
import { isStaying } from '../../core/rules/retry.ts';
import { clusterNameIn } from '../../core/target.ts';
import { DAY } from '../../core/time.ts';
import type { Incident, Waits } from './incident.ts';
import { hasStoppedTrying } from './refusals.ts';

type Delays = Pick<Waits, 'debounce' | 'offerAfter'>;

/** These blockers, and all that has to go before them. */
function withPrerequisites(graph: Graph, blockers: Blocker[]): Blocker[] {
  const all = new Set(blockers);
  for (const blocker of all) for (const other of graph.prerequisitesOf(blocker)) all.add(other);
  return [...all];
}

const isWaitedFor = ({ tier, proposedTier }: Blocker): boolean => tier === 'wait' || proposedTier === 'wait';

const hasToWait = (blocker: Blocker, graph: Graph): boolean => withPrerequisites(graph, [blocker]).some(isWaitedFor);

/** A healthy destroy is refused too: it deletes side by side, and AWS takes a while to release what has gone. */
function refusalsDueAt(
  { resources, blockers }: Diagnosis,
  { refusals = {}, memory }: Incident,
  waits: Delays,
): number[] {
  const graph = new Graph(blockers);
  const unknown = blockers.filter((blocker) => blocker.unknown !== undefined);
  const firstAt = new Map(Object.entries(refusals).map(([id, refusal]) => [clusterNameIn(id), refusal.firstAt]));
  // The caller comes to much of its networking only once its cluster has gone.
  const clustersGoneAt = memory.clusters.map(({ deletedAt = 0 }) => deletedAt);
  return resources.map(({ id }) => {
    const since = firstAt.get(id) ?? 0;
    const inTheWay = withPrerequisites(graph, [...graph.holdersOf(id), ...unknown]);
    if (inTheWay.some((blocker) => isActionable(blocker) && !hasToWait(blocker, graph)))
      return Math.max(since, ...clustersGoneAt) + waits.offerAfter;
    if (inTheWay.some((blocker) => !isWaitedFor(blocker) && !isActionable(blocker))) return since + waits.debounce;
    return inTheWay.length > 0 ? since + UNEXPLAINED_HANG : Infinity;
  });
}

/** Whoever deleted a cluster may yet delete what has only its tag. What a controller made, nobody will. */
function clustersDueAt({ subject, blockers }: Diagnosis, { memory, openedAt }: Incident, waits: Delays): number[] {
  const graph = new Graph(blockers);
  const clusters = (subject.parts ?? [subject]).filter(({ type }) => type === 'cluster');
  return clusters.flatMap(({ name, phase }) => {
    const { deleteSeenAt = openedAt, deletedAt = openedAt } = memory.clusters.find((it) => it.name === name) ?? {};
    if (phase === 'deleting') return deleteSeenAt + UNEXPLAINED_HANG;
    const left = blockers.filter(
      (blocker) =>
        blocker.leftoverOf !== undefined && (blocker.cluster?.name ?? name) === name && !isWaitedFor(blocker),
    );
    if (phase !== 'deleted' || left.length === 0) return [];
    if (left.some((blocker) => blocker.cluster?.marked && blocker.step)) return 0;
    return deletedAt + (left.every((blocker) => hasToWait(blocker, graph)) ? UNEXPLAINED_HANG : waits.debounce);
  });
}

/** When people are to be told, if nothing changes by then. A look-up that has failed is first made again. */
export const notificationDueAt = (diagnosis: Diagnosis, incident: Incident, waits: Delays): number =>
  Math.max(
    Math.min(...refusalsDueAt(diagnosis, incident, waits), ...clustersDueAt(diagnosis, incident, waits)),
    (incident.partlyUnreadSince ?? -Infinity) + waits.offerAfter,
  );

/** A refused caller is waiting for this cluster to go, and what it leaves may need a click. */
export const awaitsCluster = ({ subject, triggers, memory }: Incident, now: number): boolean =>
  subject?.type === 'vpc-deletes' &&
  subject.phase === 'deleting' &&
  triggers.blockedResources.length > 0 &&
  memory.clusters.some(({ deleteSeenAt = 0 }) => now - deleteSeenAt < UNEXPLAINED_HANG);

/** Nobody has tried any of its deletes for a while, and something that stays is in their way. */
export function isGivenUp({ subject, blockers }: Diagnosis, incident: Incident, now: number): boolean {
  const { triggers, memory } = incident;
  const isQuiet =
    triggers.blockedResources.length > 0 &&
    triggers.blockedResources.every((id) => hasStoppedTrying(incident, id, now));
  if (!isQuiet || blockers.some(isActionable)) return false;
  if (subject.type === 'stack')
    return !triggers.cancelled && blockers.length > 0 && blockers.every(({ hypothetical }) => hypothetical);
  return subject.phase === 'failed' && blockers.some((blocker) => isStaying(blocker, memory.kept));
}

/** In a VPC where others go on deleting, the deletes that have been given up or are long over. They must hold nothing back. */
export function stalePartsOf({ subject, blockers }: Diagnosis, incident: Incident, now: number): string[] {
  const { refusals = {}, memory } = incident;
  const lastCallAt = ({ id, name }: Subject): number =>
    refusals[id]?.lastAt ?? memory.clusters.find((cluster) => cluster.name === name)?.deleteSeenAt ?? now;
  const parts = subject.parts ?? [];
  const clusterDeletes = memory.clusters.map(({ deleteSeenAt = 0 }) => deleteSeenAt);
  const isAnyTrying = parts.some(({ id }) => refusals[id] && !hasStoppedTrying(incident, id, now));
  const isInUse = ({ name }: Subject): boolean =>
    blockers.some((blocker) => blocker.blocks.includes(name) && isStaying(blocker, memory.kept));
  return parts
    .filter((part) => isAnyTrying || clusterDeletes.some((at) => at > lastCallAt(part)))
    .filter((part) => now - lastCallAt(part) > DAY || (hasStoppedTrying(incident, part.id, now) && isInUse(part)))
    .map(({ id }) => id);
}
