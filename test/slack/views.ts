// What the engine hands to the notifier, for tests that choose every word of it.
import { createHash } from 'node:crypto';
import { offersIn } from '../../bot/core/rules/approval.ts';

export const ACCOUNT = '111122223333';
export const INCIDENT = '5f1c0a9be37d4e21a6c8';
export const STACK_ID = `arn:aws:cloudformation:eu-west-1:${ACCOUNT}:stack/shop/0a1b2c3d-0000-4000-8000-0123456789ab`;

const digest = (words) => createHash('sha256').update(words.join('\n')).digest('hex').slice(0, 16);
export const offerId = (steps) => digest(steps.map(({ key }) => key));

export const subject = (changes = {}) => ({
  type: 'stack',
  id: STACK_ID,
  name: 'shop',
  account: ACCOUNT,
  region: 'eu-west-1',
  phase: 'failed',
  status: 'DELETE_FAILED',
  tags: {},
  link: `https://console.aws.amazon.com/cloudformation/home?region=eu-west-1#/stacks/events?stackId=${encodeURIComponent(STACK_ID)}`,
  ...changes,
});

export const blocker = (id, changes = {}) => ({
  key: `test:${id}`,
  id,
  kind: 'test',
  label: `NAT gateway ${id}`,
  tier: 'approval',
  blocks: ['subnet-0a'],
  evidence: ['No stack owns it.'],
  step: { summary: `Delete NAT gateway ${id}`, permissions: [], checked: [] },
  ...changes,
});

export const contents = (name, destroys) =>
  blocker(name, {
    label: `the contents of bucket ${name}`,
    blocks: [name],
    step: { summary: `Empty bucket ${name}`, permissions: [], checked: [], destroys },
  });

export const retry = (changes = {}) =>
  blocker(STACK_ID, {
    label: 'stack shop',
    blocks: [],
    evidence: ['The stack has no service role, so the retry runs as Unstuck.'],
    step: {
      summary: 'Retry the delete of shop',
      permissions: [],
      checked: [],
      retry: { needsFree: [], wouldDelete: [], clusters: [] },
    },
    ...changes,
  });

export function viewOf(diagnosis, changes = {}) {
  const { blockers } = diagnosis;
  return {
    incident: INCIDENT,
    channel: 'C0TEARDOWN',
    accountName: 'staging',
    status: 'needs-approval',
    diagnosis: {
      subject: subject(),
      resources: [{ id: 'subnet-0a', type: 'AWS::EC2::Subnet', label: 'subnet PublicA' }],
      ...diagnosis,
    },
    done: [],
    doneCount: 0,
    approved: {},
    notes: {},
    mode: 'auto',
    paused: false,
    controls: {
      offers: offersIn(blockers.filter(({ key }) => !changes.approved?.[key])),
      offerId,
      keepable: blockers
        .filter(({ tier, step }) => tier === 'approval' && !step?.retry)
        .map((each) => ({ blocker: each, token: digest([each.key]) })),
      dismiss: true,
      check: true,
    },
    ...changes,
  };
}

export const headline = (name, changes = {}) => ({
  incident: digest([name]),
  subject: subject({ name }),
  status: 'needs-approval',
  heldBy: 'NAT gateway nat-0c41f7 and 2 more',
  ...changes,
});
