import { type Aws, once } from '../aws/aws.ts';
import { Place } from '../aws/place.ts';
import type { Ref } from '../core/facts.ts';
import { DATA_STORE_ROWS } from './data-stores/index.ts';
import { EC2_ROWS } from './ec2.ts';
import { EKS_ROWS } from './eks.ts';
import { IAM_ROWS } from './iam.ts';
import { LOAD_BALANCER_ROWS } from './load-balancers.ts';
import { MOUNT_TARGET_ROW } from './mount-target.ts';
import { NAMED_ROWS } from './named/index.ts';
import type { Inspection, Row } from './row.ts';

export const ROWS: Row[] = [
  ...DATA_STORE_ROWS,
  ...NAMED_ROWS,
  ...EC2_ROWS,
  ...LOAD_BALANCER_ROWS,
  MOUNT_TARGET_ROW,
  ...EKS_ROWS,
  ...IAM_ROWS,
];

const ROWS_BY_TYPE = new Map(ROWS.flatMap((row) => row.types.map((type) => [type, row])));

export function rowFor({ type, id }: Ref): Row | undefined {
  const row = ROWS_BY_TYPE.get(type);
  return id !== '' && (row?.idPattern?.test(id) ?? true) ? row : undefined;
}

export type InspectionResult = Inspection | 'not-found' | 'no-row';

const inspectOnce = once(
  async (aws, type: string, id: string, account: string): Promise<InspectionResult> =>
    (await rowFor({ type, id })?.inspect(aws, { type, id }, new Place(account, aws.region))) ?? 'no-row',
);

/** Asks a resource's own service about it, at most once in a pass. */
export const inspect = (aws: Aws, { type, id }: Ref, place: Place): Promise<InspectionResult> =>
  inspectOnce(aws, type, id, place.account);
