import { readFileSync } from 'node:fs';
import { afterAll, beforeEach, describe, expect, test } from '@jest/globals';
import { MINUTE, SECOND } from '../../bot/core/time.ts';
import { createReceiver, MAX_REQUEST_BYTES } from '../../bot/handlers/receiver.ts';
import { receiverSettings } from '../../bot/handlers/settings.ts';
import { startAws } from '../stand-in/aws.ts';
import { getQueue } from '../stand-in/services/sqs.ts';
import { startSlack, textOf } from '../stand-in/slack/index.ts';

const [HUB, MEMBER, FAR_MEMBER, STRANGER] = ['111122223333', '222233334444', '333344445555', '999988887777'];
const QUEUE = 'unstuck-wake-ups';

let time = Date.UTC(2026, 11, 1);
const now = () => time;
const [aws, slack] = await Promise.all([startAws(), startSlack({ now })]);
afterAll(() => Promise.all([aws.close(), slack.close()]));

let accounts, receive, logged;
const storeSecret = (SecretString) =>
  accounts[HUB].call('secrets-manager', 'PutSecretValue', { SecretId: 'slack', SecretString });

beforeEach(() => {
  const { region } = aws.freshAccount();
  const regions = { [HUB]: region, [MEMBER]: region, [FAR_MEMBER]: 'ap-southeast-2' };
  accounts = Object.fromEntries(Object.entries(regions).map(([id, region]) => [id, aws.account({ id, region })]));
  const [queueUrl] = Object.values(accounts).map(
    (account) => account.call('sqs', 'CreateQueue', { QueueName: QUEUE }).QueueUrl,
  );
  accounts[HUB].call('secrets-manager', 'CreateSecret', { Name: 'slack' });
  storeSecret(JSON.stringify({ botToken: slack.token, signingSecret: slack.signingSecret }));
  const settings = receiverSettings.parse({
    account: HUB,
    queueUrl,
    secretId: 'slack',
    // The client's endpoint is the stand-in, so these hosts only name the queues.
    fleet: { region, queueName: QUEUE, accounts: [MEMBER] },
    otherQueues: { [FAR_MEMBER]: `https://sqs.ap-southeast-2.amazonaws.com/${FAR_MEMBER}/${QUEUE}` },
  });
  logged = [];
  receive = createReceiver({
    settings,
    aws: accounts[HUB].clientConfig,
    now,
    logger: { error: (...entry) => logged.push(entry) },
  });
});

const queuedIn = (id) =>
  getQueue(accounts[id], accounts[id].arn('sqs', QUEUE)).internal.messages.map(({ Body }) => JSON.parse(Body));
const reached = () => Object.keys(accounts).filter((id) => queuedIn(id).length > 0);
const press = (action, options) =>
  slack.click({ action: { type: 'button', ...action }, message: { channel: slack.channel, ts: '1.1' } }, options);
const click = (options, account = HUB) =>
  press({ action_id: 'approve', value: `1:approve:${account}:abc:def` }, options);

describe('a click', () => {
  test('is acknowledged, and queued with who made it', async () => {
    expect(await receive(click())).toMatchObject({ statusCode: 200, body: '' });

    expect(queuedIn(HUB)).toMatchObject([
      {
        format: 1,
        type: 'click',
        at: time,
        button: { action: 'approve', incident: 'abc', ref: 'def' },
        by: { userId: slack.approver, channel: slack.channel },
      },
    ]);
    expect(aws.calls.map(({ action }) => action)).toEqual(['secretsmanager:GetSecretValue', 'sqs:SendMessage']);
  });

  test('can arrive in base64, with headers in any case', async () => {
    const { headers, body } = click();
    const shouted = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toUpperCase(), value]));
    await receive({ headers: shouted, body: btoa(body), isBase64Encoded: true });
    expect(reached()).toEqual([HUB]);
  });

  test.each([MEMBER, FAR_MEMBER])('for account %s reaches only that account', async (id) => {
    await receive(click({}, id));
    expect(reached()).toEqual([id]);
  });

  test('for an account that is not on the list goes nowhere', async () => {
    expect((await receive(click({}, STRANGER))).statusCode).toBe(404);
    expect(aws.calls.filter(({ sdk }) => sdk === 'sqs')).toEqual([]);
  });

  test('is not acknowledged if it could not be queued, and the log holds no secret', async () => {
    aws.deny('sqs:SendMessage');
    expect((await receive(click())).statusCode).toBe(503);
    expect(JSON.stringify(logged)).toContain('sqs:SendMessage');
    expect(JSON.stringify(logged)).not.toMatch(/xoxb|signing-secret|\/actions\//);
  });

  const written = JSON.parse(readFileSync(new URL('fixtures/button-values-1.json', import.meta.url), 'utf8'));
  test.each(Object.entries(written))('on a button of format 1 is still understood: %s', async (value, button) => {
    await receive(press({ value }));
    expect(queuedIn(HUB).map((wakeUp) => wakeUp.button)).toEqual([button]);
  });
});

const altered = (change) => () => ({ ...click(), ...change(click()) });

test.each([
  [401, 'another secret', () => click({ secret: 'another' })],
  [401, 'a stale timestamp', () => click({ at: time - 5 * MINUTE - SECOND })],
  [401, 'a timestamp from the future', () => click({ at: time + 5 * MINUTE + SECOND })],
  [401, 'a body that was changed', () => ({ ...click(), body: click({ user: 'U0GUEST' }).body })],
  [401, 'a short signature', altered(({ headers }) => ({ headers: { ...headers, 'x-slack-signature': 'v0=é' } }))],
  [401, 'no headers or body', () => ({})],
  [413, 'too large a body', () => slack.sign('x'.repeat(MAX_REQUEST_BYTES + 1))],
  [400, 'a payload that is not JSON', () => slack.sign('payload=%7B')],
  [400, 'a click by nobody', () => slack.sign(`payload=${encodeURIComponent('{"type":"block_actions"}')}`)],
  [200, 'a link button', () => press({ url: 'https://console.aws.amazon.com/' })],
  [200, 'a value that Unstuck did not write', () => press({ value: `2:approve:${HUB}:abc:def` })],
  [200, "Slack's certificate check", () => slack.sign('ssl_check=1')],
])('answers %i to %s, and queues nothing', async (statusCode, _, request) => {
  expect((await receive(request())).statusCode).toBe(statusCode);
  expect(reached()).toEqual([]);
});

describe('the signing secret', () => {
  test('is read once a minute, however many requests come, and a new one takes over', async () => {
    for (let times = 0; times < 5; times++) await receive(click({ secret: 'new' }));
    expect(aws.calls).toHaveLength(1);

    storeSecret(JSON.stringify({ botToken: slack.token, signingSecret: 'new' }));
    time += MINUTE;
    expect((await receive(click())).statusCode).toBe(401);
    expect((await receive(click({ secret: 'new' }))).statusCode).toBe(200);
  });

  test('must be filled in before anything is accepted', async () => {
    storeSecret('{"botToken":"","signingSecret":""}');
    expect(await receive(click({ secret: '' }))).toMatchObject({
      statusCode: 503,
      body: expect.stringContaining('unstuck setup'),
    });
    expect(reached()).toEqual([]);
  });
});

describe('/unstuck', () => {
  const type = async (text) => textOf(JSON.parse((await receive(slack.command(text))).body));
  const arn = `arn:aws:eks:eu-west-1:${MEMBER}:cluster/shop`;
  const page = 'https://console.aws.amazon.com/vpc/home?a=b&region=eu-west-1#VpcDetails:VpcId=vpc-0123abcd';

  test.each([
    ['  shop ', [HUB], { name: 'target', target: 'shop' }],
    [`shop ${MEMBER}`, [MEMBER], { name: 'target', target: 'shop' }],
    [arn, [MEMBER], { name: 'target', target: arn }],
    [`<${page.replace('&', '&amp;')}|the VPC>`, [HUB], { name: 'target', target: page }],
    ['LIST', [HUB], { name: 'list' }],
    ['list 3333-4444-5555', [FAR_MEMBER], { name: 'list' }],
    ['pause', [HUB, MEMBER, FAR_MEMBER], { name: 'pause' }],
    [`pause ${MEMBER}`, [MEMBER], { name: 'pause' }],
    ['resume', [HUB], { name: 'resume' }],
    ['resume all', [HUB, MEMBER, FAR_MEMBER], { name: 'resume' }],
  ])('%s reaches %j', async (text, ids, request) => {
    expect(await type(text)).toContain(ids[0]);
    expect(reached()).toEqual(ids);
    expect(queuedIn(ids[0])).toMatchObject([{ type: 'command', request, by: { userId: slack.approver } }]);
  });

  test.each([
    ['', '/unstuck pause'],
    ['help', '/unstuck pause'],
    ['shop!', "is not a stack's name"],
    ['pause the bot', 'Give one target'],
    ['shop all', 'A target is in one account'],
    [`${arn} ${HUB}`, `That ARN is in account ${MEMBER}`],
    [`list ${STRANGER}`, `Account ${STRANGER} is not on`],
  ])('"%s" is answered on the spot', async (text, answer) => {
    expect(await type(text)).toContain(answer);
    expect(reached()).toEqual([]);
  });

  test('pause names an account that it could not reach, and still reaches the rest', async () => {
    aws.deny('sqs:SendMessage', { region: 'ap-southeast-2' });
    expect(await type('pause')).toContain(`Could not reach ${FAR_MEMBER}`);
    expect(reached()).toEqual([HUB, MEMBER]);
  });
});
