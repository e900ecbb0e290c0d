import type { Member } from '../../aws/stack-tree.ts';
import type { Tags } from '../../core/tags.ts';
import { HOUR } from '../../core/time.ts';
import type { Finding, Identity } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';

/** Something alive that holds a resource. Unstuck names it and never touches it. */
export interface Owner {
  id: string;
  label: string;
  /** What goes when any of these goes. */
  identities: Identity[];
  perhapsMadeBy?: Member[];
  /** Its service says that it is being deleted or stopped. */
  leaving?: boolean;
  facts?: string[];
  link?: string;
  command?: string;
  tags?: Tags;
}

/** `hold` is the sentence that says how it holds the resource. */
export function findingFor(kind: string, { leaving, facts = [], command, ...owner }: Owner, hold: string): Finding {
  return leaving
    ? { ...owner, kind, tier: 'wait', evidence: [hold, ...facts, 'It is on its way out.'] }
    : { ...owner, kind, tier: 'manual', evidence: [hold, ...facts], command };
}

export const withEvidence = (finding: Finding, ...facts: string[]): Finding => ({
  ...finding,
  evidence: [...finding.evidence, ...facts],
});

export const identitiesOf = (id: string, ...types: string[]): Identity[] => types.map((type) => ({ id, type }));

export const identityOf = ({ physicalId, resource }: Member): Identity => ({ id: physicalId, type: resource.type });

/** Services let go within minutes of a delete. A hold that lasts longer than this needs a person. */
const RELEASED_WITHIN = HOUR;

/** The resources of these types that the stack, or another chosen one, has deleted, but that may not have let go yet. */
export const justDeleted = (context: DiagnosisContext, types?: string[]): Member[] =>
  [...(context.tree?.members ?? []), ...context.otherChosen.members].filter(
    ({ disposition, physicalId, resource }) =>
      disposition === 'deleted' &&
      physicalId !== '' &&
      (types?.includes(resource.type) ?? true) &&
      context.now - resource.stack.since < RELEASED_WITHIN,
  );
