import * as backup from '@aws-sdk/client-backup';
import { type Aws, collect, once } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { awsCommand, failedWith, type Finding, type Kind, ofType } from '../kind.ts';
import { hasFailed } from '../resource-status.ts';
import { measure } from './amount.ts';
import { emptying } from './emptying.ts';
import { empty, itemsOf, type ItemSource } from './item-source.ts';

const KIND = 'vault-contents';
const TYPES = ['AWS::Backup::BackupVault', 'AWS::Backup::LogicallyAirGappedBackupVault'];
const LIST = 'backup:ListRecoveryPointsByBackupVault';
const DELETE = 'backup:DeleteRecoveryPoint';

const paging = (aws: Aws) => ({ client: aws.client(backup.BackupClient) });

/** Asked for one vault that does not exist, AWS Backup says that access is denied. */
const vaults = once((aws) => collect(backup.paginateListBackupVaults(paging(aws), {}), (page) => page.BackupVaultList));

const pointsIn = (
  BackupVaultName: string,
  wanted: (point: backup.RecoveryPointByBackupVault) => boolean,
): ItemSource => ({
  batchSize: 1,
  pages: (aws) =>
    itemsOf(backup.paginateListRecoveryPointsByBackupVault(paging(aws), { BackupVaultName }), (page) =>
      (page.RecoveryPoints ?? []).filter(wanted).map(({ RecoveryPointArn = '', BackupSizeInBytes, CreationDate }) => ({
        noun: 'recovery point',
        name: RecoveryPointArn,
        bytes: BackupSizeInBytes,
        writtenAt: CreationDate,
      })),
    ),
  remove: (aws, [point]) => {
    const command = new backup.DeleteRecoveryPointCommand({ BackupVaultName, RecoveryPointArn: point?.name });
    return unless('ResourceNotFoundException', aws.client(backup.BackupClient).send(command));
  },
});

/** Where AWS Backup may not delete a recovery point, it reports success and marks the point as expired. */
async function refuseExpired(aws: Aws, vault: string): Promise<void> {
  const { items } = await measure(aws, [pointsIn(vault, ({ Status }) => Status === 'EXPIRED')]);
  if (items > 0)
    throw new Error(
      'AWS Backup marked recovery points as expired instead of deleting them. Check the role that made them',
    );
}

const draining = (name: string): Finding => ({
  id: name,
  kind: KIND,
  label: `the data in backup vault ${name}`,
  tier: 'wait',
  identities: [],
  evidence: ['AWS Backup is deleting its last recovery points.'],
});

export const vaultContents: Kind = {
  name: KIND,
  summary: 'Recovery points in the stack’s backup vault',
  tiers: ['approval', 'wait', 'manual'],
  reads: [LIST, 'backup:ListBackupVaults'],
  changes: [LIST, DELETE],
  optIn: 'emptying',
  prevention: 'Give a backup vault a Retain policy, so that its backups outlive the stack.',
  explains: failedWith(/contains (\d+ )?recovery points/i, ...TYPES),
  holders: {
    of: ofType(...TYPES),
    async find(resource, context) {
      const { aws } = context;
      const name = resource.id;
      const vault = (await vaults(aws)).find(({ BackupVaultName }) => BackupVaultName === name);
      // The vault's own count can lag, so it is not believed against a failed delete.
      if (!vault || (vault.NumberOfRecoveryPoints === 0 && !hasFailed(resource))) return [];

      // A composite recovery point can only go after its parts.
      const sources = [false, true].map((parents) =>
        pointsIn(name, ({ IsParent = false, Status }) => IsParent === parents && Status !== 'DELETING'),
      );
      const amount = await measure(aws, sources);
      if (amount.items === 0 && (await measure(aws, [pointsIn(name, () => true)])).items > 0) return [draining(name)];

      const arn = context.place.arn('backup', `backup-vault:${name}`);
      const vaultName = ['--backup-vault-name', name];
      const arns = ['--query', 'RecoveryPoints[].RecoveryPointArn', '--output', 'text'];
      const list = awsCommand(context, 'backup', 'list-recovery-points-by-backup-vault', ...vaultName, ...arns);
      const remove = awsCommand(context, 'backup', 'delete-recovery-point', ...vaultName);
      return emptying(context, resource, {
        kind: KIND,
        noun: 'backup vault',
        name,
        amount,
        permissions: [
          { actions: [LIST], resources: [arn] },
          // A recovery point's ARN is of the service that it backs up, and does not name its vault.
          { actions: [DELETE], resources: ['*'] },
        ],
        notes: ['Deleting a continuous recovery point also ends that resource’s continuous backup.'],
        run: async (fixer, runContext) => (await empty(fixer, sources, runContext)) ?? refuseExpired(fixer, name),
        command: `${list} | xargs -n 1 ${remove} --recovery-point-arn`,
      });
    },
  },
};
