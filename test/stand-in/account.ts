import type { Cloud } from './cloud.ts';
import type { Stack, StackResource } from './cloudformation/stack.ts';

export type Shape = Record<string, unknown>;

export interface Thing {
  /** The AWS id, or the ARN of what has only a name. */
  id: string;
  kind: string;
  arn: string;
  /** As the SDK describes it. */
  data: Shape;
  tags: Record<string, string>;
  /** The ids of what it depends on. Services look here for what blocks a delete, and stacks for their order. */
  uses: string[];
  /** The id of the thing that takes it along when it goes. */
  partOf?: string;
  /** What its service knows and does not show. Snapshots leave it out. */
  internal: Shape;
}

const EC2_TYPES = {
  acl: 'network-acl',
  eipalloc: 'elastic-ip',
  eni: 'network-interface',
  i: 'instance',
  igw: 'internet-gateway',
  nat: 'natgateway',
  pcx: 'vpc-peering-connection',
  rtb: 'route-table',
  sg: 'security-group',
  sgr: 'security-group-rule',
  snap: 'snapshot',
  subnet: 'subnet',
  'tgw-attach': 'transit-gateway-attachment',
  vol: 'volume',
  vpc: 'vpc',
  vpce: 'vpc-endpoint',
  'vpce-svc': 'vpc-endpoint-service',
};

class Index extends Map<string, Set<Thing>> {
  link(key: string, thing: Thing) {
    this.set(key, (this.get(key) ?? new Set()).add(thing));
  }

  list(key: string) {
    return [...(this.get(key) ?? [])];
  }
}

/** Everything in one region of one account. */
export class Account {
  cloud: Cloud;
  id: string;
  region: string;
  /** Where global services keep their state: the first region that was opened. */
  home: Account;
  /** Deleted ones too. */
  stacks: Stack[] = [];
  /** By physical id, and by the id of the thing behind it. */
  stackResources = new Map<string, StackResource>();
  /** Any other role is taken to exist, so that a test need not build the roles that it does not care about. */
  deletedRoles = new Set<string>();
  /** CloudTrail's records, oldest first. */
  eventHistory: Shape[] = [];
  #things = new Map<string, Thing>();
  #byKind = new Index();
  #users = new Index();
  #parts = new Index();

  constructor(cloud: Cloud, id: string, region: string, home?: Account) {
    this.cloud = cloud;
    this.id = id;
    this.region = region;
    this.home = home ?? this;
  }

  get clock() {
    return this.cloud.clock;
  }

  /** For an SDK client that acts as this account's administrator. */
  get clientConfig() {
    const { url, identities, requestHandler } = this.cloud;
    const credentials = identities.administrator(this.id);
    return { endpoint: url, region: this.region, credentials, ...(requestHandler && { requestHandler }) };
  }

  /** The same, for a process. */
  get env() {
    const { endpoint, credentials } = this.clientConfig;
    return {
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: this.region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: 'true',
    };
  }

  newId(prefix: string) {
    return `${prefix}-0${this.cloud.hex(16)}`;
  }

  arn(service: string, resource: string) {
    return `arn:aws:${service}:${service === 'iam' ? '' : this.region}:${this.id}:${resource}`;
  }

  arnOf(id: string) {
    const type = EC2_TYPES[id.slice(0, id.lastIndexOf('-'))];
    if (type === 'snapshot') return `arn:aws:ec2:${this.region}::snapshot/${id}`;
    return this.find(id)?.arn ?? (type ? this.arn('ec2', `${type}/${id}`) : id);
  }

  add(kind: string, id: string, data: Shape, more: Partial<Thing> = {}): Thing {
    if (this.#things.has(id)) throw new Error(`The account already has ${id}.`);
    const { arn = this.arnOf(id), uses = [], partOf, internal = {} } = more;
    const thing = { id, kind, arn, data, tags: { ...more.tags }, uses, partOf, internal };
    this.#things.set(id, thing);
    this.#byKind.link(kind, thing);
    for (const used of uses) this.#users.link(used, thing);
    if (partOf) this.#parts.link(partOf, thing);
    return thing;
  }

  find(id: string, kind?: string) {
    const thing = this.#things.get(id);
    return !kind || thing?.kind === kind ? thing : undefined;
  }

  all(kind?: string) {
    return kind ? this.#byKind.list(kind) : [...this.#things.values()];
  }

  usersOf(id: string, kind?: string) {
    return this.#users.list(id).filter((thing) => !kind || thing.kind === kind);
  }

  partsOf(id: string, kind?: string) {
    return this.#parts.list(id).filter((thing) => !kind || thing.kind === kind);
  }

  setUses(thing: Thing, uses: string[]) {
    for (const used of thing.uses) this.#users.get(used).delete(thing);
    thing.uses = uses;
    for (const used of uses) this.#users.link(used, thing);
  }

  /** Removes a thing and its parts, with no questions asked. */
  remove(id: string) {
    for (const part of this.partsOf(id)) this.remove(part.id);
    const thing = this.#things.get(id);
    if (!thing) return;
    this.setUses(thing, []);
    this.#things.delete(id);
    this.#byKind.get(thing.kind).delete(thing);
    this.#parts.get(thing.partOf)?.delete(thing);
  }

  removeAfter(delay: number, id: string) {
    const thing = this.find(id);
    this.clock.after(delay, () => this.find(id) === thing && this.remove(id));
  }

  /** Removes a thing that AWS goes on listing for a while, as it does a terminated instance. */
  retire(thing: Thing, listedFor: number) {
    this.remove(thing.id);
    const listed = this.#byKind;
    listed.link(`retired ${thing.kind}`, thing);
    this.clock.after(listedFor, () => listed.get(`retired ${thing.kind}`).delete(thing));
  }

  exists = (id: string) => this.#things.has(id) || this.home.find(id) !== undefined;

  tag(id: string, tags: Record<string, string>) {
    Object.assign((this.find(id) ?? this.home.find(id)).tags, tags);
  }

  snapshot() {
    return new Map(this.all().map(({ id, data, tags }) => [id, JSON.stringify([data, tags])]));
  }

  changesSince(before: Map<string, string>) {
    const after = this.snapshot();
    return {
      removed: [...before.keys()].filter((id) => !after.has(id)),
      changed: [...before.keys()].filter((id) => after.has(id) && after.get(id) !== before.get(id)),
      added: [...after.keys()].filter((id) => !before.has(id)),
    };
  }

  /** Calls an operation without HTTP, as somebody other than the product. The call log leaves it out. */
  call(sdk: string, operation: string, input: Shape, caller = this.cloud.identities.person(this.id)) {
    return this.cloud.invoke(sdk, operation, input, this, caller);
  }
}
