import type { StackStatus } from '@aws-sdk/client-cloudformation';
import type { Aws } from '../aws/aws.ts';
import { listStacks } from '../aws/stacks.ts';
import { HANG_AFTER } from '../core/time.ts';

export interface StuckStack {
  id: string;
  name: string;
  status: string;
  /** When its delete began, or else when it was last updated or made. */
  since: number;
}

const STUCK: StackStatus[] = ['DELETE_FAILED', 'DELETE_IN_PROGRESS', 'ROLLBACK_FAILED'];

/** No delete has failed in these, but a stack does not leave them by itself either. */
const HALTED: StackStatus[] = [
  'CREATE_FAILED',
  'IMPORT_ROLLBACK_FAILED',
  'REVIEW_IN_PROGRESS',
  'ROLLBACK_COMPLETE',
  'UPDATE_FAILED',
  'UPDATE_ROLLBACK_FAILED',
];

async function rootsIn(aws: Aws, statuses: StackStatus[], now: number, hangAfter: number): Promise<StuckStack[]> {
  return (await listStacks(aws, statuses))
    .filter(({ ParentId }) => !ParentId)
    .map(({ StackId = '', StackName = '', StackStatus = '', DeletionTime, LastUpdatedTime, CreationTime }) => ({
      id: StackId,
      name: StackName,
      status: StackStatus,
      since: (DeletionTime ?? LastUpdatedTime ?? CreationTime)?.getTime() ?? now,
    }))
    .filter(({ status, since }) => !status.endsWith('_IN_PROGRESS') || now - since >= hangAfter);
}

/** The root stacks whose delete or rollback has failed, or whose delete has run for a long time. */
export const stuckStacks = (aws: Aws, now: number, hangAfter = HANG_AFTER): Promise<StuckStack[]> =>
  rootsIn(aws, STUCK, now, hangAfter);

/** The same, and in the same listing those that have halted in any other state. */
export async function stuckAndHaltedStacks(aws: Aws, now: number): Promise<Record<'stuck' | 'halted', StuckStack[]>> {
  const all = await rootsIn(aws, [...STUCK, ...HALTED], now, HANG_AFTER);
  const isStuck = ({ status }: StuckStack): boolean => STUCK.some((stuck) => stuck === status);
  return { stuck: all.filter(isStuck), halted: all.filter((stack) => !isStuck(stack)) };
}
