import * as tables from '@aws-sdk/client-s3tables';
import type { Aws } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { awsCommand, failedWith, type Kind, ofType } from '../kind.ts';
import { amountOf } from './amount.ts';
import { emptying } from './emptying.ts';
import { everyItem, BY_ID, only, splitByOwner } from './item-owners.ts';
import { empty, itemsOf, type ItemSource } from './item-source.ts';

const KIND = 'table-bucket-contents';
const BUCKET = 'AWS::S3Tables::TableBucket';
const TABLE = 'AWS::S3Tables::Table';
const NAMESPACE = 'AWS::S3Tables::Namespace';
const LISTING = ['s3tables:ListNamespaces', 's3tables:ListTables'];
const DELETING = ['s3tables:DeleteNamespace', 's3tables:DeleteTable'];
const GONE = 'NotFoundException';

const clientOf = (aws: Aws) => aws.client(tables.S3TablesClient);

/** A table is named `namespace.table`. Neither part can hold a dot. */
const tablesIn = (tableBucketARN: string, within?: string): ItemSource => ({
  batchSize: 1,
  pages: (aws) =>
    itemsOf(tables.paginateListTables({ client: clientOf(aws) }, { tableBucketARN, namespace: within }), (page) =>
      (page.tables ?? []).map(({ namespace = [], name, tableARN, modifiedAt }) => ({
        noun: 'table',
        name: `${namespace[0]}.${name}`,
        version: tableARN,
        writtenAt: modifiedAt,
      })),
    ),
  remove: (aws, [table]) => {
    const [namespace, name] = table?.name.split('.') ?? [];
    return unless(GONE, clientOf(aws).send(new tables.DeleteTableCommand({ tableBucketARN, namespace, name })));
  },
});

const namespacesIn = (tableBucketARN: string): ItemSource => ({
  batchSize: 1,
  pages: (aws) =>
    itemsOf(tables.paginateListNamespaces({ client: clientOf(aws) }, { tableBucketARN }), ({ namespaces = [] }) =>
      namespaces
        .flatMap(({ namespace = [] }) => namespace)
        .map((name) => ({ noun: 'namespace', name, version: `${tableBucketARN}|${name}` })),
    ),
  remove: (aws, [item]) =>
    unless(GONE, clientOf(aws).send(new tables.DeleteNamespaceCommand({ tableBucketARN, namespace: item?.name }))),
});

export const tableBucketContents: Kind = {
  name: KIND,
  summary: 'Tables and namespaces in the stack’s S3 table bucket, or tables in its namespace',
  tiers: ['approval', 'wait', 'manual'],
  reads: LISTING,
  changes: [...LISTING, ...DELETING],
  optIn: 'emptying',
  prevention: 'Declare tables and namespaces in the template, or give their bucket a Retain policy.',
  explains: failedWith(/not empty/i, BUCKET, NAMESPACE),
  holders: {
    of: ofType(BUCKET, NAMESPACE),
    async find(resource, context) {
      const { aws } = context;
      // A namespace's id is `bucket ARN|name`.
      const [tableBucketARN = '', namespace] = resource.id.split('|');

      const sources = [tablesIn(tableBucketARN, namespace), ...(namespace ? [] : [namespacesIn(tableBucketARN)])];
      const items = (await unless(GONE, Promise.all(sources.map((source) => everyItem(aws, source)))))?.flat() ?? [];
      // The tables of the stack's own namespace are that namespace's contents, and are offered once.
      const elsewhere = ({ name }: { name: string }): boolean =>
        !namespace && context.isDoomed(`${tableBucketARN}|${name.split('.')[0]}`) && name.includes('.');
      const makers = { kind: KIND, types: [TABLE, NAMESPACE], ...BY_ID };
      const sorted = await splitByOwner(
        context,
        items.filter((item) => !elsewhere(item)),
        makers,
      );

      // A namespace can only go once the stack has deleted its own tables from it.
      const removable = new Set(sorted.unowned);
      const occupied = new Set(items.filter((item) => !removable.has(item)).map(({ name }) => name.split('.')[0]));
      const unowned = sorted.unowned.filter(({ name }) => !occupied.has(name));

      const [within = '', table] = unowned[0]?.name.split('.') ?? [];
      const target = ['--table-bucket-arn', tableBucketARN, '--namespace', within];
      const words = table ? ['delete-table', ...target, '--name', table] : ['delete-namespace', ...target];
      const offer = emptying(context, resource, {
        kind: KIND,
        noun: namespace ? 'namespace' : 'table bucket',
        name: namespace ?? tableBucketARN.split('/').at(-1) ?? '',
        amount: amountOf(unowned),
        items: unowned,
        unchecked: sorted.unchecked,
        notes: ['Each table goes with all its data.'],
        affects: [
          // The bucket's keep tag covers its namespaces, but its stack has no say in them.
          ...(namespace ? [{ type: BUCKET, id: tableBucketARN, ownerHasSay: false as const }] : []),
          ...unowned.filter(({ noun }) => noun === 'table').map(({ version = '' }) => ({ type: TABLE, id: version })),
        ],
        permissions: [{ actions: [...LISTING, ...DELETING], resources: [tableBucketARN, `${tableBucketARN}/table/*`] }],
        run: (fixer, runContext) =>
          unless(
            GONE,
            empty(
              fixer,
              sources.map((source) => only(unowned, source)),
              runContext,
            ),
          ),
        command: awsCommand(context, 's3tables', ...words) + (unowned.length > 1 ? ' # and so on for the rest' : ''),
      });
      return [...sorted.owned, ...offer];
    },
  },
};
