// What the builders of data stores and snapshots are made from.
import type { Account, Shape } from '../account.ts';
import { DAY } from '../clock.ts';
import { refuse } from '../service.ts';
import { place, type Placement } from './stacks.ts';

export interface StoreOptions extends Placement {
  name?: string;
  /** By default it is as old as its stack. */
  age?: number;
  /** Turns on deletion protection, or a container's lock. It is an error for a type that has neither. */
  protected?: boolean;
  /** For a container, which otherwise holds something. */
  empty?: boolean;
  /** Another type that the same API answers for. */
  type?: string;
  properties?: Shape;
  /** More of what its service describes. */
  data?: Shape;
  uses?: string[];
}

export type Builder = ((account: Account, options?: StoreOptions) => string) & { canBeProtected: boolean };

interface Store {
  /** As `service:resource`, where `$name` is its name and `$id` an id that AWS makes up. Or a whole ARN. */
  arn: string;
  /** In the same way, or `$arn`. By default, its name. */
  physicalId?: string;
  /** What its service's calls take, where that is neither of those. */
  key?: string;
  shape: (facts: { name: string; id: string; arn: string; at: Date; empty: boolean }) => Shape;
  /** What protection adds to the shape. */
  protection?: Shape;
}

const ageOf = (account: Account, { age, stack }: StoreOptions) =>
  age ?? (stack ? account.clock.now() - stack.data.CreationTime.getTime() : 7 * DAY);

export function builder(protection: Shape | undefined, build): Builder {
  const add = (account: Account, options: StoreOptions = {}) => {
    if (options.protected && !protection) throw new Error('This type has no protection.');
    const data = { ...(options.protected && protection), ...options.data };
    return build(account, { ...options, data, age: ageOf(account, options) });
  };
  return Object.assign(add, { canBeProtected: Boolean(protection) });
}

export const store = (kind: string, type: string, { protection, shape, ...names }: Store) =>
  builder(protection, (account, { name = 'orders', empty = false, ...options }) => {
    const id = account.cloud.hex(17);
    const fill = (text: string) =>
      text.replace(/\$(name|id|account)/g, (_, key) => ({ name, id, account: account.id })[key]);
    const [service, resource] = fill(names.arn).split(/:(.*)/);
    const arn = service === 'arn' ? fill(names.arn) : account.arn(service, resource);
    const physicalId = names.physicalId === '$arn' ? arn : fill(names.physicalId ?? '$name');
    const data = { ...shape({ name, id, arn, at: account.clock.date(-options.age), empty }), ...options.data };
    const internal = { physicalId, key: names.key && fill(names.key), messages: [] };
    account.add(kind, arn, data, { tags: options.tags, uses: options.uses, internal });
    // It deletes whatever has the name by then.
    const isProtected = () =>
      protection && Object.entries(protection).every(([key, on]) => account.find(arn)?.data[key] === on);
    place(options, {
      logicalId: name,
      type: options.type ?? `AWS::${type}`,
      physicalId,
      thing: arn,
      properties: options.properties,
      delete: () =>
        isProtected() ? refuse('Refused', `${name} has deletion protection enabled.`) : account.remove(arn),
    });
    return arn;
  });

export const lightsail = (type: string, arnType = type) =>
  store(`lightsail-${type}`, `Lightsail::${type}`, {
    arn: `lightsail:${arnType}/$id`,
    shape: ({ name, arn, at }) => ({ name, arn, createdAt: at }),
  });
