// For tests of what happens while a diagnosis takes minutes.
import assert from 'node:assert/strict';
import { stackWithLeak } from '../bot/world.ts';
import { MINUTE, throttled } from '../stand-in/index.ts';

/** Throttles the calls that match, from the first. Half a minute into that, `meanwhile` happens. */
export function throttleFor(aws, duration, matches, meanwhile) {
  let until;
  aws.before((call) => {
    if (!matches(call)) return;
    if (until === undefined) {
      until = aws.clock.now() + duration;
      aws.clock.after(MINUTE / 2, meanwhile);
    }
    if (aws.clock.now() < until) throw throttled(call);
  });
}

export const named = (name) => (call) => call.action === name;

/** A stack that has failed at a leaked interface. What `add` puts in it is still to be deleted. */
export function failedAtLeak(account, add) {
  const { stack, group, leak } = stackWithLeak(account);
  const added = add(stack);
  stack.dependOn(
    group,
    [...stack.resources.values()].filter(({ physicalId }) => physicalId !== group).map(({ logicalId }) => logicalId),
  );
  assert.equal(stack.deleteAndWait(), 'DELETE_FAILED');
  return { stack, added, leak };
}
