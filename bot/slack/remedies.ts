import { refusalIn } from './client.ts';

const NEW_TOKEN =
  'Copy the Bot User OAuth Token from the "OAuth & Permissions" page of the app, and run `unstuck setup`.';
const INVITE = 'Type `/invite @Unstuck` in the channel.';

const REMEDIES: Record<string, string> = {
  invalid_auth: NEW_TOKEN,
  not_authed: NEW_TOKEN,
  token_expired: NEW_TOKEN,
  token_revoked: `Install the app in the workspace again. ${NEW_TOKEN}`,
  account_inactive: `Install the app in the workspace again. ${NEW_TOKEN}`,
  not_in_channel: INVITE,
  user_not_in_channel: INVITE,
  channel_not_found: `${INVITE} If it is there already, check the channel's id, at the bottom of its details.`,
  is_archived: 'Unarchive the channel, or configure another and deploy.',
  restricted_action: 'Ask a workspace admin to let the app post in the channel.',
  missing_scope:
    'Give the app the scopes chat:write, commands and, for user groups, usergroups:read. Then reinstall it.',
  no_such_subteam: "Configure the user group's id (S…), which is in the address of its page, and deploy.",
  plan_upgrade_required: 'User groups need a paid Slack plan. List the approvers by user id, and deploy.',
};

/** What went wrong in a call to Slack, and what to do about it. */
export function describeSlackFailure(error: unknown): { cause: string; remedy: string } {
  const refusal = refusalIn(error);
  if (refusal)
    return {
      cause: `Slack answered ${refusal}.`,
      remedy: REMEDIES[refusal] ?? `Look up ${refusal} in Slack's API reference.`,
    };
  const { message } = error as Error;
  return { cause: `Slack did not answer (${message}).`, remedy: 'Check the connection to Slack, and try again.' };
}
