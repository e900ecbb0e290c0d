import type { Cluster } from '@aws-sdk/client-eks';
import { once } from '../../aws/aws.ts';
import { describeCluster } from '../../aws/eks.ts';
import { connect } from '../../aws/kubernetes/connection.ts';
import type { Metadata, Namespace } from '../../aws/kubernetes/objects.ts';
import { ClusterReads } from '../../aws/kubernetes/reads.ts';
import type { Actor, Resource } from '../../core/diagnosis.ts';
import type { DiagnosisContext } from '../context.ts';
import type { Change, Finding } from '../kind.ts';
import type { Declared } from './declared.ts';

/** A stuck custom resource's cluster, from within. */
export interface ClusterContext {
  context: DiagnosisContext;
  cluster: Cluster;
  reads: ClusterReads;
  /** What any change inside the cluster does in AWS's terms: it lets the custom resource be deleted. */
  change: Pick<Change, 'touches' | 'affects' | 'permissions'> & { impact: 'removes' };
  /** Whether the custom resource put this object there. */
  owns: (group: string, kind: string, metadata: Metadata) => boolean;
  /** The namespaces that it put there, and that are being deleted. */
  terminating: Namespace[];
}

/** What a look inside turned up: something to remove, or a sentence on something that stays. */
export type Cause = Finding | string;

const readsOf = once(async (aws, name: string, actor: Actor['type']) => {
  const cluster = await describeCluster(aws, name);
  return new ClusterReads(await connect(aws, cluster ?? { name }, actor));
});

const ownerTest =
  ({ objects, release }: Declared): ClusterContext['owns'] =>
  (group, kind, { name, namespace, annotations }) =>
    release
      ? annotations['meta.helm.sh/release-name'] === release.name &&
        annotations['meta.helm.sh/release-namespace'] === release.namespace
      : objects.some(
          (object) =>
            object.group === group &&
            object.kind === kind &&
            object.name === name &&
            (namespace === undefined || (object.namespace ?? 'default') === namespace),
        );

/** Throws a KubernetesError that says why, if the cluster cannot be reached. */
export async function openCluster(
  cluster: Cluster,
  resource: Resource,
  declared: Declared,
  context: DiagnosisContext,
): Promise<ClusterContext> {
  const reads = await readsOf(context.aws, cluster.name ?? '', context.actor.type);
  const owns = ownerTest(declared);
  const terminating = (await reads.namespaces()).filter(
    ({ metadata }) => metadata.deletionTimestamp && owns('', 'Namespace', metadata),
  );
  const change: ClusterContext['change'] = {
    impact: 'removes',
    touches: [context.refOf(resource)],
    affects: [{ type: 'AWS::EKS::Cluster', id: cluster.name ?? '', ownerHasSay: false }],
    permissions: [],
  };
  return { context, cluster, reads, change, owns, terminating };
}

/** The message of a namespace's condition, while that holds. */
export const conditionMessage = ({ status }: Namespace, type: string): string | undefined =>
  status.conditions.find((condition) => condition.type === type && condition.status === 'True')?.message;
