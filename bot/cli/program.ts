// Each command is imported only when it runs, which keeps `--help` from loading the AWS SDK.
import { readFileSync } from 'node:fs';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import type { ChoiceOptions } from './choice.ts';
import type { DeleteOptions } from './delete.ts';
import { JsonOutput } from './json-output.ts';
import type { RunOptions } from './run.ts';
import type { ScanOptions } from './scan.ts';
import type { CommonOptions } from './session.ts';
import { type ExitStatus, plain, type Terminal } from './terminal.ts';

const TARGET =
  'a stack’s or EKS cluster’s name or ARN, a vpc-, subnet-, sg-, igw-, rtb-, acl-, eni- or nat- id, or a console URL';
const TARGETS = `${TARGET}; a name with * selects the stacks that are stuck or being deleted`;
const MAX_WAIT_SECONDS = 7 * 24 * 3600;

function seconds(text: string): number {
  const value = Number(text);
  if (value > 0 && value <= MAX_WAIT_SECONDS) return value;
  throw new InvalidArgumentError(`Give a number of seconds, above 0 and at most ${MAX_WAIT_SECONDS}.`);
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The source and the bundle are both two folders below it. */
const version = (): string =>
  (JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')) as { version: string }).version;

export async function runProgram(words: string[], outer: Terminal): Promise<ExitStatus> {
  let status: ExitStatus = 0;
  // The words may not parse, and a program that asked for JSON must get it all the same.
  const json = words.includes('--json') ? new JsonOutput(outer) : undefined;
  const terminal = json?.terminal ?? outer;
  const program = new Command('unstuck')
    .description('Names what blocks an AWS teardown, and removes what is abandoned.')
    .addHelpText('after', '\nExit status: 0 nothing blocks, 1 something blocks or is left, 2 bad usage or an error.')
    .option('-V, --version', 'print the version')
    .on('option:version', () => {
      terminal.print(version());
      throw new CommanderError(0, 'commander.version', '');
    })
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

  const markdownOption = new Option('--markdown', 'print Markdown, for a pull request or a job summary').conflicts(
    'json',
  );
  const choosing = (name: string, description: string): Command =>
    command(name, description)
      .option('--app <folder>', 'add the stacks of a CDK cloud assembly, such as cdk.out', collect)
      .option('--tag <key=value>', 'only stacks with this tag; it can be repeated', collect)
      .addOption(jsonOption)
      .addOption(markdownOption);
  const changing = (name: string, description: string, pollInterval: number): Command =>
    choosing(name, description)
      .option('--poll-interval <seconds>', 'the wait between two polls', seconds, pollInterval)
      .option('--timeout <seconds>', 'stop waiting after this long', seconds, 7200);

  choosing('diagnose', 'Name what blocks a delete. Only reads.')
    .argument('[target...]', TARGETS)
    .action(async (targets: string[], options: ChoiceOptions) => {
      status = await (await import('./diagnose.ts')).diagnoseCommand(targets, options, terminal, json);
    });

  changing('fix', 'Show the plan, ask, remove the blockers and see the delete through.', 10)
    .argument('[target...]', TARGETS)
    .addOption(
      new Option('--auto', 'take only the steps that need nobody’s approval').conflicts(['yes', 'destroyData']),
    )
    .option('--yes', 'also approve every step that is offered, except those that destroy data')
    .option('--destroy-data', 'with --yes: approve those too')
    .action(async (targets: string[], options: RunOptions) => {
      status = await (await import('./fix.ts')).fixCommand(targets, options, terminal, json);
    });

  changing('delete', 'Check stacks, show one plan, ask, and delete them in order with their blockers.', 2)
    .argument('[stack...]', 'a root stack’s name, ARN or console URL, or a name with *')
    .addOption(new Option('--dry-run', 'only show the plan').conflicts(['yes', 'destroyData']))
    .option('--yes', 'confirm the plan and approve every step that is offered, unless data would be destroyed')
    .option('--destroy-data', 'with --yes: go ahead even then')
    .action(async (stacks: string[], options: DeleteOptions) => {
      status = await (await import('./delete.ts')).deleteCommand(stacks, options, terminal, json);
    });

  command('scan', 'List stuck stacks, and what deleted clusters left. Only reads.')
    .option('--all-regions', 'look in every region that the account has enabled')
    .addOption(jsonOption)
    .addOption(markdownOption)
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
    if (!json && words.includes('--markdown')) {
      const { asMarkdown, line, styled } = await import('./report/layout.ts');
      terminal.print(asMarkdown([[line(styled('strong', 'Unstuck stopped with an error.'), ` ${cause}`)]]));
    }
    return 2;
  }
}
