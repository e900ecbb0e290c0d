// How long a healthy delete can take, for the types that are slow. These are estimates from AWS's guides and public reports.
import { DAY, HOUR, MINUTE } from '../core/time.ts';

const SLOW_TYPES: [number, string[]][] = [
  // Pods and connections are drained, or a control plane is taken down.
  [
    30 * MINUTE,
    [
      'AWS::AutoScaling::AutoScalingGroup',
      'AWS::DirectoryService::MicrosoftAD',
      'AWS::DirectoryService::SimpleAD',
      'AWS::EC2::ClientVpnTargetNetworkAssociation',
      'AWS::ECS::Service',
      'AWS::EKS::Cluster',
      'AWS::EKS::FargateProfile',
      'AWS::EKS::Nodegroup',
      'AWS::NetworkFirewall::Firewall',
      'Custom::AWSCDK-EKS-Cluster',
      'Custom::AWSCDK-EKS-FargateProfile',
    ],
  ],
  // Lambda releases its network interfaces, or CloudFront takes a change to every edge.
  [
    45 * MINUTE,
    [
      'AWS::ApiGateway::DomainName',
      'AWS::CloudFront::Distribution',
      'AWS::CloudFront::VpcOrigin',
      'AWS::Cognito::UserPoolDomain',
      'AWS::Lambda::Function',
    ],
  ],
  [
    HOUR,
    [
      'AWS::AmazonMQ::Broker',
      'AWS::DMS::ReplicationInstance',
      'AWS::Elasticsearch::Domain',
      'AWS::MSK::Cluster',
      'AWS::MWAA::Environment',
      'AWS::OpenSearchService::Domain',
    ],
  ],
  // A final snapshot or backup is taken first.
  [
    2 * HOUR,
    [
      'AWS::DocDB::DBCluster',
      'AWS::DocDB::DBInstance',
      'AWS::EC2::Volume',
      'AWS::ElastiCache::CacheCluster',
      'AWS::ElastiCache::ReplicationGroup',
      'AWS::ElastiCache::ServerlessCache',
      'AWS::FSx::FileSystem',
      'AWS::MemoryDB::Cluster',
      'AWS::Neptune::DBCluster',
      'AWS::Neptune::DBInstance',
      'AWS::RDS::DBCluster',
      'AWS::RDS::DBInstance',
      'AWS::Redshift::Cluster',
      'AWS::RedshiftServerless::Namespace',
    ],
  ],
  // A nested stack is judged by its own resources.
  [DAY, ['AWS::CloudFormation::Stack']],
];

export const USUAL_DELETE_TIMES = new Map(SLOW_TYPES.flatMap(([time, types]) => types.map((type) => [type, time])));
