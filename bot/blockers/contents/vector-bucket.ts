import * as vectors from '@aws-sdk/client-s3vectors';
import type { Aws } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { awsCommand, failedWith, type Kind, ofType } from '../kind.ts';
import { amountOf } from './amount.ts';
import { emptying } from './emptying.ts';
import { everyItem, BY_ID, only, splitByOwner } from './item-owners.ts';
import { empty, itemsOf, type ItemSource } from './item-source.ts';

const KIND = 'vector-bucket-contents';
const TYPE = 'AWS::S3Vectors::VectorBucket';
const INDEX = 'AWS::S3Vectors::Index';
const CHANGES = ['s3vectors:ListIndexes', 's3vectors:DeleteIndex'];
const GONE = 'NotFoundException';

const clientOf = (aws: Aws) => aws.client(vectors.S3VectorsClient);

const indexesIn = (vectorBucketArn: string): ItemSource => ({
  batchSize: 1,
  pages: (aws) =>
    itemsOf(vectors.paginateListIndexes({ client: clientOf(aws) }, { vectorBucketArn }), ({ indexes = [] }) =>
      indexes.map(({ indexName = '', indexArn }) => ({ noun: 'vector index', name: indexName, version: indexArn })),
    ),
  remove: (aws, [index]) =>
    unless(GONE, clientOf(aws).send(new vectors.DeleteIndexCommand({ indexArn: index?.version }))),
});

export const vectorBucketContents: Kind = {
  name: KIND,
  summary: 'Indexes in the stack’s S3 vector bucket',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['s3vectors:ListIndexes'],
  changes: CHANGES,
  optIn: 'emptying',
  prevention: 'Declare vector indexes in the template, or give their bucket a Retain policy.',
  explains: failedWith(/not empty/i, TYPE),
  holders: {
    of: ofType(TYPE),
    async find(resource, context) {
      const { aws } = context;
      const name = resource.id.split('/').at(-1) ?? '';
      const arn = context.place.arn('s3vectors', `bucket/${name}`);

      const source = indexesIn(arn);
      const makers = { kind: KIND, types: [INDEX], ...BY_ID };
      const { unowned, owned, unchecked } = await splitByOwner(
        context,
        (await unless(GONE, everyItem(aws, source))) ?? [],
        makers,
      );
      const offer = emptying(context, resource, {
        kind: KIND,
        noun: 'vector bucket',
        name,
        amount: amountOf(unowned),
        items: unowned,
        unchecked,
        notes: ['Each index goes with all its vectors.'],
        affects: unowned.map(({ version = '' }) => ({ type: INDEX, id: version })),
        permissions: [{ actions: CHANGES, resources: [arn, `${arn}/index/*`] }],
        run: (fixer, runContext) => unless(GONE, empty(fixer, [only(unowned, source)], runContext)),
        command:
          awsCommand(context, 's3vectors', 'delete-index', '--index-arn', unowned[0]?.version ?? '') +
          (unowned.length > 1 ? ' # and so on for the rest' : ''),
      });
      return [...owned, ...offer];
    },
  },
};
