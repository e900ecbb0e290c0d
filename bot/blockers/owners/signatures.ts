import { describedAs, ofInterfaceType, type InterfaceOwner } from './interface-owner.ts';

export interface Signature extends InterfaceOwner {
  /** The service is known to leave detached interfaces behind for good. */
  leaks?: boolean;
}

const either =
  (...claims: InterfaceOwner['claims'][]): InterfaceOwner['claims'] =>
  (eni) =>
    claims.some((claim) => claim(eni));

/** The services that Unstuck recognises by their interfaces, and does not call. */
export const SIGNATURES: Signature[] = [
  {
    service: 'VPC Lattice',
    noun: 'resource gateway',
    claims: describedAs(/^Resource Gateway Interface/),
    idPattern: /\b(rgw-\w+)/,
    types: ['AWS::VpcLattice::ResourceGateway'],
    page: () => ['vpcconsole', 'ResourceGateways:'],
  },
  {
    service: 'Glue',
    noun: 'Glue job or crawler',
    claims: describedAs(/^Attached to Glue using role/),
    // Deleting a job or a connection does not release the interfaces of its runs.
    types: [],
    leaks: true,
    page: () => ['gluestudio', '/monitoring'],
  },
  {
    service: 'SageMaker',
    noun: 'SageMaker domain',
    claims: describedAs(/ENI managed by SageMaker for Studio Domain/i),
    idPattern: /\b(d-[a-z0-9]+)/,
    types: ['AWS::SageMaker::Domain'],
    page: (id = '') => ['sagemaker', `/studio/${id}`],
  },
  {
    service: 'SageMaker',
    noun: 'SageMaker notebook',
    claims: describedAs(/in your VPC for SageMaker Notebook Instance/i),
    idPattern: /(?:notebook-instance\/|Notebook Instance (?!arn:))([-\w]+)/i,
    types: ['AWS::SageMaker::NotebookInstance'],
    page: (id = '') => ['sagemaker', `/notebook-instances/${id}`],
  },
  {
    service: 'SageMaker',
    noun: 'SageMaker job or endpoint',
    claims: describedAs(/^\[do not delete\].*SageMaker/i),
    types: ['AWS::SageMaker::Endpoint'],
    page: () => ['sagemaker', '/endpoints'],
  },
  {
    service: 'Redshift',
    noun: 'Redshift cluster',
    claims: describedAs(/^RedshiftNetworkInterface/),
    types: ['AWS::Redshift::Cluster', 'AWS::RedshiftServerless::Workgroup'],
    page: () => ['redshiftv2', '/clusters'],
  },
  {
    service: 'DMS',
    noun: 'replication instance',
    claims: describedAs(/^DMSNetworkInterface/),
    types: ['AWS::DMS::ReplicationInstance', 'AWS::DMS::ReplicationConfig'],
    page: () => ['dms/v2', 'replicationInstances'],
  },
  {
    service: 'DAX',
    noun: 'DAX cluster',
    claims: describedAs(/^DAX/),
    types: ['AWS::DAX::Cluster'],
    page: () => ['dynamodbv2', 'dax-clusters'],
  },
  {
    service: 'EMR',
    noun: 'EMR cluster',
    claims: describedAs(/^AWS ElasticMapReduce/),
    idPattern: /\b(j-[A-Z0-9]+)/,
    types: ['AWS::EMR::Cluster'],
    page: (id) => ['emr', id ? `/clusterDetails/${id}` : '/clusters'],
  },
  {
    service: 'API Gateway',
    noun: 'VPC link',
    claims: either(ofInterfaceType('api_gateway_managed'), describedAs(/^ENI managed by APIGateway/)),
    types: ['AWS::ApiGatewayV2::VpcLink'],
    page: () => ['apigateway', '/vpc-links'],
  },
  {
    service: 'Directory Service',
    noun: 'directory',
    claims: describedAs(/^AWS created network interface for directory/),
    idPattern: /\b(d-[0-9a-f]+)/,
    types: ['AWS::DirectoryService::MicrosoftAD', 'AWS::DirectoryService::SimpleAD'],
    page: (id = '') => ['directoryservicev2', `!/directories/${id}`],
  },
  {
    service: 'CloudHSM',
    noun: 'HSM',
    claims: describedAs(/^CloudHsm ENI/i),
    idPattern: /\b(hsm-\w+)/,
    types: [],
    page: () => ['cloudhsm', '/clusters'],
  },
  {
    service: 'FSx',
    noun: 'FSx file system',
    claims: describedAs(/\bFSx\b/),
    idPattern: /\b(fs-[0-9a-f]+)/,
    types: ['AWS::FSx::FileSystem'],
    page: (id) => ['fsx', id ? `file-system-details/${id}` : 'file-systems'],
  },
  {
    service: 'EC2 Instance Connect',
    noun: 'Instance Connect endpoint',
    claims: either(ofInterfaceType('ec2_instance_connect_endpoint'), describedAs(/^EC2 Instance Connect Endpoint/)),
    idPattern: /\b(eice-\w+)/,
    types: ['AWS::EC2::InstanceConnectEndpoint'],
    page: () => ['vpcconsole', 'Endpoints:'],
  },
  {
    service: 'CodeConnections',
    noun: 'connection host',
    claims: ofInterfaceType('aws_codestar_connections_managed'),
    types: [],
    page: () => ['codesuite/settings', '/hosts'],
  },
  {
    service: 'Global Accelerator',
    noun: 'accelerator',
    claims: ofInterfaceType('global_accelerator_managed'),
    types: ['AWS::GlobalAccelerator::EndpointGroup'],
    page: () => ['globalaccelerator', 'GlobalAcceleratorDashboard:'],
  },
  {
    service: 'IoT Core',
    noun: 'IoT rule destination',
    claims: ofInterfaceType('iot_rules_managed'),
    types: ['AWS::IoT::TopicRuleDestination'],
    page: () => ['iot', '/destinationhub'],
  },
  {
    service: 'QuickSight',
    noun: 'QuickSight VPC connection',
    claims: ofInterfaceType('quicksight'),
    types: ['AWS::QuickSight::VPCConnection'],
    page: () => ['quicksight', '/vpc-connections'],
  },
  {
    service: 'Elastic VMware Service',
    noun: 'EVS environment',
    claims: ofInterfaceType('evs'),
    types: ['AWS::EVS::Environment'],
    page: () => ['evs', '/environments'],
  },
];
