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
];
