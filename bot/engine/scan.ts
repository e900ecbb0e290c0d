import { DescribeRegionsCommand, EC2Client } from '@aws-sdk/client-ec2';
import { paginateGetResources, ResourceGroupsTaggingAPIClient } from '@aws-sdk/client-resource-groups-tagging-api';
import pMap from 'p-map';
import { type Aws, collect } from '../aws/aws.ts';
import { describeCluster } from '../aws/eks.ts';
import { describeFailure, haveCredentialsExpired } from '../aws/errors.ts';
import { tagsOf } from '../aws/tags.ts';
import { claimsIn } from '../core/cluster.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { emptyMemory } from '../core/memory.ts';
import { isOnCourse } from '../core/progress.ts';
import type { Target } from '../core/target.ts';
import { HANG_AFTER } from '../core/time.ts';
import { diagnose } from './diagnose.ts';
import { stuckAndHaltedStacks, type StuckStack } from './stuck-stacks.ts';

const LEFTOVER_TYPES = [
  'ec2:instance',
  'ec2:network-interface',
  'ec2:security-group',
  'ec2:volume',
  'elasticloadbalancing:loadbalancer',
  'elasticloadbalancing:targetgroup',
];
const DIAGNOSES_AT_ONCE = 3;

export interface RegionScan {
  region: string;
  /** `since` is absent for a stack that was found only through its cluster. */
  stacks: { diagnosis: Diagnosis; since?: number }[];
  /** Stacks in any other state that they cannot leave by themselves. */
  halted: StuckStack[];
  /** Clusters that tags name and EKS does not know. One may be alive outside EKS. */
  clusters: Diagnosis[];
  errors: string[];
}

export async function enabledRegions(aws: Aws): Promise<string[]> {
  const { Regions = [] } = await aws.client(EC2Client).send(new DescribeRegionsCommand({}));
  return Regions.flatMap(({ RegionName }) => RegionName ?? []).sort();
}

async function missingClusters(aws: Aws): Promise<Target[]> {
  const pages = paginateGetResources(
    { client: aws.client(ResourceGroupsTaggingAPIClient) },
    { ResourceTypeFilters: LEFTOVER_TYPES },
  );
  const claims = await collect(pages, (page) =>
    page.ResourceTagMappingList?.flatMap(({ Tags }) => claimsIn(tagsOf(Tags)).owners),
  );
  const missing = [...new Set(claims)]
    .sort()
    .map(async (id) => ((await describeCluster(aws, id)) ? [] : [{ type: 'cluster' as const, id }]));
  return (await Promise.all(missing)).flat();
}

/** Only reads. Whatever cannot be read is reported, and the rest goes on. */
export async function scanRegion(aws: Aws, now: () => number): Promise<RegionScan> {
  const errors = new Set<string>();
  const noting = (prefix: string) => (error: unknown) => {
    if (haveCredentialsExpired(error)) throw error;
    errors.add(prefix + describeFailure(error));
    return [];
  };
  const [{ stuck, halted }, clusters] = await Promise.all([
    stuckAndHaltedStacks(aws, now()).catch((error: unknown) => ({ stuck: noting('')(error), halted: [] })),
    missingClusters(aws).catch(noting('')),
  ]);
  const look = (target: Target): Promise<Diagnosis[]> =>
    diagnose(aws, target, { actor: { type: 'user' }, memory: emptyMemory(), now: now() }).then(
      ({ diagnosis }) => [diagnosis],
      noting(`${target.id}: `),
    );
  const targets = [...stuck.map(({ id }) => ({ type: 'stack' as const, id })), ...clusters];
  const isOnlySlow = (diagnosis: Diagnosis): boolean =>
    isOnCourse(diagnosis, now(), HANG_AFTER) && diagnosis.blockers.every(({ tier }) => tier === 'wait');
  const diagnoses = (await pMap(targets, look, { concurrency: DIAGNOSES_AT_ONCE }))
    .flat()
    .filter((diagnosis) => diagnosis.subject.type !== 'stack' || !isOnlySlow(diagnosis));
  return {
    region: aws.region,
    // A stuck stack's cluster leads to that stack again.
    stacks: [
      ...new Map(
        diagnoses.filter(({ subject }) => subject.type === 'stack').map((one) => [one.subject.id, one]),
      ).values(),
    ].map((diagnosis) => ({ diagnosis, since: stuck.find(({ id }) => id === diagnosis.subject.id)?.since })),
    halted,
    clusters: diagnoses.filter(({ subject, blockers }) => subject.type === 'cluster' && blockers.length > 0),
    errors: [...errors],
  };
}
