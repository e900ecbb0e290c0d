import * as eks from '@aws-sdk/client-eks';
import type { Tags } from '../core/tags.ts';
import { type Aws, collect, once } from './aws.ts';
import { unless } from './errors.ts';

/** A node group or a Fargate profile. */
export interface ClusterMember {
  name: string;
  arn: string;
  deleting: boolean;
  /** In milliseconds. */
  createdAt?: number;
  tags: Tags;
  remove: (aws: Aws) => Promise<unknown>;
}

const client = (aws: Aws) => aws.client(eks.EKSClient);
const unlessGone = <Result>(call: Promise<Result>) => unless('ResourceNotFoundException', call);

interface MemberApi {
  noun: string;
  list: (client: eks.EKSClient, clusterName: string) => Promise<string[]>;
  describe: (client: eks.EKSClient, clusterName: string, name: string) => Promise<Description>;
  remove: (client: eks.EKSClient, clusterName: string, name: string) => Promise<unknown>;
}

interface Description {
  arn?: string;
  status?: string;
  createdAt?: Date;
  tags?: Tags;
}

/** In order of name. Only EKS's own not-found error means that one has gone. */
const membersOf = (api: MemberApi) =>
  once(async (aws, clusterName: string): Promise<ClusterMember[]> => {
    const names = (await unlessGone(api.list(client(aws), clusterName))) ?? [];
    const members = names.toSorted().map(async (name) => {
      const found = await unlessGone(api.describe(client(aws), clusterName, name));
      if (!found) return [];
      const { arn, status, createdAt, tags = {} } = found;
      if (!arn) throw new Error(`EKS gave no description of ${api.noun} ${name}`);
      const remove = (fixer: Aws) => unlessGone(api.remove(client(fixer), clusterName, name));
      return [{ name, arn, deleting: status === 'DELETING', createdAt: createdAt?.getTime(), tags, remove }];
    });
    return (await Promise.all(members)).flat();
  });

export const nodegroupsOf = membersOf({
  noun: 'node group',
  list: (client, clusterName) =>
    collect(eks.paginateListNodegroups({ client }, { clusterName }), (page) => page.nodegroups),
  describe: async (client, clusterName, nodegroupName) => {
    const { nodegroup } = await client.send(new eks.DescribeNodegroupCommand({ clusterName, nodegroupName }));
    return { ...nodegroup, arn: nodegroup?.nodegroupArn };
  },
  remove: (client, clusterName, nodegroupName) =>
    client.send(new eks.DeleteNodegroupCommand({ clusterName, nodegroupName })),
});

export const fargateProfilesOf = membersOf({
  noun: 'Fargate profile',
  list: (client, clusterName) =>
    collect(eks.paginateListFargateProfiles({ client }, { clusterName }), (page) => page.fargateProfileNames),
  describe: async (client, clusterName, fargateProfileName) => {
    const { fargateProfile } = await client.send(
      new eks.DescribeFargateProfileCommand({ clusterName, fargateProfileName }),
    );
    return { ...fargateProfile, arn: fargateProfile?.fargateProfileArn };
  },
  remove: (client, clusterName, fargateProfileName) =>
    client.send(new eks.DeleteFargateProfileCommand({ clusterName, fargateProfileName })),
});

export const capabilitiesOf = once(async (aws, clusterName: string) => {
  const pages = eks.paginateListCapabilities({ client: client(aws) }, { clusterName });
  return (await unlessGone(collect(pages, (page) => page.capabilities))) ?? [];
});
