import type { StackEvent } from '@aws-sdk/client-cloudformation';
import { type Aws, once } from './aws.ts';
import { eventsOf, isAboutStack } from './stacks.ts';
import { type Properties, propertiesSchema } from './template.ts';

/** Starts the token of every delete that Unstuck asks for, so that its retries never count as somebody's wish. */
export const OWN_TOKEN_PREFIX = 'unstuck-';

/** The delete that somebody else asked for, if the stack has done nothing but delete since. */
export const lastDeleteRequest = once(async (aws, stackId: string): Promise<number | undefined> => {
  for await (const event of eventsOf(aws, stackId)) {
    if (!isAboutStack(event)) continue;
    if (!event.ResourceStatus?.startsWith('DELETE_')) return undefined;
    if (event.ResourceStatus !== 'DELETE_IN_PROGRESS' || event.ClientRequestToken?.startsWith(OWN_TOKEN_PREFIX))
      continue;
    // A create that fails with OnFailure=DELETE reaches the same status, with another reason.
    const requested = !event.ResourceStatusReason || event.ResourceStatusReason.startsWith('User Initiated');
    return requested ? event.Timestamp?.getTime() : undefined;
  }
  return undefined;
});

export const lastDeleteStart = once(async (aws, stackId: string): Promise<number | undefined> => {
  for await (const event of eventsOf(aws, stackId)) {
    if (isAboutStack(event) && event.ResourceStatus === 'DELETE_IN_PROGRESS') return event.Timestamp?.getTime();
  }
  return undefined;
});

/** The last word on each resource that the latest update's clean-up failed to delete. */
export const cleanupFailures = once(async (aws, stackId: string): Promise<StackEvent[]> => {
  const lastWords = new Map<string, StackEvent>();
  for await (const event of eventsOf(aws, stackId)) {
    const status = event.ResourceStatus ?? '';
    if (isAboutStack(event)) {
      if (/^(UPDATE|CREATE|IMPORT)_IN_PROGRESS$|^CREATE_COMPLETE$/.test(status)) break;
    } else if (status.startsWith('DELETE_') && status !== 'DELETE_IN_PROGRESS') {
      const key = `${event.LogicalResourceId} ${event.PhysicalResourceId}`;
      if (!lastWords.has(key)) lastWords.set(key, event);
    }
  }
  return [...lastWords.values()].filter(({ ResourceStatus }) => ResourceStatus === 'DELETE_FAILED');
});

/** How far back to look for a resource's properties: ten pages. */
const MAX_EVENTS = 1000;

/** A resource's properties with every reference resolved, as its latest event gives them. */
export async function eventProperties(aws: Aws, stackId: string, logicalId: string): Promise<Properties | undefined> {
  let seen = 0;
  for await (const { LogicalResourceId, ResourceProperties } of eventsOf(aws, stackId)) {
    if (LogicalResourceId === logicalId && ResourceProperties) {
      try {
        return propertiesSchema.parse(JSON.parse(ResourceProperties));
      } catch {
        return undefined; // CloudFormation cuts long properties short.
      }
    }
    if (++seen === MAX_EVENTS) break;
  }
  return undefined;
}
