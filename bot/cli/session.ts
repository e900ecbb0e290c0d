import { STSClient } from '@aws-sdk/client-sts';
import pTimeout from 'p-timeout';
import { Aws } from '../aws/aws.ts';
import { Calls, type Limits, OutOfTimeError } from '../aws/calls.ts';
import { Pacer } from '../aws/pacer.ts';
import type { Clock } from '../core/time.ts';

export interface CommonOptions {
  region?: string;
  profile?: string;
  json?: boolean;
  markdown?: boolean;
}

export class UsageError extends Error {
  override name = 'UsageError';
}

export const REGION = /^[a-z]{2,4}(-[a-z]+)+-\d+$/;

export function askedRegion(options: CommonOptions): string | undefined {
  const asked = options.region?.trim().toLowerCase();
  if (asked === undefined || REGION.test(asked)) return asked;
  throw new UsageError(`${JSON.stringify(options.region)} is not a region. One looks like eu-west-1.`);
}

/** The region comes from `--region`, then from what was chosen, then from the SDK's usual settings. */
async function connect(options: CommonOptions, limits: Limits, chosenRegion?: string): Promise<Aws> {
  const profile = options.profile?.trim();
  const { config } = new STSClient({ profile, region: askedRegion(options) ?? chosenRegion });
  const region = await config.region().catch((cause: unknown) => {
    throw new UsageError('No AWS region is set. Pass --region, or set AWS_REGION.', { cause });
  });
  const milliseconds = Math.max(1, (limits.deadline ?? Infinity) - limits.pacer.clock.now());
  const message = new OutOfTimeError('The time ran out while waiting for AWS credentials.');
  await pTimeout(config.credentials(), { milliseconds, message }).catch((cause: unknown) => {
    if (cause === message) throw message;
    const whose = profile ? ` for profile ${profile}` : '';
    throw new UsageError(`No AWS credentials were found${whose}: ${(cause as Error).message.split('\n')[0]}`, {
      cause,
    });
  });
  return new Aws({ region, profile, credentials: config.credentials }, new Calls(limits));
}

/** Runs a command's work with a connection to AWS, and closes that afterwards. */
export async function withAws<Result>(
  options: CommonOptions,
  { region, clock, ...limits }: { region?: string; clock: Clock } & Omit<Limits, 'pacer'>,
  work: (aws: Aws) => Promise<Result>,
): Promise<Result> {
  const aws = await connect(options, { ...limits, pacer: new Pacer(clock) }, region);
  try {
    return await work(aws);
  } finally {
    aws.close();
  }
}
