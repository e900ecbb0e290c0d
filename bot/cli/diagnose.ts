import { parseTarget } from '../core/target.ts';
import { jsonReport } from './json-report.ts';
import { firstReading } from './reading.ts';
import { textReport } from './report.ts';
import { type CommonOptions, withAws } from './session.ts';
import { asJson, type ExitStatus, type Terminal } from './terminal.ts';

export async function diagnoseCommand(pasted: string, options: CommonOptions, terminal: Terminal): Promise<ExitStatus> {
  const target = parseTarget(pasted);
  const { diagnosis } = await withAws(options, { target, clock: terminal }, (aws) =>
    firstReading(aws, target, terminal),
  );
  terminal.print(options.json ? asJson(jsonReport(diagnosis)) : textReport(diagnosis, terminal));
  return diagnosis.blockers.length === 0 ? 0 : 1;
}
