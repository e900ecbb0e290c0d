// Rule 2: the states in which a chosen stack's delete is not started.
import type { StackTree } from '../../aws/stack-tree.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import type { Blocker } from '../../core/blocker.ts';
import { keyOf } from '../discover.ts';
import { STACK_STATUS } from '../reports/stack-status.ts';
import { versionOf } from './version.ts';

function objectionTo(tree: StackTree, plannedVersion?: string): Pick<Blocker, 'label' | 'evidence'> | undefined {
  // A stack that only has a change set has nothing under way.
  const busy = tree.stacks.find(({ StackStatus = '' }) => /(?<!^REVIEW)_IN_PROGRESS$/.test(StackStatus));
  if (busy) {
    const evidence = [`Stack ${busy.StackName} is ${busy.StackStatus}. Delete it once that has ended.`];
    return { label: 'an operation that is under way', evidence };
  }
  if (plannedVersion === undefined || plannedVersion === versionOf(tree)) return undefined;
  const evidence = ['Somebody has updated the stack since the plan was made, and may still want it.'];
  return { label: 'an update that the plan did not show', evidence };
}

/** It holds the whole stack, and so every step. */
export function stateBlockers({ tree, subject, awaitsFirstDelete, otherChosen }: DiagnosisContext): Blocker[] {
  const plannedVersion = otherChosen.teardown.versions.get(subject.id);
  const objection = tree && awaitsFirstDelete ? objectionTo(tree, plannedVersion) : undefined;
  const { id, link } = subject;
  const kind = STACK_STATUS.name;
  return objection ? [{ ...objection, key: keyOf({ kind, id }), kind, id, link, tier: 'manual', blocks: [id] }] : [];
}
