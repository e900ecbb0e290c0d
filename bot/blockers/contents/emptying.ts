import { GetResourcesCommand, ResourceGroupsTaggingAPIClient } from '@aws-sdk/client-resource-groups-tagging-api';
import type { Aws } from '../../aws/aws.ts';
import { describeFailure } from '../../aws/errors.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Permission } from '../../core/blocker.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { keepTagIn, type Tags } from '../../core/tags.ts';
import { names, pendingClaims } from '../claims.ts';
import type { Finding, Run } from '../kind.ts';
import { awaitsRetry, type Marks, namesake, namesakeInTheWay } from '../namesake.ts';
import type { DiagnosisContext } from '../context.ts';
import { hasFailed } from '../skip.ts';
import { type Amount, inWords, risksOf } from './amount.ts';

export interface Container {
  kind: string;
  /** "bucket". */
  noun: string;
  name: string;
  /** Where the name alone would not tell it from another. */
  id?: string;
  amount: Amount;
  /** The stack empties it without help. */
  emptiedByStack?: boolean;
  /** Sentences that an approver should read. */
  notes?: string[];
  /** Reads what may forbid emptying. `lock` is a sentence. */
  guards: () => Promise<Marks & { lock?: string }>;
  permissions: Permission[];
  run: Run;
  command?: string;
  link?: string;
}

/** For the newer kinds of bucket, each of which would otherwise need a permission or a client of its own. */
export async function tagsByArn(aws: Aws, arn: string): Promise<Tags> {
  const command = new GetResourcesCommand({ ResourceARNList: [arn] });
  const { ResourceTagMappingList } = await aws.client(ResourceGroupsTaggingAPIClient).send(command);
  return tagsOf(ResourceTagMappingList?.[0]?.Tags);
}

async function safeguards(
  context: DiagnosisContext,
  resource: Resource,
  container: Container,
): Promise<Partial<Finding>> {
  try {
    const { lock, ...marks } = await container.guards();
    return { protection: lock ?? keepTagIn(marks.tags) ?? (await namesake(context, resource, marks)) };
  } catch (error) {
    return { unknown: describeFailure(error) };
  }
}

/** The offer to empty a container, unless it is empty. */
export async function emptying(
  context: DiagnosisContext,
  resource: Resource,
  container: Container,
): Promise<Finding[]> {
  const { kind, noun, name, amount, notes = [], permissions, run, command, link } = container;
  if (amount.items === 0 || container.emptiedByStack) {
    return awaitsRetry(context, resource) ? namesakeInTheWay(context, resource, kind, await container.guards()) : [];
  }
  const { protection, unknown } = await safeguards(context, resource, container);
  const destroys = inWords(amount);
  return [
    {
      id: container.id ?? name,
      kind,
      scope: resource.id,
      label: `the data in ${noun} ${name}`,
      tier: 'approval',
      identities: [],
      evidence: [`The ${noun} holds ${destroys}.`, ...notes],
      protection,
      unknown,
      command,
      link,
      step: { summary: `Empty ${noun} ${name}`, destroys, risks: risksOf(amount), optIn: 'emptying', permissions, run },
    },
  ];
}

/** Whether the stack has yet to try the container, so that its own ways of emptying it can still work. */
const isUntried = (context: DiagnosisContext, resource: Resource): boolean =>
  context.memberFor(resource)?.disposition === 'pending' && !hasFailed(resource);

/** Whether the container has a property such as EmptyOnDelete switched on. */
export const emptiesItself = async (
  context: DiagnosisContext,
  resource: Resource,
  property: string,
): Promise<boolean> =>
  isUntried(context, resource) && String((await context.properties(resource))[property]) === 'true';

/** Whether one of the CDK's custom resources is going to empty it. `property` is where that names the container. */
export async function cdkEmpties(
  context: DiagnosisContext,
  resource: Resource,
  type: string,
  property: string,
): Promise<boolean> {
  if (!isUntried(context, resource)) return false;
  for (const claim of pendingClaims(context, [type])) {
    const { [property]: target } = await claim.properties();
    if (!hasFailed(claim.member.resource) && names(claim, target, resource.id, false)) return true;
  }
  return false;
}
