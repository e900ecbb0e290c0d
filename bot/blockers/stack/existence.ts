import { DescribeRepositoriesCommand, ECRClient } from '@aws-sdk/client-ecr';
import { DescribeFileSystemsCommand, EFSClient } from '@aws-sdk/client-efs';
import * as iam from '@aws-sdk/client-iam';
import { GetFunctionConfigurationCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { DescribeDBInstancesCommand, RDSClient } from '@aws-sdk/client-rds';
import { GetHostedZoneCommand, Route53Client } from '@aws-sdk/client-route-53';
import { GetBucketVersioningCommand, S3Client } from '@aws-sdk/client-s3';
import { type Aws, once } from '../../aws/aws.ts';
import { readLoadBalancer, readTargetGroup } from '../../aws/load-balancers.ts';
import { fargateProfilesOf, nodegroupsOf } from '../../aws/cluster-members.ts';
import { CLUSTER_TYPES, describeCluster, FARGATE_PROFILE_TYPES } from '../../aws/eks.ts';
import { unless } from '../../aws/errors.ts';
import { instancesBy, interfacesBy, rulesBy, volumesBy } from '../../aws/network.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { profileOf } from '../eks/cluster-member.ts';
import { iamOf, unlessGone } from '../iam/entities.ts';
import { canLocate, locate } from '../network/locate.ts';
import type { DiagnosisContext } from '../context.ts';

/** Resolves to nothing exactly when the service says that the thing does not exist. */
type Probe = (aws: Aws, id: string) => Promise<unknown>;

export const readRole = once((aws, RoleName: string) =>
  unlessGone(iamOf(aws).send(new iam.GetRoleCommand({ RoleName }))),
);

const readRule: Probe = async (aws, id) =>
  id.startsWith('sgr-') ? (await rulesBy(aws, 'security-group-rule-id', id))[0] : 'cannot be told';

const PROBES: Record<string, Probe> = {
  ...Object.fromEntries(CLUSTER_TYPES.map((type) => [type, describeCluster])),
  'AWS::EC2::Instance': async (aws, id) => (await instancesBy(aws, 'instance-id', id))[0],
  'AWS::EC2::NetworkInterface': async (aws, id) => (await interfacesBy(aws, 'network-interface-id', id))[0],
  'AWS::EC2::SecurityGroupEgress': readRule,
  'AWS::EC2::SecurityGroupIngress': readRule,
  'AWS::EC2::Volume': async (aws, id) => (await volumesBy(aws, 'volume-id', id))[0],
  'AWS::ECR::Repository': (aws, id) =>
    unless(
      'RepositoryNotFoundException',
      aws.client(ECRClient).send(new DescribeRepositoriesCommand({ repositoryNames: [id] })),
    ),
  'AWS::EFS::FileSystem': (aws, FileSystemId) =>
    unless('FileSystemNotFound', aws.client(EFSClient).send(new DescribeFileSystemsCommand({ FileSystemId }))),
  'AWS::EKS::Nodegroup': async (aws, id) => {
    const [, cluster, name] = /^(?:arn:.*:nodegroup\/)?([-\w]+)\/([-\w]+)/.exec(id) ?? [];
    return cluster ? (await nodegroupsOf(aws, cluster)).find((group) => group.name === name) : 'cannot be told';
  },
  'AWS::ElasticLoadBalancingV2::LoadBalancer': readLoadBalancer,
  'AWS::ElasticLoadBalancingV2::TargetGroup': readTargetGroup,
  'AWS::IAM::Group': (aws, GroupName) => unlessGone(iamOf(aws).send(new iam.GetGroupCommand({ GroupName }))),
  'AWS::IAM::InstanceProfile': (aws, InstanceProfileName) =>
    unlessGone(iamOf(aws).send(new iam.GetInstanceProfileCommand({ InstanceProfileName }))),
  'AWS::IAM::ManagedPolicy': (aws, PolicyArn) => unlessGone(iamOf(aws).send(new iam.GetPolicyCommand({ PolicyArn }))),
  'AWS::IAM::Role': readRole,
  'AWS::IAM::User': (aws, UserName) => unlessGone(iamOf(aws).send(new iam.GetUserCommand({ UserName }))),
  'AWS::Lambda::Function': (aws, FunctionName) =>
    unless(
      'ResourceNotFoundException',
      aws.client(LambdaClient).send(new GetFunctionConfigurationCommand({ FunctionName })),
    ),
  'AWS::RDS::DBInstance': (aws, DBInstanceIdentifier) =>
    unless(
      'DBInstanceNotFoundFault',
      aws.client(RDSClient).send(new DescribeDBInstancesCommand({ DBInstanceIdentifier })),
    ),
  'AWS::Route53::HostedZone': (aws, Id) =>
    unless('NoSuchHostedZone', aws.client(Route53Client).send(new GetHostedZoneCommand({ Id }))),
  'AWS::S3::Bucket': (aws, Bucket) =>
    unless('NoSuchBucket', aws.client(S3Client).send(new GetBucketVersioningCommand({ Bucket }))),
};

export const EXISTENCE_READS = [
  'ec2:DescribeVolumes',
  'ecr:DescribeRepositories',
  'elasticfilesystem:DescribeFileSystems',
  'iam:GetGroup',
  'iam:GetInstanceProfile',
  'iam:GetPolicy',
  'iam:GetRole',
  'iam:GetUser',
  'lambda:GetFunctionConfiguration',
  'rds:DescribeDBInstances',
  'route53:GetHostedZone',
  's3:GetBucketVersioning',
];

/** Whether a stack's resource exists, by its own service's word. Nothing if Unstuck has no way to ask. */
export async function exists(resource: Resource, context: DiagnosisContext): Promise<boolean | undefined> {
  const physicalId = context.memberFor(resource)?.physicalId ?? resource.id;
  // A group that is known only by its name cannot be ruled out by its id.
  if (!physicalId || (resource.type === 'AWS::EC2::SecurityGroup' && !physicalId.startsWith('sg-'))) return undefined;
  if (canLocate(resource.type)) return (await locate(resource, context)) !== undefined;
  if (FARGATE_PROFILE_TYPES.includes(resource.type)) {
    const profile = await profileOf(resource, context);
    return profile && (await fargateProfilesOf(context.aws, profile.cluster)).some(({ name }) => name === profile.name);
  }
  const probe = PROBES[resource.type];
  return probe && (await probe(context.aws, physicalId)) !== undefined;
}
