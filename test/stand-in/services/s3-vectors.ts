import type { Service } from '../service.ts';
import { allOn, containerAt, deleteIfEmpty, takeOut } from './containers.ts';
import { lookUp } from './look-up.ts';

const arnOf = ({ indexArn, vectorBucketArn, vectorBucketName }, { account }) =>
  indexArn ?? vectorBucketArn ?? account.arn('s3vectors', `bucket/${vectorBucketName}`);
const bucketOf = (input, context) =>
  containerAt(context.account, arnOf(input, context).split('/index/')[0], 'NotFoundException');

const operations = {
  GetVectorBucket: (input, context) => ({ vectorBucket: bucketOf(input, context).data }),
  ListIndexes(input, context) {
    const [indexes, nextToken] = context.page(bucketOf(input, context).data.items, input.nextToken);
    return { indexes, nextToken };
  },
  DeleteIndex: (input, context) =>
    void takeOut(bucketOf(input, context), ({ indexArn }) => indexArn === input.indexArn),
  DeleteVectorBucket(input, context) {
    const message = 'The specified vector bucket is not empty';
    deleteIfEmpty(context.account, bucketOf(input, context), 'ConflictException', message);
  },
};

export const s3Vectors: Service = {
  sdk: 's3vectors',
  operations: {
    ...operations,
    GetIndex: lookUp('vector-index', 'NotFoundException')('indexArn', ({ data }) => ({ index: data })),
    ListTagsForResource: lookUp(['vector-bucket', 'vector-index'], 'NotFoundException')('resourceArn', ({ tags }) => ({
      tags,
    })),
  },
  access: allOn(operations, arnOf),
};
