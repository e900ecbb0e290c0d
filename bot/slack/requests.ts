// What Slack sends to the request URL.
import * as z from 'zod';
import { type Button, buttonIn, type Person } from '../incident/ports/wake-up.ts';

export type SlackRequest =
  | { type: 'click'; button: Button; by: Person }
  | { type: 'command'; text: string; by: Person }
  /** A link button, a certificate check or anything else that only needs acknowledging. */
  | { type: 'other' }
  | { type: 'malformed' };

const id = z.string().min(1).max(64);
const url = z.string().max(2000).nullish();

const blockActions = z.object({
  user: z.object({ id }),
  channel: z.object({ id }).nullish(),
  container: z.object({ channel_id: id.nullish() }).nullish(),
  response_url: url,
  actions: z.array(z.object({ value: z.string().nullish() })),
});

const slashCommand = z.object({
  text: z.string().default(''),
  user_id: id,
  channel_id: id.optional(),
  response_url: url,
});

function interactionIn(json: string): SlackRequest {
  const payload: unknown = JSON.parse(json);
  if (z.object({ type: z.string() }).parse(payload).type !== 'block_actions') return { type: 'other' };
  const { user, channel, container, response_url, actions } = blockActions.parse(payload);
  const button = buttonIn(actions[0]?.value ?? '');
  const by = {
    userId: user.id,
    channel: channel?.id ?? container?.channel_id ?? undefined,
    responseUrl: response_url ?? undefined,
  };
  return button ? { type: 'click', button, by } : { type: 'other' };
}

function commandIn(form: Record<string, string>): SlackRequest {
  const { text, user_id, channel_id, response_url } = slashCommand.parse(form);
  const by = { userId: user_id, channel: channel_id, responseUrl: response_url ?? undefined };
  return { type: 'command', text, by };
}

export function requestIn(body: string): SlackRequest {
  const form = Object.fromEntries(new URLSearchParams(body));
  try {
    if (form.ssl_check) return { type: 'other' };
    return form.payload === undefined ? commandIn(form) : interactionIn(form.payload);
  } catch {
    return { type: 'malformed' };
  }
}
