import { describeFailure } from '../../aws/errors.ts';
import { groupIdsOf, isDetached, type NetworkInterface } from '../../aws/network.ts';
import { listOf } from '../../core/words.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, withoutStep } from '../kind.ts';
import { aboutInterface, unownedInterface } from '../network/unowned-interface.ts';
import { findingFor, identitiesOf, type Owner, withEvidence } from './owner.ts';
import { inOtherStacks, ownCandidates, perhapsOwn } from './perhaps-own.ts';

export const OWNER_PREVENTION = 'Delete what runs in a network first, and declare that it depends on the network.';

/** A service that puts interfaces in other people's VPCs. */
export interface InterfaceOwner {
  /** "RDS". */
  service: string;
  /** "database". */
  noun: string;
  /** The CloudFormation types that make such interfaces. */
  types: string[];
  claims: (eni: NetworkInterface) => boolean;
  /** Finds the owner's id in the interface's description. */
  idPattern?: RegExp;
  /** For `Place.link`: the console, and the page of one owner or of them all. Without it, the interface is linked. */
  page?: (id?: string) => [path: string, page?: string];
}

export const describedAs =
  (wording: RegExp) =>
  ({ Description = '', Attachment }: NetworkInterface): boolean =>
    // Whatever its description says, an interface on an instance is the instance's.
    wording.test(Description) && !Attachment?.InstanceId;

/** EC2 uses more types than the SDK lists. */
export const ofInterfaceType =
  (type: string) =>
  ({ InterfaceType }: NetworkInterface): boolean =>
    InterfaceType === type;

export const namedBy = (eni: NetworkInterface, { idPattern }: Pick<InterfaceOwner, 'idPattern'>): string | undefined =>
  idPattern?.exec(eni.Description ?? '')?.[1];

export function hasExactGroups(eni: NetworkInterface, groupIds: (string | undefined)[] = []): boolean {
  const own = groupIdsOf(eni);
  return own.length > 0 && own.length === new Set(groupIds).size && own.every((id) => groupIds.includes(id));
}

/** All that the interface itself says about its owner. */
export function unconfirmedOwner(
  kind: string,
  ownerType: Omit<InterfaceOwner, 'claims'>,
  eni: NetworkInterface,
  context: DiagnosisContext,
  mark = eni.Description ? `is described as "${eni.Description}"` : `has type ${eni.InterfaceType}`,
): Finding {
  const id = namedBy(eni, ownerType);
  const elsewhere = inOtherStacks(context, ownerType.types, id ? [id] : []);
  const page = ownerType.page?.(id && encodeURIComponent(id));
  return {
    id: id ?? eni.NetworkInterfaceId,
    kind,
    label: id ? `${ownerType.noun} ${id}` : `${ownerType.noun} behind ${eni.NetworkInterfaceId}`,
    tier: 'manual',
    evidence: [`Interface ${eni.NetworkInterfaceId} ${mark}, which points to ${ownerType.service}.`],
    identities: [...(id ? identitiesOf(id, ...ownerType.types) : []), ...elsewhere.identities],
    perhapsMadeBy: elsewhere.perhapsMadeBy,
    link: page ? context.place.link(...page) : aboutInterface(eni, context).link,
    // A service may keep an interface detached, in reserve.
    runsIn: [{ vpcId: eni.VpcId, subnetIds: [eni.SubnetId] }],
  };
}

/** Treats it as any interface that nobody claims, which is never removed unattended. */
export const asUnowned = (eni: NetworkInterface, context: DiagnosisContext, fact: string): Finding[] => [
  withEvidence(unownedInterface(eni, context), fact),
];

interface QueriedOwner extends InterfaceOwner, Pick<Kind, 'name' | 'summary' | 'reads'> {
  /** Asks the service which of its things could stand behind the interface. */
  ownersOf: (eni: NetworkInterface, context: DiagnosisContext) => Promise<Owner[]>;
  /** Several owners of one interface are normal, rather than a doubt. */
  shared?: boolean;
  /** The sentence for a service that is known to keep interfaces after their last user. */
  lingers?: string;
}

function ownerless(ownerType: QueriedOwner, eni: NetworkInterface, context: DiagnosisContext): Finding[] {
  const finding = unconfirmedOwner(ownerType.name, ownerType, eni, context);
  const none = `${ownerType.service} lists no ${ownerType.noun} that uses it.`;
  if (isDetached(eni)) return asUnowned(eni, context, none);

  const { pending, deleted } = ownCandidates(context, ownerType.types, namedBy(eni, ownerType));
  const release =
    ownerType.lingers ??
    (deleted[0] && `The stack has just deleted ${deleted[0].resource.label}, so it is being released.`);
  if (release) return [withoutStep(finding, 'wait', none, release)];
  const held = [eni.VpcId, eni.SubnetId, ...groupIdsOf(eni)];
  if (pending.length > 0) return perhapsOwn(withEvidence(finding, none), pending, held, context);
  return [withEvidence(finding, none, 'If one was just deleted, check again in a few minutes.')];
}

async function identify(ownerType: QueriedOwner, eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  let owners: Owner[];
  try {
    owners = await ownerType.ownersOf(eni, context);
  } catch (error) {
    return [{ ...unconfirmedOwner(ownerType.name, ownerType, eni, context), unknown: describeFailure(error) }];
  }
  if (owners.length === 0) return ownerless(ownerType, eni, context);

  const hold =
    owners.length > 1 && !ownerType.shared
      ? `Interface ${eni.NetworkInterfaceId} does not name its owner, and could belong to any of ${listOf(owners.map(({ id }) => id))}.`
      : `It uses interface ${eni.NetworkInterfaceId} in ${eni.SubnetId}.`;
  return owners.map((owner) => findingFor(ownerType.name, owner, hold));
}

/** A kind that names an interface's owner by asking the owner's service. */
export const interfaceOwnerKind = (ownerType: QueriedOwner): Kind => ({
  name: ownerType.name,
  summary: ownerType.summary,
  tiers: ['wait', 'manual'],
  reads: ownerType.reads,
  prevention: OWNER_PREVENTION,
  interfaces: { claims: ownerType.claims, identify: (eni, context) => identify(ownerType, eni, context) },
});
