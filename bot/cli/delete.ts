import { isFinished } from '../core/diagnosis.ts';
import { canGo, destroysData, type PlannedStack } from '../core/teardown.ts';
import { count } from '../core/words.ts';
import { planTeardown } from '../engine/chosen/plan.ts';
import { selectToDelete } from '../engine/chosen/to-delete.ts';
import { choiceFrom, wordsFor } from './choice.ts';
import { consentsFrom } from './consent.ts';
import { deleteAll } from './delete-all.ts';
import type { JsonOutput } from './json-output.ts';
import { outcomeOf, permissionsOf, progressJson } from './json-progress.ts';
import { choiceJson, deletionsJson } from './json-report.ts';
import type { Questions } from './questions.ts';
import { line } from './report/layout.ts';
import { planReport, type PlanVerdict } from './report/plan.ts';
import { printReport, showReport } from './report/print.ts';
import { resultReport } from './report/result.ts';
import { type RunOptions, withRun } from './run.ts';
import { type Outcome, stateFrom } from './see-through.ts';
import { asJson, type ExitStatus, type Terminal } from './terminal.ts';

export interface DeleteOptions extends RunOptions {
  dryRun?: boolean;
}

const planJson = (stack: PlannedStack): object => ({
  stage: stack.stage,
  after: stack.after.map(({ first }) => first),
  wouldDelete: deletionsJson(stack),
  retained: stack.retained.map(({ type, id, label }) => ({ type, id, label })),
});

function verdictOn(stacks: PlannedStack[], { dryRun, yes, destroyData }: DeleteOptions): PlanVerdict {
  if (!stacks.every(canGo)) return 'held';
  if (dryRun) return 'dry-run';
  return yes && !destroyData && stacks.some(destroysData) ? 'needs-destroy-data' : 'ready';
}

async function isConfirmed(stacks: PlannedStack[], questions: Questions): Promise<boolean> {
  const { length } = stacks.filter(({ diagnosis }) => diagnosis.subject.phase !== 'deleted');
  if (!(await questions.confirm(length > 0 ? `Delete ${count(length, 'stack')}?` : 'Remove what they left?')))
    return false;
  return !stacks.some(destroysData) || questions.confirmDestroying();
}

export async function deleteCommand(
  words: string[],
  options: DeleteOptions,
  terminal: Terminal,
  json?: JsonOutput,
): Promise<ExitStatus> {
  const choice = await choiceFrom(words, options, json);
  const consents = options.dryRun ? undefined : consentsFrom(options, terminal, '--yes or --dry-run');

  return withRun(options, choice, terminal, json?.interrupted, async (run) => {
    const choiceWords = wordsFor(choice, run.regions.home.region);
    const reading = run.regions.fresh();
    const { stacks: chosen, passedOver } = await selectToDelete(reading, choice, terminal.now());
    const teardown = await planTeardown(reading, chosen, choice, terminal.now(), (checked) =>
      run.progress.busy(`Checked ${checked} of ${count(chosen.length, 'stack')}.`),
    );
    run.progress.clear();
    const { stacks } = teardown;
    const verdict = verdictOn(stacks, options);
    const plan = planReport(stacks, verdict, passedOver, { choiceWords, options, now: terminal.now() });
    const entries = stacks.map((planned) => ({ planned, state: { ...stateFrom(planned), more: planJson(planned) } }));
    const states = entries.map(({ state }) => state);

    const report = (more = {}): object => progressJson(choice, states, run.deniedChanges, { passedOver, ...more });
    const endUntouched = (outcome: Outcome): ExitStatus => {
      for (const state of states) state.outcome = isFinished(state.diagnosis) ? 'finished' : outcome;
      if (options.json) terminal.print(asJson(report({ outcome })));
      return 1;
    };
    if (!consents || verdict !== 'ready') {
      printReport(plan, options, terminal);
      if (consents) return endUntouched('needs-person');
      if (options.json) terminal.print(asJson(choiceJson(choice, states, { passedOver })));
      return verdict === 'dry-run' ? 0 : 1;
    }

    if (json) json.soFar = report;
    const isOver = stacks.every(({ diagnosis }) => isFinished(diagnosis));
    if (!isOver) showReport(plan, options, terminal, '\n');
    if (isOver) for (const state of states) state.outcome = 'finished';
    else if (consents.questions && !(await isConfirmed(stacks, consents.questions))) {
      printReport([[line('Cancelled. Nothing was changed.')]], options, terminal);
      return endUntouched('declined');
    } else await deleteAll(run, teardown, entries, { at: terminal.now(), consents });

    const outcome = outcomeOf(states);
    const permissions = outcome === 'finished' ? undefined : permissionsOf(states, run.deniedChanges);
    printReport(
      resultReport({ verb: 'delete', choiceWords, options, states, permissions, shown: [], now: terminal.now() }),
      options,
      terminal,
    );
    if (options.json) terminal.print(asJson(report({ outcome })));
    return outcome === 'finished' ? 0 : 1;
  });
}
