import type { Account } from '../account.ts';
import { Stack, type ResourceOptions, type StackOptions } from '../cloudformation/stack.ts';
import { refuse } from '../service.ts';

/** What every builder takes. Without `stack`, the thing was made outside CloudFormation. */
export interface Placement {
  stack?: Stack;
  logicalId?: string;
  dependsOn?: string[];
  retain?: boolean;
  policy?: ResourceOptions['policy'];
  cdkPath?: string;
  tags?: Record<string, string>;
}

export const addStack = (account: Account, name = 'demo', options?: StackOptions) => new Stack(account, name, options);

/** For builders: puts a thing in the stack that was asked for, if one was. `logicalId` is numbered until it is free. */
export function place(
  { stack, logicalId, dependsOn = [], retain, policy, cdkPath }: Placement,
  resource: ResourceOptions,
) {
  if (!stack) return;
  const base = resource.logicalId.replace(/(?:^|[^a-zA-Z0-9]+)(\w?)/g, (_, letter) => letter.toUpperCase());
  let free = base;
  for (let number = 2; stack.resources.has(free); number++) free = `${base}${number}`;
  const needs = [...dependsOn, ...(resource.dependsOn ?? [])];
  stack.add({ ...resource, logicalId: logicalId ?? free, dependsOn: needs, retain, policy, cdkPath });
}

/**
 * A custom resource whose provider stays silent until `answers()` is true, and so fails after an hour.
 * With `refuses`, it fails at once with that message. Returns the logical id.
 */
export function addCustomResource(stack: Stack, logicalId: string, options = {}) {
  const { type = 'Custom::Resource', answers = () => false, refuses, properties, ...more } = options;
  const { account } = stack;
  stack.add({
    logicalId,
    type,
    physicalId: account.cloud.uuid(),
    properties: { ServiceToken: account.arn('lambda', `function:${stack.name}-provider`), ...properties },
    delete: () => refuses && !answers() && refuse('Failed', refuses),
    gone: answers,
    timeoutReason: `CloudFormation did not receive a response from your Custom Resource. Please check your logs for requestId [${account.cloud.uuid()}]. If you are using the Python cfn-response module, you may need to update your Lambda function code so that CloudFormation can attach the updated version.`,
    ...more,
  });
  return logicalId;
}
