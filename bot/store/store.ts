import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocumentClient, paginateScan } from '@aws-sdk/lib-dynamodb';
import type { Target } from '../core/target.ts';
import { DAY } from '../core/time.ts';
import type { Headline } from '../incident/ports/notifier.ts';
import type { JournalRecord, Store } from '../incident/ports/store.ts';
import type { PendingKeep } from '../incident/state/incident.ts';
import { Items, unpack } from './items.ts';
import { leasedStore, OPEN, STATE_LIFETIME } from './leased-store.ts';
import { reserveIn } from './reservations.ts';
import { PAUSE_KEY, TABLE } from './table.ts';

const JOURNAL_LIFETIME = 400 * DAY;

/** The longer a name has been free, the likelier that a cluster outside EKS has taken it. */
const DELETED_CLUSTER_LIFETIME = 7 * DAY;

const INCIDENT = 'incident#';
const DIGEST = 'digest#';
const RECORD = 'record#';
const LINE = 'line#';

const SWEEP_KEY = { pk: 'control', sk: 'sweep' };

const clusterKey = (clusterArn: string) => ({ pk: `cluster#${clusterArn}`, sk: 'stack' });

const routeKey = ({ account, region, id }: Required<Target>) => ({
  pk: `route#${account}/${region}/${id}`,
  sk: 'stack',
});

const deletedClusterKey = ({ account, region }: Required<Target>, name: string) => ({
  pk: `clusters#${account}/${region}`,
  sk: name,
});

const keepsKey = ({ account, region }: Required<Target>): string => `keeps#${account}/${region}`;

const recordKey = (incident: string, number: number) => ({
  pk: INCIDENT + incident,
  sk: RECORD + String(number).padStart(8, '0'),
});

export function createStore(client: DynamoDBClient, tableName: string, now: () => number): Store {
  const items = new Items(DynamoDBDocumentClient.from(client), tableName, now);
  let watchingSince: number | undefined;

  return {
    incidents: leasedStore(items, 'incident', INCIDENT),
    digests: leasedStore(items, 'digest', DIGEST),

    async due(by) {
      const query = { IndexName: TABLE.openIndex.name, KeyConditionExpression: '#open = :open AND #dueAt <= :by' };
      const keys: string[] = [];
      for await (const { pk } of items.query(query, { open: OPEN, by })) keys.push(String(pk));
      const idsOf = (prefix: string) => keys.filter((pk) => pk.startsWith(prefix)).map((pk) => pk.slice(prefix.length));
      return { incidents: idsOf(INCIDENT), digests: idsOf(DIGEST) };
    },

    record: (record) => items.put(recordKey(record.incident, record.number), record, JOURNAL_LIFETIME),

    async *recordsAfter(incident, number) {
      const { pk, sk: first } = recordKey(incident, number + 1);
      const query = { KeyConditionExpression: '#pk = :pk AND #sk BETWEEN :first AND :last' };
      for await (const item of items.query(query, { pk, first, last: `${RECORD}~` })) yield unpack('record', item);
    },

    async admit(window, incident, places) {
      const update = {
        UpdateExpression: 'SET #expiresAt = :expiresAt ADD #admitted :newcomer',
        ConditionExpression:
          'attribute_not_exists(#admitted) OR size(#admitted) < :places OR contains(#admitted, :incident)',
      };
      const values = { incident, places, newcomer: new Set([incident]), expiresAt: items.expiryIn(DAY) };
      return (await items.update({ pk: DIGEST + window, sk: 'admitted' }, update, values)) !== undefined;
    },

    list: (digest, headline) =>
      items.put({ pk: DIGEST + digest, sk: LINE + headline.incident }, headline, STATE_LIFETIME),

    async listed(digest) {
      const query = { KeyConditionExpression: '#pk = :pk AND begins_with(#sk, :line)' };
      const headlines: Headline[] = [];
      for await (const item of items.query(query, { pk: DIGEST + digest, line: LINE }))
        headlines.push(unpack('digestLine', item));
      return headlines;
    },

    indexCluster: (clusterArn, stack) => items.put(clusterKey(clusterArn), stack, STATE_LIFETIME),

    async indexedStack(clusterArn) {
      const item = await items.get(clusterKey(clusterArn));
      return item && unpack('clusterStack', item);
    },

    shareCluster: (target, cluster) =>
      items.put(deletedClusterKey(target, cluster.name), cluster, DELETED_CLUSTER_LIFETIME),

    async sharedCluster(target, name) {
      const item = await items.get(deletedClusterKey(target, name));
      const cluster = item && unpack('cluster', item);
      // DynamoDB takes days to remove what has expired.
      return now() - (cluster?.deletedAt ?? 0) < DELETED_CLUSTER_LIFETIME ? cluster : undefined;
    },

    saveRoute: (target, route) => items.put(routeKey(target), route, DAY),

    async savedRoute(target) {
      const item = await items.get(routeKey(target));
      return item && unpack('route', item);
    },

    shareKeep: (target, keep) => items.put({ pk: keepsKey(target), sk: keep.token }, keep, STATE_LIFETIME),

    async sharedKeeps(target) {
      const keeps: PendingKeep[] = [];
      for await (const item of items.query({ KeyConditionExpression: '#pk = :pk' }, { pk: keepsKey(target) }))
        keeps.push(unpack('keep', item));
      return keeps;
    },

    reserve: reserveIn(items),

    isPaused: async () => (await items.get(PAUSE_KEY)) !== undefined,

    async pause(by, at) {
      await items.update(
        PAUSE_KEY,
        { UpdateExpression: 'SET #by = :by, #at = :at', ConditionExpression: 'attribute_not_exists(#at) OR #at < :at' },
        { by, at },
      );
    },

    resume: (at) => items.remove(PAUSE_KEY, 'attribute_not_exists(#at) OR #at <= :at', { at }),

    async watchingSince() {
      const update = { UpdateExpression: 'SET #at = if_not_exists(#at, :now)', ReturnValues: 'ALL_NEW' as const };
      watchingSince ??= Number((await items.update({ pk: 'control', sk: 'watching' }, update, { now: now() }))?.at);
      return watchingSince;
    },

    async claimSweep(interval) {
      // A write is billed even if its condition fails, and a read costs a fifth of that.
      if (Number((await items.get(SWEEP_KEY))?.at) > now() - interval) return false;
      const update = {
        UpdateExpression: 'SET #at = :now',
        ConditionExpression: 'attribute_not_exists(#at) OR #at <= :since',
      };
      const values = { now: now(), since: now() - interval };
      return (await items.update(SWEEP_KEY, update, values)) !== undefined;
    },
  };
}

/** The whole audit trail, in no order. It scans the table, which only a person's credentials may do. */
export async function* wholeJournal(client: DynamoDBClient, TableName: string): AsyncGenerator<JournalRecord> {
  const scan = {
    TableName,
    FilterExpression: 'begins_with(sk, :record)',
    ExpressionAttributeValues: { ':record': RECORD },
  };
  for await (const { Items = [] } of paginateScan({ client: DynamoDBDocumentClient.from(client) }, scan)) {
    yield* Items.map((item) => unpack('record', item));
  }
}
