import * as sdk from '@aws-sdk/client-backup';
import { type Aws, collect, once } from '../../aws/aws.ts';
import { isDenied } from '../../aws/errors.ts';
import { required } from '../../aws/required.ts';
import { created, inspector, pagedTags } from '../inspector.ts';
import { contentsOf, sample, SAMPLE_SIZE } from './contents.ts';

const paging = (aws: Aws) => ({ client: aws.client(sdk.BackupClient) });

const vaults = once((aws) =>
  collect(sdk.paginateListBackupVaults(paging(aws), {}), (page) => required(page.BackupVaultList, 'the vaults')),
);

const legalHolds = once((aws) =>
  collect(sdk.paginateListLegalHolds(paging(aws), {}), (page) => required(page.LegalHolds, 'the legal holds')),
);

async function legalHoldOn(aws: Aws, name: string): Promise<string | null> {
  for (const { LegalHoldId, Status } of await legalHolds(aws)) {
    if (Status === 'CANCELED') continue;
    if (Status === 'CREATING') return `Legal hold ${LegalHoldId} is being placed, and may cover it.`;
    for await (const page of sdk.paginateListRecoveryPointsByLegalHold(paging(aws), { LegalHoldId })) {
      if (required(page.RecoveryPoints, 'what a legal hold covers').some((point) => point.BackupVaultName === name)) {
        return `Legal hold ${LegalHoldId} covers recovery points in it.`;
      }
    }
  }
  return null;
}

export const vault = inspector(sdk.BackupClient, {
  notFound: ['ResourceNotFoundException'],
  find: ({ aws, client, id }) =>
    client.send(new sdk.DescribeBackupVaultCommand({ BackupVaultName: id })).catch(async (error: unknown) => {
      // Asked for a vault that does not exist, AWS Backup says that access is denied. The list tells the two apart.
      if (isDenied(error) && !(await vaults(aws)).some((one) => one.BackupVaultName === id))
        return 'not-found' as const;
      throw error;
    }),
  async read(found, { aws, client, id, arn }) {
    // The vault's own count can lag.
    const pages = sdk.paginateListRecoveryPointsByBackupVault(
      { client, pageSize: SAMPLE_SIZE },
      { BackupVaultName: id },
    );
    const points = await sample(pages, (page) => [page.RecoveryPoints, page.NextToken]);
    const data = contentsOf(points, ['recovery point'], (point) => [point.CreationDate, point.LastRestoreTime]);
    return {
      tags: await pagedTags(sdk.paginateListTags({ client }, { ResourceArn: arn }), (page) => page.Tags),
      protection: data && (found.Locked ? 'It has a vault lock.' : await legalHoldOn(aws, id)),
      age: created(found.CreationDate),
      data,
    };
  },
});
