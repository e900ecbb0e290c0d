import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { TIERS } from '../../bot/core/blocker.ts';
import { text } from '../../bot/slack/mrkdwn.ts';
import { createNotifier } from '../../bot/slack/notifier.ts';
import { startSlack } from '../stand-in/slack/index.ts';
import { ACCOUNT, blocker, headline, subject, viewOf } from './views.ts';

const slack = await startSlack();
afterAll(() => slack.close());
const notifier = createNotifier({ token: slack.token, apiUrl: slack.apiUrl, approvers: [slack.approver] });

const TRICKS = [
  ...['<!channel>', '<!subteam^S0EVIL>', '<@U0EVIL>', '<#C0EVIL>', '<https://evil.example|click>', '&lt;!here&gt;'],
  ...['https://evil.example', '@here', '*evil*', '_evil_', '~evil~', ':evil:', '`', '```', '\n> evil', '\n• evil'],
  ...['<', '>', '&', '|', '"', '\\', ' ', '\u202e', '\u001b[2J', '\ud83d', '😀', 'name'],
];
const words = fc
  .tuple(fc.array(fc.constantFrom(...TRICKS), { minLength: 1, maxLength: 6 }), fc.constantFrom(1, 1, 1, 1, 12, 300))
  .map(([tricks, times]) => `x ${tricks.join('').repeat(times)}`);
const perhaps = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const some = (arbitrary, maxLength = 3) => fc.array(arbitrary, { maxLength });
const link = fc.oneof(
  words,
  words.map((rest) => `https://console.aws.amazon.com/${rest.slice(2)}`),
  fc.constant('https://console.aws.amazon.com.evil.example/'),
);
const status = fc.constantFrom(
  'working',
  'needs-approval',
  'needs-person',
  'undiagnosed',
  'finished',
  'dismissed',
  'stopped',
);
const repeated = (arbitrary) =>
  fc.tuple(some(arbitrary, 5), fc.constantFrom(1, 4, 60)).map(([items, times]) => Array(times).fill(items).flat());

const blockers = repeated(
  fc.record({
    id: words,
    label: words,
    tier: fc.constantFrom(...TIERS, 'approval'),
    blocks: some(words),
    evidence: some(words),
    command: perhaps(words),
    link,
    step: fc.record({
      summary: words,
      risks: some(
        words.map((risk) => `${risk}.`),
        2,
      ),
      destroys: perhaps(words),
      checked: fc.constant([]),
    }),
    owner: perhaps(fc.record({ stack: words, tags: fc.record({ Owner: words }) })),
  }),
).map((all) => all.map((each, n) => blocker(n, each)));

const views = fc
  .tuple(
    fc.record({ blockers, prevention: words, subject: fc.record({ name: words, link }).map(subject) }),
    fc.record({ status, accountName: words, problem: words, requestedBy: words, paused: fc.boolean() }),
    repeated(fc.record({ summary: words, evidence: some(words) })),
    words,
  )
  .map(([diagnosis, rest, done, note]) =>
    viewOf(diagnosis, { ...rest, done, doneCount: done.length, notes: { 'test:0': note } }),
  );

const markupIn = (node) =>
  node?.type === 'mrkdwn' ? [node] : typeof node === 'object' ? Object.values(node ?? {}).flatMap(markupIn) : [];

/** The stand-in has already refused whatever is past one of Slack's limits. */
function expectOnlyText({ text: fallback, blocks }) {
  const markup = markupIn(blocks);
  expect(markup.filter(({ verbatim }) => !verbatim)).toEqual([]);
  expect(fallback.length).toBeLessThanOrEqual(4000);
  expect(JSON.stringify(blocks).length).toBeLessThan(13_000);
  const all = [fallback, ...markup.map((each) => each.text)].join('\n');
  const withoutOwnLinks = all.replace(/<https:\/\/console\.aws\.amazon\.com\/[^<>|`]*\|([^<>]*)>|<@U0APPROVER>/g, '$1');
  const outsideCode = withoutOwnLinks.replace(/```[^`\n]*```|`[^`\n]*`/g, '');
  expect(withoutOwnLinks).not.toMatch(/<|&(?!amp;|lt;|gt;)|[^\P{Cc}\n]|\p{Cs}|\u202e/u);
  expect(outsideCode).not.toMatch(/`|:\/\/|\s@here|([*~:])evil\1|\s_evil_|^[>•] evil/m);
}

const check = (arbitrary, send, numRuns) =>
  fc.assert(
    fc.asyncProperty(arbitrary, async (input) => {
      slack.reset();
      await send(input);
      const sent = [...slack.posted, ...slack.whispers];
      expect(sent).not.toEqual([]);
      sent.forEach(expectOnlyText);
    }),
    { seed: 20261225, numRuns, endOnFailure: true },
  );

test("any incident gives a valid message, in which outsiders' words stay text and every offered step is shown in full", () =>
  check(
    views,
    async (view) => {
      const { offers } = await notifier.show(view);
      const shown = markupIn(slack.messages[0].blocks)
        .map((each) => each.text)
        .join('\n');
      const details = [...offers.ordinary, ...offers.destructive].flatMap(({ step }) => [
        step.summary,
        ...(step.destroys ? [step.destroys] : step.risks),
      ]);
      expect(details.filter((detail) => !shown.includes(text(detail)))).toEqual([]);
    },
    40,
  ));

test('so do thread entries, digests and replies', () => {
  const entries = repeated(
    fc.tuple(words, words, status).map(([name, heldBy, state]) => headline(name, { heldBy, status: state })),
  );
  const step = fc.record({ summary: words, id: words, error: words, record: words, skipped: repeated(words) });
  const person = { userId: slack.approver, channel: slack.channel };
  return check(
    fc.record({ entries, step, said: words }),
    async ({ entries, step, said }) => {
      const place = { account: ACCOUNT, accountName: said };
      const message = await notifier.showDigest({
        ...place,
        channel: slack.channel,
        reason: 'backlog',
        entries,
        buttons: true,
      });
      await notifier.addToThread(message, { type: 'step', result: 'failed', ...step });
      await notifier.addToThread(message, { type: 'kept', by: slack.approver, label: said });
      await notifier.addToThread(message, { type: 'dismissed', by: said, subjectName: said });
      await notifier.tell(person, said);
      await notifier.answer(person, { ...place, type: 'text', text: said });
      await notifier.answer(person, { ...place, type: 'list', entries, paused: true });
    },
    15,
  );
});

test.each(['k8s-default-api', 'demo_4815162342', 'Service default/api', 'tcp 5432 (sg-01)'])(
  '%s is left as it is',
  (name) => {
    expect(text(name)).toBe(name);
  },
);
