import { deleteApiService } from '../../aws/kubernetes/changes.ts';
import { connect } from '../../aws/kubernetes/connection.ts';
import type { ApiService } from '../../aws/kubernetes/objects.ts';
import { listOf } from '../../core/words.ts';
import type { Kind } from '../kind.ts';
import { type Cause, type ClusterContext, conditionMessage } from './cluster-context.ts';

export const apiService: Kind = {
  name: 'kubernetes-api-service',
  summary: 'An unavailable APIService whose Service is gone, which stalls a namespace. It is deleted.',
  tiers: ['approval'],
  reads: [],
  prevention:
    'Make the chart depend on its namespace, so that its APIService is uninstalled before the namespace goes.',
};

async function causeIn({ metadata, spec, status }: ApiService, inCluster: ClusterContext): Promise<Cause[]> {
  const { context, cluster, reads, terminating } = inCluster;
  const api = `${spec.group}/${spec.version}`;
  const unavailable = status.conditions.some(({ type, status }) => type === 'Available' && status === 'False');
  const stalled = terminating
    .filter((namespace) => conditionMessage(namespace, 'NamespaceDeletionDiscoveryFailure')?.includes(` ${api}:`))
    .map((namespace) => namespace.metadata.name);
  if (!spec.service || !unavailable || stalled.length === 0) return [];

  const label = `APIService ${metadata.name}`;
  const service = `Service ${spec.service.namespace}/${spec.service.name}`;
  const stalls = `Namespace ${listOf(stalled)} cannot go while ${label} is unavailable.`;
  if (await reads.hasService(spec.service)) return [`${stalls} Its ${service} exists, so it may recover, and stays.`];
  return [
    {
      id: metadata.name,
      kind: apiService.name,
      label,
      tier: 'approval',
      scope: metadata.uid,
      identities: [],
      evidence: [stalls, `Its ${service} is gone.`],
      step: {
        summary: `Delete ${label} in cluster ${cluster.name}`,
        ...inCluster.change,
        record: `It sent ${api} to ${service}.`,
        run: async (aws) => deleteApiService(await connect(aws, cluster, context.actor.type), metadata),
      },
    },
  ];
}

export async function apiServiceCauses(inCluster: ClusterContext): Promise<Cause[]> {
  if (inCluster.terminating.length === 0) return [];
  return (await Promise.all((await inCluster.reads.apiServices()).map((entry) => causeIn(entry, inCluster)))).flat();
}
