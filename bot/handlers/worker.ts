// The worker. It first puts each message of a batch in its incident's inbox, then gives each incident one pass.
import { setTimeout as sleep } from 'node:timers/promises';
import { BatchProcessor, EventType, processPartialResponse } from '@aws-lambda-powertools/batch';
import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SendMessageBatchCommand, SQSClient } from '@aws-sdk/client-sqs';
import middy from '@middy/core';
import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import pMap from 'p-map';
import { Aws, type AwsSettings } from '../aws/aws.ts';
import { Calls } from '../aws/calls.ts';
import type { Reserve } from '../aws/pacer.ts';
import type { Clock } from '../core/time.ts';
import { WAITS, type Waits } from '../incident/state/incident.ts';
import { queued, type WakeUp } from '../incident/ports/wake-up.ts';
import { type Bot, deadlineOf } from '../incident/bot.ts';
import { refreshDigest } from '../incident/digest.ts';
import { receiveClick, receiveCommand } from '../incident/people.ts';
import { reconcileIncident } from '../incident/reconcile.ts';
import { sweep, tick } from '../incident/schedule.ts';
import { routeEvent, type ParsedEvent } from '../incident/wake.ts';
import { createStore } from '../store/store.ts';
import { messageIn } from './queue-messages.ts';
import type { WorkerSettings } from './settings.ts';
import { createMonitor, type WorkerLogger, type WorkerMetrics } from './worker-monitor.ts';
import { METRICS } from './worker-needs.ts';
import { sharedPacer } from './worker-pacer.ts';
import { notifierOnceSetUp } from './worker-slack.ts';

const INCIDENTS_AT_ONCE = 3;
const SQS_BATCH = 10;

export interface WorkerOptions {
  settings: WorkerSettings;
  /** The watched account, in the home region. */
  aws: AwsSettings;
  /** Where the table, the queue and the secret are, if not there. */
  home?: AwsSettings;
  slackApiUrl?: string;
  clock?: Clock;
  waits?: Waits;
  /** Where request rates are reserved, if not in the table. */
  reserve?: Reserve;
  logger?: WorkerLogger;
  metrics?: WorkerMetrics;
}

export interface Worker {
  handler: (event: SQSEvent, context: Context) => Promise<SQSBatchResponse>;
  close(): void;
}

async function enqueue(aws: Aws, QueueUrl: string, wakeUps: WakeUp[]): Promise<void> {
  for (let start = 0; start < wakeUps.length; start += SQS_BATCH) {
    const batch = wakeUps.slice(start, start + SQS_BATCH);
    const Entries = batch.map((wakeUp, index) => ({ Id: String(index), MessageBody: queued(wakeUp) }));
    const { Failed: [failure] = [] } = await aws
      .client(SQSClient)
      .send(new SendMessageBatchCommand({ QueueUrl, Entries }));
    if (failure) throw new Error(`The queue refused a message: ${failure.Message ?? failure.Code}.`);
  }
}

/** Gives the id of the incident that the message makes due, if any. */
async function deliver(
  bot: Bot,
  message: Exclude<WakeUp, { type: 'tick' }> | ParsedEvent,
  reader: (region: string) => Aws,
): Promise<string | void> {
  switch (message.type) {
    case 'click':
      return receiveClick(bot, message);
    case 'command':
      return receiveCommand(bot, message);
    case 'due':
      return message.incident;
    case 'sweep':
      return sweep(bot, message.region);
    case 'signal':
      return routeEvent(bot, reader(message.target.region), message);
    case 'security-group-by-name':
      return routeEvent(bot, reader(message.region), message);
  }
}

/** Makes one value for each region, when it is first asked for. */
function byRegion(make: (region: string) => Aws, made = new Map<string, Aws>()): (region: string) => Aws {
  return (region) => {
    const aws = made.get(region) ?? make(region);
    made.set(region, aws);
    return aws;
  };
}

export function createWorker(options: WorkerOptions): Worker {
  const {
    settings,
    clock = { now: Date.now, sleep },
    waits = WAITS,
    logger = new Logger({ serviceName: METRICS.service }),
    metrics = new Metrics({ namespace: METRICS.namespace, serviceName: METRICS.service }),
  } = options;
  const home = new Aws(options.home ?? options.aws);
  const connections = new Map<string, Aws>();
  const loadNotifier = notifierOnceSetUp(home, settings, clock, options.slackApiUrl);
  const now = (): number => clock.now();
  const parts = {
    settings,
    waits,
    now,
    store: createStore(home.client(DynamoDBClient), settings.tableName, now),
    monitor: createMonitor(logger, metrics),
    enqueue: (wakeUps: WakeUp[]) => enqueue(home, settings.queueUrl, wakeUps),
  };

  const pacer = sharedPacer(clock, options.reserve ?? parts.store.reserve, parts.monitor);
  const connectionTo = byRegion((region) => new Aws({ ...options.aws, region }, new Calls({ pacer })), connections);

  async function work(event: SQSEvent, context: Context): Promise<SQSBatchResponse> {
    const timeLeft = (): number => context.getRemainingTimeInMillis();
    const aws = (region: string): Aws => connectionTo(region).fresh({ deadline: deadlineOf({ now, timeLeft }) });
    let loading: Promise<Bot | undefined> | undefined;
    /** Nothing until Slack is set up. The first sweep after that finds whatever has got stuck meanwhile. */
    const loadBot = () =>
      (loading ??= loadNotifier().then((notifier) => notifier && { ...parts, notifier, aws, timeLeft }));
    // A stack's root never changes, so one batch shares those reads.
    const reader = byRegion(aws);
    const incidents = new Set<string>();
    const digests = new Set<string>();

    async function receive({ body }: SQSRecord): Promise<void> {
      const message = messageIn(body, settings);
      if (!message) return;
      if (message.type === 'tick') return (await tick(parts)).forEach((id) => digests.add(id));
      const bot = await loadBot();
      if (!bot) return logger.warn('Slack is not set up, so Unstuck does nothing. Run `unstuck setup`.');
      const incident = await deliver(bot, message, reader);
      if (incident) incidents.add(incident);
    }

    const response = await processPartialResponse(
      event,
      (record: SQSRecord) =>
        receive(record).catch((error: unknown) => {
          parts.monitor.failed('Could not take a message', error, { messageId: record.messageId });
          throw error;
        }),
      new BatchProcessor(EventType.SQS),
      { throwOnFullBatchFailure: false },
    );

    const bot = incidents.size + digests.size > 0 ? await loadBot() : undefined;
    if (bot) {
      await pMap(digests, (id) => refreshDigest(bot, id), { concurrency: 1 });
      await pMap(incidents, (id) => reconcileIncident(bot, id), { concurrency: INCIDENTS_AT_ONCE });
    }
    return response;
  }

  const publishMetrics = (): void => void (metrics.hasStoredMetrics() && metrics.publishStoredMetrics());
  return {
    handler: middy<SQSEvent, SQSBatchResponse>({ timeoutEarlyInMillis: 0 })
      .after(publishMetrics)
      .onError(publishMetrics)
      .handler(work),
    close: () => [home, ...connections.values()].forEach((aws) => aws.close()),
  };
}
