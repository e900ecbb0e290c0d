// npm run demo
import '../offline.ts';
import { Argument, Command } from 'commander';
import { ENVIRONMENT, runEnvironmentDemo } from './environment.ts';
import { SCENARIOS } from './scenarios/index.ts';

const ALL = [...SCENARIOS, ENVIRONMENT];
const DEFAULTS = [SCENARIOS[0], ENVIRONMENT];
const namesOf = (scenarios) => scenarios.map(({ name }) => name).join(', ');

const program = new Command('npm run demo --')
  .description('Runs the real bot and command line against simulated AWS and Slack. It needs no account.')
  .addArgument(
    new Argument('[name]', `the scenario (default: ${namesOf(DEFAULTS)})`).argParser((name) =>
      name.trim().toLowerCase(),
    ),
  )
  .option('--list', 'list the scenarios')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();

const [name] = program.processedArgs;
const scenarios = name === undefined ? DEFAULTS : ALL.filter((known) => known.name === name);

if (program.opts().list) {
  for (const { name, story } of ALL) console.log(`${name.padEnd(19)}${story}`);
} else if (scenarios.length === 0) {
  program.error(`There is no scenario ${JSON.stringify(name)}. Choose ${namesOf(ALL)}.`);
} else {
  const { runDemo } = await import('./demo.ts');
  try {
    for (const scenario of scenarios) await (scenario === ENVIRONMENT ? runEnvironmentDemo() : runDemo(scenario));
  } catch (error) {
    console.error(`\nThe demo failed. ${error.message}`);
    process.exitCode = 1;
  }
}
