import { Duration, Stack } from 'aws-cdk-lib';
import { Rule, RuleTargetInput, Schedule, type IRuleTarget } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { AccountPrincipal, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Queue, QueueEncryption, type QueueProps } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { queued } from '../../bot/incident/ports/wake-up.ts';
import { EVENT_PATTERNS } from '../../bot/handlers/event-patterns.ts';
import { WORKER_TIMEOUT_SECONDS } from '../../bot/handlers/worker-needs.ts';
import { QUEUE_NAME, roleArn } from './names.ts';

const MAX_DELIVERIES = 5;

// SQS's own key is free, and unlike the KMS key that AWS manages, EventBridge and other accounts may use it.
const PROTECTED: QueueProps = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };

export const addDeadLetters = (scope: Construct): Queue =>
  new Queue(scope, 'DeadLetters', { ...PROTECTED, retentionPeriod: Duration.days(14) });

/** A bus can also carry other accounts' events, which are not this bot's to act on. */
export function addRules(scope: Construct, target: IRuleTarget): Rule[] {
  return Object.entries(EVENT_PATTERNS).map(([id, { source, 'detail-type': detailType, detail }]) => {
    const eventPattern = { account: [Stack.of(scope).account], source, detailType, detail };
    return new Rule(scope, id, { eventPattern, targets: [target] });
  });
}

/** The worker's queue, and all that writes to it but the receiver. */
export class Inbox extends Construct {
  readonly queue: Queue;
  readonly deadLetters: Queue;

  constructor(scope: Construct, id: string, hubAccount?: string) {
    super(scope, id);
    const deadLetterQueue = (this.deadLetters = addDeadLetters(this));
    this.queue = new Queue(this, 'Queue', {
      ...PROTECTED,
      queueName: QUEUE_NAME,
      // This is also how long a failed message waits for its next delivery.
      visibilityTimeout: Duration.seconds(WORKER_TIMEOUT_SECONDS + 30),
      deadLetterQueue: { queue: deadLetterQueue, maxReceiveCount: MAX_DELIVERIES },
    });

    addRules(this, new SqsQueue(this.queue, { deadLetterQueue }));
    const message = RuleTargetInput.fromObject(JSON.parse(queued({ type: 'tick' })));
    new Rule(this, 'Schedule', {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new SqsQueue(this.queue, { message, deadLetterQueue })],
    });

    if (hubAccount) this.admitHub(hubAccount);
  }

  /** A condition, unlike a principal, may name a role that does not exist yet, so accounts can deploy in any order. */
  private admitHub(hubAccount: string): void {
    this.queue.addToResourcePolicy(
      new PolicyStatement({
        principals: [new AccountPrincipal(hubAccount)],
        actions: ['sqs:SendMessage'],
        resources: [this.queue.queueArn],
        conditions: { ArnEquals: { 'aws:PrincipalArn': roleArn(this, 'receiver', hubAccount) } },
      }),
    );
  }
}
