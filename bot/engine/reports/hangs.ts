import { hasProvider } from '../../aws/provider.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import type { Kind } from '../../blockers/kind.ts';
import { placeInCdkApp } from '../../blockers/resource-status.ts';
import { describeStatus } from '../../blockers/stack/existence.ts';
import { logsOf } from '../../blockers/stack/provider-logs.ts';
import type { Blocker } from '../../core/blocker.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { isOverdue } from '../../core/progress.ts';
import { durationOf } from '../../core/time.ts';
import { reportOn } from './report.ts';

export const HANG: Kind = {
  name: 'hang',
  summary:
    'A resource that has been deleting for 15 minutes: for how long, and its own service’s status. It is only waited for while that is usual for its type',
  tiers: ['wait', 'manual'],
  reads: [],
};

/** `holders` are the blockers that hold it. */
export async function reportHang(resource: Resource, context: DiagnosisContext, holders: Blocker[]): Promise<Blocker> {
  const { type, stack, usualDeleteTime = 0 } = resource;
  const [status, logs] = await Promise.all([describeStatus(resource, context), logsOf(resource, context)]);
  const isBeingFreed = holders.length > 0 && holders.every(({ tier }) => tier !== 'manual');
  const isUsual = !isOverdue(resource, context.now, context.hangAfter);
  return {
    ...reportOn(resource, HANG.name),
    tier: hasProvider(type) || isBeingFreed || isUsual ? 'wait' : 'manual',
    link: logs.link,
    evidence: [
      `It has been deleting for ${durationOf(context.now - (stack?.since ?? context.now))}.`,
      ...(isUsual ? [`That is usual: this type can take ${durationOf(usualDeleteTime)}.`] : []),
      ...status,
      ...(hasProvider(type) && !isUsual
        ? ['Its provider has not answered. Nothing can be skipped until CloudFormation gives up.']
        : []),
      ...logs.evidence,
      ...placeInCdkApp(resource),
    ],
  };
}
