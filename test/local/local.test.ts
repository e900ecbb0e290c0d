import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { stackWithRule } from '../bot/world.ts';
import { buttonsOf, findButton, startAws, startSlack, textOf } from '../stand-in/index.ts';

const COMMAND = ['--import', 'tsx', 'test/local/main.ts', '--port', '0', '--poll-interval', '0.5'];

let aws, slack, account, server, url, built;
const environment = () => ({ ...process.env, ...account.env, ...slack.env });
const post = (path: string, request: object) => fetch(url + path, { method: 'POST', ...request });

async function until(done: () => boolean) {
  while (!done()) await sleep(50);
}

beforeAll(async () => {
  [aws, slack] = await Promise.all([startAws({ wallClock: true, speed: 600 }), startSlack()]);
  account = aws.freshAccount();
  built = stackWithRule(account);
  built.stack.deleteAndWait();
  server = spawn(process.execPath, COMMAND, { env: environment(), stdio: ['ignore', 'pipe', 'inherit'] });
  [url] = /http:\/\/[\d.]+:\d+/.exec(String(await once(server.stdout, 'data')));
  server.stdout.resume();
});

afterAll(async () => {
  server.kill();
  await once(server, 'exit');
  await Promise.all([aws.close(), slack.close()]);
});

it('takes an event and a signed click over HTTP, and sees the delete through by its own schedule', async () => {
  const heard = await post('/events', { body: JSON.stringify(aws.events.at(-1)) });
  expect(await heard.json()).toEqual({ rules: ['StackDelete'] });
  await until(() => buttonsOf(slack.messages[0] ?? {}).length > 0);

  const button = findButton(slack.messages[0], 'primary');
  expect((await post('/slack', slack.click(button, { secret: 'wrong' }))).status).toBe(401);
  expect((await post('/slack', slack.click(button, { at: Date.now() - 600_000 }))).status).toBe(401);
  expect((await post('/slack', slack.click(button))).status).toBe(200);
  await until(() => textOf(slack.messages[0]).includes('DELETE_COMPLETE'));

  expect(slack.messages).toHaveLength(1);
  expect(account.exists(built.database)).toBe(true);
  expect(aws.calls.filter(({ sdk }) => ['sqs', 'dynamodb', 'secrets-manager'].includes(sdk))).toEqual([]);
});

it('drops an event that no deployed rule matches', async () => {
  const event = structuredClone(aws.events[0]);
  event.detail['status-details'].status = 'CREATE_COMPLETE';
  expect(await (await post('/events', { body: JSON.stringify(event) })).json()).toEqual({ rules: [] });
});

it.each([
  ['/events', '{', 400],
  ['/events', '[]', 400],
  ['/events', ' '.repeat(300_000), 413],
  ['/slack', ' '.repeat(300_000), 413],
  ['/other', '{}', 404],
])('refuses a bad request to %s (%#)', async (path, body, status) => {
  expect((await post(path, { body })).status).toBe(status);
});

it('refuses JSON that is nested deeper than its limit, and goes on serving', async () => {
  const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
  const eventWith = (extra) => JSON.stringify(aws.events[0]).replace('{', `{"extra":${extra},`);
  const refused = await post('/events', { body: eventWith(nested(100_000)) });
  expect([refused.status, await refused.text()]).toEqual([400, 'An event is nested at most 100 levels deep.\n']);
  expect((await post('/slack', slack.sign(`payload=${nested(100_000)}`))).status).toBe(400);
  expect((await post('/events', { body: eventWith(nested(99)) })).status).toBe(200);
});

it.each(['AWS_ENDPOINT_URL', 'SLACK_API_URL'])('refuses to start without %s', async (name) => {
  const run = promisify(execFile)(process.execPath, COMMAND, { env: { ...environment(), [name]: '' } });
  await expect(run).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining(name) });
});
