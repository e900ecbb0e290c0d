import { NodeHttpHandler } from '@smithy/node-http-handler';
import type { AwsCredentialIdentity, AwsCredentialIdentityProvider } from '@smithy/types';
import { SECOND } from '../core/time.ts';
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
  destroy(): void;
}

/** One region of one account, under one identity. */
export class Aws {
  constructor(
    readonly settings: AwsSettings,
    private readonly clients = new Map<unknown, SdkClient>(),
  ) {}

  get region(): string {
    return this.settings.region;
  }

  client<Client extends SdkClient>(Service: new (config: AwsSettings) => Client): Client {
    const known = this.clients.get(Service);
    if (known) return known as Client;
    const config = {
      maxAttempts: 6,
      // Otherwise the SQS client follows a queue's URL past AWS_ENDPOINT_URL.
      useQueueUrlAsEndpoint: false,
      // Kinesis would otherwise use HTTP/2, which ignores these limits. Ten sockets also keep a large diagnosis within
      // AWS's request rates.
      requestHandler: new NodeHttpHandler({
        connectionTimeout: 30 * SECOND,
        socketTimeout: 30 * SECOND,
        httpAgent: { maxSockets: 10 },
        httpsAgent: { maxSockets: 10 },
      }),
      ...this.settings,
    };
    const client = new Service(config);
    addMiddleware(client);
    this.clients.set(Service, client);
    return client;
  }

  /** The same connections, with nothing read yet. Each pass starts with one. */
  fresh(): Aws {
    return new Aws(this.settings, this.clients);
  }

  /** Other connections, for another region or identity. */
  with(changes: Partial<AwsSettings>): Aws {
    return new Aws({ ...this.settings, ...changes });
  }

  close(): void {
    for (const client of this.clients.values()) client.destroy();
    this.clients.clear();
  }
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
