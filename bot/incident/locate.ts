import pMap from 'p-map';
import type { Subject } from '../core/diagnosis.ts';
import { emptyMemory } from '../core/memory.ts';
import { parseTarget, type Target, TargetError } from '../core/target.ts';
import { listOf } from '../core/words.ts';
import { diagnose } from '../engine/diagnose.ts';
import { resolveTarget } from '../engine/resolve.ts';
import type { Needs } from './bot.ts';

/** What a target is, and how it stands, without opening an incident. */
async function readSubject(bot: Needs<'aws' | 'now'>, target: Target, region: string): Promise<Subject> {
  const options = { actor: { type: 'user' as const }, memory: emptyMemory(), now: bot.now() };
  return (await diagnose(bot.aws(region), target, options)).diagnosis.subject;
}

async function subjectsIn(bot: Needs<'aws' | 'now'>, target: Target, region: string) {
  try {
    const subject = await readSubject(bot, target, region);
    return subject.phase === 'deleted' && subject.type !== 'stack' ? [] : [subject];
  } catch (error) {
    if (error instanceof TargetError) return [];
    throw error;
  }
}

/** Finds what somebody pasted. A name or an id does not say its region, so each watched one is asked. */
export async function locate(bot: Needs<'settings' | 'aws' | 'now'>, pasted: string): Promise<Required<Target>> {
  const { account, regions } = bot.settings;
  const target = parseTarget(pasted);
  if (target.account && target.account !== account) {
    throw new TargetError(`That is in account ${target.account}, and this is Unstuck in ${account}.`);
  }
  if (target.region && !regions.includes(target.region)) {
    throw new TargetError(`Unstuck watches ${listOf(regions)}, not ${target.region}.`);
  }
  const onlyRegion = target.region ?? (regions.length === 1 ? regions[0] : undefined);
  if (onlyRegion) return resolveTarget(bot.aws(onlyRegion), target);

  const subjects = (await pMap(regions, (region) => subjectsIn(bot, target, region))).flat();
  const existing = subjects.filter(({ phase }) => phase !== 'deleted');
  const [match, ...others] = existing.length > 0 ? existing : subjects;
  if (!match) throw new TargetError(`There is no ${target.id} in ${listOf(regions)}.`);
  if (others.length > 0) {
    const places = listOf([match, ...others].map(({ region }) => region));
    throw new TargetError(`There is a ${target.id} in each of ${places}. Give its ARN or its console URL.`);
  }
  return { type: match.type, id: match.id, account, region: match.region };
}
