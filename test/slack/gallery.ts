// One of each kind of message, for `npm run render`.
import { answerMessage } from '../../bot/slack/messages/answer.ts';
import { digestMessage } from '../../bot/slack/messages/digest.ts';
import { helpMessage } from '../../bot/slack/messages/help.ts';
import { incidentMessage } from '../../bot/slack/messages/incident.ts';
import { threadMessage } from '../../bot/slack/messages/thread.ts';
import { welcomeMessage } from '../../bot/slack/messages/welcome.ts';
import { SCENARIOS } from '../demo/scenarios/index.ts';
import { addEnvironment } from '../environments/build.ts';
import { postedFor } from './real-incidents.ts';
import { ACCOUNT, blocker, contents, headline, retry, subject, viewOf } from './views.ts';

const by = 'U0APPROVER';
const place = { account: ACCOUNT, accountName: 'staging' };
const incident = (diagnosis, changes) => incidentMessage(viewOf(diagnosis, changes), { hasApprovers: true }).message;

const database = blocker('orders', {
  label: 'database orders',
  tier: 'manual',
  step: undefined,
  owner: { stack: 'orders-data', tags: { Team: 'payments' } },
  evidence: ['It is available, and interface eni-0b6f2d9c41e7a8530 is its own.'],
  command:
    'aws rds delete-db-instance --db-instance-identifier orders --final-db-snapshot-identifier orders-final --region eu-west-1',
  link: 'https://console.aws.amazon.com/rds/home?region=eu-west-1#database:id=orders',
});
const draining = blocker('eni-04d1c7a09be2f6358', {
  label: 'Lambda interface eni-04d1c7a09be2f6358',
  tier: 'wait',
  step: undefined,
  evidence: ['No function uses it any more. Lambda usually releases it within 20 minutes.'],
});
const done = [
  { summary: 'Delete load balancer k8s-default-api', evidence: ['Cluster shop is gone, and so are all its targets.'] },
  {
    summary: 'Revoke the rule in shared-db (tcp 5432)',
    evidence: ['AppGroup has no members, so the rule admits nothing.'],
    approvedBy: by,
  },
];
const prevention = 'Delete Services of type LoadBalancer before their cluster.';
const entries = (length) =>
  Array.from({ length }, (_, n) =>
    headline(
      `preview-${410 + n}`,
      [{}, { status: 'needs-person', heldBy: 'database orders' }][n] ??
        (n < 4 ? { status: 'working' } : { status: 'finished', heldBy: '' }),
    ),
  );

export const GALLERY = {
  ...Object.fromEntries(SCENARIOS.map((scenario) => [scenario.name, () => postedFor(scenario)])),
  cancelled: () =>
    postedFor({
      build({ account }) {
        const { base, app } = addEnvironment(account, 'pr-123');
        account.tag(app.id, { Team: 'checkout' });
        base.deleteAndWait();
        return { target: base.id };
      },
    }),
  manual: () =>
    incident(
      {
        blockers: [
          draining,
          database,
          retry({ tier: 'manual', evidence: ['Database orders still holds subnet PublicA.'] }),
        ],
        prevention,
      },
      { status: 'needs-person' },
    ),
  destructive: () =>
    incident({
      resources: [
        { id: 'subnet-0a', label: 'subnet PublicA' },
        { id: 'shop-logs', label: 'bucket Logs' },
      ],
      blockers: [
        blocker('nat-0c41f7d2a9e6b3058', { monthlyCost: 35 }),
        contents('shop-logs', 'about 1,200,000 objects (340 GB)'),
        retry(),
      ],
    }),
  outcomes: () => [
    incident(
      { subject: subject({ phase: 'deleting', status: 'DELETE_IN_PROGRESS' }), blockers: [draining] },
      { status: 'working' },
    ),
    incident(
      { blockers: [] },
      { status: 'undiagnosed', problem: 'The permission cloudformation:ListStackResources is missing.' },
    ),
    incident(
      { subject: subject({ phase: 'deleted', status: 'DELETE_COMPLETE' }), blockers: [], prevention },
      { status: 'finished', done, doneCount: 2, controls: undefined },
    ),
  ],
  large: () => incident({ blockers: Array.from({ length: 300 }, (_, n) => blocker(`nat-0c41f7d2a9e6b3${100 + n}`)) }),
  thread: () =>
    [
      { type: 'approved', by, steps: 2 },
      {
        type: 'step',
        result: 'done',
        summary: done[1].summary,
        id: 'sgr-07e9b1f4c2a6d8035',
        approvedBy: by,
        record: '{"GroupId":"sg-0f3a","IpProtocol":"tcp","FromPort":5432,"ToPort":5432}',
      },
      {
        type: 'step',
        result: 'failed',
        summary: 'Retry the delete of shop',
        id: 'shop',
        error: 'Rate exceeded.',
        skipped: ['manifest Api'],
      },
      { type: 'kept', by, label: 'NAT gateway nat-0c41f7d2a9e6b3058' },
    ].map(threadMessage),
  digests: () => [
    digestMessage({ ...place, reason: 'burst', entries: entries(8), buttons: true }),
    digestMessage({ ...place, reason: 'backlog', entries: entries(2), buttons: true }),
  ],
  replies: () => [
    welcomeMessage(place),
    helpMessage({ manyAccounts: true }),
    answerMessage({ ...place, type: 'list', entries: entries(3), paused: true }),
    answerMessage({ ...place, type: 'switched', paused: true, by }),
    answerMessage({ ...place, type: 'text', text: 'There is no stack called shpo.' }),
  ],
};
