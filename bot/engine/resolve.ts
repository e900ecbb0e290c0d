import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { parse } from '@aws-sdk/util-arn-parser';
import { type Aws, once } from '../aws/aws.ts';
import { CLUSTER_TYPES, describeCluster } from '../aws/eks.ts';
import { describeFailure } from '../aws/errors.ts';
import { securityGroupsBy } from '../aws/network.ts';
import { Place } from '../aws/place.ts';
import { describeStack, type KnownStack, listResources, newestStacks, stackOwning } from '../aws/stacks.ts';
import { tagsOf } from '../aws/tags.ts';
import { STACK_TAG } from '../core/tags.ts';
import { CLUSTER_NAME, clusterNameIn, STACK_NAME, type Target, TARGET_ID, TargetError } from '../core/target.ts';
import { listOf } from '../core/words.ts';

export const callerAccount = once(async (aws) => {
  const { Account = '' } = await aws.client(STSClient).send(new GetCallerIdentityCommand({}));
  return Account;
});

export const isBeingDeleted = ({ StackStatus = '' }: { StackStatus?: string }): boolean =>
  StackStatus.startsWith('DELETE_') || StackStatus === 'ROLLBACK_FAILED';

/** CloudFormation finds a deleted stack only by its ARN, and any stack only in its exact case. */
async function searchByName(aws: Aws, name: string): Promise<KnownStack | undefined> {
  const [live, deleted] = await Promise.all([newestStacks(aws, 'live'), newestStacks(aws, 'deleted')]);
  const similar = [...live.stacks, ...deleted.stacks].filter(
    ({ StackName }) => StackName?.toLowerCase() === name.toLowerCase(),
  );
  const [latest] = similar
    .filter(({ StackName }) => StackName === name)
    .toSorted((a, b) => Number(b.DeletionTime) - Number(a.DeletionTime));
  if (latest?.StackId) return describeStack(aws, latest.StackId);
  const others = [...new Set(similar.flatMap(({ StackName }) => StackName ?? []))];
  if (others.length === 0 && deleted.complete) return undefined;
  if (others.length === 0) {
    throw new TargetError(
      `There is no stack ${name} in ${aws.region}, nor among its ${deleted.stacks.length} newest deleted stacks. For an older one, give its ARN.`,
    );
  }
  throw new TargetError(`There is no stack ${name} in ${aws.region}. Case matters: did you mean ${listOf(others)}?`);
}

/** A name that no live stack has finds the last one deleted under it. */
export async function findStack(aws: Aws, nameOrArn: string): Promise<KnownStack> {
  const isName = STACK_NAME.test(nameOrArn);
  const described = isName || nameOrArn.startsWith('arn:') ? await describeStack(aws, nameOrArn) : undefined;
  const stack = described ?? (isName ? await searchByName(aws, nameOrArn) : undefined);
  if (!stack) throw new TargetError(`There is no stack ${nameOrArn} in ${aws.region}.`);
  return stack;
}

/** EKS forgets a deleted cluster, so its name alone could be a typo. Its ARN is taken at its word. */
async function withClusterCommand(error: TargetError, aws: Aws, name: string): Promise<TargetError> {
  const account = await callerAccount(aws).catch(() => undefined);
  if (!account) return error;
  const arn = new Place(account, aws.region).clusterArn(name);
  return new TargetError(`${error.message} If it is a deleted EKS cluster, run: unstuck diagnose ${arn}`);
}

/** A name is a stack's if any stack has or had it. Otherwise it may be an EC2 id, or a cluster that EKS has now. */
export async function meaningOf(aws: Aws, target: Target): Promise<Target> {
  const { type, id } = target;
  if (type !== 'stack' || id.startsWith('arn:')) return target;
  return findStack(aws, id).then(
    () => target,
    async (error: unknown) => {
      if (!(error instanceof TargetError)) throw error;
      if (TARGET_ID.test(id)) return { ...target, type: 'resource', id: id.toLowerCase() };
      const cluster =
        CLUSTER_NAME.test(id) &&
        (await describeCluster(aws, id).catch((cause: unknown) => {
          throw new TargetError(
            `${error.message} Not checked: whether a cluster has that name. ${describeFailure(cause)}`,
            { cause },
          );
        }));
      if (!cluster) throw CLUSTER_NAME.test(id) ? await withClusterCommand(error, aws, id) : error;
      return { ...target, type: 'cluster' };
    },
  );
}

async function rootOf(aws: Aws, nameOrArn: string): Promise<KnownStack> {
  const stack = await findStack(aws, nameOrArn);
  return stack.RootId && stack.RootId !== stack.StackId ? rootOf(aws, stack.RootId) : stack;
}

/** A live stack has nothing to say about a cluster that is deleted behind its back. */
async function rootDeletingCluster(aws: Aws, name: string): Promise<KnownStack | undefined> {
  const stackId = await stackOwning(aws, name);
  const rows = stackId ? await listResources(aws, stackId) : [];
  const owns = rows.some((row) => row.PhysicalResourceId === name && CLUSTER_TYPES.includes(row.ResourceType ?? ''));
  const root = stackId && owns ? await rootOf(aws, stackId) : undefined;
  return root && isBeingDeleted(root) ? root : undefined;
}

/** CloudFormation knows a group that was declared without a VPC by its name. */
async function stackOwningByName(aws: Aws, id: string): Promise<string | undefined> {
  const [group] = id.startsWith('sg-') ? await securityGroupsBy(aws, 'group-id', id) : [];
  const tagged = tagsOf(group?.Tags)[STACK_TAG];
  return tagged && (await stackOwning(aws, group?.GroupName ?? id)) === tagged ? tagged : undefined;
}

/** The root stack that a target is, or belongs to. */
export async function rootStackFor(aws: Aws, { type, id }: Target): Promise<KnownStack | undefined> {
  if (type === 'stack') return rootOf(aws, id);
  if (type === 'cluster') return rootDeletingCluster(aws, clusterNameIn(id));
  const stackId = (await stackOwning(aws, id)) ?? (await stackOwningByName(aws, id));
  return stackId ? rootOf(aws, stackId) : undefined;
}

export function placeOfArn(arn: string): Place {
  const { accountId, region } = parse(arn);
  return new Place(accountId, region);
}

/** An ARN of another account must not lead to a namesake in this one. */
export async function placeOf(aws: Aws, target: Target): Promise<Place> {
  const account = await callerAccount(aws);
  if (target.account && target.account !== account) {
    throw new TargetError(`${target.id} is in account ${target.account}, but these credentials are for ${account}.`);
  }
  return new Place(account, aws.region);
}

/** The incident that a target belongs to: its root stack by ARN, or else the target itself. */
export async function resolveTarget(aws: Aws, typed: Target): Promise<Required<Target>> {
  const target = await meaningOf(aws, typed);
  const place = target.type === 'stack' ? undefined : await placeOf(aws, target);
  const root = await rootStackFor(aws, target);
  const { account, region } = place ?? placeOfArn(root?.StackId ?? '');
  if (root) return { type: 'stack', id: root.StackId, account, region };
  const id = target.type === 'cluster' ? place?.clusterArn(clusterNameIn(target.id)) : undefined;
  return { type: target.type, id: id ?? target.id, account, region };
}
