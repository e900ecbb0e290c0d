// Who asked for the delete. CloudTrail keeps this history without a trail, some minutes late.
import { CloudTrailClient, LookupEventsCommand } from '@aws-sdk/client-cloudtrail';
import { parse, validate } from '@aws-sdk/util-arn-parser';
import * as z from 'zod';
import { describeFailure } from '../aws/errors.ts';
import { OWN_TOKEN_PREFIX } from '../aws/stack-history.ts';
import { MINUTE, SECOND } from '../core/time.ts';
import type { Needs } from './bot.ts';
import type { IncidentAccess } from './reconcile-context.ts';

const MAX_LOOK_UPS = 6;
const LOOK_UP_EVERY = 3 * MINUTE;
const LOOK_UP_TIMEOUT = 3 * SECOND;
/** Between the call's time and the time of the stack's event. */
const NEAR = MINUTE;

export const callerSchema = z.object({ arn: z.string().optional(), invokedBy: z.string().optional() });

/** "Deployer/dana" for an assumed role, "dana" for a user. */
export const callerName = ({ arn, invokedBy }: z.output<typeof callerSchema>): string | undefined =>
  arn && validate(arn) ? parse(arn).resource.replace(/^(assumed-role|federated-user|user)\//, '') : invokedBy;

const deleteCall = z.object({
  userIdentity: callerSchema,
  errorCode: z.undefined().optional(),
  requestParameters: z.object({ stackName: z.string(), clientRequestToken: z.string().optional() }),
});

/** Best effort: it never fails the pass. */
export async function findRequester(
  bot: Needs<'monitor' | 'aws' | 'now'>,
  context: IncidentAccess<'requesterLookedUp'>,
): Promise<void> {
  const { target, subject, requestedAt, requestedBy, lookUps, message } = context.incident;
  if (!message || requestedAt === undefined || requestedBy !== undefined || lookUps >= MAX_LOOK_UPS) return;
  if (bot.now() < requestedAt + lookUps * LOOK_UP_EVERY) return;
  const command = new LookupEventsCommand({
    LookupAttributes: [{ AttributeKey: 'EventName', AttributeValue: 'DeleteStack' }],
    StartTime: new Date(requestedAt - NEAR),
    EndTime: new Date(requestedAt + NEAR),
  });
  // CloudTrail allows two look-ups a second, so a refused one is left to a later pass.
  const aws = bot.aws(target.region).with({ maxAttempts: 1 });
  try {
    const abortSignal = AbortSignal.timeout(LOOK_UP_TIMEOUT);
    const { Events = [] } = await aws.client(CloudTrailClient).send(command, { abortSignal });
    const call = Events.flatMap(
      ({ CloudTrailEvent = '{}' }) => deleteCall.safeParse(JSON.parse(CloudTrailEvent)).data ?? [],
    )
      .filter(({ requestParameters }) => !requestParameters.clientRequestToken?.startsWith(OWN_TOKEN_PREFIX))
      .find(({ requestParameters }) => [target.id, subject?.name].includes(requestParameters.stackName));
    context.apply.requesterLookedUp(call && callerName(call.userIdentity));
  } catch (error) {
    context.apply.requesterLookedUp(undefined);
    bot.monitor.note('Could not find who asked for the delete', { cause: describeFailure(error) });
  } finally {
    aws.close();
  }
}
