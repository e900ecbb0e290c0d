// CloudFormation knows a bucket or a role only by its name, and somebody may have deleted it and used the name again.
import { eventsOf, stackOwning } from '../aws/stacks.ts';
import type { Resource } from '../core/diagnosis.ts';
import { keepTagIn, STACK_TAG, type Tags } from '../core/tags.ts';
import { nounFor } from '../core/words.ts';
import { foreignClaims } from './claims.ts';
import { awsCommand, type Finding } from './kind.ts';
import type { DiagnosisContext } from './context.ts';
import { hasFailed } from './skip.ts';

/** How far back to look for the event that made a resource: twenty pages. */
const MAX_EVENTS = 2000;

export interface Marks {
  tags: Tags;
  createdAt?: () => Promise<Date | undefined> | Date | undefined;
}

/** A time at which the stack's own resource already existed. */
async function knownSince(context: DiagnosisContext, stackId: string, physicalId: string): Promise<Date | undefined> {
  let since: Date | undefined;
  let seen = 0;
  for await (const { PhysicalResourceId, ResourceStatus = '', Timestamp } of eventsOf(context.aws, stackId)) {
    if (PhysicalResourceId === physicalId) {
      since = Timestamp;
      if (/^(CREATE|IMPORT)_(COMPLETE|FAILED)$/.test(ResourceStatus)) break;
    }
    if (++seen === MAX_EVENTS) return Timestamp;
  }
  return since;
}

/** Why the thing that now has the resource's name is not the stack's, as a sentence. */
export async function namesake(
  context: DiagnosisContext,
  resource: Resource,
  marks: Marks,
): Promise<string | undefined> {
  if (!resource.stack) return undefined;
  const tagged = marks.tags[STACK_TAG];
  if (tagged === resource.stack.id) return undefined;
  if (tagged) return `The name is now that of a resource of another stack, ${tagged.split('/')[1] ?? tagged}.`;

  const owner = await stackOwning(context.aws, resource.id);
  const rivals = await foreignClaims(context, [resource.type], owner ? [owner] : []);
  const rival = rivals.find(({ member }) => member.physicalId === resource.id);
  if (rival) return `Stack ${rival.tree.root.StackName} also has a resource of this name.`;

  const createdAt = await marks.createdAt?.();
  const since = createdAt && (await knownSince(context, resource.stack.id, resource.id));
  return createdAt && since && createdAt > since
    ? `What has this name now was made on ${createdAt.toISOString().slice(0, 10)}, after the stack made its own.`
    : undefined;
}

/** Whether the next retry would come to this resource. */
export const awaitsRetry = (context: DiagnosisContext, resource: Resource): boolean =>
  hasFailed(resource) ||
  (resource.stack !== undefined && ['failed', 'rollback-failed'].includes(context.subject.phase));

/** A retry deletes whatever has the resource's name. So a namesake, or a kept thing, is in the way even if nothing holds it. */
export async function namesakeInTheWay(
  context: DiagnosisContext,
  resource: Resource,
  kind: string,
  marks: Marks,
): Promise<Finding[]> {
  const another = await namesake(context, resource, marks);
  const protection = another ?? keepTagIn(marks.tags);
  if (!protection || !resource.stack) return [];
  const { id, logicalId } = resource.stack;
  return [
    {
      id: resource.id,
      kind,
      label: another ? `another ${nounFor(resource.type)} named ${resource.id}` : resource.label,
      tier: 'manual',
      identities: [],
      holdsStack: true,
      evidence: [`A retry would delete it${another ? ' in place of the stack’s own' : ''}.`],
      protection,
      command: awsCommand(
        context,
        'cloudformation',
        'delete-stack',
        '--stack-name',
        id,
        '--retain-resources',
        logicalId,
      ),
    },
  ];
}
