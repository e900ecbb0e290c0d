// Lists what the check of the remaining resources found, so that people see it among the blockers.
import type { DiagnosisContext } from '../../blockers/context.ts';
import { awsCommand, type Kind } from '../../blockers/kind.ts';
import { protectedResource } from '../../blockers/users/protected.ts';
import type { Blocker } from '../../core/blocker.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { type CheckedResource, chosenOwnersOf, type Ref, unknownsIn, valueOf } from '../../core/facts.ts';
import { objectionTo } from '../../core/rules/checked.ts';
import { rowFor } from '../../resources/index.ts';
import { keyOf } from '../discover.ts';

const manualKind = (name: string, summary: string, prevention: string): Kind => ({
  name,
  summary,
  prevention,
  tiers: ['manual'],
  reads: [],
});

const KEPT = manualKind(
  'kept-resource',
  'A resource that is meant to go, but is tagged `unstuck:keep`. Nothing is done that would let it be deleted',
  'Give a resource that must outlive its stack a Retain policy as well as the keep tag.',
);
const REUSED = manualKind(
  'reused-name',
  'A newer resource, or another stack’s, that has the name of one of the stack’s, and that a retry would delete',
  'Let CloudFormation name resources, and finish deleting a stack before using its names again.',
);
const REUSED_IN_IAM = {
  ...REUSED,
  name: 'iam-namesake',
  summary: 'The same, for a role, user, group, policy or instance profile',
};
const DEPENDENT = manualKind(
  'dependent',
  'Something that is kept or is another stack’s, and would go with one of the stack’s resources, such as a listener on its load balancer',
  'Import what a stack builds on through an export, so that CloudFormation refuses to delete it.',
);

export const OBJECTION_KINDS = [KEPT, REUSED, REUSED_IN_IAM, DEPENDENT];

type Entry = Pick<Blocker, 'kind' | 'label' | 'evidence' | 'command'>;

/** One of the remaining resources. `checked` starts with the resource itself. */
interface Result {
  resource: Resource;
  checked: CheckedResource[];
  /** The container that deleting it empties. */
  empties?: Ref;
}

/** The command deletes all that it does not name, so there is none unless it can name all that must stay. */
function commandToRetain(results: Result[], context: DiagnosisContext): string | undefined {
  if (results.some(({ checked }) => unknownsIn(checked).length > 0)) return undefined;
  const objected = results.filter(({ checked }) => checked.some(objectionTo));
  const isObjected = (ref?: Ref): boolean =>
    objected.some(({ resource }) => resource.type === ref?.type && resource.id === ref.id);
  const staying = results
    .filter((result) => objected.includes(result) || isObjected(result.empties))
    .map(({ resource }) => resource.stack);
  const stack = context.tree?.stacks.find(({ StackId }) => staying.every((one) => one?.id === StackId));
  if (stack?.StackStatus !== 'DELETE_FAILED') return undefined;
  const logicalIds = staying.flatMap((one) => one?.logicalId ?? []);
  return awsCommand(
    context,
    'cloudformation',
    'delete-stack',
    '--stack-name',
    stack.StackId,
    '--retain-resources',
    ...logicalIds,
  );
}

function entryFor(
  result: Result,
  checked: CheckedResource,
  why: string,
  context: DiagnosisContext,
  retain?: string,
): Entry {
  const { label, stack } = result.resource;
  const { ref, facts } = checked;
  if (checked !== result.checked[0]) {
    const entry = { kind: DEPENDENT.name, label: checked.label };
    return result.empties
      ? { ...entry, evidence: [`Deleting ${label} empties it.`, why], command: retain }
      : { ...entry, evidence: [`It depends on ${label}.`, why] };
  }
  const owner = valueOf(facts.owner)?.is;
  if (valueOf(facts.sameAsRecorded) === false || owner === 'other-stack' || owner === 'retained') {
    return {
      kind: (ref.type.startsWith('AWS::IAM::') ? REUSED_IN_IAM : REUSED).name,
      label: `another ${checked.label}`,
      evidence: [why, 'The stack’s delete would take it in place of the stack’s own.'],
      command: retain,
    };
  }
  if (valueOf(facts.protection)?.by !== 'setting') {
    const evidence = stack
      ? [why, 'It has no Retain policy, so the stack would delete it once it is free to go on.']
      : [why];
    return { kind: KEPT.name, label, evidence, command: retain };
  }
  const { command, caution } = rowFor(ref)?.unprotect ?? {};
  return {
    kind: protectedResource.name,
    label: `the protection of ${label}`,
    evidence: [why, 'Unstuck never lifts a protection.', ...(caution ? [caution] : [])],
    command: command && awsCommand(context, ...command(ref.id)),
  };
}

function objectionsTo(result: Result, context: DiagnosisContext, hypothetical: boolean, retain?: string): Blocker[] {
  const { resource } = result;
  const known = result.checked.flatMap((checked): Blocker[] => {
    const objection = objectionTo(checked);
    if (!objection) return [];
    const entry = entryFor(result, checked, objection.why, context, retain);
    const { type, id } = checked.ref;
    return [
      {
        ...entry,
        id,
        key: keyOf({ ...entry, id, scope: type }),
        tier: objection.tier,
        blocks: [resource.id],
        fromRetryCheck: true,
        // The kinds' advice is on templates.
        prevention: context.hasStack ? undefined : null,
        afterStacks: objection.tier === 'wait' ? chosenOwnersOf([checked]) : undefined,
      },
    ];
  });
  // A type that Unstuck cannot check is no reason to warn about a stack that nobody is deleting.
  const unknown = unknownsIn(result.checked)
    .filter(({ action }) => action !== undefined || !hypothetical)
    .map(({ why, action }): Blocker => ({
      kind: 'unknown',
      id: action ?? resource.id,
      key: keyOf({ kind: 'unknown', id: action ?? resource.id }),
      label: action ? `a failed look-up (${action})` : resource.label,
      tier: 'manual',
      blocks: [context.subject.id],
      evidence: [],
      unknown: why,
      fromRetryCheck: true,
    }));
  return [...known, ...unknown].map((blocker) => (hypothetical ? { ...blocker, hypothetical } : blocker));
}

/** A blocker for each known objection to deleting a resource, and one for each look-up that failed. */
export function objectionsIn(results: Result[], context: DiagnosisContext, hypothetical: boolean): Blocker[] {
  const retain = commandToRetain(results, context);
  return results.flatMap((result) => objectionsTo(result, context, hypothetical, retain));
}
