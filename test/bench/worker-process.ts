// One instance of the bundled worker, as Lambda runs it: a process of its own that takes one batch at a time.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { WORKER_TIMEOUT_SECONDS } from '../../bot/handlers/worker-needs.ts';
import { DIST } from './process.ts';

const { handler } = await import(pathToFileURL(join(DIST, 'handlers/worker/index.mjs')).href);

process.on('message', async (event) => {
  const deadline = Date.now() + WORKER_TIMEOUT_SECONDS * 1000;
  process.send(await handler(event, { getRemainingTimeInMillis: () => deadline - Date.now() }));
});
process.send('ready');
