import { choiceFrom, type ChoiceOptions, withRegions, wordsFor } from './choice.ts';
import { firstReadings } from './first-readings.ts';
import type { JsonOutput } from './json-output.ts';
import { choiceJson } from './json-report.ts';
import { Progress } from './progress.ts';
import { diagnosesReport } from './report/diagnoses.ts';
import { printReport } from './report/print.ts';
import { asJson, type ExitStatus, type Terminal } from './terminal.ts';

export async function diagnoseCommand(
  words: string[],
  options: ChoiceOptions,
  terminal: Terminal,
  json?: JsonOutput,
): Promise<ExitStatus> {
  const choice = await choiceFrom(words, options, json);
  return withRegions(options, choice, { clock: terminal }, async (regions) => {
    const { readings, passedOver } = await firstReadings(regions, choice, terminal, new Progress(terminal));
    const diagnoses = readings.map(({ diagnosis }) => diagnosis);
    const invocation = { choiceWords: wordsFor(choice, regions.home.region), options, now: terminal.now() };
    if (options.json) terminal.print(asJson(choiceJson(choice, readings, { passedOver })));
    else printReport(diagnosesReport(diagnoses, passedOver, invocation), options, terminal);
    return diagnoses.every(({ blockers }) => blockers.length === 0) ? 0 : 1;
  });
}
