import { quote } from 'shell-quote';
import type { Aws } from '../aws/aws.ts';
import type { NetworkInterface } from '../aws/network.ts';
import type { Blocker, OptIn, Skip, Step, Tier } from '../core/blocker.ts';
import type { Origin } from '../core/cluster.ts';
import type { Resource } from '../core/diagnosis.ts';
import type { Tags } from '../core/tags.ts';
import type { DiagnosisContext } from './context.ts';

export interface RunContext {
  /** A long step stops soon after this says so, and reports `unfinished`. */
  outOfTime: () => boolean;
  progress: (text: string) => void;
  /** For the retry: the skips that are allowed. */
  skips: Skip[];
}

/**
 * Carries out a step. `aws` has only the step's permissions. It must be safe to repeat, and a thing that is already
 * gone counts as success. `unfinished` brings it back in the next pass, under the same approval.
 */
export type Run = (aws: Aws, context: RunContext) => Promise<'unfinished' | void>;

export type RunnableStep = Step & { run?: Run };

/** How CloudFormation would know a thing. The type is needed unless the id is unique by itself. */
export interface Identity {
  id: string;
  type?: string;
}

/** What a kind reports. It states facts and proposes a tier; the rules may make that stricter. */
export interface Finding extends Omit<Blocker, 'key' | 'blocks' | 'step' | 'otherStack' | 'hypothetical'>, Origin {
  step?: RunnableStep;
  /** Tells apart findings with one kind and id but different steps, such as one policy on two roles. */
  scope?: string;
  /**
   * Defaults to `id`. If the doomed stack has yet to delete one of these, the finding is dropped; if it retained one, or
   * another stack owns one, the finding is `manual`. Empty for what is no resource, such as a bucket's contents.
   */
  identities?: Identity[];
  /** Any retry would harm it, so it holds the whole stack and not only the resource at hand. */
  holdsStack?: boolean;
  /** Checked for the keep tag and for clusters' claims. */
  tags?: Tags;
}

export interface Kind {
  name: string;
  /** For the manual's table. */
  summary: string;
  tiers: Tier[];
  /** The IAM actions of its look-ups, and those of its steps. The deployed roles are made from these. */
  reads: string[];
  changes?: string[];
  optIn?: OptIn;
  /** One sentence on how to avoid this kind of blocker. */
  prevention: string;

  /** Finds what holds a resource. If a look-up throws, the resource counts as held by something unknown. */
  holders?: {
    of: (resource: Resource) => boolean;
    find: (resource: Resource, context: DiagnosisContext) => Promise<Finding[]>;
  };
  /** Whether a resource's DELETE_FAILED is one that this kind understands, so that a retry can be safe. */
  explains?: (resource: Resource) => boolean;
  /** Names what stands behind a network interface. The first kind in the list to claim one gets it. */
  interfaces?: {
    claims: (eni: NetworkInterface) => boolean;
    identify: (eni: NetworkInterface, context: DiagnosisContext) => Promise<Finding[]>;
  };
}

export const ofType =
  (...types: string[]) =>
  (resource: Resource): boolean =>
    types.includes(resource.type);

/** For `explains`. CloudFormation sometimes gives no reason at all. */
export const failedWith =
  (wording: RegExp, ...types: string[]) =>
  ({ type, stack }: Resource): boolean =>
    types.includes(type) && (!stack?.reason || wording.test(stack.reason));

/** A command that is safe to paste into a shell, whatever the names in it. */
export const awsCommand = (context: DiagnosisContext, ...words: string[]): string =>
  ['aws', ...words, '--region', context.place.region]
    .map((word) => (/^[-\w:/.=,@+]+$/.test(word) ? word : quote([word])))
    .join(' ');
