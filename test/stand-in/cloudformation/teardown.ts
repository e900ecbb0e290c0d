import { HOUR, MINUTE, SECOND } from '../clock.ts';
import { AwsError } from '../service.ts';
import { authoriseHandler } from './handlers.ts';
import type { Stack, StackResource } from './stack.ts';

/** How long CloudFormation goes on retrying a delete that something blocks. */
export const PATIENCE = 17 * MINUTE;
const RETRY_EVERY = MINUTE;
const POLL_EVERY = 5 * SECOND;
const TIMEOUT = HOUR;

/** Fails a resource with exactly this reason. */
export class ResourceFailure extends Error {}

export const isSettled = ({ status }: StackResource) => status === 'DELETE_COMPLETE' || status === 'DELETE_SKIPPED';

export const isRetained = ({ retain, policy, stack }: StackResource) =>
  retain || policy === 'Retain' || (policy === 'RetainExceptOnCreate' && stack.root.operation.type !== 'ROLLBACK');

/**
 * Deletes each resource once all that depends on it has gone, so that whatever a failed one needs is never tried.
 * `skips` holds the resources to leave, each with the reason to give.
 */
export function tearDown(
  stack: Stack,
  resources: StackResource[],
  skips: Map<StackResource, string | undefined>,
  finish: (failed: StackResource[]) => void,
) {
  const { account } = stack;
  const { clock, cloud } = account;
  const left = new Set(resources);
  const failed = new Set<StackResource>();
  const attempts = new Map();

  const { RoleARN } = stack.data;
  const identity = RoleARN ? cloud.identities.session(RoleARN, 'AWSCloudFormation') : stack.operation.caller;
  const caller = { ...(identity ?? cloud.identities.person(account.id)), invokedBy: 'cloudformation.amazonaws.com' };
  const call = (sdk, operation, input) => account.call(sdk, operation, input, caller);

  function settle(resource: StackResource, status: string, reason?: string) {
    if (status === 'DELETE_FAILED') failed.add(resource);
    else left.delete(resource);
    stack.setResourceStatus(resource, status, reason);
  }

  function progress(resource: StackResource) {
    if (isRetained(resource) || skips.has(resource)) return settle(resource, 'DELETE_SKIPPED', skips.get(resource));
    if (!attempts.has(resource)) {
      attempts.set(resource, { startedAt: clock.elapsed, nextTry: clock.elapsed, accepted: false });
      stack.setResourceStatus(resource, 'DELETE_IN_PROGRESS');
    }
    const attempt = attempts.get(resource);
    const waited = clock.elapsed - attempt.startedAt;
    if (clock.elapsed < attempt.nextTry) return;
    try {
      if (!attempt.accepted) {
        authoriseHandler(resource, caller);
        startDelete(resource, call);
      }
      attempt.accepted = true;
      if (resource.gone()) return settle(resource, 'DELETE_COMPLETE');
      if (waited >= (resource.patience ?? TIMEOUT) && resource.type !== 'AWS::CloudFormation::Stack') {
        throw new ResourceFailure(resource.timeoutReason ?? 'Resource timed out waiting for completion');
      }
    } catch (error) {
      if (!(error instanceof AwsError || error instanceof ResourceFailure)) throw error;
      if (error.code === 'DependencyViolation' && waited < PATIENCE) attempt.nextTry = clock.elapsed + RETRY_EVERY;
      else settle(resource, 'DELETE_FAILED', wordReason(resource, error));
    }
  }

  function poll() {
    const needed = new Set([...left].flatMap(({ needs }) => [...needs]));
    const ready = [...left].filter((resource) => !needed.has(resource) && !failed.has(resource));
    if (!ready.length) return finish([...failed]);
    ready.forEach(progress);
    clock.after(POLL_EVERY, poll);
  }

  clock.after(SECOND, poll);
}

/** As for CloudFormation, a resource that is already gone counts as deleted, once its service has said so. */
function startDelete(resource: StackResource, call) {
  try {
    resource.delete?.(call);
  } catch (error) {
    if (!(error instanceof AwsError && /NotFound|NoSuch|NotAttached/.test(error.code))) throw error;
  }
}

function wordReason({ type, stack }: StackResource, error: AwsError | ResourceFailure) {
  if (error instanceof ResourceFailure) return error.message;
  const { cloud } = stack.account;
  if (!type.startsWith('AWS::')) {
    return `Received response status [FAILED] from custom resource. Message returned: ${error.message} (RequestId: ${cloud.uuid()})`;
  }
  const service = type.split('::')[1].replace(/^([A-Z])([A-Z\d]+)$/, (_, first, rest) => first + rest.toLowerCase());
  const message = `${error.message} (Service: ${service}, Status Code: ${error.status ?? 400}, Request ID: ${cloud.uuid()}) (SDK Attempt Count: 1)`;
  if (type === 'AWS::EC2::SecurityGroup') return message;
  const code = error.status === 403 ? 'AccessDenied' : 'InvalidRequest';
  return `Resource handler returned message: "${message}" (RequestToken: ${cloud.uuid()}, HandlerErrorCode: ${code})`;
}
