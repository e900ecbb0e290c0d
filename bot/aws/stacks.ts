import {
  CloudFormationClient,
  DescribeStackResourcesCommand,
  DescribeStacksCommand,
  DescribeTypeCommand,
  paginateDescribeStackEvents,
  paginateDescribeStacks,
  paginateListImports,
  paginateListStackResources,
  paginateListStacks,
  type Stack,
  type StackEvent,
  StackStatus,
  type StackSummary,
} from '@aws-sdk/client-cloudformation';
import { CANCELLED_DELETE_PREFIXES } from '../core/reason.ts';
import { type Aws, collect, once } from './aws.ts';
import { hasCode } from './errors.ts';
import { required } from './required.ts';

export const STACK_TYPE = 'AWS::CloudFormation::Stack';

const LIVE_STATUSES = Object.values(StackStatus).filter((status) => status !== 'DELETE_COMPLETE');

export type KnownStack = Stack & { StackId: string; StackName: string };

/** CloudFormation has one code for every refusal, so only the wording tells "no such stack" from the rest. */
function absent(error: unknown): undefined {
  if (hasCode(error, 'ValidationError') && /does not exist/.test((error as Error).message)) return undefined;
  throw error;
}

export const describeStack = once(async (aws, nameOrArn: string): Promise<KnownStack | undefined> => {
  const command = new DescribeStacksCommand({ StackName: nameOrArn });
  const answer = await aws.client(CloudFormationClient).send(command).catch(absent);
  if (!answer) return undefined;
  const stack = required(answer.Stacks?.[0], 'the stack');
  return {
    ...stack,
    StackId: required(stack.StackId, 'the stack’s id'),
    StackName: required(stack.StackName, 'the stack’s name'),
  };
});

export const listStacks = (aws: Aws, StackStatusFilter: StackStatus[]): Promise<StackSummary[]> =>
  collect(
    paginateListStacks({ client: aws.client(CloudFormationClient) }, { StackStatusFilter }),
    (page) => page.StackSummaries,
  );

/** Every stack of the region that is not deleted, with its tags. */
export const describeAllStacks = once((aws) =>
  collect(
    paginateDescribeStacks({ client: aws.client(CloudFormationClient) }, {}),
    (page) => page.Stacks as KnownStack[],
  ),
);

/** CloudFormation can list stacks only by status. This many pages keep the cost apart from the size of the region. */
const MAX_STACK_PAGES = 5;

/** The first stacks that CloudFormation lists, which are the newest, and whether those are all. */
export const newestStacks = once(async (aws, which: 'live' | 'deleted') => {
  const StackStatusFilter = which === 'live' ? LIVE_STATUSES : [StackStatus.DELETE_COMPLETE];
  const stacks: StackSummary[] = [];
  let pages = 0;
  for await (const page of paginateListStacks({ client: aws.client(CloudFormationClient) }, { StackStatusFilter })) {
    stacks.push(...(page.StackSummaries ?? []));
    if (page.NextToken && ++pages === MAX_STACK_PAGES) return { stacks, complete: false };
  }
  return { stacks, complete: true };
});

/** The stack that was made or updated last comes first. */
export const byLatestChange = (stacks: StackSummary[]): StackSummary[] =>
  stacks.toSorted((a, b) => Number(b.LastUpdatedTime ?? b.CreationTime) - Number(a.LastUpdatedTime ?? a.CreationTime));

export const importerNames = once(async (aws, ExportName: string): Promise<string[]> => {
  const pages = paginateListImports({ client: aws.client(CloudFormationClient) }, { ExportName });
  return collect(pages, (page) => page.Imports).catch((error: unknown) => {
    if (hasCode(error, 'ValidationError') && /not imported|does not exist/.test((error as Error).message)) return [];
    throw error;
  });
});

export const exportsOf = ({ Outputs = [] }: Stack): string[] => Outputs.flatMap(({ ExportName }) => ExportName ?? []);

export const listResources = once((aws, StackName: string) =>
  collect(
    paginateListStackResources({ client: aws.client(CloudFormationClient) }, { StackName }),
    (page) => page.StackResourceSummaries,
  ),
);

export const hasResource = async (aws: Aws, stackId: string, types: string[], physicalId: string): Promise<boolean> =>
  (await listResources(aws, stackId)).some(
    ({ PhysicalResourceId, ResourceType = '', ResourceStatus }) =>
      PhysicalResourceId === physicalId && types.includes(ResourceType) && ResourceStatus !== 'DELETE_COMPLETE',
  );

export const describeType = once((aws, TypeName: string) =>
  aws.client(CloudFormationClient).send(new DescribeTypeCommand({ Type: 'RESOURCE', TypeName })),
);

/** The ARN of the stack that has this physical id. Deleted stacks do not count. */
export const stackOwning = once(async (aws, PhysicalResourceId: string): Promise<string | undefined> => {
  const command = new DescribeStackResourcesCommand({ PhysicalResourceId });
  return (await aws.client(CloudFormationClient).send(command).catch(absent))?.StackResources?.[0]?.StackId;
});

const eventPages = once((aws, StackName: string) => {
  const paginator = paginateDescribeStackEvents({ client: aws.client(CloudFormationClient) }, { StackName });
  const pages: ReturnType<typeof paginator.next>[] = [];
  return Promise.resolve((index: number) => (pages[index] ??= paginator.next()));
});

/** Newest first. Each page is read once, and only if some caller gets to it. */
export async function* eventsOf(aws: Aws, stackId: string): AsyncGenerator<StackEvent> {
  const pageAt = await eventPages(aws, stackId);
  for (let index = 0; ; index++) {
    const page = await pageAt(index);
    if (page.done) return;
    yield* page.value.StackEvents ?? [];
  }
}

export const isAboutStack = (event: StackEvent): boolean => event.PhysicalResourceId === event.StackId;

export const isRetryable = ({ StackStatus }: KnownStack): boolean =>
  StackStatus === 'DELETE_FAILED' || StackStatus === 'ROLLBACK_FAILED';

/** An update that drops an export which is in use is rolled back with the same reason. */
export function wasDeleteCancelled(stack: Stack): boolean {
  const { StackStatusReason: reason = '', LastOperations = [] } = stack;
  const status = stack.StackStatus ?? '';
  const mayBeUpdate =
    status.startsWith('UPDATE_ROLLBACK') &&
    !LastOperations.some(({ OperationType }) => OperationType === 'DELETE_STACK');
  const hasReason = CANCELLED_DELETE_PREFIXES.some((prefix) => reason.startsWith(prefix));
  return hasReason && !mayBeUpdate && !/^DELETE_|_IN_PROGRESS$/.test(status);
}
