import { describeFailure } from '../../aws/errors.ts';
import { isCustom } from '../../aws/stack-tree.ts';
import { STACK_TYPE } from '../../aws/stacks.ts';
import type { Resource } from '../../core/diagnosis.ts';
import { awsCommand, type Finding, type Kind } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';
import { hasFailed } from '../skip.ts';
import { type Protection, PROTECTIONS } from './protections.ts';

const NAME = 'protected';

/** How services name the setting, in properties, attribute keys and refusals alike. */
const SETTING = /(delet(e|ion)|termination)[ _]?protect(ion|ed)|disableApiTermination/i;
const REFUSAL = new RegExp(`${SETTING.source}|protected against deletion|delete protected`, 'i');

const protectionFor = ({ type }: Resource): Protection | undefined =>
  PROTECTIONS.find(({ types }) => types.includes(type));

/** A nested stack or a custom resource only passes on what somebody else said. */
const speaksForItself = ({ type }: Resource): boolean => type !== STACK_TYPE && !isCustom(type);

const refused = (resource: Resource): boolean => hasFailed(resource) && REFUSAL.test(resource.stack?.reason ?? '');

/** Every value that these properties give to a protection, at any depth. */
function settingsIn(properties: unknown): unknown[] {
  if (typeof properties !== 'object' || properties === null) return [];
  if ('Key' in properties && 'Value' in properties)
    return SETTING.test(String(properties.Key)) ? [properties.Value] : [];
  return Object.entries(properties as Record<string, unknown>).flatMap(([key, value]) => {
    if (key === 'Tags') return [];
    return SETTING.test(key) ? [value] : settingsIn(value);
  });
}

const isLiterally = (wording: RegExp, value: unknown): boolean =>
  typeof value !== 'object' && wording.test(JSON.stringify(value));
const isOff = (value: unknown): boolean => isLiterally(/^"?(false|inactive|disabled|none)"?$/i, value);
const isOn = (value: unknown): boolean => isLiterally(/^"?(true|active|enabled)"?$/i, value);

/** Only a top-level property counts where the service is not asked: a nested one may configure something else. */
const declaresOn = (properties: object = {}): boolean =>
  Object.entries(properties).some(([key, value]) => /^Delet(e|ion)Protection(Enabled)?$/.test(key) && isOn(value));

async function find(resource: Resource, context: DiagnosisContext): Promise<Finding[]> {
  const { physicalId: id = resource.id, declared } = context.memberFor(resource) ?? {};
  const finding = (fact: string): Finding => ({
    id,
    kind: NAME,
    scope: resource.type,
    label: `deletion protection of ${resource.label}`,
    tier: 'manual',
    evidence: [fact, 'Unstuck never lifts a protection.'],
    identities: [],
  });

  const protection = protectionFor(resource);
  if (!protection) {
    if (refused(resource)) return [finding(`AWS refused: ${resource.stack?.reason}`)];
    // After a failure for another reason, the template may be out of date, and must not hold up the retry.
    return context.subject.phase === 'live' && declaresOn(declared) ? [finding('The template turns it on.')] : [];
  }
  const suspected = hasFailed(resource) || !settingsIn(declared).every(isOff);
  if (!suspected && !protection.cheap) return [];

  const named = (fact: string): Finding => {
    const { evidence, ...rest } = finding(fact);
    const command = awsCommand(context, ...protection.lift(id));
    return { ...rest, command, evidence: protection.caution ? [...evidence, protection.caution] : evidence };
  };
  try {
    // It is staying, so the rest of the stack, such as its routes, must not go from under it.
    return (await protection.isOn(context.aws, id)) ? [{ ...named(`It is on for ${id}.`), holdsStack: true }] : [];
  } catch (error) {
    return [{ ...named(`It may be on for ${id}.`), unknown: describeFailure(error) }];
  }
}

export const protectedResource: Kind = {
  name: NAME,
  summary: 'Deletion protection on one of the stack’s resources, with the command that turns it off',
  tiers: ['manual'],
  reads: PROTECTIONS.map(({ read }) => read),
  prevention: 'Turn deletion protection off with a stack update before deleting the stack.',
  holders: {
    of: (resource) =>
      resource.stack !== undefined && (speaksForItself(resource) || protectionFor(resource) !== undefined),
    find,
  },
  explains: (resource) => refused(resource) && protectionFor(resource) !== undefined,
};
