// Polls what a diagnosis is waiting for. A poll allows no step: it only tells when to diagnose again.
import type { Aws } from '../aws/aws.ts';
import { CLUSTER_TYPES, describeCluster } from '../aws/eks.ts';
import { byIds, interfacesBy } from '../aws/network.ts';
import { describeStack, eventsOf } from '../aws/stacks.ts';
import type { DiagnosisContext } from '../blockers/context.ts';
import type { Blocker } from '../core/blocker.ts';
import type { Resource } from '../core/diagnosis.ts';
import { FARGATE_PROFILE, NODE_GROUP } from '../resources/eks.ts';
import { inspect } from '../resources/index.ts';
import { contentsOf, interfacesHolding, networkSigns, type VpcContents, vpcsAround } from './network-signs.ts';

/** Says whether something has changed since the diagnosis. */
type Probe = (aws: Aws) => Promise<boolean>;

export interface Poll {
  /** `deleting` has the ARNs of all stacks that are being deleted, where several polls share that reading. */
  hasChanged: (aws: Aws, deleting?: Set<string>) => Promise<boolean>;
  /** False if something is waited for that the poll cannot see. */
  seesAll: boolean;
}

/** One page. */
const EVENTS_POLLED = 100;

/** The diagnosis has read it too, so its side of the comparison costs no call. */
const differs =
  ({ aws: earlier }: DiagnosisContext, read: (aws: Aws) => Promise<unknown>): Probe =>
  async (aws) =>
    (await read(aws)) !== (await read(earlier));

const statusProbe =
  (stackId: string, status?: string): Poll['hasChanged'] =>
  async (aws, deleting) =>
    deleting && status === 'DELETE_IN_PROGRESS'
      ? !deleting.has(stackId)
      : (await describeStack(aws, stackId))?.StackStatus !== status;

/** The root, and a nested stack that is being deleted on its own. */
function stackProbes({ tree }: DiagnosisContext): Poll['hasChanged'][] {
  const isDeleting = (id?: string): boolean =>
    tree?.stacks.find(({ StackId }) => StackId === id)?.StackStatus === 'DELETE_IN_PROGRESS';
  return (tree?.stacks ?? [])
    .filter((stack) => stack === tree?.root || (isDeleting(stack.StackId) && !isDeleting(stack.ParentId)))
    .map(({ StackId, StackStatus }) => statusProbe(StackId, StackStatus));
}

/** Whether CloudFormation has finished with one of these resources of a stack. */
async function hasSettled(aws: Aws, stackId: string, resources: Resource[]): Promise<boolean> {
  const unseen = new Map(resources.map(({ stack }) => [stack?.logicalId, stack?.status]));
  let seen = 0;
  for await (const { LogicalResourceId, ResourceStatus } of eventsOf(aws, stackId)) {
    const isNews = ResourceStatus !== unseen.get(LogicalResourceId) && ResourceStatus !== 'DELETE_IN_PROGRESS';
    if (unseen.delete(LogicalResourceId) && isNews) return true;
    if (unseen.size === 0 || ++seen === EVENTS_POLLED) break;
  }
  return false;
}

/** The stack's clusters, and its resources that a blocker comes after. */
function resourceProbes({ toDelete }: DiagnosisContext, blockers: Blocker[]): Probe[] {
  const awaited = new Set(blockers.flatMap(({ after = [] }) => after));
  const resources = toDelete.filter(
    ({ id, type, stack }) => CLUSTER_TYPES.includes(type) || awaited.has(id) || awaited.has(stack?.logicalId ?? ''),
  );
  return [...new Set(resources.flatMap(({ stack }) => stack?.id ?? []))].map((stackId) => {
    const own = resources.filter(({ stack }) => stack?.id === stackId);
    return (aws) => hasSettled(aws, stackId, own);
  });
}

/** Whether an awaited interface has been released, or something new has come to hold the networking. */
export function networkProbe(context: DiagnosisContext, waits: Blocker[]): Probe {
  const { aws: earlier, tree } = context;
  const abandoned = (tree?.members ?? []).filter(({ disposition }) => disposition === 'abandoned');
  const toDelete = [...context.toDelete, ...abandoned.map(({ resource }) => resource)];
  const awaited = new Set(waits.flatMap(({ covers = [] }) => covers));
  return async (aws) => {
    const awaitedIn = (await byIds(earlier, interfacesBy, [...awaited])).map(({ VpcId }) => VpcId);
    const vpcIds = [...new Set([...(await vpcsAround(earlier, toDelete)), ...awaitedIn])];
    // The diagnosis listed each VPC by itself.
    const listed = await Promise.all(vpcIds.map((vpcId) => contentsOf(earlier, [vpcId])));
    const before = { interfaces: listed.flatMap((one) => one.interfaces), groups: listed.flatMap((one) => one.groups) };
    const now = await contentsOf(aws, vpcIds);
    const stateOfAwaited = ({ interfaces }: VpcContents): string =>
      interfaces
        .flatMap(({ NetworkInterfaceId: id, Status }) => (awaited.has(id) ? `${id} ${Status}` : []))
        .sort()
        .join();
    // A workload that arrives ends approvals, even if it has left again by the next step.
    const inTheWay = async (reading: Aws, contents: VpcContents): Promise<string[]> => [
      ...(await networkSigns(reading, contents, toDelete)),
      ...interfacesHolding(contents, toDelete).map(({ NetworkInterfaceId }) => `has ${NetworkInterfaceId}`),
    ];
    const known = new Set(await inTheWay(earlier, before));
    return stateOfAwaited(now) !== stateOfAwaited(before) || (await inTheWay(aws, now)).some((id) => !known.has(id));
  };
}

const clusterProbe = (context: DiagnosisContext, name: string): Probe =>
  differs(context, async (aws) => (await describeCluster(aws, name))?.status);

/** For a blocker that one call to its own service tells about. */
function ownProbe(context: DiagnosisContext, { id, kind }: Blocker): Probe | undefined {
  if (kind === 'export-in-use') return differs(context, async (aws) => (await describeStack(aws, id))?.StackStatus);
  const [, sort = '', name = ''] = /^arn:.*:eks:.*:(\w+)\/(.*)/.exec(id) ?? [];
  if (sort === 'cluster') return clusterProbe(context, name);
  const type = { nodegroup: NODE_GROUP, fargateprofile: FARGATE_PROFILE }[sort];
  return type === undefined
    ? undefined
    : async (aws) => (await inspect(aws, { type, id }, context.place)) === 'not-found';
}

export function pollFor(context: DiagnosisContext, blockers: Blocker[], hasRetried: boolean): Poll {
  const { subject } = context;
  const isDeleting = subject.phase === 'deleting' || hasRetried;
  const waits = blockers.filter(({ tier, follows, step }) => tier === 'wait' && !follows && !step?.retry);
  const isSeen = ({ covers, step, reportOnly, cluster, waitEndsAt }: Blocker): boolean =>
    waitEndsAt !== undefined ||
    (isDeleting && (reportOnly === true || cluster?.standing === 'doomed')) ||
    (covers !== undefined && !step);
  const [first, ...others] = waits.filter((blocker) => !isSeen(blocker));
  const own = first && ownProbe(context, first);
  const probes: Poll['hasChanged'][] = [
    ...(hasRetried ? [statusProbe(subject.id, 'DELETE_IN_PROGRESS')] : stackProbes(context)),
    ...(isDeleting ? resourceProbes(context, blockers) : []),
    ...(subject.type === 'cluster' ? [clusterProbe(context, subject.name)] : []),
    networkProbe(context, waits),
    ...(own ? [own] : []),
  ];
  return {
    hasChanged: async (aws, deleting) =>
      (await Promise.all(probes.map((probe) => probe(aws, deleting)))).includes(true),
    seesAll: !first || (own !== undefined && others.length === 0),
  };
}
