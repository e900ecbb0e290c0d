// Short ways to describe the things in the networking cases.
import type { HolderCase } from '../case.ts';

export const prefixed = (prefix: string) => (name: string) => `${prefix}-${name}`;

/** The name goes where the `*` is. */
export const arnIn = (service: string, resource: string) => (name: string, account) =>
  account.arn(service, resource.replace('*', name));

export const held = (kind: string, idOf, refusal?: string, dataOf?) => (name: string, account) => {
  const id = idOf(name, account);
  return { kind, id, refusal, data: dataOf?.(id, account) };
};

export const user =
  (kind: string, idOf, dataOf, type = 'AWS::Test::Holder') =>
  (used, name: string, account) => {
    const id = idOf(name, account);
    const data = dataOf(id, used, account);
    return { kind, type, id, arn: data.Arn, data, uses: [used.id] };
  };

export const namedHolder = (what: string, kind: string, idOf, dataOf, more: Partial<HolderCase> = {}): HolderCase => ({
  what,
  tier: 'manual',
  describe: user(kind, idOf, dataOf),
  ...more,
});
