// Each command is imported only when it runs, which keeps `--help` from loading the AWS SDK.
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import type { FixOptions } from './fix.ts';
import { JsonOutput } from './json-output.ts';
import type { ScanOptions } from './scan.ts';
import type { CommonOptions } from './session.ts';
import { type ExitStatus, plain, type Terminal } from './terminal.ts';

const TARGET =
  'a stack’s name or ARN, a vpc-, subnet-, sg-, igw-, rtb- or acl- id, an EKS cluster’s ARN, or a console URL';
const MAX_WAIT_SECONDS = 7 * 24 * 3600;

function seconds(text: string): number {
  const value = Number(text);
  if (value > 0 && value <= MAX_WAIT_SECONDS) return value;
  throw new InvalidArgumentError(`Give a number of seconds, above 0 and at most ${MAX_WAIT_SECONDS}.`);
}

export async function runProgram(words: string[], outer: Terminal): Promise<ExitStatus> {
  let status: ExitStatus = 0;
  // The words may not parse, and a program that asked for JSON must get it all the same.
  const json = words.includes('--json') ? new JsonOutput(outer) : undefined;
  const terminal = json?.terminal ?? outer;
  const program = new Command('unstuck')
    .description('Names what blocks an AWS teardown, and removes what is abandoned.')
    .addHelpText('after', '\nExit status: 0 nothing blocks, 1 something blocks or is left, 2 bad usage or an error.')
    .exitOverride()
    .configureOutput({
      writeOut: (text) => terminal.print(text.trimEnd()),
      writeErr: (text) => terminal.note(text.trimEnd()),
    });
  const command = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option('--region <region>', 'the AWS region')
      .option('--profile <name>', 'the AWS profile');
  const jsonOption = new Option('--json', 'print one JSON object');

  command('diagnose', 'Name what blocks a delete. Only reads.')
    .argument('<target>', TARGET)
    .addOption(jsonOption)
    .action(async (target: string, options: CommonOptions) => {
      status = await (await import('./diagnose.ts')).diagnoseCommand(target, options, terminal);
    });

  command('fix', 'Show the plan, ask, remove the blockers and see the delete through.')
    .argument('<target>', TARGET)
    .addOption(
      new Option('--auto', 'take only the steps that need nobody’s approval').conflicts(['yes', 'destroyData']),
    )
    .option('--yes', 'also approve every step that is offered, except emptying')
    .option('--destroy-data', 'with --yes: approve emptying too')
    .option('--poll-interval <seconds>', 'the wait between two polls', seconds, 10)
    .option('--timeout <seconds>', 'stop waiting after this long', seconds, 7200)
    .addOption(jsonOption)
    .action(async (target: string, options: FixOptions) => {
      status = await (await import('./fix.ts')).fixCommand(target, options, terminal, json);
    });

  command('scan', 'List stuck stacks, and what deleted clusters left. Only reads.')
    .option('--all-regions', 'look in every region that the account has enabled')
    .addOption(jsonOption)
    .action(async (options: ScanOptions) => {
      status = await (await import('./scan.ts')).scanCommand(options, terminal);
    });

  command('history', 'Show what the deployed bot did, and who approved it. Only reads.')
    .argument('[target]', TARGET)
    .addOption(jsonOption)
    .action(async (target: string | undefined, options: CommonOptions) => {
      status = await (await import('./history.ts')).historyCommand(target, options, terminal);
    });

  command('setup', 'Connect the deployed bot to Slack.').action(async (options: CommonOptions) => {
    status = await (await import('./setup.ts')).setupCommand(options, terminal);
  });

  command('doctor', 'Check the deployed bot, and say how to mend it. Only reads.')
    .addOption(jsonOption)
    .action(async (options: CommonOptions) => {
      status = await (await import('./doctor.ts')).doctorCommand(options, terminal);
    });

  try {
    await program.parseAsync(words, { from: 'user' });
    return status;
  } catch (error) {
    const isUsage = error instanceof CommanderError;
    if (isUsage && error.exitCode === 0) return 0;
    const cause = isUsage ? error.message.replace(/^error: /, '') : (await import('./causes.ts')).causeOf(error);
    if (!isUsage) terminal.note(`unstuck: ${plain(cause)}`);
    json?.printError(cause);
    return 2;
  }
}
