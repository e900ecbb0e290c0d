// The command line takes a pull request's environment down.
import { runProgram } from '../../bot/cli/program.ts';
import { processTerminal } from '../../bot/cli/terminal.ts';
import { addEnvironment, addSlowResource, setbacksOf } from '../environments/build.ts';
import * as build from '../stand-in/index.ts';
import { headline, say } from './screen.ts';

export const ENVIRONMENT = {
  name: 'environment',
  story: 'A pull request’s five stacks are deleted in order, and nothing fails on the way.',
};

/** Five of AWS's minutes pass in a second. */
const SPEED = 300;
const COMMAND = ['delete', 'pr-42-*', '--yes', '--destroy-data'];

function addPullRequest(account) {
  const { stacks, app, data, network } = addEnvironment(account, 'pr-42');
  addSlowResource(app, 3 * build.MINUTE);
  build.addBucket(account, {
    stack: data,
    name: 'pr-42-uploads',
    logicalId: 'Uploads',
    items: build.objectVersions(40),
  });
  const audit = build.addBucket(account, { stack: data, name: 'pr-42-audit', logicalId: 'Audit', retain: true });
  const [eks, docs] = ['pr-42-cluster', 'pr-42-docs'].map((name) => build.addStack(account, name));
  addSlowResource(docs, 5 * build.MINUTE);
  build.addControllerBalancer(network, { cluster: build.addCluster(network, { stack: eks, name: 'pr-42' }) });
  return { stacks: [...stacks, eks, docs], retained: audit.id };
}

export async function runEnvironmentDemo() {
  headline(ENVIRONMENT.story);
  const aws = await build.startAws({ overHttp: true, wallClock: true, speed: SPEED });
  try {
    const account = aws.account();
    addEnvironment(account, 'pr-421');
    const neighbour = account.snapshot();
    const { stacks, retained } = addPullRequest(account);
    headline("unstuck delete 'pr-42-*' --yes --destroy-data");
    Object.assign(process.env, account.env);
    const status = await runProgram([...COMMAND, '--poll-interval', '0.25'], processTerminal());

    const { removed, changed, added } = account.changesSince(neighbour);
    if (status !== 0 || setbacksOf(stacks) > 0) throw new Error('The environment did not go at the first attempt.');
    if (removed.length + changed.length > 0)
      throw new Error(`These should have been left alone: ${[...removed, ...changed].join(', ')}`);
    if (added.join() !== retained) throw new Error(`Only ${retained} should be left, and not ${added.join(', ')}`);
    headline('No delete failed.');
    say('Left alone in the account: the retained bucket, and the three stacks of pr-421 with their leaked interface.');
  } finally {
    await aws.close();
  }
}
