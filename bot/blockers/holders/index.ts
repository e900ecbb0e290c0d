// The two kinds that the holder rows feed.
import pMap from 'p-map';
import { describeStack, hasResource, type KnownStack, stackOwning } from '../../aws/stacks.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { saysInUse, saysNotStabilized, saysThrottled } from '../../core/reason.ts';
import { typeOfId } from '../../core/target.ts';
import { capitalised } from '../../core/words.ts';
import { HOLDER_ROWS, holderRowFor } from '../../resources/holders/index.ts';
import type { Holder, Removal } from '../../resources/holders/row.ts';
import type { DiagnosisContext } from '../context.ts';
import { awsCommand, type Finding, type Identity, type Kind } from '../kind.ts';
import { findingFor } from '../owners/owner.ts';
import { hasFailed, isHanging, reasonWithoutNames } from '../resource-status.ts';
import { wasJustDeleted } from '../users/named-user.ts';
import { holdingOf } from './holding.ts';

/** What stays anyway is looked up in CloudFormation only to say whose it is. */
const MAX_OWNERS_ASKED = 20;
const HOLDERS_AT_ONCE = 4;

/** What the stack deletes itself is no blocker, even where the stack retains what it goes with. */
function identitiesOf({ type, physicalIds, goesWith = [] }: Holder, context: DiagnosisContext): Identity[] {
  const own = physicalIds.map((id) => ({ type, id }));
  return own.some((identity) => context.member(identity)?.disposition === 'pending') ? own : [...own, ...goesWith];
}

function offer(holder: Holder, removal: Removal, held: Resource, context: DiagnosisContext): Finding {
  const { type, id, label, physicalIds, account, facts = [] } = holder;
  const { tags, actions, resources, commands, send, otherEnds = [], record } = removal;
  const ends = otherEnds.map((end) => `It leads to ${end.label}, which stays.`);
  return {
    kind: attachment.name,
    id,
    label,
    scope: type,
    identities: identitiesOf(holder, context),
    tier: 'approval',
    evidence: [`AWS does not delete ${held.label} while this is there.`, ...facts, ...ends],
    command: commands.map((words) => awsCommand(context, ...words)).join(' && '),
    step: {
      summary: `Remove ${label}`,
      impact: 'disrupts',
      touches: [{ type, id, listed: { label, physicalIds, tags, account } }, context.refOf(held)],
      affects: otherEnds.map((end) => ({ type: end.type, id: end.id, ownerHasSay: false })),
      risks: ends,
      notes: ['Not checked: whether another stack once retained it, or this one did long ago.'],
      record,
      permissions: [{ actions, resources }],
      run: async (aws) => void (await send(aws)),
    },
  };
}

/** A physical id is unique only within a type. */
async function stackOf(identities: Identity[], context: DiagnosisContext): Promise<KnownStack | undefined> {
  if (identities.some((identity) => context.member(identity))) return undefined;
  for (const { id, type = '' } of identities) {
    const stackId = await stackOwning(context.aws, id);
    if (stackId && (await hasResource(context.aws, stackId, [type], id))) return describeStack(context.aws, stackId);
  }
  return undefined;
}

async function name(
  holder: Holder,
  held: Resource,
  context: DiagnosisContext,
  look: Look,
  index: number,
): Promise<Finding[]> {
  const { id, label, type, account = context.place.account, facts = [] } = holder;
  const identities = identitiesOf(holder, context);
  // Where the answer decides whether it is a blocker at all, a failure to get it counts.
  const stack =
    look === 'foreign'
      ? await stackOf(identities, context)
      : index < MAX_OWNERS_ASKED
        ? await stackOf(identities, context).catch(() => undefined)
        : undefined;
  const owners = [
    ...(stack ? [`It belongs to stack ${stack.StackName}.`] : []),
    ...(account === context.place.account ? [] : [`It belongs to account ${account}.`]),
  ];
  const isRetained = identities.some((identity) => context.member(identity)?.disposition === 'kept');
  if (look === 'foreign' && owners.length === 0 && !isRetained) return [];
  const leaving = holder.leaving || stack?.StackStatus === 'DELETE_IN_PROGRESS' || wasJustDeleted(identities, context);
  const owner = { id, label, identities, leaving, facts: [...facts, ...owners] };
  return [{ ...findingFor(holderKind.name, owner, `${capitalised(held.label)} cannot go before it.`), scope: type }];
}

/** `foreign`: only links, what the stack retains, and what another stack or account has. The stack may yet clear the rest itself. */
type Look = 'all' | 'foreign' | 'none';

function lookAt(resource: Resource, context: DiagnosisContext): Look {
  const { onlyOnceStuck, isShared } = holderRowFor(resource.type) ?? {};
  // A delete that was throttled has not been tried yet.
  const reason = reasonWithoutNames(resource);
  const wasRefused = !resource.stack || (hasFailed(resource) && (saysInUse(reason) || !saysThrottled(reason)));
  if (!onlyOnceStuck || wasRefused || isHanging(resource, context)) return 'all';
  return isShared ? 'foreign' : 'none';
}

async function find(resource: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const look = lookAt(resource, context);
  const holding = look === 'none' ? undefined : await holdingOf(resource, context);
  const holders = typeof holding === 'object' ? holding.holders : [];
  // Removing a link is futile if any other holder stays.
  const lookAtOthers = holders.some(({ removal }) => removal) ? 'all' : look;
  const findings = await pMap(
    holders,
    (holder, index) =>
      holder.removal && !holder.leaving
        ? [offer(holder, holder.removal, resource, context)]
        : name(holder, resource, context, lookAtOthers, index),
    { concurrency: HOLDERS_AT_ONCE },
  );
  return findings.flat();
}

function explains(resource: Resource): boolean {
  const row = holderRowFor(resource.type);
  const reason = reasonWithoutNames(resource);
  if (row?.refusal?.test(reason)) return true;
  return row !== undefined && !row.hasOtherHolders && saysInUse(reason) && !saysNotStabilized(reason);
}

const holderKind: Kind = {
  name: 'holder',
  summary:
    'Something that runs, holds data or stands in its own right, and [holds](#types-with-known-holders) one of the stack’s resources',
  tiers: ['wait', 'manual'],
  reads: [],
  prevention: 'Declare what uses a resource together with it, so that it is deleted first.',
  holders: {
    of: ({ type, id, stack }) => (stack !== undefined || typeOfId(id) === type) && holderRowFor(type) !== undefined,
    find,
  },
  explains,
};

const attachment: Kind = {
  name: 'attachment',
  summary:
    'A link or an empty child, made outside any stack, that [holds](#types-with-known-holders) one of the stack’s resources: removed',
  tiers: ['approval', 'manual'],
  reads: [],
  changes: HOLDER_ROWS.flatMap(({ changes = [] }) => changes),
  optIn: 'attachments',
  prevention: 'Declare in the stack whatever is attached to its resources, so that the two go together.',
};

export const HOLDER_KINDS: Kind[] = [holderKind, attachment];
