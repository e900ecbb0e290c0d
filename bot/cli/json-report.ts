// What `--json` prints. Programs depend on it, so it lists its fields instead of passing internal ones through.
import { type Blocker, isActionable, isFirstDelete, isOnlyOrder } from '../core/blocker.ts';
import { type Choice, plainTargetOf } from '../core/choice.ts';
import { type Diagnosis, isFinished } from '../core/diagnosis.ts';
import { type CheckedResource, valueOf } from '../core/facts.ts';
import type { Deletions } from '../core/retry.ts';

function deletionJson({ ref, label, facts }: CheckedResource, { clusters }: Deletions): object {
  const data = valueOf(facts.dataStore);
  const dataStore = data
    ? { amount: data.amount, lastUsedAt: data.lastUsedAt && new Date(data.lastUsedAt).toISOString() }
    : undefined;
  return { ...ref, label, dataStore, cluster: clusters.includes(label) || undefined };
}

export const deletionsJson = (deletions: Deletions): object[] =>
  deletions.wouldDelete.map((checked) => deletionJson(checked, deletions));

function blockerJson(blocker: Blocker): object {
  const { id, kind, tier, blocks, evidence, label, leftoverOf, command, link, owner, monthlyCost } = blocker;
  const { summary, destroys, notes, retry } = blocker.step ?? {};
  const step = isActionable(blocker) ? { summary, destroys, notes } : undefined;
  const wouldDelete = retry && deletionsJson(retry);
  const cost = monthlyCost ? Number(monthlyCost.toFixed(2)) : undefined;
  return {
    id,
    kind,
    tier,
    blocks,
    evidence,
    label,
    leftoverOf,
    step,
    wouldDelete,
    command,
    link,
    owner,
    monthlyCost: cost,
  };
}

const blockersIn = ({ blockers }: Diagnosis): Blocker[] =>
  blockers.filter((blocker) => !isFirstDelete(blocker) && !isOnlyOrder(blocker));

export function jsonReport(diagnosis: Diagnosis): Record<string, unknown> & { blockers: object[] } {
  const { type, id, name, account, region, phase, status, cancelled } = diagnosis.subject;
  const failures = diagnosis.resources
    .filter(({ stack }) => stack?.status === 'DELETE_FAILED')
    .map(({ stack, ...resource }) => ({
      id: resource.id,
      type: resource.type,
      logicalId: stack?.logicalId,
      reason: stack?.reason,
      cdkPath: stack?.cdkPath,
    }));
  return {
    target: { type, id, name, account, region, phase, status, cancelled },
    finished: isFinished(diagnosis),
    failures,
    blockers: blockersIn(diagnosis).map(blockerJson),
    remnants: diagnosis.remnants?.map(({ type, id, label, how }) => ({ type, id, label, how })),
    prevention: diagnosis.prevention,
    unknownClusters: diagnosis.unknownClusters,
  };
}

/** What holds several targets is listed once, and as `manual` if it is that for any of them. */
function allBlockers(diagnoses: Diagnosis[]): Blocker[] {
  const byKey = new Map<string, Blocker>();
  for (const diagnosis of diagnoses) {
    for (const blocker of blockersIn(diagnosis)) {
      const key = `${diagnosis.subject.region} ${blocker.key}`;
      const known = byKey.get(key) ?? blocker;
      const blocks = [...new Set([...known.blocks, ...blocker.blocks])];
      byKey.set(key, { ...(blocker.tier === 'manual' && known.tier !== 'manual' ? blocker : known), blocks });
    }
  }
  return [...byKey.values()];
}

/** A target's diagnosis, and what its command adds to the report. */
export interface JsonEntry {
  diagnosis: Diagnosis;
  more?: object;
}

/** One plain target gives its own report, and any other choice a list of them. */
export function choiceJson(choice: Choice, entries: JsonEntry[], overAll: object = {}): object {
  const stacks = entries.map(({ diagnosis, more }) => ({ ...jsonReport(diagnosis), ...more }));
  const diagnoses = entries.map(({ diagnosis }) => diagnosis);
  if (plainTargetOf(choice)) return { blockers: [], ...stacks[0], ...overAll };
  return {
    finished: diagnoses.every(isFinished),
    stacks,
    blockers: allBlockers(diagnoses).map(blockerJson),
    ...overAll,
  };
}
