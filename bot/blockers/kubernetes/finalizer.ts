import { removeFinalizer } from '../../aws/kubernetes/changes.ts';
import { connect } from '../../aws/kubernetes/connection.ts';
import type { ClusterReads, HeldObject } from '../../aws/kubernetes/reads.ts';
import { listOf } from '../../core/words.ts';
import type { Kind } from '../kind.ts';
import { type Cause, type ClusterContext, conditionMessage } from './cluster-context.ts';
import { controllerOf, traceOf } from './controllers.ts';
import { describeObject } from './declared.ts';

export const finalizer: Kind = {
  name: 'kubernetes-finalizer',
  summary: 'A KEDA or Flux finalizer whose controller is gone. That one finalizer is removed.',
  tiers: ['approval'],
  reads: [],
  prevention: 'Make KEDA and Flux objects depend on their controller’s chart, so that they are deleted while it runs.',
};

/** The custom resource waits for its own objects, and for all in its namespaces or of the kinds that it defines. */
const isAwaited = ({ type, kind, metadata, definition }: HeldObject, { owns, terminating }: ClusterContext): boolean =>
  owns(type.group, kind, metadata) ||
  terminating.some((namespace) => namespace.metadata.name === metadata.namespace) ||
  (definition.deletionTimestamp !== undefined && owns('apiextensions.k8s.io', 'CustomResourceDefinition', definition));

/** Flux objects install each other, so a balancer that any of them made may hang on this one. */
async function fluxBalancers(reads: ClusterReads): Promise<string[]> {
  return (await reads.balancers())
    .filter(({ labels }) => Object.keys(labels).some((key) => key.endsWith('.toolkit.fluxcd.io/name')))
    .map(describeObject);
}

async function causeIn(held: HeldObject, { context, cluster, reads, change }: ClusterContext): Promise<Cause> {
  const { type, kind, metadata } = held;
  const object = describeObject({ kind, ...metadata });
  const controller = controllerOf(type.group);
  if (!controller || !metadata.finalizers.includes(controller.finalizer)) {
    return `${object} waits for ${listOf(metadata.finalizers)}, which Unstuck does not remove.`;
  }
  const waits = `${object} is being deleted, and waits for ${controller.name} to remove ${controller.finalizer}.`;
  const trace = await traceOf(controller, reads, context.now);
  if (trace) return `${waits} The controller may still be there (${trace}), so the finalizer stays.`;
  if (held.remote)
    return `${waits} It installs into another cluster, whose load balancers cannot be seen, so it stays.`;
  const balancers = controller.installs ? await fluxBalancers(reads) : [];
  if (balancers.length > 0) {
    return `${waits} Removing the finalizer could strand the load balancer of ${listOf(balancers)}, so it stays.`;
  }

  const label = `the finalizer of ${controller.name} on ${object}`;
  return {
    id: [`${type.plural}.${type.group}`, metadata.namespace ?? [], metadata.name].flat().join('/'),
    kind: finalizer.name,
    label,
    tier: 'approval',
    scope: metadata.uid,
    identities: [],
    evidence: [waits, 'No workload, pod or fresh lease of that controller is left in the cluster.', controller.undone],
    step: {
      summary: `Remove ${label} in cluster ${cluster.name}`,
      ...change,
      run: async (aws) => removeFinalizer(await connect(aws, cluster, context.actor.type), held, controller.finalizer),
    },
  };
}

/** The finalizers that a namespace says it waits for, apart from those already looked at. */
function otherFinalizers({ terminating }: ClusterContext, held: HeldObject[]): string[] {
  const seen = new Set(held.flatMap(({ metadata }) => metadata.finalizers));
  return terminating.flatMap((namespace) => {
    const complaint = conditionMessage(namespace, 'NamespaceFinalizersRemaining') ?? '';
    const names = (complaint.match(/[-\w./]+(?= in \d+ resource instances)/g) ?? []).filter((name) => !seen.has(name));
    if (names.length === 0) return [];
    return `Namespace ${namespace.metadata.name} waits for ${listOf(names)}, which Unstuck does not remove.`;
  });
}

export async function finalizerCauses(inCluster: ClusterContext): Promise<Cause[]> {
  const held = (await inCluster.reads.heldObjects()).filter((object) => isAwaited(object, inCluster));
  return [
    ...(await Promise.all(held.map((object) => causeIn(object, inCluster)))),
    ...otherFinalizers(inCluster, held),
  ];
}
