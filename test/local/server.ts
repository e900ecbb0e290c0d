// Serves the real handlers on loopback, in real time. The queue, the table and the secret are its own.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger } from '@aws-lambda-powertools/logger';
import { Aws } from '../../bot/aws/aws.ts';
import { describeFailure } from '../../bot/aws/errors.ts';
import { callerAccount } from '../../bot/engine/resolve.ts';
import { MAX_REQUEST_BYTES } from '../../bot/handlers/receiver.ts';
import { startAws } from '../stand-in/aws.ts';
import { stop } from '../stand-in/loopback.ts';
import { createLocalBot } from './local-bot.ts';

const WORKERS = 3;
const QUEUE_POLL = 10;
/** An event that is posted as soon as the port opens should come before the first sweep. */
const FIRST_SWEEP_AFTER = 3000;

async function accountBehind(settings): Promise<string> {
  const aws = new Aws(settings);
  try {
    return await callerAccount(aws);
  } catch (error) {
    throw new Error(`Could not ask ${settings.endpoint} which account it is. ${describeFailure(error)}`, {
      cause: error,
    });
  } finally {
    aws.close();
  }
}

/** Nothing if it is over the limit. The rest is read and dropped, so that the sender gets the refusal. */
async function bodyOf(request): Promise<Buffer | undefined> {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    if ((size += chunk.length) <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  return size > MAX_REQUEST_BYTES ? undefined : Buffer.concat(chunks);
}

const reply = (statusCode: number, body: string, type = 'text/plain') => ({
  statusCode,
  headers: { 'content-type': `${type}; charset=utf-8` },
  body: `${body}\n`,
});

/** AWS's events are under 20 levels deep, and JSON.stringify runs out of stack on a few thousand. */
const MAX_DEPTH = 100;

const isTooDeep = (value, levels = MAX_DEPTH) =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1)));

function takeEvent(bot, body: Buffer) {
  let event;
  try {
    event = JSON.parse(new TextDecoder().decode(body));
  } catch (error) {
    return reply(400, `An event is one JSON object: ${error.message}`);
  }
  if (event?.constructor !== Object) return reply(400, 'An event is one JSON object.');
  if (isTooDeep(event)) return reply(400, `An event is nested at most ${MAX_DEPTH} levels deep.`);
  return reply(200, JSON.stringify({ rules: bot.putEvent(event) }), 'application/json');
}

async function route(bot, request) {
  const [path] = request.url.split('?');
  const body = await bodyOf(request);
  if (path !== '/events' && path !== '/slack') return reply(404, 'There are only POST /events and POST /slack.');
  if (request.method !== 'POST') return reply(405, `${path} takes only POST.`);
  if (!body) return reply(413, `A request has at most ${MAX_REQUEST_BYTES / 1024} KB.`);
  if (path === '/events') return takeEvent(bot, body);
  return bot.receive({ headers: request.headers, body: body.toString('base64'), isBase64Encoded: true });
}

/** `pollInterval`, in milliseconds, stands in for every wait. `aws` is the watched account's client settings. */
export async function startLocalServer({ port = 0, pollInterval, aws, slackApiUrl, secret, settings, logger }) {
  const account = await accountBehind(aws);
  const plumbing = await startAws({ wallClock: true, speed: 1 });
  let sweepsFrom = Infinity;
  const waits = {
    backOff: () => pollInterval,
    debounce: pollInterval,
    offerAfter: pollInterval,
    hang: pollInterval,
    get sweep() {
      return Date.now() < sweepsFrom ? FIRST_SWEEP_AFTER : pollInterval;
    },
  };
  const bot = await createLocalBot(plumbing.account({ id: account, region: aws.region }), {
    aws,
    secret,
    slackApiUrl,
    settings: { ...settings, account },
    retrySeconds: pollInterval / 1000,
    waits,
    logger: logger ?? new Logger({ serviceName: 'unstuck' }),
    metrics: { addMetric() {}, hasStoredMetrics: () => false },
  });
  await Promise.all([bot.store.watchingSince(), bot.store.claimSweep(0)]);

  const server = createServer(async (request, response) => {
    const { statusCode, headers, body } = await route(bot, request).catch((error) => reply(500, error.message));
    response.writeHead(statusCode, headers).end(body);
  });
  const closeParts = () => (bot.close(), plumbing.close());
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(async (error) => {
    await closeParts();
    throw error;
  });
  sweepsFrom = Date.now() + FIRST_SWEEP_AFTER;

  let running = true;
  const schedule = setInterval(() => {
    // The stand-in keeps a log of its calls for tests, which would grow without end here.
    plumbing.calls.length = 0;
    // A poll interval can be shorter than a tick takes.
    if (!bot.queue.messages().some((body) => body.includes('"type":"tick"'))) bot.tick();
  }, pollInterval);
  const workers = Array.from({ length: WORKERS }, async () => {
    while (running) {
      const worked = await bot.work().catch((error) => console.error(`The worker failed: ${error.message}`));
      if (!worked) await sleep(QUEUE_POLL);
    }
  });

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    bot,
    async close() {
      running = false;
      clearInterval(schedule);
      await Promise.all([stop(server), ...workers]);
      await closeParts();
    },
  };
}
