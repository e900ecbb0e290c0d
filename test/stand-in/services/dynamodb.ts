import type { Account } from '../account.ts';
import type { Service } from '../service.ts';
import { askServer } from '../wire/in-process.ts';

/** One dynalite for each account and region that has used DynamoDB. */
const servers = new WeakMap();

async function startTables() {
  const { default: dynalite } = await import('dynalite');
  return dynalite({ createTableMs: 0, deleteTableMs: 0, updateTableMs: 0 });
}

export function stopTables(account: Account) {
  servers.delete(account);
}

export const dynamoDb: Service = {
  sdk: 'dynamodb',
  access: {
    '*': ({ TableName, IndexName, RequestItems = {} }, { account }) =>
      (TableName ? [TableName] : Object.keys(RequestItems)).map((name) =>
        account.arn('dynamodb', `table/${name}${IndexName ? `/index/${IndexName}` : ''}`),
      ),
  },
  async forward({ headers, body }, { account }) {
    if (!servers.has(account)) servers.set(account, startTables());
    return askServer(await servers.get(account), { headers, body });
  },
};
