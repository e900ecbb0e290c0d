import { DescribeFargateProfileCommand, DescribeNodegroupCommand, EKSClient } from '@aws-sdk/client-eks';
import { CLUSTER_TYPES, describeCluster } from '../aws/eks.ts';
import { unless } from '../aws/errors.ts';
import { required } from '../aws/required.ts';
import type { Tags } from '../core/tags.ts';
import type { Inspection, Row } from './row.ts';

export const NODE_GROUP = 'AWS::EKS::Nodegroup';
export const FARGATE_PROFILE = 'AWS::EKS::FargateProfile';

/** `cluster/name`, `cluster|name`, or an ARN that goes on in that way. */
export const MEMBER_ID = /^(?:arn:.*:(?:nodegroup|fargateprofile)\/)?([-\w]+)[|/]([-\w]+)/;

const inspectionOf = (
  arn: string | undefined,
  { tags = {}, createdAt }: { tags?: Tags; createdAt?: Date },
): Inspection => ({
  arn: required(arn, 'an ARN'),
  tags,
  protection: null,
  age: createdAt ? { createdAt } : 'untold',
  data: null,
  dependents: [],
});

export const EKS_ROWS: Row[] = [
  {
    types: CLUSTER_TYPES,
    noun: 'EKS cluster',
    reads: ['eks:DescribeCluster'],
    async inspect(aws, { id }) {
      const cluster = await describeCluster(aws, id);
      if (!cluster) return 'not-found';
      return {
        ...inspectionOf(cluster.arn, cluster),
        protection: cluster.deletionProtection ? 'It has deletion protection.' : null,
      };
    },
    idPattern: /^[0-9A-Za-z][-\w]{0,99}$/,
    unprotect: { command: (name) => ['eks', 'update-cluster-config', '--name', name, '--no-deletion-protection'] },
  },
  {
    types: [NODE_GROUP],
    noun: 'node group',
    idPattern: MEMBER_ID,
    reads: ['eks:DescribeNodegroup'],
    async inspect(aws, { id }) {
      const [, clusterName, nodegroupName] = MEMBER_ID.exec(id) ?? [];
      const call = aws.client(EKSClient).send(new DescribeNodegroupCommand({ clusterName, nodegroupName }));
      const answer = await unless('ResourceNotFoundException', call);
      const group = answer && required(answer.nodegroup, 'the node group');
      return group ? inspectionOf(group.nodegroupArn, group) : 'not-found';
    },
  },
  {
    types: [FARGATE_PROFILE],
    noun: 'Fargate profile',
    idPattern: MEMBER_ID,
    reads: ['eks:DescribeFargateProfile'],
    async inspect(aws, { id }) {
      const [, clusterName, fargateProfileName] = MEMBER_ID.exec(id) ?? [];
      const call = aws.client(EKSClient).send(new DescribeFargateProfileCommand({ clusterName, fargateProfileName }));
      const answer = await unless('ResourceNotFoundException', call);
      const profile = answer && required(answer.fargateProfile, 'the Fargate profile');
      return profile ? inspectionOf(profile.fargateProfileArn, profile) : 'not-found';
    },
  },
];
