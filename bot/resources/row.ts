import type { Aws } from '../aws/aws.ts';
import type { Place } from '../aws/place.ts';
import type { Ref } from '../core/facts.ts';
import type { Tags } from '../core/tags.ts';

/** What a data store holds, as far as its service tells without reading the data. */
export interface StoredData {
  /** "4,000,000 items". */
  amount?: string;
  /** At least this many, for a container whose contents were listed. */
  items?: number;
  /** When it was last read or written. */
  lastUsedAt?: Date;
}

/**
 * What a service tells of a resource's age.
 * - `createdAt`: when it was made.
 * - `changedAt`: it was made no later than this. The time also moves when the resource is changed.
 * - `generated-id`: AWS chose its id, and never gives that id to another resource.
 * - `untold`: its name can be used again, and the service gives no time.
 */
export type Age = { createdAt: Date } | { changedAt: Date } | 'generated-id' | 'untold';

/** Something that a step does not delete, but changes or cuts off. It must not be kept, or be somebody else's. */
export interface Affected extends Ref {
  /** For where the stack that owns it has no say in the step, or has one only if this says so. */
  ownerHasSay?: false | ((stackId: string) => Promise<boolean>);
}

export interface Dependent extends Affected {
  /**
   * - `deleted`: it is a resource in its own right, and goes with this one: an instance's data volume.
   * - `part`: it goes with this one, and is no use without it: a listener, a rule or a route.
   * - `user`: it stays, and stops working: a load balancer's target group.
   * - `target`: it stays, and stops getting traffic.
   */
  relation: 'deleted' | 'part' | 'user' | 'target';
  /** Where and how the resource's own template would declare it. */
  inline?: { list: string; properties: Record<string, string | number | undefined> };
}

export const partOfType =
  (type: string) =>
  (id: string): Dependent => ({ type, id, relation: 'part' });

/** What a resource's own service says about it. No field that a safety check reads is optional. */
export interface Inspection {
  arn: string;
  /** From its own service, since the tag index lags. Empty only if it has none. */
  tags: Tags;
  /** The setting that forbids deleting it, as a sentence: "It has deletion protection." */
  protection: string | null;
  age: Age;
  /** Null unless it is a data store. A bucket, repository or vault that is empty is none. */
  data: StoredData | null;
  /** What goes with it or stops working without it, and may be somebody else's: a load balancer's listeners. */
  dependents: Dependent[];
  /** For what is in a VPC. A cluster's tags count only in the cluster's own VPC. */
  vpcId?: string;
  /** When a resource with a generated id was made or launched. A cluster’s tags count only in its lifetime. */
  startedAt?: Date;
  /** Only Lambda or the VPC CNI makes such a thing, so no template declares it. */
  isNeverDeclared?: boolean;
  /** Its name, where that is not its id. */
  name?: string;
  /** Its state, in its service's own words. */
  status?: string;
}

/** How to ask about the resources of some CloudFormation types. */
export interface Row {
  types: string[];
  /** "DynamoDB table". */
  noun: string;
  /** Set it if some physical ids of these types are nothing that the service knows. They count as having no row. */
  idPattern?: RegExp;
  /** The IAM actions that `inspect` uses. The deployed roles are made from these. */
  reads: string[];
  /**
   * Gives `not-found` only when the service says so outright: by a not-found error, or by a state such as `deleted`.
   * An empty or incomplete answer throws, like any other failure. Where a service can only be asked for a list, what
   * that lacks is `no-row`.
   */
  inspect: (aws: Aws, ref: Ref, place: Place) => Promise<Inspection | 'not-found' | 'no-row'>;
  /** The words of the AWS command that turns its protection off, and a warning about that command. */
  unprotect?: { command: (id: string) => string[]; caution?: string };
}
