// Which chosen stacks a verified blocker waits for, and what becomes of it where those have to go later.
import { describeFailure } from '../../aws/errors.ts';
import type { DiagnosisContext } from '../../blockers/context.ts';
import { identitiesOf } from '../../blockers/kind.ts';
import { isKubernetesResource } from '../../blockers/kubernetes/declared.ts';
import type { Blocker } from '../../core/blocker.ts';
import { chosenOwnersOf } from '../../core/facts.ts';
import { objectionTo } from '../../core/rules/checked.ts';
import { arnOf } from '../../resources/catalog.ts';
import type { MergedFinding } from '../discover.ts';
import { KEPT } from '../verify/fact.ts';
import { isIndexedAsKept } from '../verify/tag-index.ts';

const staying = (blocker: Blocker, why: string): Blocker => ({
  ...blocker,
  tier: 'manual',
  step: undefined,
  command: undefined,
  afterStacks: undefined,
  evidence: [...blocker.evidence, why],
});

/** It can only be released from inside the cluster, by this stack's manifests and charts. */
function heldByLaterCluster(blocker: Blocker, { tree, subject }: DiagnosisContext): Blocker {
  const mayRelease = subject.phase !== 'failed' && tree?.members.some(({ resource }) => isKubernetesResource(resource));
  return mayRelease || blocker.blocks.length === 0
    ? blocker
    : staying(blocker, `It belongs to cluster ${blocker.cluster?.name}, whose stack has to go after this one.`);
}

/** The later stacks were last read for the plan. */
async function whyItMayStay(
  { finding }: MergedFinding,
  stackIds: string[],
  context: DiagnosisContext,
): Promise<string | undefined> {
  for (const stackId of stackIds) {
    const why = await context.otherChosen.whyMayStay(context.aws, stackId);
    if (why) return why;
  }
  for (const { id, type = '' } of identitiesOf(finding))
    if (await isIndexedAsKept(context, { type, id, arn: arnOf({ type, id }, context.place) })) return KEPT.why;
  return undefined;
}

/** A workload may lose a way in or out only if it is still set to go. Then it is no blocker. */
async function cutOffBeforeItsTurn(
  blocker: Blocker,
  entry: MergedFinding,
  stackIds: string[],
  context: DiagnosisContext,
): Promise<Blocker[]> {
  const mustStay = blocker.step?.checked.some((checked) => objectionTo(checked)?.tier === 'manual');
  if (blocker.tier === 'manual' || blocker.unknown !== undefined || mustStay)
    return [{ ...blocker, afterStacks: undefined }];
  return whyItMayStay(entry, stackIds, context).then(
    (why) => (why === undefined ? [] : [staying(blocker, why)]),
    (error: unknown) => [{ ...staying(blocker, describeFailure(error)), unknown: describeFailure(error) }],
  );
}

export async function inOrder(blocker: Blocker, entry: MergedFinding, context: DiagnosisContext): Promise<Blocker[]> {
  const { cluster, step, afterStacks = [] } = blocker;
  const owners = [...new Set([...afterStacks, ...(chosenOwnersOf(step?.checked ?? []) ?? [])])];
  if (owners.length > 0 && !entry.isOnlyCutOff) return [{ ...blocker, afterStacks: owners }];

  const ofCluster =
    cluster?.standing === 'doomed' ? await context.clusters.otherStackDeleting(cluster.name) : undefined;
  const all = [...new Set([...owners, ...(ofCluster ? [ofCluster] : [])])];
  if (all.length === 0) return [blocker];
  const earlier = all.filter((id) => !context.otherChosen.laterIds.includes(id));
  if (earlier.length > 0) return [{ ...blocker, afterStacks: earlier, givesWay: true }];
  return entry.isOnlyCutOff
    ? cutOffBeforeItsTurn(blocker, entry, all, context)
    : [heldByLaterCluster(blocker, context)];
}
