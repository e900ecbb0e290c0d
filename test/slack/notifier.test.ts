import { afterAll, beforeEach, describe, expect, test } from '@jest/globals';
import { buttonIn } from '../../bot/incident/ports/wake-up.ts';
import { createNotifier } from '../../bot/slack/notifier.ts';
import { buttonsOf, startSlack, textOf } from '../stand-in/slack/index.ts';
import { ACCOUNT, blocker, headline, viewOf } from './views.ts';

const [slack, elsewhere] = await Promise.all([startSlack(), startSlack()]);
afterAll(() => Promise.all([slack.close(), elsewhere.close()]));
beforeEach(() => slack.reset());

const notifierFor = (...approvers) => createNotifier({ token: slack.token, apiUrl: slack.apiUrl, approvers });
const notifier = notifierFor(slack.approver);
const view = viewOf({ blockers: [blocker('nat-01')] });

describe("an incident's message", () => {
  test('is edited in place', async () => {
    const { message } = await notifier.show(view);
    const again = await notifier.show(viewOf({ blockers: [blocker('nat-02')] }), message);

    expect(again.message).toEqual(message);
    expect(slack.messages.map(textOf)).toEqual([expect.stringContaining('nat-02')]);
  });

  test('is posted again if somebody deleted it', async () => {
    const { message } = await notifier.show(view);
    slack.deleteMessage(message);
    const again = await notifier.show(view, message);

    expect(slack.messages).toMatchObject([again.message]);
    expect(again.message.ts).not.toBe(message.ts);
  });

  test.each([
    ['rate-limits', () => slack.rateLimit({ retryAfter: 30, times: 1 }), { retryAfter: 30 }],
    ['is down', () => slack.goDown({ times: 1 }), { statusCode: 503 }],
    ['refuses', () => slack.fail('internal_error', { times: 1 }), { data: { error: 'internal_error' } }],
  ])('is neither retried nor doubled when Slack %s', async (_, fault, error) => {
    const { message } = await notifier.show(view);
    fault();

    await expect(notifier.show(view, message)).rejects.toMatchObject(error);
    expect(slack.calls.map(({ method }) => method)).toEqual(['chat.postMessage', 'chat.update']);
  });

  test('has a thread that records each change, who allowed it, and how to put it back', async () => {
    const { message } = await notifier.show(view);
    const record = '{"GroupId":"sg-01","IpProtocol":"tcp","Description":"a <b> & *c*"}';
    const entries = [
      { type: 'approved', by: 'U0APPROVER', steps: 2, destroysData: false },
      { type: 'step', summary: 'Revoke the rule', id: 'sgr-01', result: 'done', approvedBy: 'U0APPROVER', record },
      {
        type: 'step',
        summary: 'Retry shop',
        id: 'shop',
        result: 'failed',
        error: 'Rate exceeded.',
        skipped: ['manifest Api'],
      },
    ];
    for (const entry of entries) await notifier.addToThread(message, { at: 0, subjectName: 'shop', ...entry });

    expect(slack.thread(message).map(textOf)).toEqual([
      '@U0APPROVER approved 2 steps.',
      `✓ Done: Revoke the rule · \`sgr-01\` · approved by @U0APPROVER\nAs it was:\n\`\`\`${record}\`\`\``,
      '✗ Failed: Retry shop · unattended\n> Rate exceeded.\n> Skipping manifest Api.',
    ]);
  });
});

describe('a private reply', () => {
  const person = (workspace) => ({
    userId: 'U0GUEST',
    channel: slack.channel,
    responseUrl: new URLSearchParams(workspace.command('list', { user: 'U0GUEST' }).body).get('response_url'),
  });

  test('still arrives once the response URL is used up', async () => {
    const guest = person(slack);
    for (let times = 0; times < 6; times++) await notifier.tell(guest, 'You are not an approver.');

    expect(slack.whispers).toMatchObject(Array(6).fill({ user: 'U0GUEST', text: 'You are not an approver.' }));
    expect(slack.messages).toEqual([]);
  });

  test("never goes to a response URL that is not Slack's", async () => {
    await notifier.tell(person(elsewhere), 'Hello.');

    expect(elsewhere.calls).toEqual([]);
    expect(slack.whispers).toMatchObject([{ user: 'U0GUEST', text: 'Hello.' }]);
  });

  test('answers a list, but a pause is for all to see', async () => {
    await notifier.answer(person(slack), {
      type: 'list',
      account: ACCOUNT,
      entries: [headline('shop')],
      paused: false,
    });
    await notifier.answer(person(slack), { type: 'switched', account: ACCOUNT, paused: true, by: 'U0GUEST' });

    expect(slack.whispers.map(textOf)).toEqual([expect.stringMatching(/1 open incident[^]*shop.*needs approval/)]);
    expect(slack.messages.map(textOf)).toEqual([expect.stringContaining(`@U0GUEST paused Unstuck in ${ACCOUNT}`)]);
  });
});

describe('approvers', () => {
  const approves = (userId, ...approvers) => notifierFor(...approvers).isApprover({ userId });

  test('are the listed users, however the list was typed, and nobody else', async () => {
    expect(await approves('U0ANA', 'U0BO', ' u0ana ')).toBe(true);
    expect(await approves('U0AN', 'U0ANA')).toBe(false);
    expect(await approves('U0ANA')).toBe(false);
    expect(slack.calls).toEqual([]);
  });

  test("are a group's members as of now", async () => {
    const withGroup = notifierFor('S0ONCALL');
    slack.groups.S0ONCALL = ['U0ANA'];
    expect(await withGroup.isApprover({ userId: 'U0ANA' })).toBe(true);
    slack.groups.S0ONCALL = ['U0BO'];
    expect(await withGroup.isApprover({ userId: 'U0ANA' })).toBe(false);
  });

  test('are not guessed when a group cannot be read', async () => {
    slack.groups.S0ONCALL = ['U0ANA'];
    expect(await approves('U0ANA', 'S0GONE', 'S0ONCALL')).toBe(true);
    await expect(approves('U0BO', 'S0GONE', 'S0ONCALL')).rejects.toThrow('no_such_subteam');
  });
});

test('a digest of 200 incidents is one message that counts them all, and approves nothing', async () => {
  const entries = Array.from({ length: 200 }, (_, n) =>
    headline(`preview-${n}`, { status: n < 5 ? 'needs-approval' : 'working' }),
  );
  const digest = { channel: slack.channel, account: ACCOUNT, reason: 'burst', entries, buttons: true };
  await notifier.showDigest(digest, await notifier.showDigest(digest));

  expect(slack.messages).toHaveLength(1);
  const words = textOf(slack.messages[0]);
  const unlisted = Number(/(\d+) more did not fit/.exec(words)[1]);
  expect(words).toContain('needs approval: 5');
  expect(words.match(/preview-\d+/g)).toHaveLength(200 - unlisted);
  expect(buttonsOf(slack.messages[0]).map(({ value }) => buttonIn(value))).toEqual(
    entries.slice(0, 10).map(({ incident }) => ({ action: 'check', account: ACCOUNT, incident })),
  );
});
