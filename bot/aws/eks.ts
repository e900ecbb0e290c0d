import { DescribeClusterCommand, EKSClient } from '@aws-sdk/client-eks';
import { once } from './aws.ts';
import { unless } from './errors.ts';
import { required } from './required.ts';

/** `aws-eks-v2` and eksctl use CloudFormation's own types; `aws-eks` uses custom resources. */
export const CLUSTER_TYPES = ['AWS::EKS::Cluster', 'Custom::AWSCDK-EKS-Cluster'];
export const FARGATE_PROFILE_TYPES = ['AWS::EKS::FargateProfile', 'Custom::AWSCDK-EKS-FargateProfile'];

const CLUSTER_NAME = /^[0-9A-Za-z][-\w]{0,99}$/;

/** Names come from tags, so one that EKS could not have is simply no cluster of its. */
export const describeCluster = once(async (aws, name: string) => {
  if (!CLUSTER_NAME.test(name)) return undefined;
  const call = aws.client(EKSClient).send(new DescribeClusterCommand({ name }));
  const answer = await unless('ResourceNotFoundException', call);
  return answer && required(answer.cluster, 'the cluster');
});
