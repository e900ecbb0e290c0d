// The built command line in accounts of a real size.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as accounts from '../scale/accounts.ts';
import { MINUTE, SECOND } from '../stand-in/index.ts';
import { DIST, node } from './process.ts';

const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

/** Runs a command on the stack `demo`. The stand-in's time passes as the command's does. */
export async function runOn(aws, account, command = 'diagnose', ...flags: string[]) {
  const words = ['--import', REPORT_USAGE, join(DIST, 'cli/index.mjs'), command, 'demo', '--json', ...flags];
  aws.calls = [];
  aws.clock.sync();
  aws.clock.options.speed = 1;
  const { milliseconds, stdout, stderr } = await node(words, account.env).finally(() => (aws.clock.options.speed = 0));
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split('\n').at(-1));
  const listings = aws.calls.filter(accounts.isLambdaListing).length;
  return {
    report: JSON.parse(stdout),
    milliseconds,
    processorMilliseconds: (userCPUTime + systemCPUTime) / 1000,
    megabytes: maxRSS / 1024,
    calls: aws.calls.length - listings,
    listings,
    throttled: aws.calls.filter(({ error }) => /Throttl|Limit|TooMany/.test(error)).length,
  };
}

/** Diagnoses what `fail` builds beside so many other stacks, and checks that each blocker is named and removable. */
export async function diagnoseBeside(aws, stacks: number, fail) {
  const account = aws.freshAccount();
  const { ids } = fail(account);
  accounts.addNeighbours(account, stacks);
  const run = await runOn(aws, account);
  const removable = new Set(run.report.blockers.filter(({ step }) => step).map(({ id }) => id));
  assert.deepEqual(
    ids.filter((id) => !removable.has(id)),
    [],
  );
  return { ...run, account };
}

/** Another caller leaves only a third of each rate, so Unstuck's half is throttled. */
export async function answerUnderRates(aws, fail) {
  const { report, account } = await diagnoseBeside(aws, 0, fail);
  const stop = accounts.useRates(aws, 2 / 3);
  const limited = await runOn(aws, account);
  stop();
  return { ...limited, isSame: JSON.stringify(limited.report) === JSON.stringify(report) };
}

/** `fix` waits for Lambda to release an interface. */
export async function callsPerPoll(aws) {
  const account = aws.freshAccount();
  accounts.failWithDrainingInterface(account, 30 * MINUTE);
  const first = await runOn(aws, account);
  const [interval, polls] = [0.5, 40];
  const timeout = first.milliseconds / SECOND + interval * polls;
  await runOn(aws, account, 'fix', '--yes', '--poll-interval', String(interval), '--timeout', String(timeout));
  // Each poll and each diagnosis begins by describing the stack.
  const starts = aws.calls.flatMap(({ operation }, index) => (operation === 'DescribeStacks' ? index : []));
  const between = starts.slice(2).map((start, index) => start - starts[index + 1]);
  return { polls: between.length, most: Math.max(...between), diagnosis: first.calls };
}
