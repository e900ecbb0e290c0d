// Lists what the check of the remaining resources found, so that people see it among the blockers.
import type { DiagnosisContext } from '../../blockers/context.ts';
import { awsCommand, type Kind } from '../../blockers/kind.ts';
import { protectedResource } from '../../blockers/users/protected.ts';
import type { Blocker } from '../../core/blocker.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { type CheckedResource, unknownsIn, valueOf } from '../../core/facts.ts';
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

function entryFor({ label, stack }: Resource, checked: CheckedResource, why: string, context: DiagnosisContext): Entry {
  const { ref, effect, facts } = checked;
  if (effect === 'affected') {
    return { kind: DEPENDENT.name, label: checked.label, evidence: [`It depends on ${label}.`, why] };
  }
  const canRetain =
    stack &&
    context.tree?.stacks.some(({ StackId, StackStatus }) => StackId === stack.id && StackStatus === 'DELETE_FAILED');
  const retain = canRetain
    ? awsCommand(
        context,
        'cloudformation',
        'delete-stack',
        '--stack-name',
        stack.id,
        '--retain-resources',
        stack.logicalId,
      )
    : undefined;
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

/** A blocker for each known objection to deleting a resource, and one for each look-up that failed. */
export function objectionsTo(
  resource: Resource,
  results: CheckedResource[],
  context: DiagnosisContext,
  hypothetical: boolean,
): Blocker[] {
  const known = results.flatMap((checked): Blocker[] => {
    const objection = objectionTo(checked);
    if (!objection) return [];
    const entry = entryFor(resource, checked, objection.why, context);
    const { type, id } = checked.ref;
    return [
      {
        ...entry,
        id,
        key: keyOf({ ...entry, id, scope: type }),
        tier: objection.tier,
        blocks: [resource.id],
        fromRetryCheck: true,
      },
    ];
  });
  // A type that Unstuck cannot check is no reason to warn about a stack that nobody is deleting.
  const unknown = unknownsIn(results)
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
