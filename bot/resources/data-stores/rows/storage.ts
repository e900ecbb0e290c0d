import { lazily } from '../../lazily.ts';
import type { Row } from '../../row.ts';

export const STORAGE_ROWS: Row[] = [
  {
    types: ['AWS::S3::Bucket'],
    noun: 'S3 bucket',
    reads: [
      's3:GetBucketObjectLockConfiguration',
      's3:GetBucketTagging',
      's3:GetBucketVersioning',
      's3:ListAllMyBuckets',
      's3:ListBucketVersions',
    ],
    inspect: lazily(() => import('../s3.ts'), 'bucket'),
  },
  {
    types: ['AWS::S3Express::DirectoryBucket'],
    noun: 'directory bucket',
    reads: ['s3express:CreateSession', 's3express:ListAllMyDirectoryBuckets', 'tag:GetResources'],
    inspect: lazily(() => import('../s3.ts'), 'directoryBucket'),
  },
  {
    types: ['AWS::S3Tables::TableBucket'],
    noun: 'table bucket',
    reads: ['s3tables:GetTableBucket', 's3tables:ListTables', 's3tables:ListTagsForResource'],
    inspect: lazily(() => import('../s3-tables.ts'), 'bucket'),
  },
  {
    types: ['AWS::S3Tables::Table'],
    noun: 'S3 table',
    reads: ['s3tables:GetTable', 's3tables:ListTagsForResource'],
    inspect: lazily(() => import('../s3-tables.ts'), 'table'),
  },
  {
    types: ['AWS::S3Vectors::VectorBucket'],
    noun: 'vector bucket',
    reads: ['s3vectors:GetVectorBucket', 's3vectors:ListIndexes', 's3vectors:ListTagsForResource'],
    inspect: lazily(() => import('../s3-vectors.ts'), 'bucket'),
  },
  {
    types: ['AWS::S3Vectors::Index'],
    noun: 'vector index',
    reads: ['s3vectors:GetIndex', 's3vectors:ListTagsForResource'],
    inspect: lazily(() => import('../s3-vectors.ts'), 'index'),
  },
  {
    types: ['AWS::EFS::FileSystem'],
    noun: 'EFS file system',
    reads: ['elasticfilesystem:DescribeFileSystems'],
    inspect: lazily(() => import('../efs.ts'), 'fileSystem'),
  },
  {
    types: ['AWS::FSx::FileSystem'],
    noun: 'FSx file system',
    reads: ['fsx:DescribeFileSystems'],
    inspect: lazily(() => import('../fsx.ts'), 'fileSystem'),
  },
  {
    types: ['AWS::FSx::Volume'],
    noun: 'FSx volume',
    reads: ['fsx:DescribeVolumes', 'fsx:ListTagsForResource'],
    inspect: lazily(() => import('../fsx.ts'), 'volume'),
  },
  {
    types: ['AWS::Backup::BackupVault', 'AWS::Backup::LogicallyAirGappedBackupVault'],
    noun: 'backup vault',
    reads: [
      'backup:DescribeBackupVault',
      'backup:ListBackupVaults',
      'backup:ListLegalHolds',
      'backup:ListRecoveryPointsByBackupVault',
      'backup:ListRecoveryPointsByLegalHold',
      'backup:ListTags',
    ],
    inspect: lazily(() => import('../backup.ts'), 'vault'),
  },
  {
    types: ['AWS::ECR::Repository'],
    noun: 'ECR repository',
    reads: ['ecr:DescribeImages', 'ecr:DescribeRepositories', 'ecr:ListTagsForResource'],
    inspect: lazily(() => import('../ecr.ts'), 'repository'),
  },
  {
    types: ['AWS::CodeCommit::Repository'],
    noun: 'CodeCommit repository',
    reads: [
      'codecommit:GetRepository',
      'codecommit:ListBranches',
      'codecommit:ListRepositories',
      'codecommit:ListTagsForResource',
    ],
    inspect: lazily(() => import('../codecommit.ts'), 'repository'),
  },
  {
    types: ['AWS::CodeArtifact::Domain'],
    noun: 'CodeArtifact domain',
    reads: ['codeartifact:DescribeDomain', 'codeartifact:ListTagsForResource'],
    inspect: lazily(() => import('../codeartifact.ts'), 'domain'),
  },
  {
    types: ['AWS::CodeArtifact::Repository'],
    noun: 'CodeArtifact repository',
    reads: ['codeartifact:DescribeRepository', 'codeartifact:ListPackages', 'codeartifact:ListTagsForResource'],
    inspect: lazily(() => import('../codeartifact.ts'), 'repository'),
  },
  {
    types: ['AWS::CloudFront::KeyValueStore'],
    noun: 'CloudFront key value store',
    reads: ['cloudfront:DescribeKeyValueStore', 'cloudfront:ListTagsForResource'],
    inspect: lazily(() => import('../cloudfront.ts'), 'keyValueStore'),
  },
  {
    types: ['AWS::BedrockAgentCore::Memory'],
    noun: 'AgentCore memory',
    reads: ['bedrock-agentcore:GetMemory', 'bedrock-agentcore:ListTagsForResource'],
    inspect: lazily(() => import('../agent-core.ts'), 'memory'),
  },
];
