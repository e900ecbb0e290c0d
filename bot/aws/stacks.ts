import {
  CloudFormationClient,
  DescribeStackEventsCommand,
  DescribeStackResourcesCommand,
  DescribeStacksCommand,
  paginateListStackResources,
  paginateListStacks,
  type Stack,
  type StackEvent,
  StackStatus,
  type StackSummary,
} from '@aws-sdk/client-cloudformation';
import { type Aws, collect, once } from './aws.ts';
import { hasCode } from './errors.ts';

export const STACK_TYPE = 'AWS::CloudFormation::Stack';

export type KnownStack = Stack & { StackId: string; StackName: string };

/** CloudFormation has one code for every refusal, so only the wording tells "no such stack" from the rest. */
function absent(error: unknown): undefined {
  if (hasCode(error, 'ValidationError') && /does not exist/.test((error as Error).message)) return undefined;
  throw error;
}

export const describeStack = once(async (aws, nameOrArn: string): Promise<KnownStack | undefined> => {
  const command = new DescribeStacksCommand({ StackName: nameOrArn });
  const stack = (await aws.client(CloudFormationClient).send(command).catch(absent))?.Stacks?.[0];
  return stack?.StackId && stack.StackName
    ? { ...stack, StackId: stack.StackId, StackName: stack.StackName }
    : undefined;
});

export const listStacks = (aws: Aws, StackStatusFilter?: StackStatus[]): Promise<StackSummary[]> =>
  collect(
    paginateListStacks({ client: aws.client(CloudFormationClient) }, { StackStatusFilter }),
    (page) => page.StackSummaries,
  );

/** Every stack of the region that is not deleted. */
export const liveStackIds = once(async (aws) => {
  const statuses = Object.values(StackStatus).filter((status) => status !== 'DELETE_COMPLETE');
  return (await listStacks(aws, statuses)).flatMap(({ StackId }) => StackId ?? []);
});

export const listResources = once((aws, StackName: string) =>
  collect(
    paginateListStackResources({ client: aws.client(CloudFormationClient) }, { StackName }),
    (page) => page.StackResourceSummaries,
  ),
);

/** The ARN of the stack that has this physical id. Deleted stacks do not count. */
export const stackOwning = once(async (aws, PhysicalResourceId: string): Promise<string | undefined> => {
  const command = new DescribeStackResourcesCommand({ PhysicalResourceId });
  return (await aws.client(CloudFormationClient).send(command).catch(absent))?.StackResources?.[0]?.StackId;
});

const eventPage = once((aws, StackName: string, token: string) =>
  aws.client(CloudFormationClient).send(new DescribeStackEventsCommand({ StackName, NextToken: token || undefined })),
);

/** Newest first. Only the pages that the caller gets to are read. */
export async function* eventsOf(aws: Aws, stackId: string): AsyncGenerator<StackEvent> {
  let token: string | undefined = '';
  do {
    const page = await eventPage(aws, stackId, token);
    yield* page.StackEvents ?? [];
    token = page.NextToken;
  } while (token);
}

export const isAboutStack = (event: StackEvent): boolean => event.PhysicalResourceId === event.StackId;

export const isRetryable = ({ StackStatus }: KnownStack): boolean =>
  StackStatus === 'DELETE_FAILED' || StackStatus === 'ROLLBACK_FAILED';
