import { PassThrough, Readable } from 'node:stream';
import { afterAll, beforeEach, expect, test } from '@jest/globals';
import { Aws } from '../../bot/aws/aws.ts';
import { secretPrompts } from '../../bot/cli/setup-prompts.ts';
import { setUp } from '../../bot/cli/setup.ts';
import { buttonIn } from '../../bot/incident/ports/wake-up.ts';
import { findButton, startAws, startSlack } from '../stand-in/index.ts';
import { addDeployment, recordingTerminal, REQUEST_URL } from './deployed.ts';

const [aws, slack] = await Promise.all([startAws(), startSlack()]);
afterAll(() => Promise.all([aws.close(), slack.close()]));

const { token: botToken, signingSecret } = slack;
const BOTH = `${botToken}\n${signingSecret}\n`;

let account, terminal;
beforeEach(() => {
  slack.reset();
  account = aws.freshAccount();
  terminal = recordingTerminal();
});

const run = (piped) =>
  setUp(
    new Aws(account.clientConfig),
    terminal,
    secretPrompts(Readable.from([piped]), new PassThrough()),
    slack.apiUrl,
  );
const manifest = () =>
  JSON.parse(new URL(/https:\/\/api\.slack\.com\S+/.exec(terminal.output())[0]).searchParams.get('manifest_json'));

test('links to the app, stores the secrets without showing them, and posts a test button', async () => {
  const deployment = addDeployment(account, slack);

  expect(await run(BOTH)).toBe(0);

  expect(manifest()).toMatchObject({
    oauth_config: { scopes: { bot: ['chat:write', 'commands'] } },
    features: { slash_commands: [{ command: '/unstuck', url: REQUEST_URL }] },
    settings: { interactivity: { is_enabled: true, request_url: REQUEST_URL } },
  });
  expect(deployment.secret()).toEqual({ botToken, signingSecret });
  expect(buttonIn(findButton(slack.messages[0], /Test/).value)).toEqual({ action: 'test', account: account.id });
  expect(terminal.output()).not.toMatch(new RegExp(`${botToken}|${signingSecret}`));
});

test('asks to read user groups only if one may approve', async () => {
  addDeployment(account, slack, { approvers: ['S0ONCALL'] });
  await run(BOTH);
  expect(manifest().oauth_config.scopes.bot).toContain('usergroups:read');
});

test.each([
  `\ufeff  ${botToken} \r\n\r\n\t${signingSecret}\u200b`,
  `"${botToken}"\n‘${signingSecret}’\n`,
  `export SLACK_BOT_TOKEN="${botToken}"\nSLACK_SIGNING_SECRET=${signingSecret}\n`,
])('takes secrets as people paste them: %j', async (piped) => {
  const deployment = addDeployment(account, slack);
  await run(piped);
  expect(deployment.secret()).toEqual({ botToken, signingSecret });
});

test.each([
  ['nothing', '', 'No bot token was given'],
  ['only a token', botToken, 'No signing secret was given'],
  ['the two swapped', `${signingSecret}\n${botToken}`, 'not a bot token'],
  ["a user's token", `xoxp-1-2-3\n${signingSecret}`, 'not a bot token'],
  ['a token twice', `${botToken}-0123\n${botToken}-0123`, 'not a signing secret'],
  ['a token that Slack refuses', `xoxb-revoked\n${signingSecret}`, 'invalid_auth'],
])('given %s, says why and stores nothing', async (_, piped, cause) => {
  const deployment = addDeployment(account, slack);

  const { message } = await run(piped).catch((error) => error);

  expect(message).toContain(cause);
  expect(message).not.toMatch(/xox.-\w|signing-secret/);
  expect(deployment.secret()).toBeNull();
});

test('says to invite the bot, and needs no secrets the second time', async () => {
  const deployment = addDeployment(account, slack);
  slack.fail('not_in_channel', { method: 'chat.postMessage', times: 1 });

  expect(await run(BOTH)).toBe(1);
  expect(terminal.output()).toMatch(/not_in_channel.*\/invite/);
  expect(await run('')).toBe(0);
  expect(deployment.secret()).toEqual({ botToken, signingSecret });
  expect(slack.messages).toHaveLength(1);
});

test('a further account reuses the app, and is not given the means to forge clicks', async () => {
  const deployment = addDeployment(account, slack, { hubAccount: '999988887777' });

  expect(await run(BOTH)).toBe(0);

  expect(terminal.output()).not.toContain('api.slack.com');
  expect(deployment.secret()).toEqual({ botToken, signingSecret: expect.stringMatching(/^[\da-f]{64}$/) });
});

test('names the region in which it found no deployment', async () => {
  await expect(run(BOTH)).rejects.toThrow(`not deployed in ${account.region}`);
});

test('on a terminal, what is typed is not echoed', async () => {
  const [input, output] = [Object.assign(new PassThrough(), { isTTY: true }), new PassThrough()];
  let screen = '';
  const prompted = new Promise((resolve) =>
    output.on('data', (chunk) => (screen += chunk).includes('Bot token') && resolve()),
  );

  const answer = secretPrompts(input, output)('Bot token');
  await prompted;
  input.write(`${botToken}\r`);

  expect(await answer).toBe(botToken);
  expect(screen).not.toContain('xoxb');
});

test.each([
  [['S0ONCALL'], true],
  [['U0APPROVER'], false],
])('a further account with the approvers %p is told to add usergroups:read: %p', async (approvers, isTold) => {
  addDeployment(account, slack, { hubAccount: '999988887777', approvers });

  await run(BOTH);

  expect(terminal.output().includes('usergroups:read')).toBe(isTold);
});
