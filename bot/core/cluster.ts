import type { Tags } from './tags.ts';

/** A cluster that belonged to the stack, that the bot saw deleted, or whose ARN a person named. */
export interface ClusterRecord {
  name: string;
  /** Where it may have been. Absent when that cannot be told. */
  vpcIds?: string[];
  /** Why that could not be told before any step. Clearing up removes traces, so a later answer would be no truer. */
  whyUnplaced?: string;
  /** Things in another VPC claim its name too, so a volume, which is in none, may be either cluster's. */
  hasNamesake?: boolean;
  createdAt?: number;
  deletedAt?: number;
  /** When the bot saw its DeleteCluster call succeed. */
  deleteSeenAt?: number;
}

/** Finds a cluster that is not the incident's own, but that the bot saw deleted or that a person has named. */
export type ClusterLookup = (name: string) => Promise<ClusterRecord | undefined>;

/** What EKS says about a name today. */
export interface ExistingCluster {
  vpcId?: string;
  /** `stack`: a doomed stack has yet to delete it. `underway`: it is known, and being deleted by other means. */
  deletion?: 'stack' | 'underway';
}

/** Where and when a thing was made, and its name. */
export interface Origin {
  name?: string;
  vpcId?: string;
  createdAt?: number;
}

/** From the most permissive to the strictest. */
const STANDINGS = ['gone', 'unknown', 'doomed', 'deleting', 'live'] as const;
export type Standing = (typeof STANDINGS)[number];

export interface ClusterTie {
  name: string;
  standing: Standing;
  /** The thing bears the marks of a controller or of EKS. People put the `owned` tag on their own things too. */
  marked: boolean;
}

const CLUSTER_TAG_PREFIX = 'kubernetes.io/cluster/';

/** Tags whose value is the name of the cluster that made the thing. */
const CLUSTER_NAME_TAGS = [
  'KubernetesCluster',
  'elbv2.k8s.aws/cluster',
  'aws:eks:cluster-name',
  'eks:eks-cluster-name',
  'cluster.k8s.amazonaws.com/name',
  'ebs.csi.aws.com/cluster-name',
];

/** Tag keys that only a Kubernetes controller, Karpenter, the VPC CNI or EKS sets. */
const CONTROLLER_TAG =
  /^(kubernetes\.io\/service-name|elbv2\.k8s\.aws\/cluster|aws:eks:cluster-name|(cluster|node)\.k8s\.amazonaws\.com\/.+|karpenter\.sh\/(nodepool|provisioner-name)|(service|ingress|gateway)\.eks\.amazonaws\.com\/.+|ebs\.csi\.aws\.com\/.+)$/;

/** The cloud provider gives a load balancer's security group only the `owned` tag, and this name. */
const CONTROLLER_NAME = /^k8s-elb-a[0-9a-f]{31}$/;

export const hasControllerMarks = (tags: Tags, name = ''): boolean =>
  CONTROLLER_NAME.test(name) || Object.keys(tags).some((key) => CONTROLLER_TAG.test(key));

export const ownedTag = (cluster: string): string => CLUSTER_TAG_PREFIX + cluster;

/** The clusters that the tags name as owners, and those that only share the thing. */
export function claimsIn(tags: Tags): { owners: string[]; sharers: string[] } {
  const marked = Object.entries(tags)
    .filter(([key]) => key.startsWith(CLUSTER_TAG_PREFIX))
    .map(([key, value]) => ({ name: key.slice(CLUSTER_TAG_PREFIX.length), owned: value === 'owned' }));
  const sharers = marked.filter(({ owned }) => !owned).map(({ name }) => name);
  const named = [
    ...marked.filter(({ owned }) => owned).map(({ name }) => name),
    ...CLUSTER_NAME_TAGS.flatMap((key) => tags[key] || []),
  ];
  return { owners: [...new Set(named)].filter((name) => !sharers.includes(name)), sharers };
}

/** Decides what a tag's claim is worth, given where and when the tagged thing was made. */
export function standingOf(thing: Origin, record?: ClusterRecord, existing?: ExistingCluster): Standing {
  if (existing) {
    if (thing.vpcId && existing.vpcId && thing.vpcId !== existing.vpcId) return 'unknown';
    if (existing.deletion) return existing.deletion === 'stack' ? 'doomed' : 'deleting';
    return 'live';
  }
  if (!record) return 'unknown';
  const elsewhere =
    thing.vpcId === undefined
      ? record.hasNamesake === true && thing.createdAt !== undefined
      : record.vpcIds?.includes(thing.vpcId) === false;
  const outsideLifetime =
    thing.createdAt !== undefined &&
    (thing.createdAt < (record.createdAt ?? -Infinity) || thing.createdAt > (record.deletedAt ?? Infinity));
  return elsewhere || outsideLifetime ? 'unknown' : 'gone';
}

export const strictestTie = (ties: ClusterTie[]): ClusterTie | undefined =>
  ties.toSorted((a, b) => STANDINGS.indexOf(b.standing) - STANDINGS.indexOf(a.standing))[0];

/** The cluster for which EKS made the security group with this name. */
export const clusterOfGroup = (groupName = ''): string | undefined => /^eks-cluster-sg-(.+)-\d+$/.exec(groupName)?.[1];
