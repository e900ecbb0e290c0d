import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import { asMarkdown, indented, line, styled } from '../../bot/cli/report/layout.ts';
import { addSite } from '../blockers/site.ts';
import { addEnvironment, addSlowResource } from '../environments/build.ts';
import * as build from '../stand-in/index.ts';
import { useCommandLine } from './run.ts';

const cli = useCommandLine();
const occurrences = (text, words) => text.split(words).length - 1;

function stuckWithLeaks(amount) {
  const site = addSite(cli.account);
  const leaks = Array.from({ length: amount }, () =>
    build.addLeakedLambdaInterface(site.network, { groups: [site.group] }),
  );
  site.stack.deleteAndWait();
  return { ...site, leaks };
}

test('--version prints the package’s version', async () => {
  expect(await cli.run(['--version'])).toMatchObject({
    status: 0,
    out: JSON.parse(readFileSync('package.json')).version,
  });
});

test('what is true of several blockers is said once', async () => {
  const { leaks } = stuckWithLeaks(3);

  const { out } = await cli.run(['diagnose', 'demo']);
  expect([...leaks, 'Lambda has left it behind'].map((words) => occurrences(out, words))).toEqual([1, 1, 1, 1]);
});

test('a missing permission is named once, at the top', async () => {
  stuckWithLeaks(3);
  cli.aws.deny('lambda:ListFunctions');

  for (const words of [
    ['diagnose', 'demo'],
    ['fix', 'demo', '--yes'],
    ['delete', 'demo', '--yes'],
  ]) {
    const { out } = await cli.run(words);
    expect([out.split('\n')[0], occurrences(out, 'lambda:ListFunctions')]).toEqual([
      'Not checked: the permission lambda:ListFunctions is missing.',
      1,
    ]);
  }
});

test('a manual blocker shows its stack and its owner tags, and no other tag', async () => {
  const { stack, network, group } = addSite(cli.account);
  const billing = build.addStack(cli.account, 'billing', { tags: { 'acme:team': 'payments' } });
  build.addFunction(network, {
    stack: billing.nest('Jobs'),
    name: 'invoice',
    groups: [group],
    tags: { Owner: 'kim', token: 'secret' },
  });
  build.addLambdaInterface(network, { groups: [group] });
  stack.deleteAndWait();

  const { out } = await cli.run(['fix', 'demo', '--yes']);
  expect(out).toContain('function invoice (needs a person), stack billing, acme:team: payments, Owner: kim');
  expect([occurrences(out, 'could not be deleted'), occurrences(out, 'secret')]).toEqual([1, 0]);
  expect((await cli.diagnose(stack)).blockers[0].owner).toEqual({
    stack: 'billing',
    tags: { 'acme:team': 'payments', Owner: 'kim' },
  });
});

describe('a live stack', () => {
  test('would fail to delete', async () => {
    build.addInstance(addSite(cli.account).network);

    expect((await cli.run(['diagnose', 'demo'])).out).toMatch(
      /^Stack demo is live, and its delete would fail: 1 blocker\nNeeds a person: instance/,
    );
  });

  test('whose delete was cancelled gets the command that does it', async () => {
    const { base, stacks } = addEnvironment(cli.account);
    build.addStack(cli.account, 'shop').nest('Child', { imports: ['pr-1-group'] });
    base.deleteAndWait();

    const { status, out } = await cli.run(['diagnose', base.name]);
    const [verdict, command] = out.split('\n');
    expect([status, verdict]).toEqual([1, expect.stringContaining('CloudFormation cancelled the delete')]);
    expect(out).toContain('It imports pr-1-vpc from stack pr-1-network.');
    expect(out).not.toContain('delete-stack');
    expect((await cli.runOnMany(`${command.replace('Run: unstuck ', '')} --yes`)).status).toBe(0);
    expect([...stacks, ...cli.account.stacks].filter((stack) => stack.status !== 'DELETE_COMPLETE')).toEqual([]);
  });
});

test('lines wrap to the terminal, and a command stays whole', async () => {
  stuckWithLeaks(2);

  const lines = stripVTControlCharacters(
    (await cli.run(['diagnose', 'demo'], { columns: 38, colour: true })).out,
  ).split('\n');
  expect(lines.filter(({ length }) => length > 38)).toEqual(['Run: unstuck fix demo --region eu-west-1']);
});

test('many stacks get a display that is updated in place, and cleared at the end', async () => {
  addSlowResource(addEnvironment(cli.account).app, 5 * build.MINUTE);
  const frames = [];

  await cli.runOnMany('delete pr-1-* --yes', { showLive: (text) => frames.push(text) });
  expect(frames).toContainEqual(
    expect.stringMatching(
      /^1 under way, 2 waiting for others\n +pr-1-app 2:\d\d Waiting.*\n +pr-1-data after pr-1-app/,
    ),
  );
  expect(frames.at(-1)).toBe('');
});

describe('a person can accept some steps', () => {
  const fix = (answers) => cli.run(['fix', 'demo', '--poll-interval', '300'], { answers });

  test.each([
    [['1, 3'], [false, true, false]],
    [[' 2 - 3 '], [true, false, false]],
    [
      ['7', '0-2', '2'],
      [true, false, true],
    ],
    [
      ['1 but not 2', 'n'],
      [true, true, true],
    ],
  ])('%j, and no other is taken, even if it needs no approval', async (answers, surviving) => {
    const { leaks, stack } = stuckWithLeaks(3);

    expect((await fix(answers)).status).toBe(1);
    expect([leaks.toSorted().map(cli.account.exists), stack.status]).toEqual([surviving, 'DELETE_FAILED']);
  });

  test('of those that destroy data', async () => {
    const stack = build.addStack(cli.account);
    const buckets = ['a-logs', 'b-logs'].map((name) =>
      build.addBucket(cli.account, { stack, name, items: build.objectVersions(2) }),
    );
    stack.deleteAndWait();

    await fix(['y', 'destroy 2']);
    expect(buckets.map(({ data }) => data.items.length)).toEqual([2, 0]);
  });
});

describe('--markdown', () => {
  const html = (markdown) =>
    micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });

  test('prints only the plan, or only the result', async () => {
    addEnvironment(cli.account);

    expect(html((await cli.run(['delete', 'pr-1-*', '--dry-run', '--markdown'])).out)).toMatch(
      /^<p><strong>3 stacks can be deleted\.<\/strong>.*<code>unstuck delete 'pr-1-\*' --region eu-west-1<\/code>.*<li>After pr-1-app/s,
    );
    expect((await cli.runOnMany('delete pr-1-* --yes --markdown')).out).toMatch(/^\*\*3 stacks are deleted\.\*\*/);
  });

  test('tells of an error too', async () => {
    expect(await cli.run(['delete', 'pr-9-*', '--yes', '--markdown'])).toMatchObject({
      status: 2,
      out: expect.stringContaining('No root stack'),
    });
  });

  test('keeps any text as text', () => {
    const pieces = [
      '`',
      '``',
      '*',
      '_',
      '~',
      '#',
      '#1',
      '@kim',
      '<b>',
      '[a](b)',
      '![a]',
      '\\',
      '|',
      '&amp;',
      ':tada:',
      '$x$',
      '1.',
      '-',
      '>',
      '---',
    ];
    const addresses = ['https://example.com', 'www.example.com', 'a@example.com', 'a', ' ', ' ', '\n', '.', '(', ')'];
    const texts = fc.string({ unit: fc.constantFrom(...pieces, ...addresses), minLength: 1, maxLength: 6 });
    fc.assert(
      fc.property(texts, (text) => {
        const lines = [
          line(text),
          line(styled('strong', `Stack ${text}`), ' (', text, ')'),
          line('Run: ', styled('command', text)),
        ];
        const outsideCode = html(asMarkdown([[...lines, ...indented(lines.slice(1))]])).replace(
          /<code>.*?<\/code>/g,
          '',
        );
        expect(outsideCode.replace(/<\/?(p|ul|li|strong)>/g, '')).not.toMatch(/[<@#$`~]|:tada:/);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
