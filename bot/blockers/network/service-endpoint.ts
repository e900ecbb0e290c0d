// Some services put a VPC endpoint in front of what they run. It is a workload, and goes when that is deleted.
import type { VpcEndpoint } from '@aws-sdk/client-ec2';
import type { Aws } from '../../aws/aws.ts';
import { tagsOf } from '../../aws/tags.ts';
import { listOf } from '../../core/words.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, withoutStep } from '../kind.ts';
import { serverlessCachesIn } from '../owners/cache.ts';
import { withEvidence } from '../owners/owner.ts';
import { inOtherStacks, ownCandidates, perhapsOwn } from '../owners/perhaps-own.ts';
import { withFailedLookup } from '../unknown.ts';

interface Maker {
  service: string;
  noun: string;
  /** The CloudFormation types that make such endpoints. */
  types: string[];
  /** The key of a tag that the service's own IAM policy makes it set. Not all of these endpoints are requester-managed. */
  tag?: string;
  /** It counts only for a requester-managed endpoint: anybody can make one to the same service. */
  serviceName?: RegExp;
  /** The key of a tag whose value is the ARN of what stands behind the endpoint. */
  arnTag?: string;
  /** Asks the service what it runs in these subnets. */
  listIn?: (aws: Aws, subnetIds: string[]) => Promise<string[]>;
  /** The types that make such an endpoint to something that is not the stack's. */
  connectionTypes?: string[];
}

const MAKERS: Maker[] = [
  {
    service: 'ElastiCache',
    noun: 'a serverless cache',
    tag: 'AmazonElastiCacheManaged',
    serviceName: /\.elasticache\.serverless\./,
    types: ['AWS::ElastiCache::ServerlessCache'],
    listIn: serverlessCachesIn,
  },
  { service: 'Transfer Family', noun: 'a server', serviceName: /\.transfer\./, types: ['AWS::Transfer::Server'] },
  {
    service: 'MSK',
    noun: 'a cluster',
    tag: 'AWSMSKManaged',
    arnTag: 'ClusterArn',
    types: ['AWS::MSK::ServerlessCluster'],
    connectionTypes: ['AWS::MSK::VpcConnection'],
  },
  {
    service: 'Network Firewall',
    noun: 'a firewall',
    tag: 'AWSNetworkFirewallManaged',
    arnTag: 'Firewall',
    types: ['AWS::NetworkFirewall::Firewall'],
    connectionTypes: ['AWS::NetworkFirewall::VpcEndpointAssociation'],
  },
  { service: 'MWAA', noun: 'an Airflow environment', tag: 'AmazonMWAAManaged', types: ['AWS::MWAA::Environment'] },
  { service: 'Amazon MQ', noun: 'a message broker', tag: 'AMQManaged', types: ['AWS::AmazonMQ::Broker'] },
  { service: 'OpenSearch Ingestion', noun: 'a pipeline', tag: 'OSISManaged', types: ['AWS::OSIS::Pipeline'] },
  {
    service: 'OpenSearch',
    noun: 'a domain or collection',
    tag: 'OpenSearchManaged',
    serviceName: /\.aoss\./,
    types: ['AWS::OpenSearchServerless::VpcEndpoint'],
  },
];

const UNNAMED: Maker = {
  service: 'Another AWS service',
  noun: 'one of its resources',
  types: [
    ...MAKERS.flatMap(({ types }) => types),
    'AWS::RDS::DBProxy',
    'AWS::RDS::DBProxyEndpoint',
    'AWS::Redshift::EndpointAccess',
    'AWS::RedshiftServerless::Workgroup',
  ],
};

function makerOf({ Tags, RequesterManaged, ServiceName = '' }: VpcEndpoint): Maker | undefined {
  const tagged = MAKERS.find(({ tag }) => tag && tag in tagsOf(Tags));
  if (tagged || !RequesterManaged) return tagged;
  return MAKERS.find(({ serviceName }) => serviceName?.test(ServiceName)) ?? UNNAMED;
}

/** The ids of what may stand behind the endpoint. Nothing if neither its tags nor its service can tell. */
async function ownerIds(endpoint: VpcEndpoint, maker: Maker, aws: Aws): Promise<string[] | undefined> {
  const arn = maker.arnTag && tagsOf(endpoint.Tags)[maker.arnTag];
  if (arn) return [arn];
  return endpoint.SubnetIds?.length ? maker.listIn?.(aws, endpoint.SubnetIds) : undefined;
}

async function judge(
  endpoint: VpcEndpoint,
  maker: Maker,
  found: Finding,
  context: DiagnosisContext,
): Promise<Finding[]> {
  const { VpcId = '', SubnetIds = [], Groups = [] } = endpoint;
  const held = [VpcId, ...SubnetIds, ...Groups.flatMap(({ GroupId }) => GroupId ?? [])];
  const { pending, deleted } = ownCandidates(context, maker.types);
  const ids = await ownerIds(endpoint, maker, context.aws);
  const madeBy = (makerIds: string[]): Finding => {
    const { identities, perhapsMadeBy } = inOtherStacks(context, maker.types, makerIds);
    return { ...found, identities: [...(found.identities ?? [{ id: found.id }]), ...identities], perhapsMadeBy };
  };
  if (!ids || (ids.length === 0 && deleted.length === 0))
    return perhapsOwn(madeBy([]), [...pending, ...deleted], held, context);

  const own = ids.map((id) => ({ id, ...ownCandidates(context, maker.types, id) }));
  const others = own.filter((one) => one.pending.length + one.deleted.length === 0).map(({ id }) => id);
  if (others.length > 0) {
    const connections = context.pending(...(maker.connectionTypes ?? []));
    return perhapsOwn(
      withEvidence(madeBy(others), `It leads to ${others.length > 1 ? 'one of ' : ''}${listOf(others)}.`),
      connections,
      held,
      context,
    );
  }
  if (own.some((one) => one.pending.length > 0)) return [];
  return [withoutStep(found, 'wait', 'The stack has just deleted that, so the endpoint is being removed.')];
}

/** What to report of an endpoint, if a service made it. `found` describes it as any other endpoint. */
export async function asServiceEndpoint(
  endpoint: VpcEndpoint,
  found: Finding,
  context: DiagnosisContext,
): Promise<Finding[] | undefined> {
  const maker = makerOf(endpoint);
  if (!maker) return undefined;
  const { VpcId: vpcId = '', SubnetIds } = endpoint;
  const finding: Finding = {
    ...withoutStep(found, 'manual'),
    runsIn: [{ vpcId, subnetIds: SubnetIds?.length ? SubnetIds : undefined }],
    evidence: [`${maker.service} made it for ${maker.noun}, and removes it when that is deleted.`],
  };
  return judge(endpoint, maker, finding, context).catch((error: unknown) => [withFailedLookup(finding)(error)]);
}
