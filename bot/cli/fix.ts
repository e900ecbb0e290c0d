import { DeniedChanges } from '../aws/denied-changes.ts';
import { isFinished } from '../core/diagnosis.ts';
import { offersIn } from '../core/rules/approval.ts';
import { parseTarget } from '../core/target.ts';
import { SECOND } from '../core/time.ts';
import { count, listOf } from '../core/words.ts';
import { type ConsentFlags, consentFrom } from './consent.ts';
import type { JsonOutput } from './json-output.ts';
import { jsonReport } from './json-report.ts';
import { firstReading } from './reading.ts';
import { headline, textReport, whatIsLeft } from './report.ts';
import { type FixOutcome, type FixProgress, seeThrough } from './see-through.ts';
import { type CommonOptions, withAws } from './session.ts';
import { asJson, type ExitStatus, plain, type Terminal } from './terminal.ts';

export interface FixOptions extends CommonOptions, ConsentFlags {
  pollInterval: number;
  timeout: number;
}

/** After `--timeout`, for the calls that are under way and for a last diagnosis. */
const GRACE = 5 * SECOND;

function lastWord(outcome: FixOutcome, { diagnosis, unread }: FixProgress, { timeout }: FixOptions): string {
  const { subject, blockers } = diagnosis;
  const { ordinary, destructive } = offersIn(blockers);
  if (outcome === 'finished') {
    return subject.type === 'resource'
      ? `Nothing holds ${subject.name}. It is yours to delete.`
      : [headline(subject), ...whatIsLeft(diagnosis)].join('\n');
  }
  if (outcome === 'declined') return 'Cancelled.';
  if (outcome === 'timed-out')
    return `${unread ? `${unread}\n` : ''}Stopped waiting after ${count(timeout, 'second')}. Run the command again to go on.`;
  if (destructive.length > 0) return 'To go on, data has to be destroyed. That takes --yes --destroy-data.';
  if (ordinary.length > 0)
    return `${count(ordinary.length, 'step needs', 'steps need')} approval. Run fix again without --auto.`;
  return subject.phase === 'live'
    ? `Unstuck never starts the delete of a ${subject.type}.`
    : 'What is left needs a person.';
}

/** Nothing unless a change was denied. */
const permissionsOf = ({ actions }: FixProgress, { actions: denied }: DeniedChanges) =>
  denied.length > 0 ? { denied, needed: [...new Set([...denied, ...actions])].sort() } : undefined;

function progressJson(progress: FixProgress, deniedChanges: DeniedChanges): object {
  const steps = progress.taken.flatMap(({ blocker, skips, ...action }) =>
    [...skips, blocker].map(({ id, kind, step }) => ({
      id,
      kind,
      summary: step.summary,
      result: action.result,
      error: action.result === 'failed' ? action.error : undefined,
    })),
  );
  return { ...jsonReport(progress.diagnosis), steps, permissions: permissionsOf(progress, deniedChanges) };
}

export async function fixCommand(
  pasted: string,
  options: FixOptions,
  terminal: Terminal,
  json?: JsonOutput,
): Promise<ExitStatus> {
  const target = parseTarget(pasted);
  const consent = consentFrom(options, terminal);
  const show = (text: string): void => (options.json ? terminal.note(text) : terminal.print(text));
  const deadline = terminal.now() + options.timeout * SECOND;
  const deniedChanges = new DeniedChanges();
  const limits = { deadline: deadline + GRACE, deniedChanges, stop: json?.interrupted };

  return withAws(options, { target, clock: terminal, ...limits }, async (aws) => {
    const first = await firstReading(aws, target, terminal);
    const progress: FixProgress = { diagnosis: first.diagnosis, taken: [], actions: new Set() };
    if (json) json.soFar = () => progressJson(progress, deniedChanges);
    const opening = textReport(first.diagnosis, terminal);
    if (!isFinished(first.diagnosis)) show(`${opening}\n`);

    const asks = !options.auto && !options.yes;
    const pollInterval = options.pollInterval * SECOND;
    const run = { aws, terminal, consent, asks, deniedChanges, pollInterval, deadline };
    const outcome = await seeThrough(run, first, progress);

    const closing = textReport(progress.diagnosis, terminal);
    if (outcome !== 'finished' && closing !== opening) show(`\n${closing}\n`);
    const permissions = outcome === 'finished' ? undefined : permissionsOf(progress, deniedChanges);
    if (permissions)
      show(
        `AWS denied ${listOf(permissions.denied, Infinity)}. The plan needs ${listOf(permissions.needed, Infinity)}.`,
      );
    show(lastWord(outcome, progress, options).split('\n').map(plain).join('\n'));
    if (options.json) terminal.print(asJson({ ...progressJson(progress, deniedChanges), outcome }));
    return outcome === 'finished' ? 0 : 1;
  });
}
