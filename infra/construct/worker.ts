import { Duration, Stack } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { WorkerSettingsInput } from '../../bot/handlers/settings.ts';
import { WORKER_ACTIONS, WORKER_TIMEOUT_SECONDS } from '../../bot/handlers/worker-needs.ts';
import { TABLE } from '../../bot/store/table.ts';
import { allowException } from './exceptions.ts';
import { Handler } from './handler.ts';
import { allowLookUps } from './look-ups.ts';
import { roleArn } from './names.ts';
import type { Options } from './options.ts';

const POLLING = ['sqs:ChangeMessageVisibility', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes', 'sqs:ReceiveMessage'];

interface WorkerParts {
  queue: IQueue;
  table: ITable;
  secretArn: string;
  forwarders: Stack[];
}

export function addWorker(scope: Construct, options: Options, parts: WorkerParts): Handler {
  const { queue, table, secretArn, forwarders } = parts;
  const { slack, mode, optIns, stackDeletionRole, include, exclude, ignoreCallers, routes, accountName } = options;
  const home = Stack.of(scope);
  const fixerRoleArn = mode === 'observe' ? undefined : roleArn(scope, 'fixer');
  const settings: WorkerSettingsInput = {
    ...slack,
    ...{ mode, optIns, stackDeletionRole, include, exclude, routes, accountName, fixerRoleArn },
    ...(ignoreCallers.length > 0 && { ignoreCallers }),
    account: home.account,
    regions: [home, ...forwarders].map(({ region }) => region),
    ownStacks: [home.stackId, ...forwarders.map(({ stackName }) => stackName)],
    tableName: table.tableName,
    queueUrl: queue.queueUrl,
    secretId: secretArn,
  };
  const worker = new Handler(scope, 'Worker', {
    name: 'worker',
    description: 'Diagnoses stuck deletes, and takes the steps that are allowed',
    timeout: Duration.seconds(WORKER_TIMEOUT_SECONDS),
    logRetentionDays: options.logRetentionDays,
    settings,
    growsWith: 'routes, include, exclude, ignoreCallers or slack.approvers, with name patterns or a user group',
  });

  allowLookUps(worker.role);
  worker.allow(WORKER_ACTIONS.anyResource, '*');
  allowException(
    worker.role,
    'AwsSolutions-IAM5[Resource::*]',
    'Any resource can be a blocker. These actions only read.',
  );
  worker.allow(WORKER_ACTIONS.table, table.tableArn, `${table.tableArn}/index/${TABLE.openIndex.name}`);
  worker.allow([...WORKER_ACTIONS.queue, ...POLLING], queue.queueArn);
  worker.allow(WORKER_ACTIONS.secret, secretArn);
  if (fixerRoleArn) worker.allow(WORKER_ACTIONS.fixerRole, fixerRoleArn);

  // The cap is on the queue's side: reserved concurrency would throttle messages into the dead letters, and a new
  // account has none to reserve.
  worker.function.addEventSourceMapping('WakeUps', {
    eventSourceArn: queue.queueArn,
    batchSize: 10,
    maxConcurrency: options.concurrency,
    reportBatchItemFailures: true,
  });
  return worker;
}
