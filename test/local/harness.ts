// The bot between the stand-ins, on their simulated clock. Nothing happens until it is told to.
import { type Account, MINUTE, SECOND } from '../stand-in/index.ts';
import { createLocalBot } from './local-bot.ts';

/**
 * Deploys the bot in a stand-in account, whose events it hears from then on. The options are the worker's settings, and:
 * `setUp: false` leaves the secret empty, `workers` is how many invocations run at once, and `otherQueues` goes to the
 * receiver. Calls wait for their share of a request rate only with `paced`, since by default `sleep` moves the simulated clock.
 */
export async function deployBot(account: Account, slack, options = {}) {
  const {
    setUp = true,
    workers = 1,
    paced = false,
    sleep = async (time) => account.clock.advance(time),
    otherQueues,
    ...settings
  } = options;
  const { cloud, clock } = account;
  const secret = { botToken: slack.token, signingSecret: slack.signingSecret };
  /** Everything that the handlers logged, and the sum of each metric. */
  const logs = [];
  const metrics = {};
  const logAt = (level: string) => (message: string, facts: object) => void logs.push({ level, message, ...facts });

  const local = await createLocalBot(account, {
    aws: account.clientConfig,
    secret: setUp ? secret : undefined,
    settings: { account: account.id, channel: slack.channel, approvers: [slack.approver], ...settings },
    otherQueues,
    slackApiUrl: slack.apiUrl,
    clock: { now: clock.now, sleep },
    reserve: paced ? undefined : async ({ now }) => now,
    logger: { info: logAt('info'), warn: logAt('warn'), error: logAt('error') },
    metrics: {
      addMetric: (name: string, _unit: string, value: number) => (metrics[name] = (metrics[name] ?? 0) + value),
      hasStoredMetrics: () => false,
    },
  });
  if (setUp) await local.store.watchingSince();

  const bot = {
    ...local,
    logs,
    metrics,
    /** While false, EventBridge's events are lost. */
    hearsEvents: true,

    /** Works until the queue has nothing more to give. */
    async settle() {
      const drain = async () => {
        let worked = false;
        while (await local.work()) worked = true;
        return worked;
      };
      while ((await Promise.all(Array.from({ length: workers }, drain))).includes(true));
    },

    /** Lets time pass, with a tick of the schedule after each `step`. */
    async run(duration: number, { step = MINUTE, until = () => false } = {}) {
      await bot.settle();
      for (let passed = 0; passed < duration && !until(); passed += step) {
        clock.advance(Math.min(step, duration - passed));
        local.tick();
        await bot.settle();
      }
    },

    async runUntil(until: () => boolean, { limit = 120 * MINUTE, step = MINUTE } = {}) {
      await bot.run(limit, { step, until });
      if (until()) return;
      const errors = logs.filter(({ level }) => level === 'error').slice(-3);
      throw new Error(
        `Still waiting after ${limit / MINUTE} simulated minutes. Last errors: ${JSON.stringify(errors)}`,
      );
    },

    /** Sends a signed request to the function URL, and lets the worker act on it. Gives the receiver's response. */
    async send(request) {
      const response = await local.receive(request);
      await bot.settle();
      // No two requests from a person come in the same instant.
      clock.advance(SECOND);
      return response;
    },
    click: (button, options?) => bot.send(slack.click(button, options)),
    command: (text: string, options?) => bot.send(slack.command(text, options)),

    setUp: () =>
      account.call('secrets-manager', 'PutSecretValue', {
        SecretId: local.settings.secretId,
        SecretString: JSON.stringify(secret),
      }),

    close() {
      stopHearing();
      local.close();
    },
  };

  const stopHearing = cloud.onEvent((event) => {
    const watched = event.account === account.id && local.settings.regions.includes(event.region);
    if (watched && bot.hearsEvents) local.putEvent(event);
  });
  return bot;
}
