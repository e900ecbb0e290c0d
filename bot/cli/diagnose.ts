import { choiceFrom, type ChoiceOptions, withRegions } from './choice.ts';
import { firstReadings } from './first-readings.ts';
import { choiceJson } from './json-report.ts';
import { Progress } from './progress.ts';
import { diagnosesReport } from './report/diagnoses.ts';
import { printReport } from './report/print.ts';
import { asJson, type ExitStatus, type Terminal } from './terminal.ts';

export async function diagnoseCommand(
  words: string[],
  options: ChoiceOptions,
  terminal: Terminal,
): Promise<ExitStatus> {
  const choice = await choiceFrom(words, options);
  const { readings, passedOver } = await withRegions(options, choice, { clock: terminal }, (regions) =>
    firstReadings(regions, choice, terminal, new Progress(terminal)),
  );
  const diagnoses = readings.map(({ diagnosis }) => diagnosis);
  if (options.json) terminal.print(asJson(choiceJson(choice, readings, { passedOver })));
  else printReport(diagnosesReport(diagnoses, passedOver, { choice, options, now: terminal.now() }), options, terminal);
  return diagnoses.every(({ blockers }) => blockers.length === 0) ? 0 : 1;
}
