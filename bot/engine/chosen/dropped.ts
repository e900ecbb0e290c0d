// What a chosen stack's last update removed from it, and failed to delete. The stack's delete does not take it.
import type { DiagnosisContext } from '../../blockers/context.ts';
import { inAwsWords } from '../../blockers/resource-status.ts';
import { DROPPED, FAILURE } from '../../blockers/stack/failure.ts';
import type { Blocker } from '../../core/blocker.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { labelWithId } from '../../core/remnants.ts';
import { inspect } from '../../resources/index.ts';
import { keyOf } from '../discover.ts';

/** Each holds nothing, and is listed until its service says that it does not exist. `others` are listed anyway. */
export async function droppedBlockers(
  dropped: Resource[],
  others: Blocker[],
  { aws, place, subject }: DiagnosisContext,
): Promise<Blocker[]> {
  const entries = dropped
    .filter((resource) => others.every(({ id }) => id !== resource.id))
    .map(async (resource): Promise<Blocker[]> => {
      if ((await inspect(aws, resource, place).catch(() => undefined)) === 'not-found') return [];
      const { id, type } = resource;
      const key = keyOf({ kind: FAILURE, id, scope: type });
      const evidence = [inAwsWords(resource), DROPPED];
      return [
        {
          key,
          kind: FAILURE,
          id,
          label: labelWithId(resource),
          tier: 'manual',
          blocks: [],
          leftoverOf: subject.id,
          evidence,
        },
      ];
    });
  return (await Promise.all(entries)).flat();
}
