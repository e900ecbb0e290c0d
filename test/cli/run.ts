import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import { Aws } from '../../bot/aws/aws.ts';
import { runProgram } from '../../bot/cli/program.ts';
import { startAws } from '../stand-in/index.ts';

/** By endpoint. The command line makes its own clients, which get a stand-in's handler in place of their sockets. */
const requestHandlers = new Map();
const { client } = Aws.prototype;
Aws.prototype.client = function (Service) {
  const made = client.call(this, Service);
  const handler = !this.settings.endpoint && requestHandlers.get(process.env.AWS_ENDPOINT_URL);
  if (handler) made.config.requestHandler = handler;
  return made;
};

/** A sleep for work that runs side by side: time moves on only once no call has come for a moment. */
function sharedSleep({ clock, cloud }) {
  let sleepers = [];
  async function wakeAll() {
    while (sleepers.length > 0) {
      const { length } = cloud.calls;
      await setTimeout(1);
      if (cloud.calls.length > length) continue;
      clock.advance(Math.max(0, Math.min(...sleepers.map(({ until }) => until)) - clock.now()));
      const due = sleepers.filter(({ until }) => until <= clock.now());
      sleepers = sleepers.filter((sleeper) => !due.includes(sleeper));
      due.forEach(({ wake }) => wake());
    }
  }
  return (milliseconds) =>
    new Promise((wake) => sleepers.push({ until: clock.now() + milliseconds, wake }) === 1 && wakeAll());
}

/**
 * Runs the command line in this process, on the stand-in's clock. With `answers`, somebody is at the terminal. Use
 * `parallel` where it works on several stacks at once. Other options are the terminal's.
 */
export async function runUnstuck(account, words, { answers, env, parallel = false, ...terminal } = {}) {
  requestHandlers.set(account.cloud.url, account.cloud.requestHandler);
  const outer = { ...process.env };
  for (const [name, value] of Object.entries({ ...account.env, ...env })) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  const [out, err] = [[], []];
  const before = account.snapshot();
  const ask = async (question) => {
    err.push(question);
    const answer = answers.shift();
    return typeof answer === 'function' ? answer() : answer;
  };
  try {
    const status = await runProgram(words, {
      print: (text) => out.push(text),
      note: (text) => err.push(text),
      ask: answers && ask,
      colour: false,
      now: account.clock.now,
      sleep: parallel ? sharedSleep(account) : async (milliseconds) => account.clock.advance(milliseconds),
      ...terminal,
    });
    return { status, out: out.join('\n'), err: err.join('\n'), ...account.changesSince(before) };
  } finally {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, outer);
  }
}

/** A fresh account for each test of a file, and the commands to run on it. */
export function useCommandLine() {
  const cli = {
    aws: undefined,
    account: undefined,
    run: (words, options) => runUnstuck(cli.account, words, options),
    /** `tiers` maps each blocker's id to its tier, without the retry. */
    async diagnose(target) {
      const result = await cli.run(['diagnose', target.id ?? target, '--json']);
      if (result.status === 2) throw new Error(result.err);
      const report = JSON.parse(result.out);
      const causes = report.blockers.filter(({ kind }) => kind !== 'retry');
      return {
        ...result,
        ...report,
        tiers: Object.fromEntries(causes.map(({ id, tier }) => [id, tier])),
        retry: report.blockers.find(({ kind }) => kind === 'retry')?.tier,
        evidence: (id) => causes.flatMap((blocker) => (blocker.id === id ? blocker.evidence : [])).join(' '),
      };
    },
    fix: (target, ...flags) =>
      cli.run(['fix', target.id ?? target, ...flags, '--poll-interval', '300', '--timeout', '14400']),
    /** `fix` or `delete`, on a choice of stacks. */
    runOnMany: (words, options) =>
      cli.run([...words.split(' '), '--poll-interval', '30', '--timeout', '14400'], { parallel: true, ...options }),
    /** Whether `fix --yes --destroy-data` gives up without one call that changes anything. */
    async refuses(target) {
      const earlier = cli.aws.mutations.length;
      const { status } = await cli.fix(target, '--yes', '--destroy-data');
      return status === 1 && cli.aws.mutations.length === earlier;
    },
  };
  beforeAll(async () => void (cli.aws = await startAws()));
  beforeEach(() => void (cli.account = cli.aws.freshAccount()));
  afterAll(() => cli.aws.close());
  return cli;
}
