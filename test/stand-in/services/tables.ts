// The tables of an account's stacks are ordinary things. Any other table, such as the bot's own, is dynalite's.
import { tagList, type Service } from '../service.ts';
import { dynamoDb } from './dynamodb.ts';

const ANSWERS = {
  DescribeTable: ({ data }) => ({ Table: { ...data, CreationDateTime: data.CreationDateTime / 1000 } }),
  ListTagsOfResource: ({ tags }) => ({ Tags: tagList(tags) }),
};

export const tables: Service = {
  sdk: 'dynamodb',
  access: { ListTagsOfResource: ({ ResourceArn }) => ResourceArn },
  async forward(request, context) {
    const { account } = context;
    const answer = ANSWERS[request.headers['x-amz-target'].split('.').at(-1)];
    const { ResourceArn, TableName = ResourceArn?.split('/').at(-1) } = answer
      ? JSON.parse(request.body.toString())
      : {};
    const table =
      account.find(account.arn('dynamodb', `table/${TableName}`), 'table') ?? account.find(TableName, 'table');
    if (!table) return dynamoDb.forward(request, context);
    return {
      status: 200,
      headers: { 'content-type': request.headers['content-type'] },
      body: JSON.stringify(answer(table)),
    };
  },
};
