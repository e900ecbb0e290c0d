import { refuse, type Service } from '../service.ts';
import { allOn, containerAt, deleteIfEmpty, takeOut } from './containers.ts';
import { lookUp } from './look-up.ts';

const bucketOf = ({ tableBucketARN }, account) => containerAt(account, tableBucketARN, 'NotFoundException');
const isIn = (name: string) => (item) => item.namespace[0] === name;
const isTable = ({ tableARN }) => Boolean(tableARN);

const listing =
  (key: string, wanted) =>
  (input, { account, page }) => {
    const items = bucketOf(input, account).data.items.filter(wanted);
    const [shown, next] = page(input.namespace ? items.filter(isIn(input.namespace)) : items, input.continuationToken);
    return { [key]: shown, continuationToken: next };
  };

const operations = {
  GetTableBucket: (input, { account }) => bucketOf(input, account).data,
  GetNamespace: (input, { account }) =>
    bucketOf(input, account).data.items.find((item) => !isTable(item) && isIn(input.namespace)(item)) ??
    refuse('NotFoundException', 'The specified namespace does not exist.'),
  ListNamespaces: listing('namespaces', (item) => !isTable(item)),
  ListTables: listing('tables', isTable),
  DeleteTable(input, { account }) {
    takeOut(bucketOf(input, account), (item) => isIn(input.namespace)(item) && item.name === input.name);
  },
  DeleteNamespace(input, { account }) {
    const bucket = bucketOf(input, account);
    if (bucket.data.items.filter(isTable).some(isIn(input.namespace))) {
      refuse('BadRequestException', 'The namespace that you tried to delete is not empty.');
    }
    takeOut(bucket, isIn(input.namespace));
  },
  DeleteTableBucket(input, { account }) {
    const message = 'The bucket that you tried to delete is not empty.';
    deleteIfEmpty(account, bucketOf(input, account), 'BadRequestException', message);
  },
};

export const s3Tables: Service = {
  sdk: 's3tables',
  operations: {
    ...operations,
    GetTable: lookUp('s3-table', 'NotFoundException')('tableArn', ({ data }) => data),
    ListTagsForResource: lookUp(['table-bucket', 's3-table'], 'NotFoundException')('resourceArn', ({ tags }) => ({
      tags,
    })),
  },
  access: {
    ...allOn(operations, ({ tableBucketARN }) => tableBucketARN),
    DeleteTable: ({ tableBucketARN, namespace, name }) => `${tableBucketARN}/table/${namespace}-${name}`,
  },
};
