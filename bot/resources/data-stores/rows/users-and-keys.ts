import { lazily } from '../../lazily.ts';
import type { Row } from '../../row.ts';

export const USER_AND_KEY_ROWS: Row[] = [
  {
    types: ['AWS::Cognito::UserPool'],
    noun: 'user pool',
    reads: ['cognito-idp:DescribeUserPool', 'cognito-idp:ListUserPoolClients'],
    inspect: lazily(() => import('../cognito.ts'), 'userPool'),
    unprotect: {
      command: (id) => ['cognito-idp', 'update-user-pool', '--user-pool-id', id, '--deletion-protection', 'INACTIVE'],
      caution: 'The command also resets every setting of the pool that it does not name.',
    },
  },
  {
    types: ['AWS::DirectoryService::MicrosoftAD', 'AWS::DirectoryService::SimpleAD'],
    noun: 'directory',
    reads: ['ds:DescribeDirectories', 'ds:ListTagsForResource'],
    inspect: lazily(() => import('../directory-service.ts'), 'directory'),
  },
  {
    types: ['AWS::KMS::Key', 'AWS::KMS::ReplicaKey'],
    noun: 'KMS key',
    reads: ['kms:DescribeKey', 'kms:ListResourceTags'],
    inspect: lazily(() => import('../kms.ts'), 'key'),
  },
  {
    types: ['AWS::SecretsManager::Secret'],
    noun: 'secret',
    reads: ['secretsmanager:DescribeSecret'],
    inspect: lazily(() => import('../secrets-manager.ts'), 'secret'),
  },
  {
    types: ['AWS::ACMPCA::CertificateAuthority'],
    noun: 'private certificate authority',
    idPattern: /^arn:/,
    reads: ['acm-pca:DescribeCertificateAuthority', 'acm-pca:ListTags'],
    inspect: lazily(() => import('../private-ca.ts'), 'certificateAuthority'),
  },
  {
    types: ['AWS::CloudHSM::Cluster'],
    noun: 'CloudHSM cluster',
    idPattern: /^arn:/,
    reads: ['cloudhsm:ListTags'],
    inspect: lazily(() => import('../cloudhsm.ts'), 'cluster'),
  },
  {
    types: ['AWS::PaymentCryptography::Key'],
    noun: 'payment key',
    idPattern: /^arn:[^/]+:key\//,
    reads: ['payment-cryptography:GetKey', 'payment-cryptography:ListTagsForResource'],
    inspect: lazily(() => import('../payment-cryptography.ts'), 'key'),
  },
];
