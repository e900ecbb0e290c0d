// The real handlers, with the parts that AWS would provide around them: rules, a queue, a table and a secret.
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { queued } from '../../bot/incident/ports/wake-up.ts';
import { EVENT_PATTERNS } from '../../bot/handlers/event-patterns.ts';
import { createReceiver } from '../../bot/handlers/receiver.ts';
import { receiverSettings, workerSettings } from '../../bot/handlers/settings.ts';
import { WORKER_TIMEOUT_SECONDS } from '../../bot/handlers/worker-needs.ts';
import { createWorker } from '../../bot/handlers/worker.ts';
import { createStore } from '../../bot/store/store.ts';
import { TABLE } from '../../bot/store/table.ts';
import type { Account } from '../stand-in/account.ts';
import { addQueue, addSecret, addTable } from '../stand-in/build/bot-resources.ts';
import { matchesPattern } from '../stand-in/event-pattern.ts';

const { partitionKey, sortKey, openIndex } = TABLE;

const keySchema = (keys: { partitionKey: string; sortKey: string }) => [
  { AttributeName: keys.partitionKey, KeyType: 'HASH' },
  { AttributeName: keys.sortKey, KeyType: 'RANGE' },
];

export const TABLE_DEFINITION = {
  TableName: 'unstuck',
  KeySchema: keySchema(TABLE),
  AttributeDefinitions: [
    ...[partitionKey, sortKey, openIndex.partitionKey].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
    { AttributeName: openIndex.sortKey, AttributeType: 'N' },
  ],
  GlobalSecondaryIndexes: [
    { IndexName: openIndex.name, KeySchema: keySchema(openIndex), Projection: { ProjectionType: 'KEYS_ONLY' } },
  ],
};

/**
 * `home` is the stand-in account that holds the queue, the table and the secret; `aws` leads to the watched account.
 * `settings` override the worker's, and the other options go to `createWorker`. Nothing runs until `work` is called.
 */
export async function createLocalBot(home: Account, options) {
  const { aws, secret, settings: chosen, otherQueues, retrySeconds, ...rest } = options;
  const deadLetters = addQueue(home, 'unstuck-dead-letters');
  const queue = addQueue(home, 'unstuck-wake-ups', {
    deadLetters: deadLetters.arn,
    visibilitySeconds: WORKER_TIMEOUT_SECONDS,
  });
  const secretId = addSecret(home, 'unstuck-slack', secret);
  const tableName = await addTable(home, TABLE_DEFINITION);
  const { account, mode } = chosen;
  const settings = workerSettings.parse({
    regions: [aws.region],
    fixerRoleArn: mode === 'observe' ? undefined : `arn:aws:iam::${account}:role/unstuck-fixer`,
    queueUrl: queue.url,
    tableName,
    secretId,
    ...chosen,
  });

  const now = rest.clock?.now ?? Date.now;
  const newWorker = (overrides = {}) => createWorker({ settings, aws, home: home.clientConfig, ...rest, ...overrides });
  const worker = newWorker();
  const table = new DynamoDBClient(home.clientConfig);
  const sqs = (operation: string, input: object) => home.call('sqs', operation, { QueueUrl: queue.url, ...input });
  const enqueue = (MessageBody: string) => void sqs('SendMessage', { MessageBody });

  return {
    settings,
    queue,
    deadLetters,
    enqueue,
    newWorker,
    store: createStore(table, tableName, now),
    /** The function URL: `{headers, body}` in, `{statusCode, headers, body}` out. */
    receive: createReceiver({
      settings: receiverSettings.parse({ account, queueUrl: queue.url, secretId, otherQueues }),
      aws: home.clientConfig,
      logger: rest.logger,
      now,
    }),
    tick: () => enqueue(queued({ type: 'tick' })),

    /** As EventBridge: one copy for each rule that matches. Gives the rules' names. */
    putEvent(event: unknown) {
      const rules = Object.keys(EVENT_PATTERNS).filter((name) => matchesPattern(EVENT_PATTERNS[name], event));
      rules.forEach(() => enqueue(JSON.stringify(event)));
      return rules;
    },

    /** As Lambda: one invocation with one batch, whose successes leave the queue. False if the queue had none. */
    async work({ handler = worker.handler, batchSize = 10, timeLeft = undefined } = {}) {
      const { Messages } = sqs('ReceiveMessage', { MaxNumberOfMessages: batchSize });
      if (Messages.length === 0) return false;
      const Records = Messages.map(({ MessageId, Body }) => ({ messageId: MessageId, body: Body }));
      const deadline = now() + WORKER_TIMEOUT_SECONDS * 1000;
      const { batchItemFailures } = await handler(
        { Records },
        { getRemainingTimeInMillis: timeLeft ?? (() => deadline - now()) },
      );
      for (const { MessageId, ReceiptHandle } of Messages) {
        const failed = batchItemFailures.some(({ itemIdentifier }) => itemIdentifier === MessageId);
        if (failed)
          sqs('ChangeMessageVisibility', { ReceiptHandle, VisibilityTimeout: retrySeconds ?? WORKER_TIMEOUT_SECONDS });
        else sqs('DeleteMessage', { ReceiptHandle });
      }
      return true;
    },

    close() {
      worker.close();
      table.destroy();
    },
  };
}
