import {
  type GetResourcesInput,
  paginateGetResources,
  ResourceGroupsTaggingAPIClient,
} from '@aws-sdk/client-resource-groups-tagging-api';
import DataLoader from 'dataloader';
import { ownedTag } from '../core/cluster.ts';
import type { Tags } from '../core/tags.ts';
import { type Aws, collect, inRegion, once } from './aws.ts';
import { unless } from './errors.ts';
import { tagsOf } from './tags.ts';

const TYPES = [
  'elasticloadbalancing:loadbalancer',
  'elasticloadbalancing:targetgroup',
  'ec2:security-group',
  'ec2:instance',
];

/**
 * The ARNs of what is tagged as a cluster's. Load balancers cannot be listed by VPC or tag, so this keeps the cost of a
 * diagnosis apart from the size of the account. The index lags, so each hit is then read from its own service.
 */
export const taggedFor = once(async (aws, cluster: string): Promise<string[]> => {
  const client = aws.client(ResourceGroupsTaggingAPIClient);
  const marks = [
    { Key: ownedTag(cluster), Values: ['owned'] },
    { Key: 'elbv2.k8s.aws/cluster', Values: [cluster] },
    { Key: 'eks:eks-cluster-name', Values: [cluster] },
    { Key: 'KubernetesCluster', Values: [cluster] },
  ];
  const hits = await Promise.all(
    marks.map((mark) =>
      collect(paginateGetResources({ client }, { TagFilters: [mark], ResourceTypeFilters: TYPES }), (page) =>
        page.ResourceTagMappingList?.flatMap(({ ResourceARN }) => ResourceARN ?? []),
      ),
    ),
  );
  return [...new Set(hits.flat())];
});

export interface Tagged {
  arn: string;
  tags: Tags;
}

const search = (aws: Aws, input: GetResourcesInput): Promise<Tagged[]> =>
  collect(paginateGetResources({ client: aws.client(ResourceGroupsTaggingAPIClient) }, input), (page) =>
    page.ResourceTagMappingList?.map(({ ResourceARN = '', Tags }) => ({ arn: ResourceARN, tags: tagsOf(Tags) })),
  );

/** Everything in the region that has a tag with exactly this key. */
export const taggedWith = once((aws, Key: string) => search(aws, { TagFilters: [{ Key }] }));

const MAX_ARNS = 100;

/** The index refuses a whole batch for one ARN of a kind that it does not know, and so has no tags for. */
async function searchByArns(aws: Aws, arns: string[]): Promise<Tagged[]> {
  const found = await unless('InvalidParameterException', search(aws, { ResourceARNList: arns }));
  if (found || arns.length === 1) return found ?? [];
  const half = Math.ceil(arns.length / 2);
  return [...(await searchByArns(aws, arns.slice(0, half))), ...(await searchByArns(aws, arns.slice(half)))];
}

const loaderFor = once((aws, region: string) => {
  const load = async (arns: readonly string[]): Promise<Tags[]> => {
    const found = await inRegion(aws, region, (index) => searchByArns(index, [...arns]));
    return arns.map((arn) => found.find((entry) => entry.arn === arn)?.tags ?? {});
  };
  return Promise.resolve(new DataLoader(load, { maxBatchSize: MAX_ARNS }));
});

/** The tags that a region's index has for an ARN. Those asked for at the same time share a call. */
export const indexedTags = async (aws: Aws, arn: string, region = aws.region): Promise<Tags> =>
  (await loaderFor(aws, region)).load(arn);
