import { createHmac } from 'node:crypto';
import { createServer } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../clock.ts';
import { Hooks, type Hook } from '../hooks.ts';
import { listen, stop } from '../loopback.ts';
import { checkBlocks } from './block-kit.ts';
import type { Button, Message } from './reading.ts';

const TEAM = 'T0STANDIN';
const APP = 'A0STANDIN';
const MAX_UPDATE_TEXT = 4000;
const RESPONSE_URL_USES = 5;
const RESPONSE_URL_LASTS = 30 * MINUTE;

interface Call {
  method: string;
  input: Record<string, unknown>;
  error?: string;
}

/** An answer other than success. Thrown by a hook, anything else drops the connection. */
class Refusal extends Error {
  constructor(body: object, status = 200, headers = {}) {
    super(body.error);
    Object.assign(this, { body, status, headers });
  }
}

function refuse(error: string): never {
  throw new Refusal({ ok: false, error });
}

function content({ text, blocks }) {
  if (!text && !blocks?.length) refuse('no_text');
  const problem = blocks && checkBlocks(blocks);
  if (problem) throw new Refusal({ ok: false, ...problem });
  return { text, blocks };
}

/** One workspace: Slack's Web API on loopback, and the requests that Slack sends to an app. */
export class Slack {
  token = 'xoxb-stand-in';
  signingSecret = 'stand-in-signing-secret';
  channel = 'C0TEARDOWN';
  approver = 'U0APPROVER';
  /** For the client's `slackApiUrl`. */
  apiUrl: string;
  /** Members by user group id. */
  groups: Record<string, string[]>;
  /** Channels that give `channel_not_found`. All others exist. */
  missingChannels: Set<string>;
  /** Everything that was posted for all to see, replies included. */
  posted: Message[];
  /** What only one person was shown, by chat.postEphemeral or a response URL. */
  whispers: Message[];
  calls: Call[];
  /** Real milliseconds that each call takes. */
  latency: number;
  #now: () => number;
  #sequence = 0;
  #responseUrls = new Map();
  #hooks = new Hooks<Call>();
  #server = createServer(async (request, response) => {
    const send = ({ status = 200, headers, body }) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    try {
      send(await this.#answer(request, await readBody(request)));
    } catch {
      response.destroy();
    }
  });

  constructor(now: () => number) {
    this.#now = now;
    this.reset();
  }

  async start() {
    this.apiUrl = `${await listen(this.#server)}/api/`;
    return this;
  }

  close() {
    return stop(this.#server);
  }

  reset() {
    Object.assign(this, { groups: {}, missingChannels: new Set(), posted: [], whispers: [], calls: [], latency: 0 });
    this.#hooks.clear();
  }

  get env() {
    return {
      SLACK_API_URL: this.apiUrl,
      SLACK_BOT_TOKEN: this.token,
      SLACK_SIGNING_SECRET: this.signingSecret,
      SLACK_CHANNEL: this.channel,
      SLACK_APPROVERS: this.approver,
    };
  }

  /** What the channels show, without replies. */
  get messages() {
    return this.posted.filter((message) => !message.thread_ts);
  }

  thread({ ts }: Message) {
    return this.posted.filter((message) => message.thread_ts === ts);
  }

  deleteMessage({ ts }: Message) {
    this.posted = this.posted.filter((message) => message.ts !== ts);
  }

  // Each hook and fault returns a function that lifts it.

  before = (hook: Hook<Call>) => this.#hooks.add('before', hook);

  after = (hook: Hook<Call>) => this.#hooks.add('after', hook);

  /** Answers with one of Slack's error codes. `options` are `method` and `times`. */
  fail(error: string, options = {}) {
    return this.#fault(new Refusal({ ok: false, error }), options);
  }

  goDown(options = {}) {
    return this.#fault(new Refusal({ ok: false, error: 'service_unavailable' }, 503), options);
  }

  rateLimit({ retryAfter = 1, ...options } = {}) {
    return this.#fault(new Refusal({ ok: false, error: 'ratelimited' }, 429, { 'retry-after': retryAfter }), options);
  }

  /** The request that Slack sends when someone presses a button: `{headers, body}`. `options` also go to `sign`. */
  click({ action, message }: Button, { user = this.approver, team = TEAM, ...options } = {}) {
    const { channel, ts, text, blocks } = message;
    const payload = {
      type: 'block_actions',
      api_app_id: APP,
      team: { id: TEAM, domain: 'stand-in' },
      user: { id: user, username: user.toLowerCase(), team_id: team },
      channel: { id: channel, name: 'teardowns' },
      container: { type: 'message', message_ts: ts, channel_id: channel, is_ephemeral: Boolean(message.user) },
      message: { type: 'message', ts, text, blocks },
      trigger_id: this.#nextTs(),
      response_url: this.#responseUrl({ channel, user, ts }),
      actions: [{ ...action, action_ts: this.#nextTs() }],
    };
    return this.sign(new URLSearchParams({ payload: JSON.stringify(payload) }).toString(), options);
  }

  /** The same for `/unstuck TEXT`. */
  command(text: string, { user = this.approver, team = TEAM, channel = this.channel, ...options } = {}) {
    const form = new URLSearchParams({
      command: '/unstuck',
      text,
      api_app_id: APP,
      team_id: team,
      channel_id: channel,
      user_id: user,
      user_name: user.toLowerCase(),
      trigger_id: this.#nextTs(),
      response_url: this.#responseUrl({ channel, user }),
    });
    return this.sign(form.toString(), options);
  }

  sign(body: string, { secret = this.signingSecret, at = this.#now() } = {}) {
    const timestamp = String(Math.floor(at / 1000));
    const headers = {
      'content-type': 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': timestamp,
      'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
    };
    return { headers, body };
  }

  #methods = {
    'auth.test': () => ({
      team: 'Stand-in',
      team_id: TEAM,
      user: 'unstuck',
      user_id: 'U0UNSTUCK',
      bot_id: 'B0UNSTUCK',
      url: 'https://stand-in.slack.example/',
    }),
    'chat.postMessage': (input) => this.#post(this.posted, { ...input, user: undefined }),
    'chat.postEphemeral': (input) => ({ message_ts: this.#post(this.whispers, input).ts }),
    'chat.update': (input) => {
      const message = this.#find(input);
      if (input.text?.length > MAX_UPDATE_TEXT) refuse('msg_too_long');
      const next = content(input);
      message.earlier.push({ text: message.text, blocks: message.blocks });
      Object.assign(message, next);
      return { channel: message.channel, ts: message.ts };
    },
    'chat.getPermalink': ({ channel, message_ts: ts }) => ({
      permalink: `https://stand-in.slack.example/archives/${this.#find({ channel, ts }).channel}/p${ts.replace('.', '')}`,
    }),
    'usergroups.users.list': ({ usergroup }) => ({ users: this.groups[usergroup] ?? refuse('no_such_subteam') }),
  };

  async #answer({ url, headers }, raw: string) {
    const isJson = headers['content-type']?.startsWith('application/json');
    const input = isJson ? JSON.parse(raw) : Object.fromEntries(new URLSearchParams(raw));
    if (typeof input.blocks === 'string') input.blocks = JSON.parse(input.blocks);
    const origin = this.#responseUrls.get(url);
    const call = { method: origin ? 'response_url' : url.replace('/api/', ''), input };
    this.calls.push(call);
    if (this.latency) await sleep(this.latency);
    try {
      await this.#hooks.run('before', call);
      if (!origin && headers.authorization !== `Bearer ${this.token}` && input.token !== this.token)
        refuse('invalid_auth');
      const result = origin
        ? this.#respond(origin, input)
        : (this.#methods[call.method] ?? refuse('unknown_method'))(input);
      await this.#hooks.run('after', call);
      return { headers: { 'x-oauth-scopes': 'chat:write,commands,usergroups:read' }, body: { ok: true, ...result } };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      call.error = error.message;
      return { ...error, status: origin && error.status === 200 ? 400 : error.status };
    }
  }

  #respond(origin, input) {
    if (++origin.uses > RESPONSE_URL_USES) refuse('used_url');
    if (this.#now() > origin.expires) refuse('expired_url');
    const { channel, user, ts } = origin;
    // Slack replaces the message whose button was pressed, unless it is told not to.
    if (ts && String(input.replace_original) !== 'false')
      return this.#methods['chat.update']({ ...input, channel, ts });
    if (input.response_type === 'in_channel') return this.#post(this.posted, { ...input, channel });
    return this.#post(this.whispers, { ...input, channel, user });
  }

  #post(list: Message[], { channel, thread_ts, user, ...input }) {
    if (!channel || this.missingChannels.has(channel)) refuse('channel_not_found');
    const message = { channel, ts: this.#nextTs(), thread_ts, user, ...content(input), earlier: [] };
    list.push(message);
    return { channel, ts: message.ts };
  }

  #find({ channel, ts }) {
    if (this.missingChannels.has(channel)) refuse('channel_not_found');
    return (
      this.posted.find((message) => message.ts === ts && message.channel === channel) ?? refuse('message_not_found')
    );
  }

  #fault(refusal: Refusal, { method, times = Infinity }) {
    return this.before((call) => {
      if ((!method || method === call.method) && times-- > 0) throw refusal;
    });
  }

  #responseUrl(origin: object) {
    const path = `/actions/${TEAM}/${this.#nextTs()}`;
    this.#responseUrls.set(path, { ...origin, uses: 0, expires: this.#now() + RESPONSE_URL_LASTS });
    return new URL(path, this.apiUrl).href;
  }

  #nextTs() {
    return `${Math.floor(this.#now() / 1000)}.${String(++this.#sequence).padStart(6, '0')}`;
  }
}

/** `now` is the clock that signs requests: give it the product's. */
export const startSlack = ({ now = Date.now } = {}) => new Slack(now).start();
