// A diagnosis can take minutes. Before a step on such a one, what can be read quickly is read again.
import { isDeepStrictEqual } from 'node:util';
import type { Aws } from '../aws/aws.ts';
import { describeCluster } from '../aws/eks.ts';
import { interfacesIn, isDetached } from '../aws/network.ts';
import { readTree } from '../aws/stack-tree.ts';
import { describeStack } from '../aws/stacks.ts';
import { taggedWith } from '../aws/tagged.ts';
import { tagsOf } from '../aws/tags.ts';
import type { DiagnosisContext } from '../blockers/context.ts';
import { importersOf } from '../blockers/users/export.ts';
import type { Blocker, Step } from '../core/blocker.ts';
import { serves, type Subnets } from '../core/connectivity.ts';
import type { Resource } from '../core/diagnosis.ts';
import { type CheckedResource, type Ref, valueOf } from '../core/facts.ts';
import { dataStoresIn } from '../core/retry.ts';
import { hasKeepTag, KEEP_TAG } from '../core/tags.ts';
import { MINUTE } from '../core/time.ts';
import { arnOf } from '../resources/catalog.ts';
import { inspect, rowFor } from '../resources/index.ts';
import { versionOf } from './chosen/version.ts';
import { networkProbe } from './poll.ts';
import { findStack } from './resolve.ts';
import { protectionOf } from './subjects.ts';
import { isIndexedAsKept } from './verify/tag-index.ts';

/** No step starts this long after a diagnosis ended. One that starts this long after it began is confirmed first. */
export const FRESH_FOR = 2 * MINUTE;
/** The step has a minute for its first change. The tag index covers the rest. */
const MAX_RESOURCES_READ = 20;

const anyOf = async (answers: Promise<boolean>[]): Promise<boolean> => (await Promise.all(answers)).includes(true);

/** The root, and a nested stack that an update has dropped. */
function stackDiffers({ subject, tree }: DiagnosisContext, aws: Aws): Promise<boolean> {
  const dropped = tree && tree.root.StackId !== subject.id ? [tree.root] : [];
  const stacks = [
    ...(subject.type === 'stack' ? [subject] : []),
    ...dropped.map(({ StackId, StackStatus, Tags }) => ({ id: StackId, status: StackStatus, tags: tagsOf(Tags) })),
  ];
  return anyOf(
    stacks.map(async ({ id, status, tags }) => {
      const stack = await describeStack(aws, id);
      const isNowProtected = stack?.EnableTerminationProtection === true;
      return isNowProtected || stack?.StackStatus !== status || !isDeepStrictEqual(tagsOf(stack?.Tags), tags);
    }),
  );
}

/** For a chosen stack that is still live: whether it has been protected, updated or imported from. */
async function differsFromPlan({ subject, otherChosen }: DiagnosisContext, aws: Aws): Promise<boolean> {
  const tree = await readTree(aws, await findStack(aws, subject.id));
  if (protectionOf(tree) || versionOf(tree) !== otherChosen.teardown.versions.get(subject.id)) return true;
  const importers = (await Promise.all(tree.stacks.map((stack) => importersOf(aws, stack)))).flat();
  return importers.some(({ root }) => root.StackId !== subject.id && root.StackStatus !== 'DELETE_IN_PROGRESS');
}

async function hasNewKeep(context: DiagnosisContext, aws: Aws, checked: CheckedResource[]): Promise<boolean> {
  const { aws: earlier, place } = context;
  // If the diagnosis could not read the index, it has allowed only steps that do not depend on it.
  const known = (await taggedWith(earlier, KEEP_TAG).catch(() => undefined))?.map(({ arn }) => arn);
  if (known === undefined) return false;
  if ((await taggedWith(aws, KEEP_TAG)).some(({ arn }) => !known.includes(arn))) return true;
  // The diagnosis may have read a resource before it was tagged, and the index after.
  const isKeptNow = async (ref: Ref): Promise<boolean> => {
    const isIndexed = await isIndexedAsKept({ aws }, { ...ref, arn: arnOf(ref, place) });
    // The stack's own have been checked against the index, in a way that tells a bucket from its policy.
    if (!rowFor(ref)) return isIndexed && !context.member(ref);
    const found = (isIndexed || (await isIndexedAsKept({ aws }, ref))) && (await inspect(aws, ref, place));
    return typeof found === 'object' && hasKeepTag(found.tags);
  };
  return anyOf(checked.filter(({ facts }) => valueOf(facts.protection) === null).map(({ ref }) => isKeptNow(ref)));
}

function resourceDiffers(context: DiagnosisContext, aws: Aws, step: Step): Promise<boolean> {
  const { aws: earlier, tree, place, toDelete } = context;
  const stateOf = async (reading: Aws, ref: Ref): Promise<unknown> => {
    const found = await inspect(reading, ref, place);
    return typeof found === 'string' ? found : [found.tags, found.protection, found.age];
  };
  const refs = [
    ...step.checked.map(({ ref }) => ref),
    ...(tree ? [] : toDelete),
    ...dataStoresIn(step.retry?.wouldDelete ?? []).map(({ ref }) => ref),
  ];
  return anyOf(
    refs
      .slice(0, MAX_RESOURCES_READ)
      .map(async (ref) => !isDeepStrictEqual(await stateOf(aws, ref), await stateOf(earlier, ref))),
  );
}

/** A new cluster of the same name adopts what the old one left. */
function hasNewCluster({ aws: earlier }: DiagnosisContext, aws: Aws, step: Step): Promise<boolean> {
  const names = new Set(step.checked.flatMap(({ facts }) => valueOf(facts.cluster)?.name ?? []));
  return anyOf(
    [...names].map(async (name) => {
      const [before, now] = await Promise.all([describeCluster(earlier, name), describeCluster(aws, name)]);
      return now !== undefined && Number(now.createdAt) !== Number(before?.createdAt);
    }),
  );
}

/** For a VPC that stays. In one that is meant to go, a workload holds the networking. */
function hasNewWorkload(context: DiagnosisContext, aws: Aws, served: Subnets[]): Promise<boolean> {
  const inUse = async (reading: Aws, vpcId: string): Promise<string[]> =>
    (await interfacesIn(reading, vpcId))
      .filter((eni) => !isDetached(eni) && serves(served, [{ vpcId, subnetIds: [eni.SubnetId] }]))
      .map(({ NetworkInterfaceId }) => NetworkInterfaceId);
  const vpcIds = [...new Set(served.map(({ vpcId }) => vpcId))].filter((vpcId) => !context.isDoomed(vpcId));
  return anyOf(
    vpcIds.map(async (vpcId) => {
      const known = new Set(await inUse(context.aws, vpcId));
      return (await inUse(aws, vpcId)).some((id) => !known.has(id));
    }),
  );
}

/** What a diagnosis found for one set of resources. */
export interface Diagnosed {
  context: DiagnosisContext;
  resources: Resource[];
  blockers: Blocker[];
  /** What is meant to go, and what depends on it. */
  remaining: CheckedResource[];
}

export function hasChangedSince(
  { context, resources, blockers, remaining }: Diagnosed,
  aws: Aws,
  step: Step,
): Promise<boolean> {
  const served = [...resources, ...blockers].flatMap((thing) => thing.serves ?? []);
  return anyOf([
    stackDiffers(context, aws),
    ...(context.awaitsFirstDelete ? [differsFromPlan(context, aws)] : []),
    hasNewKeep(context, aws, [...step.checked, ...remaining]),
    networkProbe(context, [])(aws),
    hasNewWorkload(context, aws, served),
    hasNewCluster(context, aws, step),
    resourceDiffers(context, aws, step),
  ]);
}
