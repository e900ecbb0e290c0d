import { afterAll, beforeEach, describe, expect, test } from '@jest/globals';
import { buttonIn } from '../../bot/incident/ports/wake-up.ts';
import { createNotifier } from '../../bot/slack/notifier.ts';
import { buttonsOf, findButton, startSlack, textOf } from '../stand-in/slack/index.ts';
import { ACCOUNT, blocker, contents, INCIDENT, offerId, retry, subject, viewOf } from './views.ts';

const slack = await startSlack();
afterAll(() => slack.close());
beforeEach(() => slack.reset());

async function show(view, approvers = [slack.approver]) {
  const { offers } = await createNotifier({ token: slack.token, apiUrl: slack.apiUrl, approvers }).show(view);
  const message = slack.messages.at(-1);
  return { offers, message, words: textOf(message), styles: buttonsOf(message).flatMap(({ style }) => style ?? []) };
}

test('says what is stuck, what holds it, how we know, what was done and what a click would do', async () => {
  const gateway = blocker('nat-01', { monthlyCost: 35.04, blocks: ['subnet-0a', 'subnet-0b'] });
  gateway.step.risks = ['Its Elastic IP stays allocated.'];
  const resources = ['subnet-0a', 'subnet-0b'].map((id) => ({ id, type: 'AWS::EC2::Subnet', label: id }));
  const done = [{ label: 'eni-07', summary: 'Delete interface eni-07', evidence: ['No function uses it.'] }];
  const diagnosis = { resources, blockers: [gateway, retry()], prevention: 'Make gateways in the stack.' };

  const { words, message } = await show(viewOf(diagnosis, { done, doneCount: 1, requestedBy: 'pipeline' }));

  const inOrder = [
    'shop could not be deleted',
    `staging (${ACCOUNT}) · eu-west-1 · DELETE_FAILED · delete requested by pipeline`,
    '*2 subnets* are held by',
    'NAT gateway nat-01',
    'No stack owns it.',
    'Delete NAT gateway nat-01',
    'Its Elastic IP stays allocated.',
    'Retry the delete of shop',
    'the retry runs as Unstuck',
    '[Approve these 2 steps]',
    'Delete interface eni-07',
    'No function uses it.',
    'about $35 a month at list prices',
    'Make gateways in the stack.',
  ];
  const places = inOrder.map((phrase) => words.indexOf(phrase));
  expect(inOrder.filter((phrase) => !words.includes(phrase))).toEqual([]);
  expect(places).toEqual(places.toSorted((a, b) => a - b));
  expect(message.text).toContain('shop could not be deleted');
});

test('only the approving button has a style, and every button names its account and incident', async () => {
  const steps = [blocker('nat-01')];
  const { message } = await show(viewOf({ blockers: steps }));

  const meanings = buttonsOf(message).map(({ style, value }) => ({ style, ...buttonIn(value) }));
  const place = { account: ACCOUNT, incident: INCIDENT };
  expect(meanings).toEqual([
    { ...place, action: 'keep', ref: expect.any(String) },
    { ...place, action: 'approve', ref: offerId(steps), style: 'primary' },
    { ...place, action: 'check' },
    { ...place, action: 'dismiss' },
  ]);
});

test('destroying data has a button of its own, which asks first and says how much', async () => {
  const [gateway, logs] = [blocker('nat-01'), contents('logs', '1,200 objects (3 GB)')];
  const { message } = await show(viewOf({ blockers: [gateway, logs] }));

  const danger = findButton(message, 'danger');
  expect(danger.confirm.text.text).toBe('This destroys 1,200 objects (3 GB). It cannot be undone.');
  expect(buttonIn(danger.value)).toMatchObject({ action: 'approve-destroy', ref: offerId([logs]) });
  expect(buttonIn(findButton(message, 'primary').value).ref).toBe(offerId([gateway]));
});

test.each([
  ['there are no approvers', {}, []],
  ['the bot only observes', { mode: 'observe' }, ['U0APPROVER']],
  ['the engine gives no controls', { controls: undefined }, ['U0APPROVER']],
])('offers nothing, and gives the command, when %s', async (_, changes, approvers) => {
  const { styles, offers, words } = await show(
    viewOf({ blockers: [blocker('nat-01'), contents('logs', '1 object')] }, changes),
    approvers,
  );

  expect(styles).toEqual([]);
  expect(offers).toEqual({ ordinary: [], destructive: [] });
  expect(words).toContain('unstuck fix shop --region eu-west-1');
});

describe("a manual blocker's command", () => {
  const manual = (command) =>
    viewOf({ blockers: [blocker('db-1', { tier: 'manual', command })] }, { status: 'needs-person' });

  test('is shown exactly', async () => {
    const command = "aws rds delete-db-instance --db-instance-identifier 'a<b>&*_c'";
    const { words, styles } = await show(manual(command));
    expect(words).toContain(`\`\`\`${command}\`\`\``);
    expect(styles).toEqual([]);
  });

  test.each(['aws s3 rb a`b', "aws s3 rb 'a  b'", `aws s3 rb ${'b'.repeat(2000)}`])(
    'is left out rather than altered (%#)',
    async (command) => {
      const { words } = await show(manual(command));
      expect(words).not.toContain('aws s3 rb');
      expect(words).toContain('unstuck diagnose');
    },
  );
});

test.each([
  [
    { status: 'undiagnosed', problem: 'The permission ec2:DescribeVpcs is missing.' },
    {},
    /could not be diagnosed.*\n.*ec2:DescribeVpcs/,
  ],
  [{ status: 'finished' }, { phase: 'deleted', status: 'DELETE_COMPLETE' }, /shop is deleted[^]*DELETE_COMPLETE/],
  [{ status: 'finished' }, { phase: 'live' }, /shop has nothing blocking it/],
  [{ status: 'finished', doneCount: 1 }, { type: 'resource', name: 'sg-01' }, /sg-01 is no longer blocked/],
  [{ status: 'dismissed', dismissedBy: 'U0APPROVER' }, {}, /Dismissed by @U0APPROVER/],
  [{ status: 'stopped' }, {}, /stopped checking/],
  [{ status: 'working', paused: true }, { phase: 'deleting' }, /is still being deleted\*\nUnstuck is paused/],
  [{ status: 'needs-person' }, { phase: 'deleted', forced: true }, /force-deleted/],
])('says how things stand: %j', async (changes, about, expected) => {
  expect((await show(viewOf({ subject: subject(about), blockers: [] }, changes))).words).toMatch(expected);
});

test('says what CloudFormation is working on when no blocker is known', async () => {
  const resources = [{ id: 'orders', label: 'database Orders', stack: { status: 'DELETE_IN_PROGRESS' } }];
  const { words } = await show(
    viewOf({ subject: subject({ phase: 'deleting' }), resources, blockers: [] }, { status: 'working' }),
  );
  expect(words).toContain('CloudFormation is working on database Orders.');
});

test('does not call a live stack stuck because of what would block its delete', async () => {
  const blockers = [blocker('nat-01', { tier: 'manual', hypothetical: true })];
  const { words } = await show(viewOf({ subject: subject({ phase: 'live' }), blockers }, { status: 'needs-person' }));
  expect(words).toContain('shop is live, and its delete would fail');
});

test("a blocker with the most of everything still fits, and keeps the rule's reason", async () => {
  const long = 'x'.repeat(4000);
  const evidence = [long, long, 'It is tagged unstuck:keep.'];
  const link = `https://console.aws.amazon.com/${'l'.repeat(460)}`;
  const blockers = [
    blocker('i'.repeat(400), { key: 'k', tier: 'manual', label: long, evidence, link, command: 'c'.repeat(900) }),
  ];

  const { words } = await show(viewOf({ blockers }, { notes: { k: long } }));

  expect(words).toContain('… It is tagged unstuck:keep.');
  expect(words).toContain('c'.repeat(900));
});

test('a step that names a group also gives its id', async () => {
  const group = blocker('sg-0123abcd', { step: { summary: 'Delete security group web', permissions: [] } });
  expect((await show(viewOf({ blockers: [group] }))).words).toContain('• Delete security group web (sg-0123abcd)');
});

describe('a stack of 500 resources with 300 steps', () => {
  const resources = Array.from({ length: 500 }, (_, n) => ({
    id: `subnet-${n}`,
    type: 'AWS::EC2::Subnet',
    label: `subnet S${n}`,
  }));
  const steps = Array.from({ length: 300 }, (_, n) =>
    blocker(`nat-${String(n).padStart(17, '0')}`, { blocks: [`subnet-${n}`] }),
  );
  const database = blocker('orders-db', { label: 'database orders-db', tier: 'manual', step: undefined });
  const diagnosis = { resources, blockers: [...steps, database] };

  test('is approved a part at a time, each part exactly as it was shown', async () => {
    const approved = {};
    for (let clicks = 0; Object.keys(approved).length < steps.length; clicks++) {
      const { offers, words, message } = await show(viewOf(diagnosis, { approved }));

      expect(clicks).toBeLessThan(6);
      expect(offers.ordinary).toEqual(steps.filter(({ step }) => words.includes(`• ${step.summary}`)));
      expect(buttonIn(findButton(message, 'primary').value).ref).toBe(offerId(offers.ordinary));
      for (const { key } of offers.ordinary) approved[key] = slack.approver;
    }
  });

  test('still names what needs a person, and says what it leaves out', async () => {
    const { words } = await show(viewOf(diagnosis));
    expect(words).toContain('database orders-db');
    expect(words).toMatch(/\d+ more blockers are not listed/);
    expect(words).toMatch(/That leaves \d+ more steps/);
  });
});

test('a step whose risks cannot all be shown cannot be approved', async () => {
  const [risky, plain] = [blocker('nat-01'), blocker('nat-02')];
  risky.step.risks = Array.from({ length: 400 }, (_, n) => `Route table rtb-${n} loses its way out.`);

  expect((await show(viewOf({ blockers: [risky, plain] }))).offers.ordinary).toEqual([plain]);
  const alone = await show(viewOf({ blockers: [risky] }));
  expect(alone.styles).toEqual([]);
  expect(alone.words).toContain('too long to show here');
});
