import { partition } from '@aws-sdk/core/client';

/** The SDK's partition table does not name the consoles. */
const CONSOLES: Record<string, string> = {
  aws: 'aws.amazon.com',
  'aws-cn': 'amazonaws.cn',
  'aws-eusc': 'amazonaws-eusc.eu',
  'aws-us-gov': 'amazonaws-us-gov.com',
};

/** An account and region, for writing ARNs and console links. */
export class Place {
  readonly partition: string;
  readonly dnsSuffix: string;

  constructor(
    readonly account: string,
    readonly region: string,
  ) {
    const { name, dnsSuffix } = partition(region);
    this.partition = name;
    this.dnsSuffix = dnsSuffix;
  }

  arn(service: string, resource: string): string {
    return `arn:${this.partition}:${service}:${this.region}:${this.account}:${resource}`;
  }

  clusterArn(name: string): string {
    return this.arn('eks', `cluster/${name}`);
  }

  /** `page` is the part after `#`. Newer consoles have none, and take the whole path. Values are already encoded. */
  link(path: string, page?: string): string {
    const start = `https://console.${CONSOLES[this.partition] ?? this.dnsSuffix}/${path}`;
    return page === undefined ? `${start}?region=${this.region}` : `${start}/home?region=${this.region}#${page}`;
  }

  stackLink(stackId: string): string {
    return this.link('cloudformation', `/stacks/events?stackId=${encodeURIComponent(stackId)}`);
  }
}
