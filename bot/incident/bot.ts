import type { Aws } from '../aws/aws.ts';
import type { OptIn } from '../core/blocker.ts';
import type { Mode } from '../core/diagnosis.ts';
import type { Scope } from './state/scope.ts';
import type { Store } from './ports/store.ts';
import type { Notifier } from './ports/notifier.ts';
import type { Waits } from './state/incident.ts';
import { MINUTE, SECOND } from '../core/time.ts';
import type { WakeUp } from './ports/wake-up.ts';

export interface BotSettings extends Scope {
  account: string;
  accountName?: string;
  regions: string[];
  mode: Mode;
  optIns: OptIn[];
  stackDeletionRole?: string;
  ownStacks: string[];
  fixerRoleArn?: string;
  approvers: string[];
}

export type Facts = Record<string, string | number | boolean | undefined>;

/** Logs and metrics. */
export interface Monitor {
  note(message: string, facts: Facts): void;
  count(metric: 'steps' | 'finished'): void;
  /** The bot itself could not do its job. */
  failed(message: string, error: unknown, facts?: Facts): void;
}

/** All that one invocation of the worker works with. */
export interface Bot {
  settings: BotSettings;
  store: Store;
  notifier: Notifier;
  monitor: Monitor;
  waits: Waits;
  /** Under the worker's own identity, with nothing read yet. */
  aws(region: string): Aws;
  enqueue(wakeUps: WakeUp[]): Promise<void>;
  now(): number;
  /** Until Lambda ends the invocation. */
  timeLeft(): number;
}

/** The parts of the bot that one function uses. */
export type Needs<Part extends keyof Bot> = Pick<Bot, Part>;

/** A pass never enqueues, which keeps every chain of invocations to three. */
export type PassNeeds = Omit<Bot, 'enqueue'>;

/** Enough to end the steps under way, read the account again, save and tell Slack. */
const TIME_RESERVED = MINUTE;

export const isOutOfTime = (bot: Needs<'timeLeft'>): boolean => bot.timeLeft() < TIME_RESERVED;

/** Enough to save and tell Slack. */
const TIME_TO_REPORT = 30 * SECOND;

/** No call to the watched account is made or waited for after this. */
export const deadlineOf = (bot: Needs<'now' | 'timeLeft'>): number => bot.now() + bot.timeLeft() - TIME_TO_REPORT;

/** An incident that gets no pass stays due, and the next invocation has its whole time for it. */
export const hasTimeForPass = (bot: Needs<'timeLeft'>): boolean => bot.timeLeft() >= 2 * MINUTE;

export const mayChangeThings = ({ mode, fixerRoleArn }: BotSettings): boolean =>
  mode !== 'observe' && fixerRoleArn !== undefined;

/** A lease outlasts the invocation that took it, so its holder is dead before anybody else can take it. */
export const leaseEnd = (bot: Needs<'now' | 'timeLeft'>): number => bot.now() + bot.timeLeft() + 10 * SECOND;
