import { parseTarget, TargetError } from '../core/target.ts';
import type { Request } from '../incident/ports/wake-up.ts';

export type SlashCommand =
  | { type: 'help' }
  | { type: 'mistake'; problem: string }
  /** `account` is an id or `all`. Without one, the request is for the account that received it. */
  | { type: 'request'; request: Request; account?: string };

const VERBS = ['list', 'pause', 'resume'] as const;

const CHARACTERS: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

/** Slack wraps pasted addresses as `<url>` or `<url|label>`, and escapes three characters. */
const asTyped = (sent: string): string =>
  sent
    .replace(/<(https?:[^|<>]*)(?:\|[^<>]*)?>/g, '$1')
    .replace(/&(?:amp|lt|gt);/g, (entity) => CHARACTERS[entity] ?? entity);

const mistake = (problem: string): SlashCommand => ({ type: 'mistake', problem });

function targetCommand(typed: string, account?: string): SlashCommand {
  if (account === 'all') return mistake('A target is in one account. Give its id, or use the ARN.');
  try {
    const named = parseTarget(typed).account;
    if (named && account && named !== account) return mistake(`That ARN is in account ${named}, not ${account}.`);
    return { type: 'request', request: { name: 'target', target: typed }, account: named ?? account };
  } catch (error) {
    if (error instanceof TargetError) return mistake(error.message);
    throw error;
  }
}

/** Reads what follows `/unstuck`: a verb or a target, and perhaps an account. */
export function slashCommandIn(sent: string): SlashCommand {
  const [first = '', second, ...rest] = asTyped(sent).trim().split(/\s+/);
  const word = first.toLowerCase().replace(/^[`*_]+|[`*_]+$/g, '');
  if (['', 'help', '--help'].includes(word)) return { type: 'help' };
  // The console shows an account as 1111-2222-3333.
  const account = second?.toLowerCase().replace(/[-`]/g, '');
  if (rest.length > 0 || (account !== undefined && !/^(all|\d{12})$/.test(account))) {
    return mistake('Give one target, or list, pause or resume. Only a 12-digit account id or "all" may follow it.');
  }
  const name = VERBS.find((verb) => verb === word);
  if (!name) return targetCommand(first, account);
  // A pause reaches every account by default. A resume reaches only the accounts that it names.
  return { type: 'request', request: { name }, account: account ?? (name === 'pause' ? 'all' : undefined) };
}
