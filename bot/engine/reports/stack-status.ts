// A live stack's status, where that is why somebody is stuck.
import type { DiagnosisContext } from '../../blockers/context.ts';
import { awsCommand, type Kind } from '../../blockers/kind.ts';
import type { Blocker } from '../../core/blocker.ts';
import { keyOf } from '../discover.ts';

export const STACK_STATUS: Kind = {
  name: 'stack-status',
  summary:
    'An update during which AWS refuses a delete, or `UPDATE_ROLLBACK_FAILED`, with the command that gets out of it. For `unstuck delete`, any operation under way, and an update since the plan',
  tiers: ['manual'],
  reads: [],
};

type Entry = Pick<Blocker, 'label' | 'evidence' | 'command'>;

function failedRollback(context: DiagnosisContext): Entry {
  const command = (verb: string) => awsCommand(context, 'cloudformation', verb, '--stack-name', context.subject.id);
  const failed = context.toDelete.filter(({ stack }) => stack?.status === 'UPDATE_FAILED');
  return {
    label: 'the failed rollback of its last update',
    evidence: [
      ...failed.map(({ label, stack }) => `It failed at ${label}. AWS says: ${stack?.reason ?? 'nothing.'}`),
      'To keep the stack, mend that and continue the rollback. Add --resources-to-skip for what cannot be mended.',
      ...(context.subject.protection
        ? []
        : [`It can also be deleted as it is, which Unstuck leaves to a person: ${command('delete-stack')}`]),
    ],
    command: command('continue-update-rollback'),
  };
}

function updateInProgress(context: DiagnosisContext): Entry {
  const { id, status } = context.subject;
  return {
    label: 'the update that is under way',
    evidence: [`CloudFormation refuses to delete a stack that is ${status}. Delete it once the update has ended.`],
    command:
      status === 'UPDATE_IN_PROGRESS'
        ? awsCommand(context, 'cloudformation', 'cancel-update-stack', '--stack-name', id)
        : undefined,
  };
}

export function reportStackStatus(context: DiagnosisContext): Blocker[] {
  const { id, status = '', link } = context.subject;
  const kind = STACK_STATUS.name;
  const report = {
    key: keyOf({ kind, id }),
    kind,
    id,
    link,
    tier: 'manual' as const,
    hypothetical: true,
    reportOnly: true,
  };
  if (status === 'UPDATE_ROLLBACK_FAILED') return [{ ...report, ...failedRollback(context), blocks: [] }];
  return /^UPDATE_.*IN_PROGRESS$/.test(status) ? [{ ...report, ...updateInProgress(context), blocks: [] }] : [];
}
