// Whole environments are deleted by the built command line, and by the real CDK command line.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, CfnResource, CliCredentialsStackSynthesizer, Stack } from 'aws-cdk-lib';
import { addSlowResource, areDeleted, setbacksOf } from '../environments/build.ts';
import { times } from '../scale/accounts.ts';
import {
  addGroup,
  addLeakedLambdaInterface,
  addNetwork,
  addStack,
  MINUTE,
  SECOND,
  startAws,
} from '../stand-in/index.ts';
import { RATES } from '../stand-in/rates.ts';
import { DIST, node } from './process.ts';

const UNSTUCK = join(DIST, 'cli/index.mjs');
const CDK = createRequire(import.meta.url).resolve('aws-cdk/bin/cdk');
const MAX_CDK_RUNS = 5;

/**
 * A network, three stacks on that, and services on those. `after` has the stacks that must go first. A leaked
 * interface holds the group of each service, and of two of the three.
 */
function addLayers(account, name: string, services: number, hasLeaks: boolean) {
  const add = (part: string, minutes: number, uses = []) => {
    const stack = addStack(account, `${name}-${part}`, { imports: uses.map((other) => other.stack.name) });
    const slow = addSlowResource(stack, minutes * MINUTE);
    const entry = { stack, slow, after: [] };
    uses.forEach((other) => other.after.push(entry));
    return entry;
  };
  const base = add('network', 3);
  const network = addNetwork(base.stack);
  base.stack.exports[base.stack.name] = network.vpc;
  base.stack.dependOn(base.slow, network.subnets);
  const middle = Object.entries({ cluster: 10, data: 8, cache: 6 }).map(([part, minutes]) =>
    add(part, minutes, [base]),
  );
  const top = times(services, (index) => add(`service-${index}`, 3, [base, middle[index % middle.length]]));
  for (const entry of [...middle, ...top]) {
    const { stack, slow } = entry;
    const group = addGroup(network, { stack });
    stack.dependOn(slow, [group]);
    if (middle.includes(entry)) stack.exports[stack.name] = group;
    if (hasLeaks && entry !== middle.at(-1)) addLeakedLambdaInterface(network, { groups: [group] });
  }
  return [...top, ...middle, base];
}

/** The longest chain of the stand-in's own deletes, with nothing in their way. */
async function floorOf(services: number) {
  const aws = await startAws();
  const ends = new Map();
  for (const entry of addLayers(aws.account(), 'pr-1', services, false)) {
    const start = aws.clock.elapsed;
    assert.equal(entry.stack.deleteAndWait(), 'DELETE_COMPLETE');
    ends.set(entry, aws.clock.elapsed - start + Math.max(0, ...entry.after.map((other) => ends.get(other))));
  }
  await aws.close();
  return Math.max(...ends.values());
}

/** AWS's deletes run `speed` times as fast as the clock. Its request rates do not, and another caller uses half of each. */
async function timed({ environments, services, speed }, deleteAll) {
  const aws = await startAws({ overHttp: true, wallClock: true, speed });
  const account = aws.account();
  const entries = times(environments, (index) => addLayers(account, `pr-${index + 1}`, services, true)).flat();
  const stacks = entries.map(({ stack }) => stack);
  const buckets = aws.limitRates();
  const other = { throttled: 0 };
  const callers = Object.entries(RATES).map(([service, [perSecond]]) =>
    setInterval(() => buckets.take(service) || other.throttled++, (2 * SECOND) / perSecond),
  );
  aws.latency = 50;
  try {
    const milliseconds = await deleteAll(account, entries);
    assert.ok(areDeleted(stacks));
    const floor = (await floorOf(services)) / speed;
    return {
      milliseconds,
      floor,
      ratio: milliseconds / floor,
      failed: setbacksOf(stacks),
      calls: aws.calls.length,
      other,
    };
  } finally {
    callers.forEach(clearInterval);
    await aws.close();
  }
}

const withUnstuck = async ({ env }) => (await node([UNSTUCK, 'delete', 'pr-*', '--yes'], env)).milliseconds;

function synthesise(entries, outdir: string) {
  const app = new App({
    outdir,
    analyticsReporting: false,
    defaultStackSynthesizer: new CliCredentialsStackSynthesizer(),
  });
  const stacks = new Map(entries.map((entry) => [entry, new Stack(app, entry.stack.name)]));
  for (const [{ after }, stack] of stacks) {
    new CfnResource(stack, 'Handle', { type: 'AWS::CloudFormation::WaitConditionHandle' });
    after.forEach((first) => stacks.get(first).addStackDependency(stack));
  }
  return app.synth().directory;
}

async function withCdk({ env }, entries) {
  const home = mkdtempSync(join(tmpdir(), 'unstuck-race-'));
  const quiet = { CDK_HOME: home, CDK_DISABLE_VERSION_CHECK: 'true', CDK_DISABLE_CLI_TELEMETRY: 'true' };
  const app = synthesise(entries, join(home, 'cdk.out'));
  const destroy = [
    CDK,
    'destroy',
    '--app',
    app,
    '--all',
    '--concurrency',
    '8',
    '--force',
    '--no-notices',
    '--no-lookups',
  ];
  const start = performance.now();
  try {
    for (let runs = 0; runs < MAX_CDK_RUNS; runs++) {
      const { stderr } = await node(destroy, { ...env, ...quiet });
      if (areDeleted(entries.map(({ stack }) => stack))) break;
      assert.match(stderr, /DELETE_FAILED/);
      await node([UNSTUCK, 'fix', 'pr-*', '--auto', '--poll-interval', '2'], env);
    }
    return performance.now() - start;
  } finally {
    rmSync(home, { recursive: true });
  }
}

/** Eight stacks. Each runner has an account of its own, and both mostly wait. */
export async function race() {
  const size = { environments: 1, services: 4, speed: 10 };
  const [unstuck, cdk] = await Promise.all([timed(size, withUnstuck), timed(size, withCdk)]);
  return { unstuck, cdk };
}

export const deleteHundred = () => timed({ environments: 10, services: 6, speed: 3 }, withUnstuck);
