// Measures the built product against its goals. `npm run bench -- NAME…` runs only those parts.
import '../offline.ts';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startAws } from '../stand-in/index.ts';
import { callsBeside, diagnoseInterfaces } from './diagnosis.ts';
import { measureEmptying } from './emptying.ts';
import { idleCost } from './idle-cost.ts';
import { eventToMessage } from './latency.ts';
import { DIST, median, node } from './process.ts';

const aws = await startAws({ overHttp: true });
const ms = (value: number) => `${Math.round(value).toLocaleString('en-US')} ms`;

/** Each gives what it measured, and whether the goal holds. */
const PARTS = {
  async calls() {
    const [large, huge] = [await callsBeside(aws, 20), await callsBeside(aws, 200)];
    return [
      `${large} calls beside 20 unrelated VPCs, ${huge} beside 200 (goal: at most 45)`,
      huge <= 45 && large <= 45,
    ];
  },
  async latency() {
    const time = await eventToMessage(aws);
    return [`${ms(time)} from event to Slack message, at 50 ms a call (goal: under 2 s)`, time < 2000];
  },
  async interfaces() {
    const [few, many] = [await diagnoseInterfaces(aws, 500), await diagnoseInterfaces(aws, 5000)];
    const ratio = many.milliseconds / few.milliseconds;
    const figures = `${ms(few.milliseconds)} for 500, ${ms(many.milliseconds)} and ${Math.round(many.megabytes)} MB for 5,000`;
    return [
      `${figures}: ${ratio.toFixed(1)} times (goal: at most 10, under 256 MB)`,
      ratio <= 10 && many.megabytes < 256,
    ];
  },
  async receiver() {
    const bundle = JSON.stringify(pathToFileURL(join(DIST, 'handlers/receiver/index.mjs')));
    const script = `const start = performance.now(); await import(${bundle}); console.log(performance.now() - start);`;
    const settings = { account: '111122223333', queueUrl: `${aws.url}/111122223333/unstuck`, secretId: 'unstuck' };
    const env = { ...aws.freshAccount().env, UNSTUCK_SETTINGS: JSON.stringify(settings) };
    const time = await median(11, async () =>
      parseFloat((await node(['--input-type=module', '-e', script], env)).stdout),
    );
    return [`${ms(time)} to import the receiver (goal: under 300 ms)`, time < 300];
  },
  async help() {
    const timeOf = (...words: string[]) => median(21, async () => (await node(words)).milliseconds);
    const [bare, help] = [await timeOf('-e', '0'), await timeOf(join(DIST, 'cli/index.mjs'), '--help')];
    return [
      `${ms(help)} for --help, ${ms(bare)} for node -e 0: ${(help / bare).toFixed(1)} times (goal: at most 3)`,
      help <= 3 * bare,
    ];
  },
  cost() {
    const { parts, total } = idleCost();
    const shares = Object.entries(parts).map(([name, dollars]) => `${name} ${dollars.toFixed(2)}`);
    return [`$${total.toFixed(2)} a month when idle: ${shares.join(', ')} (goal: under $1)`, total < 1];
  },
  async emptying() {
    const [small, large] = [await measureEmptying(100_000), await measureEmptying(1_000_000)];
    const figures = [small, large].map(
      ({ objects, seconds, heapMegabytes, peakMegabytes }) =>
        `${objects.toLocaleString('en-US')} objects in ${Math.round(seconds)} s, ${Math.round(heapMegabytes)} MB of heap, ${Math.round(peakMegabytes)} MB resident`,
    );
    return [`${figures.join('; ')} (goal: flat)`, large.heapMegabytes < 1.5 * small.heapMegabytes];
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}`);
try {
  for (const name of names) {
    if (!(name in PARTS)) throw new Error(`There is no part ${name}. There are: ${Object.keys(PARTS).join(', ')}.`);
    const [figures, holds] = await PARTS[name]();
    console.log(`${holds ? 'ok    ' : 'MISSED'} ${name}: ${figures}`);
    if (!holds) process.exitCode = 1;
  }
} finally {
  await aws.close();
}
