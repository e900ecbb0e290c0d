// What is known of every resource type, with or without a row.
import { parse } from '@aws-sdk/util-arn-parser';
import type { Place } from '../aws/place.ts';
import type { Ref } from '../core/facts.ts';
import { ARN_TEMPLATES, PROTECTION_PROPERTIES, STATEFUL_TYPES } from './catalog-data.ts';

/** The tag index refuses a whole batch for one ARN that is longer than this, or malformed. */
const MAX_ARN_LENGTH = 1011;
const ARN = /^arn:aws[-a-z]*:[-a-z0-9]+:[-a-z0-9]*:(\d{12}|aws)?:[^\s*\p{Cc}]\P{Cc}*$/u;

/** Where the specification has no template, or not the one that tags are kept under. */
const TEMPLATES: Record<string, string> = {
  ...ARN_TEMPLATES,
  'AWS::Cassandra::Table': 'cassandra:{r}:{a}:/keyspace/{0}/table/{1}',
  'AWS::DynamoDB::GlobalTable': 'dynamodb:{r}:{a}:table/{0}',
  'AWS::ECS::Service': '{0}',
  'AWS::Events::Rule': 'events:{r}:{a}:rule/{0}',
  'AWS::KMS::ReplicaKey': 'kms:{r}:{a}:key/{0}',
  'AWS::Neptune::GlobalCluster': 'rds::{a}:global-cluster:{0}',
  'AWS::Timestream::Table': 'timestream:{r}:{a}:database/{0}/table/{1}',
  'AWS::WAFv2::IPSet': 'wafv2:{r}:{a}:{2}/ipset/{0}/{1}',
  'AWS::WAFv2::RegexPatternSet': 'wafv2:{r}:{a}:{2}/regexpatternset/{0}/{1}',
  'AWS::WAFv2::RuleGroup': 'wafv2:{r}:{a}:{2}/rulegroup/{0}/{1}',
  'AWS::WAFv2::WebACL': 'wafv2:{r}:{a}:{2}/webacl/{0}/{1}',
};

/** Types whose physical ids are not written as their ARNs write them. The first match counts. */
const SPELLINGS: [RegExp, (id: string) => string[]][] = [
  [/^AWS::SQS::Queue$/, (url) => [url.slice(url.lastIndexOf('/') + 1)]],
  [/^AWS::SSM::Parameter$/, (name) => [name.replace(/^\//, '')]],
  [/^AWS::KMS::Alias$/, (name) => [name.replace(/^alias\//, '')]],
  // `bus|rule`, where the bus is a name or an ARN. A rule's ARN does not name the default bus.
  [
    /^AWS::Events::Rule$/,
    (id) => [
      id
        .replace(/^arn:.*?:event-bus\//, '')
        .replace(/^default\|/, '')
        .replace('|', '/'),
    ],
  ],
  [
    /^AWS::WAFv2::/,
    (id) =>
      id
        .replace(/\|REGIONAL$/, '|regional')
        .replace(/\|CLOUDFRONT$/, '|global')
        .split('|'),
  ],
  [/^AWS::CloudWatch::(Composite)?Alarm$/, (name) => [name]],
  [/^AWS::(RDS|DocDB|Neptune|ElastiCache|MemoryDB|Redshift|DAX)::/, (name) => [name.toLowerCase()]],
  // A name, as of a security group in a default VPC, does not tell the id.
  [/^AWS::EC2::/, (id) => (/^([a-z0-9]+-)+[0-9a-f]{8,}$/.test(id) ? [id] : [])],
  // A secret's ARN ends in six random characters.
  [/^AWS::SecretsManager::/, () => []],
];

function filledTemplate({ type, id }: Ref, place: Place): string | undefined {
  const template = Object.hasOwn(TEMPLATES, type) ? TEMPLATES[type] : undefined;
  if (!template) return undefined;
  const parts = SPELLINGS.find(([types]) => types.test(type))?.[1](id) ?? id.split('|');
  const used = [...template.matchAll(/\{(\d)\}/g)].map(([, index]) => parts[Number(index)]);
  if (/^\{\d\}$/.test(template)) return used[0];
  if (used.some((part) => !part || part.startsWith('arn:'))) return undefined;
  // The only part that an ARN may leave out of its resource's name is the account.
  if (parts.some((part) => !used.includes(part) && part !== place.account)) return undefined;
  const values: Record<string, string | undefined> = { r: place.region, a: place.account };
  const filled = template.replace(/\{(\w)\}/g, (_, key: string) => values[key] ?? parts[Number(key)] ?? '');
  return `arn:${place.partition}:${filled}`;
}

/** The resource's ARN, if its physical id tells it. */
export function arnOf(ref: Ref, place: Place): string | undefined {
  const arn = ref.id.startsWith('arn:') && !ref.id.includes('|') ? ref.id : filledTemplate(ref, place);
  return arn && arn.length <= MAX_ARN_LENGTH && ARN.test(arn) ? arn : undefined;
}

const namespaceOf = (type: string): string => type.slice(0, type.lastIndexOf('::'));

/** For a type whose ARN cannot be told: whether an ARN may be of its service. Any may, if that is not known either. */
export function mayBeOfType(arn: string, type: string): boolean {
  const services = Object.entries(TEMPLATES)
    .filter(([other, template]) => namespaceOf(other) === namespaceOf(type) && template.includes(':'))
    .map(([, template]) => template.slice(0, template.indexOf(':')));
  return services.length === 0 || services.includes(parse(arn).service);
}

/** The specification calls these stateful, but a retry that deletes them needs no approval for that. */
const NOT_DATA_STORES = ['AWS::CloudFormation::Stack', 'AWS::EMR::Cluster', 'AWS::Logs::LogGroup', 'AWS::SQS::Queue'];

/** The data stores that the specification does not call stateful, by service. */
const MORE_DATA_STORES = {
  ACMPCA: ['CertificateAuthority'],
  APS: ['Workspace'],
  Backup: ['LogicallyAirGappedBackupVault'],
  BedrockAgentCore: ['Memory'],
  Cassandra: ['Keyspace', 'Table'],
  CloudFront: ['KeyValueStore'],
  CloudHSM: ['Cluster'],
  CloudTrail: ['EventDataStore'],
  CodeArtifact: ['Domain', 'Repository'],
  CodeCommit: ['Repository'],
  DAX: ['Cluster'],
  DirectoryService: ['MicrosoftAD', 'SimpleAD'],
  DocDB: ['GlobalCluster'],
  DocDBElastic: ['Cluster', 'ClusterSnapshot'],
  DSQL: ['Cluster'],
  EC2: ['Snapshot'],
  ECR: ['PublicPremiumRepository', 'PublicRepository', 'Repository'],
  ElastiCache: ['ServerlessCache', 'ServerlessCacheSnapshot', 'Snapshot'],
  Events: ['Archive'],
  FSx: ['Backup', 'FileCache', 'Snapshot', 'Volume'],
  Glue: ['Database'],
  HealthImaging: ['Datastore'],
  HealthLake: ['FHIRDatastore'],
  IoTAnalytics: ['Datastore'],
  Kendra: ['Index'],
  KinesisFirehose: ['DeliveryStream'],
  KinesisVideo: ['Stream'],
  KMS: ['ReplicaKey'],
  Lightsail: ['Bucket', 'Database', 'DatabaseSnapshot', 'Disk', 'DiskSnapshot', 'InstanceSnapshot'],
  MediaStore: ['Container'],
  MemoryDB: ['Cluster', 'MultiRegionCluster', 'Snapshot'],
  MSK: ['Cluster', 'ServerlessCluster', 'Topic'],
  Neptune: ['GlobalCluster'],
  NeptuneGraph: ['Graph', 'GraphSnapshot'],
  ODB: ['AutonomousDatabase', 'CloudAutonomousVmCluster', 'CloudVmCluster'],
  Omics: ['AnnotationStore', 'ReferenceStore', 'SequenceStore', 'VariantStore'],
  OpenSearchServerless: ['Collection', 'CollectionIndex', 'Index'],
  PaymentCryptography: ['Key'],
  QBusiness: ['Index'],
  RDS: ['ClusterSnapshot', 'DBSnapshot', 'GlobalCluster'],
  Redshift: ['Snapshot'],
  RedshiftServerless: ['Namespace', 'Snapshot'],
  Rekognition: ['Collection'],
  S3Express: ['DirectoryBucket'],
  S3Files: ['FileSystem'],
  S3Outposts: ['Bucket'],
  S3Tables: ['Table', 'TableBucket'],
  S3Vectors: ['Index', 'VectorBucket'],
  SageMaker: ['FeatureGroup'],
  SES: ['MailManagerArchive'],
  StorageGateway: ['Volume'],
  Timestream: ['Database', 'InfluxDBBackup', 'InfluxDBCluster', 'InfluxDBInstance', 'Table'],
  WorkspacesInstances: ['Volume'],
};

export const DATA_STORE_TYPES: ReadonlySet<string> = new Set([
  ...STATEFUL_TYPES.filter((type) => !NOT_DATA_STORES.includes(type)),
  ...Object.entries(MORE_DATA_STORES).flatMap(([service, names]) => names.map((name) => `AWS::${service}::${name}`)),
]);

/** Whether deleting a resource of this type can destroy data. */
export const isDataStore = (type: string): boolean => DATA_STORE_TYPES.has(type);

/** The template property that turns on the type's deletion protection. */
export const protectionPropertyOf = (type: string): string | undefined =>
  Object.hasOwn(PROTECTION_PROPERTIES, type) ? PROTECTION_PROPERTIES[type] : undefined;

/** Whether these template properties may turn on deletion protection. An unresolved value, such as a `Ref`, may. */
export function mayDeclareProtection(type: string, properties: Record<string, unknown>): boolean {
  const property = protectionPropertyOf(type);
  const value = property && properties[property];
  const off = /^("?(false|inactive|disabled|none)"?|\{"Mode":"DISABLED"\}|\{"Ref":"AWS::NoValue"\})$/i;
  return value !== undefined && !off.test(JSON.stringify(value));
}
