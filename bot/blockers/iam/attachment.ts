import type { Aws } from '../../aws/aws.ts';
import { describeFailure } from '../../aws/errors.ts';
import { isCustom } from '../../aws/stack-tree.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { keepTagIn } from '../../core/tags.ts';
import { capitalised, listOf } from '../../core/words.ts';
import { type Claim, claimedBy, keptClaims, pendingClaims } from '../claims.ts';
import { awsCommand, type Finding } from '../kind.ts';
import { namesake } from '../namesake.ts';
import type { DiagnosisContext } from '../context.ts';
import { hasFailed } from '../skip.ts';
import { detailsOf, type Entity, labelOf, TYPES, unlessGone } from './entities.ts';

export const ENTITY_READS = ['iam:GetGroup', 'iam:GetPolicy', 'iam:GetRole', 'iam:GetUser'];

/** A tie between the stack's role, user, group or policy and something else. */
export interface Attachment extends Pick<Finding, 'id' | 'kind' | 'label' | 'scope' | 'evidence'> {
  /** The stack's end, and the other one if that is an entity too. */
  held: Entity;
  other?: Entity;
  /** The types of resource that can make such a tie, and whether one made this. `unsure` is for what cannot be read. */
  makers: string[];
  madeBy: (claim: Claim, unsure: boolean) => Promise<boolean>;
  /** Other stacks' resources that may have made it. */
  suspects: () => Promise<Claim[]>;
  /** `widens` is a sentence on the access that removing it would give. */
  inspect: () => Promise<{ widens?: string; record?: string }>;
  removal: {
    summary: string;
    action: string;
    on: Entity;
    /** The words after `aws iam`. */
    command: string[];
    run: (aws: Aws) => Promise<unknown>;
  };
}

async function maker(claims: Claim[], { madeBy }: Attachment, unsure: boolean): Promise<Claim | undefined> {
  for (const claim of claims) if (await madeBy(claim, unsure)) return claim;
  return undefined;
}

/** Why the stack's entity must not be touched: it is tagged to stay, or its name has passed to another. */
export async function protectionOf(
  context: DiagnosisContext,
  resource: Resource,
  held: Entity,
): Promise<string | undefined> {
  const { tags, createdAt } = await detailsOf(context.aws, held);
  return keepTagIn(tags) ?? namesake(context, resource, { tags, createdAt: () => createdAt });
}

/**
 * The stack's functions, clusters and the like that still run as this role. They may need its policies to clean up
 * after themselves, and they stay if the delete cannot go on.
 */
function runningAs(context: DiagnosisContext, { type, stack }: Resource): string[] {
  // After an update has replaced a role, the template's references are to its successor.
  if (type !== TYPES.role || !stack || context.subject.phase === 'live') return [];
  const reference = new RegExp(`[[{:]"?${stack.logicalId}["}.]`);
  return (context.tree?.members ?? [])
    .filter(({ disposition, resource }) => disposition === 'pending' && resource.stack.id === stack.id)
    .filter(({ resource }) => !resource.type.startsWith('AWS::IAM::') && !isCustom(resource.type))
    .filter(({ declared }) => reference.test(JSON.stringify(declared)))
    .map(({ resource }) => resource.stack.logicalId);
}

async function lastUse(context: DiagnosisContext, entities: Entity[]): Promise<string[]> {
  const role = entities.find(({ sort }) => sort === 'role');
  const at = role && (await detailsOf(context.aws, role)).lastUsedAt?.toISOString();
  return role && at
    ? [`${capitalised(labelOf(role))} was last used on ${at.slice(0, 10)} at ${at.slice(11, 16)} UTC.`]
    : [];
}

async function offer(context: DiagnosisContext, resource: Resource, attachment: Attachment): Promise<Partial<Finding>> {
  const { held, other, makers, removal } = attachment;
  const claim =
    (await maker(keptClaims(context, makers), attachment, true)) ??
    (await maker(await attachment.suspects(), attachment, true));
  if (claim) return claimedBy(claim);

  const { widens, record } = await attachment.inspect();
  const protection =
    (await protectionOf(context, resource, held)) ?? (other && keepTagIn((await detailsOf(context.aws, other)).tags));
  const after = runningAs(context, resource);
  return {
    tier: 'approval',
    evidence: [
      ...(widens ? [widens] : []),
      ...(await lastUse(context, other ? [held, other] : [held])),
      ...(after.length > 0 ? [`It stays until the stack has deleted ${listOf(after)}, which may need it.`] : []),
    ],
    protection,
    after,
    command: awsCommand(context, 'iam', ...removal.command),
    step: {
      summary: removal.summary,
      optIn: 'iam',
      disrupts: Boolean(identitiesOf(context, attachment)?.length),
      widensAccess: widens !== undefined,
      record,
      permissions: [{ actions: [removal.action], resources: [(await detailsOf(context.aws, removal.on)).arn] }],
      run: async (aws) => void (await unlessGone(removal.run(aws))),
    },
  };
}

/** Taking a permission from a role or user that stays changes it, so its own stack has a say. */
function identitiesOf(context: DiagnosisContext, { held, other }: Attachment): Finding['identities'] {
  if (!other || (held.sort !== 'policy' && held.sort !== 'group') || other.sort === 'policy') return [];
  const identity = { id: other.id, type: TYPES[other.sort] };
  return context.member(identity)?.disposition === 'pending' ? [] : [identity];
}

/** The attachments that the stack will not remove itself, as findings. */
export async function outside(
  context: DiagnosisContext,
  resource: Resource,
  attachments: Attachment[],
): Promise<Finding[]> {
  const findings = attachments.map(async (attachment): Promise<Finding[]> => {
    // Once the delete has failed, a property that cannot be read no longer explains an attachment.
    if (await maker(pendingClaims(context, attachment.makers), attachment, !hasFailed(resource))) return [];
    const { id, kind, label, scope, evidence } = attachment;
    const offered = await offer(context, resource, attachment).catch((error: unknown): Partial<Finding> => ({
      unknown: describeFailure(error),
    }));
    return [
      {
        id,
        kind,
        label,
        scope,
        tier: 'manual',
        identities: identitiesOf(context, attachment),
        ...offered,
        evidence: [...evidence, ...(offered.evidence ?? [])],
      },
    ];
  });
  return (await Promise.all(findings)).flat();
}
