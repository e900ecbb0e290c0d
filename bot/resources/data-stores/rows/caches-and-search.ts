import { lazily } from '../../lazily.ts';
import type { Row } from '../../row.ts';

export const CACHE_AND_SEARCH_ROWS: Row[] = [
  {
    types: ['AWS::ElastiCache::CacheCluster'],
    noun: 'cache cluster',
    reads: ['elasticache:DescribeCacheClusters', 'elasticache:ListTagsForResource'],
    inspect: lazily(() => import('../elasticache.ts'), 'cluster'),
  },
  {
    types: ['AWS::ElastiCache::ReplicationGroup'],
    noun: 'cache replication group',
    reads: ['elasticache:DescribeReplicationGroups', 'elasticache:ListTagsForResource'],
    inspect: lazily(() => import('../elasticache.ts'), 'replicationGroup'),
  },
  {
    types: ['AWS::ElastiCache::ServerlessCache'],
    noun: 'serverless cache',
    reads: ['elasticache:DescribeServerlessCaches', 'elasticache:ListTagsForResource'],
    inspect: lazily(() => import('../elasticache.ts'), 'serverlessCache'),
  },
  {
    types: ['AWS::MemoryDB::Cluster'],
    noun: 'MemoryDB cluster',
    reads: ['memorydb:DescribeClusters', 'memorydb:ListTags'],
    inspect: lazily(() => import('../memorydb.ts'), 'cluster'),
  },
  {
    types: ['AWS::DAX::Cluster'],
    noun: 'DAX cluster',
    reads: ['dax:DescribeClusters', 'dax:ListTags'],
    inspect: lazily(() => import('../dax.ts'), 'cluster'),
  },
  {
    types: ['AWS::OpenSearchService::Domain', 'AWS::Elasticsearch::Domain'],
    noun: 'search domain',
    reads: ['es:DescribeDomain', 'es:DescribeDomainConfig', 'es:ListTags'],
    inspect: lazily(() => import('../opensearch.ts'), 'domain'),
  },
  {
    types: ['AWS::OpenSearchServerless::Collection'],
    noun: 'OpenSearch Serverless collection',
    reads: ['aoss:BatchGetCollection', 'aoss:ListTagsForResource'],
    inspect: lazily(() => import('../opensearch-serverless.ts'), 'collection'),
    unprotect: {
      command: (id) => ['opensearchserverless', 'update-collection', '--id', id, '--deletion-protection', 'DISABLED'],
    },
  },
  {
    types: ['AWS::OpenSearchServerless::CollectionIndex'],
    noun: 'OpenSearch Serverless index',
    idPattern: /^[a-z0-9]{20}\|[^|]+$/,
    reads: ['aoss:BatchGetCollection', 'aoss:ListTagsForResource'],
    inspect: lazily(() => import('../opensearch-serverless.ts'), 'collectionIndex'),
  },
  {
    types: ['AWS::OpenSearchServerless::Index'],
    noun: 'OpenSearch Serverless index',
    idPattern: /^[^|]+\|(https:\/\/)?[a-z0-9]{20}\.[^|]+$/,
    reads: ['aoss:BatchGetCollection', 'aoss:ListTagsForResource'],
    inspect: lazily(() => import('../opensearch-serverless.ts'), 'index'),
  },
  {
    types: ['AWS::MemoryDB::MultiRegionCluster'],
    noun: 'MemoryDB multi-Region cluster',
    reads: ['memorydb:DescribeMultiRegionClusters', 'memorydb:ListTags'],
    inspect: lazily(() => import('../memorydb.ts'), 'multiRegionCluster'),
  },
  {
    types: ['AWS::FSx::FileCache'],
    noun: 'file cache',
    idPattern: /^arn:/,
    reads: ['fsx:DescribeFileCaches', 'fsx:ListTagsForResource'],
    inspect: lazily(() => import('../fsx.ts'), 'fileCache'),
  },
  {
    types: ['AWS::Kendra::Index'],
    noun: 'Kendra index',
    reads: ['kendra:DescribeIndex', 'kendra:ListTagsForResource'],
    inspect: lazily(() => import('../kendra.ts'), 'index'),
  },
  {
    types: ['AWS::QBusiness::Index'],
    noun: 'Q Business index',
    idPattern: /^[-\w]+\|[-\w]+$/,
    reads: ['qbusiness:GetIndex', 'qbusiness:ListTagsForResource'],
    inspect: lazily(() => import('../q-business.ts'), 'index'),
  },
  {
    types: ['AWS::Rekognition::Collection'],
    noun: 'Rekognition collection',
    reads: ['rekognition:DescribeCollection', 'rekognition:ListTagsForResource'],
    inspect: lazily(() => import('../rekognition.ts'), 'collection'),
  },
];
