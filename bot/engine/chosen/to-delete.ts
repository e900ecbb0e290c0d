// What a choice means to `unstuck delete`: root stacks, and nothing that merely leads to one.
import pMap from 'p-map';
import type { Aws } from '../../aws/aws.ts';
import type { Regions } from '../../aws/regions.ts';
import { type KnownStack, stackOwning } from '../../aws/stacks.ts';
import type { Choice } from '../../core/choice.ts';
import { clusterNameIn, type Target, TargetError } from '../../core/target.ts';
import { listOf } from '../../core/words.ts';
import { findStack, meaningOf, rootStackFor } from '../resolve.ts';
import {
  asPassedOver,
  checkCount,
  describeTags,
  isTagged,
  matchingStacks,
  type PassedOver,
  unique,
} from './matching.ts';

const TARGETS_AT_ONCE = 4;

export interface StacksToDelete {
  stacks: KnownStack[];
  /** They are chosen only by exact name. */
  passedOver: PassedOver[];
}

/** The CDK's bootstrap stack under any name, and what StackSets and Service Catalog own. */
const needsExactName = ({ StackName, Tags = [], Outputs = [] }: KnownStack): boolean =>
  /^(CDKToolkit|StackSet-|SC-\d{12}-pp-)/.test(StackName) ||
  Outputs.some(({ OutputKey }) => OutputKey === 'BootstrapVersion') ||
  Tags.some(({ Key = '' }) => /^aws:servicecatalog:provision/.test(Key));

async function refusalOf(aws: Aws, target: Target): Promise<TargetError> {
  const stackId = target.type === 'cluster' ? await stackOwning(aws, clusterNameIn(target.id)) : undefined;
  const root = await rootStackFor(aws, stackId ? { type: 'stack', id: stackId } : target);
  const what = target.type === 'stack' ? 'a nested stack' : `a ${target.type}`;
  const owner = root ? `Its root stack is ${root.StackName}.` : 'It belongs to no stack.';
  return new TargetError(`${target.id} is ${what}, and delete takes only root stacks. ${owner}`);
}

async function rootNamed(aws: Aws, typed: Target): Promise<KnownStack> {
  const target = await meaningOf(aws, typed);
  const stack = target.type === 'stack' ? await findStack(aws, target.id) : undefined;
  if (!stack || stack.ParentId) throw await refusalOf(aws, target);
  return stack;
}

export async function selectToDelete(regions: Regions, choice: Choice, now: number): Promise<StacksToDelete> {
  const wide = choice.patterns.find((pattern) => !/^[a-z]/i.test(pattern));
  if (wide) throw new TargetError(`A pattern for delete must begin with a letter, and ${wide} does not.`);
  const [named, { live, deleted, old }] = await Promise.all([
    pMap(choice.targets, (target) => rootNamed(regions.in(target.region), target), { concurrency: TARGETS_AT_ONCE }),
    matchingStacks(regions, choice, now),
  ]);
  const exact = named.filter((stack) => isTagged(stack, choice));
  const matched = exact.length + live.length + deleted.length > 0 ? [...live, ...deleted] : old;
  const stacks = unique([...exact, ...matched.filter((stack) => !needsExactName(stack))]);
  const passedOver = live.filter(({ StackId }) => !stacks.some((stack) => stack.StackId === StackId)).map(asPassedOver);
  if (stacks.length === 0) {
    throw new TargetError(
      passedOver.length > 0
        ? `That matches only ${listOf(passedOver.map(({ name }) => name))}, which delete takes only by exact name.`
        : `There is no stack${describeTags(choice)} among ${listOf([...choice.targets.map(({ id }) => id), ...choice.patterns])}.`,
    );
  }
  checkCount(stacks.length);
  return { stacks, passedOver };
}
