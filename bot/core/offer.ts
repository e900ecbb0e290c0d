// What an offer says, in Slack and in a terminal alike.
import type { Actionable } from './blocker.ts';
import type { Diagnosis } from './diagnosis.ts';
import { stepsThatFollow } from './plan.ts';
import { describeDeletions } from './retry.ts';
import { capitalised, listOf } from './words.ts';

const asSentence = (words: string): string => (words.endsWith('.') ? words : `${capitalised(words)}.`);

/** The sentences to read before approving a step. A retry's evidence, and the amount of data, say what their risks do. */
export function warningsOf({ step, evidence }: Actionable): string[] {
  const risks = step.retry ? evidence : step.destroys === undefined ? (step.risks ?? []) : [];
  return [...new Set([...risks, ...(step.notes ?? [])])].map(asSentence);
}

/** Sentences on what follows from approving these steps, and on what cannot be undone. */
export function consequencesOf(diagnosis: Diagnosis, steps: Actionable[]): string[] {
  const following = stepsThatFollow(diagnosis, steps);
  const labels = following.filter(({ step }) => !step?.retry && !step?.skip).map(({ label }) => label);
  const retry = following.find(({ step }) => step?.retry)?.step?.retry;
  const canBePutBack = following.length === 0 && steps.every(({ step }) => step.record !== undefined);
  return [
    ...(labels.length > 0 ? [`Then, without asking again, Unstuck removes ${listOf(labels)}.`] : []),
    ...(retry ? ['It retries the delete once nothing is in the way.', describeDeletions(retry)] : []),
    ...(canBePutBack ? [] : ['What is deleted cannot be restored.']),
  ];
}
