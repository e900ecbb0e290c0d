import { CloudTrailClient, DescribeTrailsCommand, GetTrailStatusCommand } from '@aws-sdk/client-cloudtrail';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { WebClient } from '@slack/web-api';
import { type Aws, inRegion } from '../aws/aws.ts';
import { describeFailure } from '../aws/errors.ts';
import { describeStack } from '../aws/stacks.ts';
import { count, listOf } from '../core/words.ts';
import type { WorkerSettings } from '../handlers/settings.ts';
import { isUserGroup, membersOf } from '../slack/approvers.ts';
import { slackClient } from '../slack/client.ts';
import { describeSlackFailure } from '../slack/remedies.ts';
import { deployedSettings, type Deployment, findDeployment, NotDeployedError, storedSecret } from './deployment.ts';

export interface Check {
  name: 'deployment' | 'secret' | 'channel' | 'approvers' | 'trail' | 'dead letters';
  /** `unknown` could not be checked, which never counts as healthy. */
  status: 'ok' | 'problem' | 'unknown';
  detail: string;
  mend?: string;
}

type CheckResult = Omit<Check, 'name'>;

const ok = (detail: string): CheckResult => ({ status: 'ok', detail });
const problem = (detail: string, mend: string): CheckResult => ({ status: 'problem', detail, mend });
const unread = (error: unknown): CheckResult => ({
  status: 'unknown',
  detail: describeFailure(error),
  mend: 'Run `unstuck doctor` again, with a profile that may read this.',
});
const NEEDS_SECRET: CheckResult = {
  status: 'unknown',
  detail: 'This needs a working Slack token.',
  mend: 'Mend the secret first.',
};

function refused(what: string, error: unknown): CheckResult {
  const { cause, remedy } = describeSlackFailure(error);
  return problem(`${what}: ${cause}`, remedy);
}

const isSettled = (stackStatus: string): boolean =>
  /^(CREATE|UPDATE|IMPORT|UPDATE_ROLLBACK)_COMPLETE$/.test(stackStatus);

async function regionsWithout(
  aws: Aws,
  regions: string[],
  has: (regional: Aws) => Promise<boolean>,
): Promise<string[]> {
  const lacking = regions.map(async (region) => ((await inRegion(aws, region, has)) ? [] : [region]));
  return (await Promise.all(lacking)).flat();
}

async function checkStacks(
  aws: Aws,
  { stackName, stackStatus }: Deployment,
  { mode, regions, ownStacks }: WorkerSettings,
): Promise<CheckResult> {
  if (!isSettled(stackStatus)) {
    return problem(
      `Stack ${stackName} is ${stackStatus}.`,
      "Wait for it to settle. If it has failed, read the stack's events and deploy again.",
    );
  }
  const forwarders = ownStacks.filter((name) => !name.startsWith('arn:'));
  const notForwarded = await regionsWithout(
    aws,
    regions.filter((region) => region !== aws.region),
    async (regional) => {
      const stacks = await Promise.all(forwarders.map((name) => describeStack(regional, name)));
      return stacks.some((stack) => isSettled(stack?.StackStatus ?? ''));
    },
  );
  return notForwarded.length > 0
    ? problem(
        `No stack forwards the events of ${listOf(notForwarded)}.`,
        'Deploy every stack of the app: `cdk deploy --all`.',
      )
    : ok(`Stack ${stackName} watches ${listOf(regions)} in ${mode} mode.`);
}

interface Bot {
  slack: WebClient;
  userId: string;
}

async function checkSecret(
  aws: Aws,
  deployment: Deployment,
  apiUrl?: string,
): Promise<{ result: CheckResult; bot?: Bot }> {
  const secret = await storedSecret(aws, deployment);
  if (!secret)
    return {
      result: problem('The Slack secret is not filled in, so the bot changes nothing.', 'Run `unstuck setup`.'),
    };
  const slack = slackClient(secret.botToken, apiUrl);
  try {
    const { team = 'the workspace', user_id: userId = '' } = await slack.auth.test();
    return { result: ok(`Slack accepts the token, for ${team}.`), bot: { slack, userId } };
  } catch (error) {
    return { result: refused('The token', error) };
  }
}

/** A private message from the bot to itself needs no further scope, and nobody sees it. */
async function checkChannel({ slack, userId }: Bot, channel: string): Promise<CheckResult> {
  try {
    await slack.chat.postEphemeral({ channel, user: userId, text: 'Unstuck is checking that it can post here.' });
    return ok(`The bot can post in ${channel}.`);
  } catch (error) {
    return refused(channel, error);
  }
}

async function checkApprover(bot: Bot | undefined, id: string): Promise<CheckResult> {
  if (!/^[UWS][A-Z\d]+$/.test(id))
    return problem(`${id} is not a Slack id.`, 'Use "Copy member ID" in their Slack profile, and deploy.');
  if (!isUserGroup(id)) return ok(`User ${id} may approve.`);
  if (!bot) return NEEDS_SECRET;
  try {
    const { length } = await membersOf(bot.slack, id);
    return length > 0
      ? ok(`User group ${id} has ${count(length, 'member')}.`)
      : problem(`User group ${id} is empty.`, 'Add somebody to it in Slack.');
  } catch (error) {
    return refused(`User group ${id}`, error);
  }
}

async function checkApprovers(bot: Bot | undefined, { approvers, mode }: WorkerSettings): Promise<CheckResult[]> {
  if (approvers.length > 0) return Promise.all(approvers.map((id) => checkApprover(bot, id)));
  if (mode === 'observe') return [ok('None are needed in observe mode.')];
  return [
    problem(
      'There are none, so messages have no approving buttons.',
      'Add Slack user or user group ids to `slack.approvers`, and deploy.',
    ),
  ];
}

async function hasTrail(aws: Aws): Promise<boolean> {
  const client = aws.client(CloudTrailClient);
  const { trailList = [] } = await client.send(new DescribeTrailsCommand({ includeShadowTrails: true }));
  const statuses = await Promise.all(
    trailList.map(({ TrailARN }) => client.send(new GetTrailStatusCommand({ Name: TrailARN }))),
  );
  return statuses.some(({ IsLogging }) => IsLogging);
}

async function checkTrail(aws: Aws, { regions }: WorkerSettings): Promise<CheckResult> {
  const silent = await regionsWithout(aws, regions, hasTrail);
  if (silent.length === 0) return ok(`A trail is logging in ${listOf(regions)}.`);
  return problem(
    `No trail is logging in ${listOf(silent)}. Stacks are still watched, but deletes made outside CloudFormation are not detected.`,
    'Start a CloudTrail trail that records write management events, or deploy with `trail: true`.',
  );
}

async function checkDeadLetters(aws: Aws, { deadLettersUrl, workerName }: Deployment): Promise<CheckResult> {
  const command = new GetQueueAttributesCommand({
    QueueUrl: deadLettersUrl,
    AttributeNames: ['ApproximateNumberOfMessages', 'QueueArn'],
  });
  const { Attributes = {} } = await aws.client(SQSClient).send(command);
  const amount = Number(Attributes.ApproximateNumberOfMessages);
  if (amount === 0) return ok('There are none.');
  return problem(
    `${count(amount, 'message')} could not be handled.`,
    `Find the cause in the logs of function ${workerName}. Then send them back: \`aws sqs start-message-move-task --source-arn ${Attributes.QueueArn} --region ${aws.region}\`.`,
  );
}

/** Checks everything that can be checked. It changes nothing. */
export async function runChecks(aws: Aws, slackApiUrl?: string): Promise<Check[]> {
  let deployment: Deployment;
  try {
    deployment = await findDeployment(aws);
  } catch (error) {
    if (!(error instanceof NotDeployedError)) throw error;
    return [
      {
        name: 'deployment',
        ...problem(
          `Unstuck is not deployed in ${aws.region} of this account.`,
          'Give its home region with --region, or run `npm run deploy`.',
        ),
      },
    ];
  }
  const settings = await deployedSettings(aws, deployment);
  const { result, bot } = await checkSecret(aws, deployment, slackApiUrl).catch((error: unknown) => ({
    result: unread(error),
    bot: undefined,
  }));
  const channels = [...new Set([settings, ...settings.routes].map(({ channel }) => channel))];
  const named = async (name: Check['name'], results: Promise<CheckResult | CheckResult[]>): Promise<Check[]> =>
    [await results.catch(unread)].flat().map((each) => ({ name, ...each }));
  const checks = await Promise.all([
    named('deployment', checkStacks(aws, deployment, settings)),
    named('secret', Promise.resolve(result)),
    named(
      'channel',
      bot ? Promise.all(channels.map((channel) => checkChannel(bot, channel))) : Promise.resolve(NEEDS_SECRET),
    ),
    named('approvers', checkApprovers(bot, settings)),
    named('trail', checkTrail(aws, settings)),
    named('dead letters', checkDeadLetters(aws, deployment)),
  ]);
  return checks.flat();
}
