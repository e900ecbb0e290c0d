// Says whose a `manual` blocker is. Nothing is decided by this, so a look-up that fails only leaves it out.
import pMap from 'p-map';
import { describeStack, listResources, STACK_TYPE, stackOwning } from '../aws/stacks.ts';
import { tagsOf } from '../aws/tags.ts';
import type { DiagnosisContext } from '../blockers/context.ts';
import { type Finding, identitiesOf, type Identity } from '../blockers/kind.ts';
import type { Blocker } from '../core/blocker.ts';
import { isStaying } from '../core/rules/retry.ts';
import { ownerTagsIn, STACK_TAG, type Tags } from '../core/tags.ts';
import { inspect } from '../resources/index.ts';
import type { MergedFinding } from './discover.ts';

/** Each takes up to four calls. The rest show only the tags that have been read anyway. */
const MAX_LOOKED_UP = 10;
const BLOCKERS_AT_ONCE = 4;

async function tagsOfAny(identities: Identity[], { aws, place }: DiagnosisContext): Promise<Tags> {
  for (const { type, id } of identities) {
    const found = type === undefined ? 'no-row' : await inspect(aws, { type, id }, place);
    if (typeof found === 'object') return found.tags;
  }
  return {};
}

async function stackWith([first]: Identity[], { aws }: DiagnosisContext): Promise<string | undefined> {
  if (!first || first.type === STACK_TYPE) return first?.id;
  const stackId = await stackOwning(aws, first.id);
  // A physical id is unique only within a type.
  const rows = stackId && first.type ? await listResources(aws, stackId) : [];
  const isNamesake =
    rows.length > 0 && !rows.some((row) => row.PhysicalResourceId === first.id && row.ResourceType === first.type);
  return isNamesake ? undefined : stackId;
}

async function ownerOf(
  blocker: Blocker,
  finding: Finding,
  context: DiagnosisContext,
): Promise<NonNullable<Blocker['owner']>> {
  const identities = identitiesOf(finding);
  const refs = [...(blocker.step?.checked ?? []).map(({ ref }) => ref).slice(0, 1), ...identities];
  const tags = finding.tags ?? (await tagsOfAny(refs, context).catch((): Tags => ({})));
  const stackId = tags[STACK_TAG] ?? (await stackWith(identities, context).catch(() => undefined));
  const isOthers = stackId !== undefined && stackId !== context.subject.id && !context.isOwnStack(stackId);
  const stack = isOthers ? await describeStack(context.aws, stackId).catch(() => undefined) : undefined;
  return {
    stack: (stack?.RootId ?? stack?.StackId)?.split('/')[1],
    tags: ownerTagsIn({ ...tagsOf(stack?.Tags), ...tags }),
  };
}

export function withOwners(
  blockers: Blocker[],
  findings: MergedFinding[],
  context: DiagnosisContext,
): Promise<Blocker[]> {
  const byKey = new Map(findings.map(({ key, finding }) => [key, finding]));
  let lookedUp = 0;
  const withOwner = async (blocker: Blocker): Promise<Blocker> => {
    const finding = byKey.get(blocker.key);
    if (!finding || !isStaying({ ...blocker, hypothetical: false })) return blocker;
    // An importer's stack has been read already.
    const mayLookUp = blocker.kind === 'export-in-use' || ++lookedUp <= MAX_LOOKED_UP;
    const { stack, tags } = mayLookUp
      ? await ownerOf(blocker, finding, context)
      : { tags: ownerTagsIn(finding.tags ?? {}) };
    return stack !== undefined || Object.keys(tags).length > 0 ? { ...blocker, owner: { stack, tags } } : blocker;
  };
  return pMap(blockers, withOwner, { concurrency: BLOCKERS_AT_ONCE });
}
