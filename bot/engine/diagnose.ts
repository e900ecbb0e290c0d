import type { Aws } from '../aws/aws.ts';
import { Place } from '../aws/place.ts';
import { Clusters } from '../blockers/clusters.ts';
import { KINDS } from '../blockers/index.ts';
import type { Run } from '../blockers/kind.ts';
import { locate } from '../blockers/network/locate.ts';
import { COMPANION, DiagnosisContext } from '../blockers/context.ts';
import type { Blocker } from '../core/blocker.ts';
import type { Actor, Diagnosis, Resource, Subject } from '../core/diagnosis.ts';
import { type Memory, rememberCluster } from '../core/memory.ts';
import { applyRules } from '../core/rules/index.ts';
import type { Target } from '../core/target.ts';
import { HANG_AFTER } from '../core/time.ts';
import { outsiders, toBlockers } from './ownership.ts';
import { clusterNameIn, placeOf, rootStackFor } from './resolve.ts';
import { Search } from './search.ts';
import {
  type ResolvedTarget,
  readClusterTarget,
  type ResourceSet,
  resourceTarget,
  readStackTarget,
} from './subjects.ts';

export interface DiagnoseOptions {
  actor: Actor;
  memory: Memory;
  now: number;
  /** How long a resource may be deleting before it counts as hanging. */
  hangAfter?: number;
}

export interface Examination {
  diagnosis: Diagnosis;
  /** How to carry out each step, by its blocker's key. */
  runs: Map<string, Run>;
  /** The memory, with what this reading has added. */
  memory: Memory;
  readAt: number;
}

interface SetDiagnosis {
  context: DiagnosisContext;
  resources: Resource[];
  blockers: Blocker[];
  runs: [string, Run][];
}

async function readTarget(aws: Aws, target: Target): Promise<ResolvedTarget> {
  const place = target.type === 'stack' ? undefined : await placeOf(aws, target);
  const root = await rootStackFor(aws, target);
  if (root) return readStackTarget(aws, root, target.type === 'resource' ? target.id : undefined);
  if (!place) throw new Error(`${target.id} resolved to no stack`);
  return target.type === 'cluster'
    ? readClusterTarget(aws, clusterNameIn(target.id), place)
    : resourceTarget(target.id, place);
}

async function findDependents(search: Search, resources: Resource[], context: DiagnosisContext): Promise<void> {
  const connectivity = [
    ...resources,
    ...[...search.merged.values()].map(({ finding }) => finding).filter(({ leftoverOf, step }) => leftoverOf && step),
  ];
  // Everything in a doomed VPC holds it, and so has been found already.
  const vpcIds = new Set(
    connectivity.flatMap(({ connects }) => (connects && !context.isDoomed(connects) ? connects : [])),
  );
  for (const vpcId of vpcIds) {
    await search.findDependents(
      vpcId,
      connectivity.filter(({ connects }) => connects === vpcId).map(({ id }) => id),
    );
  }
}

async function diagnoseSet(
  aws: Aws,
  subject: Subject,
  resourceSet: ResourceSet,
  options: DiagnoseOptions,
): Promise<SetDiagnosis> {
  const { toDelete, tree, hypothetical = false } = resourceSet;
  const { actor, memory, now, hangAfter = HANG_AFTER } = options;
  const named = subject.type === 'cluster' ? [{ name: subject.name }] : [];
  const clusters = new Clusters(aws, [...named, ...memory.clusters], tree);
  const place = new Place(subject.account, subject.region);
  const context = new DiagnosisContext({ aws, place, subject, actor, now, hangAfter, clusters, toDelete, tree });

  const search = new Search(context);
  for (const error of [...(resourceSet.gaps ?? []), ...(tree?.gaps ?? [])]) search.noteGap(error);
  const leftovers = subject.phase === 'live' ? [] : clusters.known;
  const companions = hypothetical ? [] : memory.companions;
  const [resources] = await Promise.all([
    hypothetical ? toDelete : search.withConnectivity(toDelete),
    ...toDelete.map((resource) => search.examine(resource)),
    ...leftovers.map(({ name }) => search.examineCluster(name)),
    ...companions.map((id) => search.examine({ id, type: COMPANION, label: id })),
  ]);
  await findDependents(search, resources, context);

  const merged = outsiders([...search.merged.values()], context).toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const found = await toBlockers(merged, context, hypothetical);
  const runs = merged.flatMap(({ key, finding }): [string, Run][] =>
    finding.step?.run ? [[key, finding.step.run]] : [],
  );
  const blockers = applyRules(found, { subject, resources, actor, memory, now });
  return { context, resources, blockers, runs: hypothetical ? [] : runs };
}

/** The advice of the first kind in the list, which runs from causes to their side effects. */
function preventionFor(blockers: Blocker[]): string | undefined {
  const kinds = new Set(blockers.map(({ kind }) => kind));
  const unknown = kinds.has('unknown') ? 'Give Unstuck every read permission that its manual lists.' : undefined;
  return (
    KINDS.find(({ name }) => kinds.has(name) && name !== 'retry')?.prevention ??
    unknown ??
    KINDS.find(({ name }) => kinds.has(name))?.prevention
  );
}

/** A bare resource's own state is known only once EC2 has been asked. */
async function withResourceState(subject: Subject, { context, resources: [itself] }: SetDiagnosis): Promise<Subject> {
  if (subject.type !== 'resource' || !itself) return subject;
  return locate(itself, context).then(
    (found) => (found ? { ...subject, tags: found.tags } : { ...subject, phase: 'deleted' }),
    () => subject, // The failed look-up is among the blockers.
  );
}

/** Reads the account and names the blockers. It changes nothing. */
export async function diagnose(connection: Aws, target: Target, options: DiagnoseOptions): Promise<Examination> {
  const aws = connection.fresh();
  const { subject, resourceSets } = await readTarget(aws, target);
  const answers = await Promise.all(resourceSets.map((resourceSet) => diagnoseSet(aws, subject, resourceSet, options)));

  // What holds both a dropped resource and a live one is reported once, with its step.
  const byKey = new Map<string, Blocker>();
  for (const blocker of answers.flatMap((answer) => answer.blockers)) {
    if (!byKey.has(blocker.key)) byKey.set(blocker.key, blocker);
  }
  const blockers = [...byKey.values()];
  const clusters = subject.phase === 'live' ? [] : answers.flatMap(({ context }) => context.clusters.known);
  return {
    diagnosis: {
      subject: answers[0] ? await withResourceState(subject, answers[0]) : subject,
      resources: answers.flatMap(({ resources }) => resources),
      blockers,
      prevention: preventionFor(blockers),
    },
    runs: new Map(answers.flatMap(({ runs }) => runs).toReversed()),
    memory: clusters.reduce(rememberCluster, options.memory),
    readAt: options.now,
  };
}
