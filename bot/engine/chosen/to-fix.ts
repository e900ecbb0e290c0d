// What a choice means to `diagnose` and `fix`.
import pMap from 'p-map';
import type { Regions } from '../../aws/regions.ts';
import type { KnownStack } from '../../aws/stacks.ts';
import type { Choice } from '../../core/choice.ts';
import { type Target, TargetError } from '../../core/target.ts';
import { listOf } from '../../core/words.ts';
import { findStack, isBeingDeleted, placeOfArn, resolveTarget } from '../resolve.ts';
import { asPassedOver, checkCount, describeTags, isTagged, matchingStacks, type PassedOver } from './matching.ts';

const TARGETS_AT_ONCE = 4;

export interface Selection {
  targets: Required<Target>[];
  /** Matches that have just been deleted. They count only if they have left something. */
  deleted: Required<Target>[];
  /** The live stacks that a pattern, a tag or an assembly matched. */
  passedOver: PassedOver[];
}

function targetOf({ StackId: id }: KnownStack): Required<Target> {
  const { account, region } = placeOfArn(id);
  return { type: 'stack', id, account, region };
}

async function named(regions: Regions, choice: Choice): Promise<Required<Target>[]> {
  const hasTags = Object.keys(choice.tags).length > 0;
  const resolve = async (typed: Target): Promise<Required<Target>[]> => {
    const aws = regions.in(typed.region);
    const target = await resolveTarget(aws, typed);
    return !hasTags || (target.type === 'stack' && isTagged(await findStack(aws, target.id), choice)) ? [target] : [];
  };
  return (await pMap(choice.targets, resolve, { concurrency: TARGETS_AT_ONCE })).flat();
}

export async function selectToFix(regions: Regions, choice: Choice, now: number): Promise<Selection> {
  const [exact, { live, deleted, old }] = await Promise.all([
    named(regions, choice),
    matchingStacks(regions, choice, now),
  ]);
  if (exact.length + live.length + deleted.length + old.length === 0)
    throw new TargetError(
      `There is no stack${describeTags(choice)} among ${listOf(choice.targets.map(({ id }) => id))}.`,
    );
  const targets = new Map(
    [...exact, ...live.filter(isBeingDeleted).map(targetOf)].map((target) => [target.id, target]),
  );
  checkCount(targets.size);
  const passedOver = live.filter(({ StackId }) => !targets.has(StackId)).map(asPassedOver);
  return {
    targets: [...targets.values()],
    deleted: deleted.map(targetOf).filter(({ id }) => !targets.has(id)),
    passedOver,
  };
}
