// Reads EventBridge's events. AWS adds fields freely and leaves others empty, so only what is needed is required.
import { parse, validate } from '@aws-sdk/util-arn-parser';
import * as z from 'zod';
import { Place } from '../aws/place.ts';
import { OWN_TOKEN_PREFIX } from '../aws/stack-history.ts';
import type { StackEvent } from '../incident/state/signals.ts';
import { CANCELLED_DELETE_PREFIXES } from '../core/reason.ts';
import { STACK_TAG } from '../core/tags.ts';
import { parseTarget, type Target } from '../core/target.ts';
import { SECOND } from '../core/time.ts';
import { callerName, callerSchema } from '../incident/requester.ts';
import type { ParsedEvent } from '../incident/wake.ts';
import { API_CALL_EVENT, BLOCKED_PARAMETERS, RESOURCE_EVENT, STACK_EVENT } from './event-patterns.ts';

export interface Self {
  account: string;
  fixerRoleArn?: string;
}

const time = z.iso.datetime({ offset: true }).transform(Date.parse);

const envelope = z.object({
  'detail-type': z.string(),
  account: z.string(),
  region: z.string(),
  time,
  detail: z.unknown(),
});
type Envelope = z.output<typeof envelope>;

const stackDetail = z.object({
  'stack-id': z.string(),
  'status-details': z.object({ status: z.string(), 'status-reason': z.string().nullish() }),
  'client-request-token': z.string().nullish(),
});

const callDetail = z.object({
  eventName: z.string(),
  eventTime: time.optional(),
  awsRegion: z.string().optional(),
  errorCode: z.string().nullish(),
  userIdentity: callerSchema.default({}),
  requestParameters: z.record(z.string(), z.unknown()).nullish(),
  responseElements: z.unknown().optional(),
});
type Call = z.output<typeof callDetail>;

/** EKS writes its times as epoch seconds, and CloudTrail may rewrite them. A field in another shape is left out. */
const deletedCluster = z.object({
  cluster: z.object({
    createdAt: z
      .union([time, z.number().transform((value) => (value < 1e11 ? value * SECOND : value))])
      .optional()
      .catch(undefined),
    resourcesVpcConfig: z.object({ vpcId: z.string() }).optional().catch(undefined),
    tags: z.record(z.string(), z.string()).catch({}),
  }),
});

const isCloudFormation = ({ userIdentity }: Call): boolean => userIdentity.invokedBy === 'cloudformation.amazonaws.com';

/** The role and session names, if the caller had assumed a role. */
function sessionOf({ userIdentity: { arn = '' } }: Call): { role?: string; name?: string } | undefined {
  const [type, role, name] = validate(arn) ? parse(arn).resource.split('/') : [];
  return type === 'assumed-role' ? { role, name } : undefined;
}

/** The CDK's custom cluster is deleted by a Lambda function, which gives its session this name. */
const isCdkProvider = (call: Call): boolean => sessionOf(call)?.name?.startsWith('AWSCDK.EKSCluster.Delete.') ?? false;

const roleNameIn = (roleArn: string): string => parse(roleArn).resource.replace(/^.*\//, '');

function parseStackEvent(event: Envelope): ParsedEvent | undefined {
  const detail = stackDetail.parse(event.detail);
  const { status, 'status-reason': reason } = detail['status-details'];
  const cancelled = CANCELLED_DELETE_PREFIXES.some((prefix) => reason?.startsWith(prefix));
  // A failed update gives the same reason as a cancelled delete, while it rolls back.
  if (cancelled && status.endsWith('_IN_PROGRESS')) return undefined;
  const what: StackEvent['what'] = cancelled ? 'cancelled' : status.endsWith('_FAILED') ? 'failed' : 'progress';
  const own = detail['client-request-token']?.startsWith(OWN_TOKEN_PREFIX) ?? false;
  const target = { account: event.account, region: event.region, ...parseTarget(detail['stack-id']) };
  return { type: 'signal', target, signal: { type: 'stack-event', what, at: event.time, own } };
}

function parseDeleteCluster(call: Call, { account, region, time: eventTime }: Envelope): ParsedEvent | undefined {
  if (call.errorCode) return undefined;
  const name = z.string().parse(call.requestParameters?.name);
  const {
    createdAt,
    resourcesVpcConfig,
    tags = {},
  } = deletedCluster.safeParse(call.responseElements).data?.cluster ?? {};
  const cluster = {
    name,
    deleteSeenAt: call.eventTime ?? eventTime,
    ...(createdAt !== undefined && { createdAt }),
    ...(resourcesVpcConfig && { vpcIds: [resourcesVpcConfig.vpcId] }),
  };
  const target = { account, region, ...parseTarget(new Place(account, region).arn('eks', `cluster/${name}`)) };
  return {
    type: 'signal',
    target,
    signal: {
      type: 'cluster-deleted',
      cluster,
      tags,
      by: callerName(call.userIdentity),
      byCloudFormation: isCloudFormation(call),
      byUnknownStack: (isCloudFormation(call) || isCdkProvider(call)) && tags[STACK_TAG] === undefined,
    },
  };
}

function parseDependencyViolation(
  call: Call,
  { account, region }: Envelope,
  { fixerRoleArn }: Self,
): ParsedEvent | undefined {
  const parameter = Object.entries(BLOCKED_PARAMETERS).find(([name]) => name === call.eventName)?.[1];
  const isOwn = fixerRoleArn !== undefined && sessionOf(call)?.role === roleNameIn(fixerRoleArn);
  if (!parameter || isOwn || !call.errorCode?.endsWith('DependencyViolation')) return undefined;

  const byCloudFormation = isCloudFormation(call);
  const { groupName, [parameter]: id } = call.requestParameters ?? {};
  if (id === undefined && typeof groupName === 'string') {
    return { type: 'security-group-by-name', name: groupName, account, region, byCloudFormation };
  }
  const target: Required<Target> = { ...parseTarget(z.string().parse(id)), account, region };
  return { type: 'signal', target, signal: { type: 'dependency-violation', resource: target.id, byCloudFormation } };
}

/** Nothing for an event that is not Unstuck's business. It throws if the event is malformed. */
export function parseEvent(json: unknown, self: Self): ParsedEvent | undefined {
  const event = envelope.parse(json);
  if (event.account !== self.account) return undefined;
  if ([STACK_EVENT, RESOURCE_EVENT].includes(event['detail-type'])) return parseStackEvent(event);
  if (event['detail-type'] !== API_CALL_EVENT) return undefined;
  const call = callDetail.parse(event.detail);
  const placed = { ...event, region: call.awsRegion ?? event.region };
  return call.eventName === 'DeleteCluster'
    ? parseDeleteCluster(call, placed)
    : parseDependencyViolation(call, placed, self);
}
