import { Token } from 'aws-cdk-lib';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import * as z from 'zod';
import type { UnstuckProps } from './props.ts';

/** The receiver's inline policy names each account's queue, and IAM allows it 10,240 characters. */
const MAX_ACCOUNTS = 150;
const RETENTIONS = Object.values(RetentionDays).filter((days) => typeof days === 'number');

// A character that nobody can see would make a pattern in `exclude` match nothing.
const text = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .regex(/^[^\p{Cc}\p{Cf}]*$/u, 'has an invisible character');
const list = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);
const distinct = <Item>(items: Item[]): Item[] => [...new Set(items)];
const word = <const Word extends string>(...words: Word[]) => text.toLowerCase().pipe(z.enum(words));

/** A value that CloudFormation supplies cannot be checked, and must not be rewritten. */
const shaped = (shape: RegExp, expected: string, tidy = (typed: string) => typed) =>
  text
    .transform((typed) => (Token.isUnresolved(typed) ? typed : tidy(typed)))
    .refine((value) => Token.isUnresolved(value) || shape.test(value), `must be ${expected}`);

export const region = text.toLowerCase().regex(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, 'must be a region such as eu-west-1');

// The console shows an account as 1111-2222-3333.
export const account = z
  .string('must be a 12-digit account id, in quotes')
  .transform((typed) => typed.replace(/[-\s]/g, ''))
  .pipe(z.string().regex(/^\d{12}$/, 'must be a 12-digit account id'));

const channel = shaped(
  /^#?[\p{L}\p{N}_.-]{1,80}$/u,
  'a Slack channel’s id, link or name',
  (typed) => /^https:\/\/[^/]*slack\.com\/.*?\/([CG][A-Z0-9]+)\b/.exec(typed)?.[1] ?? typed,
);

// Without a digit, lower case is somebody's name: "sam" must not become a group's id.
const approver = shaped(/^[UWS][A-Z0-9]{2,}$/, 'the id of a Slack user (U…) or user group (S…), not a name', (typed) =>
  /\d/.test(typed) ? typed.toUpperCase() : typed,
);

// CloudTrail names a role without its path. IAM allows a comma in a name, but here it is far more likely a list.
const rolePattern = shaped(
  /^[\w+=.@*-]{1,64}$/,
  'one role’s name or ARN, in which * is any text',
  (typed) =>
    (/^arn:[a-z-]+:iam::\d{12}:role\/(?:\S*\/)?(?!\*$)([^/]+)$/.exec(typed) ??
      /^arn:[a-z-]+:sts::\d{12}:assumed-role\/([^/]+)\/[^/]+$/.exec(typed))?.[1] ?? typed,
);

const selection = { names: z.array(text).optional(), tags: z.record(text, z.string().trim()).optional() };
const selectsSomething = z.refine<{ names?: string[]; tags?: object }>(
  ({ names = [], tags = {} }) => names.length + Object.keys(tags).length > 0,
  'must have names or tags',
);
const selector = z.strictObject(selection).check(selectsSomething);

export const optionsSchema = z
  .strictObject({
    slack: z.strictObject({ channel, approvers: list(approver).transform(distinct) }),
    mode: word('auto', 'approve', 'observe').default('auto'),
    optIns: list(word('emptying', 'iam', 'attachments')).transform(distinct),
    stackDeletionRole: shaped(/^arn:[a-z-]+:iam::\d{12}:role\/[\w+=,.@/-]+$/, 'one role’s ARN').optional(),
    include: selector.optional(),
    exclude: selector.optional(),
    ignoreCallers: list(rolePattern).transform(distinct),
    routes: list(z.strictObject({ ...selection, channel }).check(selectsSomething)),
    regions: list(region).transform(distinct),
    trail: z.boolean().default(false),
    accountName: text.optional(),
    accounts: z
      .array(z.union([account, z.strictObject({ account, region })], 'must be an account id, or { account, region }'))
      .max(MAX_ACCOUNTS)
      .default([]),
    hubAccount: account.optional(),
    alarmEmail: shaped(/^[^\s@]+@[^\s@]+\.[^\s@]+$/, 'an email address').optional(),
    // The bounds are Lambda's.
    concurrency: z.int().min(2).max(1000).default(5),
    logRetentionDays: z.literal(RETENTIONS).default(RetentionDays.THREE_MONTHS),
  } satisfies Record<keyof UnstuckProps, z.ZodType>)
  .refine(({ accounts, hubAccount }) => !hubAccount || accounts.length === 0, {
    path: ['hubAccount'],
    error: 'cannot be set together with accounts: an account is either the hub or a member',
  });

/** The props, checked and with their defaults. */
export type Options = z.output<typeof optionsSchema>;

export const clusterAccessSchema = z.strictObject({ readOnly: z.boolean().default(false) });

export class SettingsError extends Error {
  override name = 'SettingsError';
}

function describe(issue: z.core.$ZodIssue): string[] {
  if (issue.code !== 'unrecognized_keys') return [`${z.core.toDotPath(issue.path) || 'the whole'}: ${issue.message}`];
  return issue.keys.map((key) => `${z.core.toDotPath([...issue.path, key])}: is not a setting`);
}

/** Throws an error that names every wrong setting. */
export function check<Schema extends z.ZodType>(schema: Schema, given: unknown, source: string): z.output<Schema> {
  const result = schema.safeParse(given, { error: ({ input }) => (input === undefined ? 'is required' : undefined) });
  if (result.success) return result.data;
  throw new SettingsError([`Wrong settings in ${source}:`, ...result.error.issues.flatMap(describe)].join('\n  '));
}
