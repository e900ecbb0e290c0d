// Runs one bundled handler at a time as Lambda would, on the stand-in's clock.
import http from 'node:http';
import https from 'node:https';
import { syncBuiltinESMExports } from 'node:module';
import { env, stderr, stdout } from 'node:process';
import timers from 'node:timers/promises';
import { URL } from 'node:url';
import { parentPort } from 'node:worker_threads';

// The SDK calls the host in a queue's URL, whatever AWS_ENDPOINT_URL says. Here that host is the stand-in too.
const { request } = https;
https.request = (options, ...rest) => {
  const { hostname, port } = new URL(env.AWS_ENDPOINT_URL);
  return (options.hostname ?? options.host) === hostname
    ? request(options, ...rest)
    : http.request({ ...options, host: hostname, hostname, port, agent: undefined }, ...rest);
};

let time = Date.now();
Date.now = () => time;
timers.setTimeout = async (duration) => void (time += duration);
syncBuiltinESMExports();

const lines = [];
for (const stream of [stdout, stderr]) stream.write = (text) => lines.push(text) > 0;

let starts = 0;
let running;

async function start({ file, name, timeoutSeconds, variables }) {
  for (const variable of Object.keys(env)) delete env[variable];
  Object.assign(env, variables);
  const handler = (await import(`${file}?start=${++starts}`))[name];
  const context = { functionName: 'handler', getRemainingTimeInMillis: () => timeoutSeconds * 1000 };
  return (event) => handler(event, context);
}

parentPort.on('message', async ({ coldStart, event, now }) => {
  time = now;
  const reply = (outcome) => parentPort.postMessage({ ...outcome, log: lines.splice(0).join('') });
  try {
    if (coldStart) running = await start(coldStart);
    reply({ result: await running(event) });
  } catch (error) {
    reply({ error: String(error?.stack) });
  }
});
