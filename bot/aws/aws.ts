import { NodeHttpHandler } from '@smithy/node-http-handler';
import type { AwsCredentialIdentity, AwsCredentialIdentityProvider } from '@smithy/types';
import { SECOND } from '../core/time.ts';
import { Calls, type Limits, type Sendable, type SendOptions } from './calls.ts';
import { addMiddleware } from './middleware.ts';

export interface AwsSettings {
  region: string;
  /** The rest default to the SDK's usual settings. */
  credentials?: AwsCredentialIdentity | AwsCredentialIdentityProvider;
  profile?: string;
  endpoint?: string;
  maxAttempts?: number;
}

interface SdkClient {
  middlewareStack: { add: unknown };
  send: unknown;
  destroy(): void;
}

type Send = (command: Sendable, options?: SendOptions) => Promise<unknown>;

/** One region of one account, under one identity. */
export class Aws {
  private readonly limitedClients = new Map<unknown, SdkClient>();

  /** Without `calls`, as for the bot's own table and queue, a client is the SDK's own. */
  constructor(
    readonly settings: AwsSettings,
    readonly calls?: Calls,
    private readonly clients = new Map<unknown, SdkClient>(),
  ) {}

  get region(): string {
    return this.settings.region;
  }

  client<Client extends SdkClient>(Service: new (config: AwsSettings) => Client): Client {
    const client = this.limitedClients.get(Service) ?? this.limited(this.sharedClient(Service));
    this.limitedClients.set(Service, client);
    return client as Client;
  }

  private sharedClient(Service: new (config: AwsSettings) => SdkClient): SdkClient {
    const known = this.clients.get(Service);
    if (known) return known;
    const config = {
      maxAttempts: 6,
      // Otherwise the SQS client follows a queue's URL past AWS_ENDPOINT_URL.
      useQueueUrlAsEndpoint: false,
      // Kinesis would otherwise use HTTP/2, which ignores these limits.
      requestHandler: new NodeHttpHandler({ connectionTimeout: 30 * SECOND, socketTimeout: 30 * SECOND }),
      ...this.settings,
    };
    const client = new Service(config);
    addMiddleware(client);
    this.clients.set(Service, client);
    return client;
  }

  /** Passes share a client, and each has limits of its own. The SDK's paginators take only an instance of its class. */
  private limited(client: SdkClient): SdkClient {
    const { calls, region } = this;
    if (!calls) return client;
    const repeats = this.settings.maxAttempts !== 1;
    const send: Send = (command, options) =>
      calls.send(command, { ...options, region, repeats }, (own) => (client.send as Send)(command, own));
    return Object.assign(Object.create(client) as SdkClient, { send });
  }

  /** The same connections, with nothing read yet. Each reading starts with one. */
  fresh(changes: Partial<Limits> = {}): Aws {
    return new Aws(this.settings, this.calls && new Calls({ ...this.calls.limits, ...changes }), this.clients);
  }

  /** Other connections, for another region or identity. Their calls count as this reading's. */
  with(changes: Partial<AwsSettings>): Aws {
    return new Aws({ ...this.settings, ...changes }, this.calls);
  }

  close(): void {
    for (const client of this.clients.values()) client.destroy();
    this.clients.clear();
    this.limitedClients.clear();
  }
}

/** Does the work in that region, as part of this reading. */
export function inRegion<Result>(aws: Aws, region: string, work: (there: Aws) => Promise<Result>): Promise<Result> {
  if (region === aws.region) return work(aws);
  const there = aws.with({ region });
  return work(there).finally(() => there.close());
}

/** Makes a read happen at most once per pass for the same arguments. */
export function once<Key extends string[], Result>(
  read: (aws: Aws, ...key: Key) => Promise<Result>,
): (aws: Aws, ...key: Key) => Promise<Result> {
  const passes = new WeakMap<Aws, Map<string, Promise<Result>>>();
  return (aws, ...key) => {
    const results = passes.get(aws) ?? new Map<string, Promise<Result>>();
    const result = results.get(key.join('\n')) ?? read(aws, ...key);
    passes.set(aws, results.set(key.join('\n'), result));
    return result;
  };
}

/** Every item of every page. */
export async function collect<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}
