import { describeFailure, failedAction } from '../aws/errors.ts';
import { type Finding, withoutStep } from './kind.ts';

/** Stands in for whatever a failed look-up would have found. */
export function failedLookup(error: unknown): Finding {
  const action = failedAction(error);
  const unknown = describeFailure(error);
  return {
    kind: 'unknown',
    id: action ?? 'unknown',
    scope: action ? undefined : unknown,
    label: action ? `a failed look-up (${action})` : 'a failed look-up',
    tier: 'manual',
    evidence: [],
    identities: [],
    unknown,
  };
}

/** A VPC whose interfaces cannot be listed may be full of workloads. */
export const unseenWorkloads = (error: unknown, vpcId: string): Finding => ({
  ...failedLookup(error),
  scope: vpcId,
  runsIn: [{ vpcId }],
});

/** For `catch`: a thing that has been found is still named when a further look-up about it fails. */
export const withFailedLookup =
  (found: Finding) =>
  (error: unknown): Finding => ({ ...withoutStep(found, 'manual'), unknown: describeFailure(error) });
