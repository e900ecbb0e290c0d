// Verify: checks everything that a step or a retry would delete. No kind takes part.
import pMap from 'p-map';
import { ownerLookup } from '../../aws/stack-index.ts';
import { STACK_TYPE } from '../../aws/stacks.ts';
import { containerEmptiedBy } from '../../blockers/contents/auto-delete.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { realResourceOf } from '../../blockers/stack/existence.ts';
import type { Blocker } from '../../core/blocker.ts';
import type { CheckedResource } from '../../core/facts.ts';
import { inspect } from '../../resources/index.ts';
import { inOrder } from '../chosen/in-order.ts';
import type { MergedFinding } from '../discover.ts';
import { Checker } from './check.ts';
import { hypotheticalBlocker, verifiedBlocker } from './findings.ts';
import { objectionsIn } from './objections.ts';

/** Keeps memory flat when thousands of blockers each need a look-up. */
const BLOCKERS_AT_ONCE = 20;

export interface Verification {
  blockers: Blocker[];
  /** What CloudFormation or the caller has yet to delete, and what depends on that. */
  remaining: CheckedResource[];
}

/**
 * Starts the reads that the check of the remaining resources needs, so that their services' request rates are not idle
 * during discovery. EC2's are left to discovery, which lists them by VPC. The check itself hears of any failure.
 */
export function readAhead(context: DiagnosisContext): void {
  for (const resource of context.toDelete.filter(({ type }) => !type.startsWith('AWS::EC2::')))
    realResourceOf(resource, context)
      .then((ref) => inspect(context.aws, ref, context.place))
      .catch(() => undefined);
}

export async function verify(
  findings: MergedFinding[],
  context: DiagnosisContext,
  hypothetical: boolean,
): Promise<Verification> {
  const steps = findings.flatMap(({ finding }) => finding.step ?? []);
  const leaked = steps.filter((step) => 'impact' in step && step.impact === 'none').length;
  const stackOf = ownerLookup(context.aws, { leaked, others: steps.length - leaked });
  // The stacks' own protection is the subject's.
  const resources = [...context.toDelete, ...context.perhapsDeleted].filter(({ type }) => type !== STACK_TYPE);
  const skips = steps.flatMap((step) => ('skip' in step ? step.skip : []));
  // After a failed rollback, a plain delete comes before any skip.
  const checker = new Checker(context, stackOf, context.subject.phase === 'rollback-failed' ? [] : skips);
  const [found, results] = await Promise.all([
    hypothetical
      ? findings.map((entry) => hypotheticalBlocker(entry, context))
      : pMap(findings, async (entry) => inOrder(await verifiedBlocker(entry, context, checker), entry, context), {
          concurrency: BLOCKERS_AT_ONCE,
        }),
    Promise.all(
      resources.map(async (resource) => ({
        resource,
        checked: await checker.checkRemaining(resource),
        // If this fails, so has the check.
        empties: await containerEmptiedBy(context, resource).catch(() => undefined),
      })),
    ),
  ]);

  const byKey = new Map(found.flat().map((blocker) => [blocker.key, blocker]));
  for (const objection of objectionsIn(results, context, hypothetical)) {
    if (!byKey.has(objection.key)) byKey.set(objection.key, objection);
  }
  return { blockers: [...byKey.values()], remaining: results.flatMap(({ checked }) => checked) };
}
