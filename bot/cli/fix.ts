import { isFinished } from '../core/diagnosis.ts';
import { namesAmong } from '../core/verdict.ts';
import { choiceFrom, wordsFor } from './choice.ts';
import { consentsFrom } from './consent.ts';
import { firstReadings } from './first-readings.ts';
import type { JsonOutput } from './json-output.ts';
import { outcomeOf, permissionsOf, progressJson } from './json-progress.ts';
import type { Reading } from './reading.ts';
import { diagnosesReport, passedOverLines } from './report/diagnoses.ts';
import { printReport, showReport } from './report/print.ts';
import { resultReport } from './report/result.ts';
import { type Run, type RunOptions, withRun } from './run.ts';
import { type Job, seeThrough, stateFrom } from './see-through.ts';
import { asJson, type ExitStatus, type Terminal } from './terminal.ts';

type FixJob = Job & { first: Reading };

const isHeld = ({ state }: Job): boolean =>
  state.outcome === 'needs-person' &&
  state.diagnosis.subject.phase !== 'live' &&
  state.diagnosis.blockers.some(({ tier }) => tier === 'manual');

const isCluster = ({ state }: Job): boolean => state.diagnosis.subject.type === 'cluster';

/** One stuck stack can hold another. So whenever some have gone, those that were held get another look. */
async function fixAll(run: Run, jobs: FixJob[]): Promise<void> {
  const fix = async (job: FixJob, isFirstCurrent: boolean): Promise<void> => {
    job.display.enter('under way');
    job.state.outcome = await seeThrough(run, job, isFirstCurrent && !job.state.outcome ? job.first : undefined);
    job.display.enter(job.state.outcome === 'finished' ? 'finished' : 'stopped');
  };
  for (let due = jobs; due.length > 0;) {
    // What a cluster has left may hold the other targets too, and is to be removed only once.
    const others = due.filter((job) => !isCluster(job));
    await run.together(others.map((job) => fix(job, true)));
    await run.together(due.filter(isCluster).map((job) => fix(job, others.length === 0)));
    const haveSomeGone = due.some(({ state, first }) => state.outcome === 'finished' && !isFinished(first.diagnosis));
    due = haveSomeGone && run.terminal.now() < run.deadline ? due.filter(isHeld) : [];
  }
}

export async function fixCommand(
  words: string[],
  options: RunOptions,
  terminal: Terminal,
  json?: JsonOutput,
): Promise<ExitStatus> {
  const choice = await choiceFrom(words, options, json);
  const consents = consentsFrom(options, terminal, '--auto or --yes');

  return withRun(options, choice, terminal, json?.interrupted, async (run) => {
    const choiceWords = wordsFor(choice, run.regions.home.region);
    const { readings, passedOver, otherTargetsIn } = await firstReadings(run.regions, choice, terminal, run.progress);
    const diagnoses = readings.map(({ diagnosis }) => diagnosis);
    const nameOf = namesAmong(diagnoses);
    const jobs = readings.map((first) => {
      const name = nameOf(first.diagnosis);
      const { region } = first.diagnosis.subject;
      const consent = consents.forTarget({ name, region, hasBegun: false });
      const display = run.progress.add(name);
      return { first, state: stateFrom(first), consent, display, otherTargets: otherTargetsIn?.(region) };
    });
    const states = jobs.map(({ state }) => state);
    const report = (more = {}): object => progressJson(choice, states, run.deniedChanges, { passedOver, ...more });
    if (json) json.soFar = report;

    const opening = diagnosesReport(diagnoses, passedOver, { choiceWords, options, now: terminal.now() }, true);
    const hasOpening = passedOver !== undefined || !diagnoses.every(isFinished);
    if (jobs.length === 0) printReport(opening, options, terminal);
    else {
      if (hasOpening) showReport(opening, options, terminal, '\n');
      await fixAll(run, jobs);
      const shown = hasOpening && !options.markdown ? diagnoses : [];
      const permissions = outcomeOf(states) === 'finished' ? undefined : permissionsOf(states, run.deniedChanges);
      const ending = { verb: 'fix' as const, choiceWords, options, states, permissions, shown, now: terminal.now() };
      printReport(
        [...resultReport(ending), options.markdown ? passedOverLines(passedOver ?? [], options) : []],
        options,
        terminal,
      );
    }
    const outcome = outcomeOf(states);
    if (options.json) terminal.print(asJson(report({ outcome })));
    return outcome === 'finished' ? 0 : 1;
  });
}
