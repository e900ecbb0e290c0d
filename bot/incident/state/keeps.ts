// "Keep this". A button carries only a token for its blocker, so a click is stored until a reading shows what it means.
import type { Diagnosis } from '../../core/diagnosis.ts';
import { type Incident, type PendingKeep, withMemory } from './incident.ts';

export type TokenOf = (id: string) => string;

export interface MatchedKeep extends PendingKeep {
  id: string;
  label: string;
  /** To keep a container's contents is to keep the container. */
  containerId?: string;
}

export const isKept = ({ memory: { kept = [] } }: Incident, token: string, tokenOf: TokenOf): boolean =>
  kept.some((id) => tokenOf(id) === token);

export const withPendingKeep = (incident: Incident, keep: PendingKeep): Incident =>
  incident.pendingKeeps.some(({ token }) => token === keep.token)
    ? incident
    : { ...incident, pendingKeeps: [...incident.pendingKeeps, keep] };

/** The pending clicks whose blocker this diagnosis lists, or lists as one of the stack's own resources. */
export function matchKeeps(
  pending: PendingKeep[],
  { blockers, resources }: Diagnosis,
  tokenOf: TokenOf,
): MatchedKeep[] {
  if (pending.length === 0) return [];
  const things = [
    ...resources.map(({ id, label }) => ({ id, label })),
    ...blockers.map(({ id, label, step }) => ({
      id,
      label,
      ...(step?.optIn === 'emptying' && { containerId: step.checked[0]?.ref.id }),
    })),
  ];
  const listed = new Map(things.map((thing) => [tokenOf(thing.id), thing]));
  return pending.flatMap((keep) => {
    const match = listed.get(keep.token);
    return match ? [{ ...keep, ...match }] : [];
  });
}

/** Its entry has been written under the journal's next number. */
export const keepMatched = (incident: Incident, { id, containerId = id, token }: MatchedKeep): Incident => ({
  ...withMemory(incident, { ...incident.memory, kept: [id, containerId] }),
  pendingKeeps: incident.pendingKeeps.filter((keep) => keep.token !== token),
  journal: { ...incident.journal, last: incident.journal.last + 1 },
  shouldNotify: true,
});

/** Takes over what people chose to keep in other incidents. */
export function keepsInherited(
  incident: Incident,
  others: Incident[],
  shared: PendingKeep[],
  tokenOf: TokenOf,
): Incident {
  const kept = others.flatMap(({ memory }) => memory.kept ?? []);
  const heir = withMemory(incident, { ...incident.memory, kept });
  const pending = [...others.flatMap(({ pendingKeeps }) => pendingKeeps), ...shared];
  return pending.filter(({ token }) => !isKept(heir, token, tokenOf)).reduce(withPendingKeep, heir);
}
