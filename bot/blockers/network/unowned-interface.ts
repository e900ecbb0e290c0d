import { groupIdsOf, isDetached, type NetworkInterface } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { DiagnosisContext } from '../context.ts';
import type { Change, Finding } from '../kind.ts';
import { NETWORK_INTERFACE } from './locate.ts';
import { removal } from './removal.ts';

export const UNOWNED_INTERFACE = 'interface';

/** The part of a finding that names an interface itself. */
export function aboutInterface(
  eni: NetworkInterface,
  context: DiagnosisContext,
  noun = 'network interface',
): Pick<Finding, 'id' | 'label' | 'link' | 'vpcId'> {
  const id = eni.NetworkInterfaceId;
  const link = context.place.link('ec2', `NetworkInterface:networkInterfaceId=${id}`);
  return { id, label: `${noun} ${id}`, link, vpcId: eni.VpcId };
}

/** Every step that deletes an interface is made here. `isLeaked` says that its maker is provably done with it. */
export function removableInterface(
  eni: NetworkInterface,
  context: DiagnosisContext,
  { noun, isLeaked = false }: { noun?: string; isLeaked?: boolean } = {},
): Pick<Finding, 'id' | 'label'> & { step: Change } {
  const about = aboutInterface(eni, context, noun);
  if (!isDetached(eni) || eni.Operator?.Managed) throw new Error(`Network interface ${about.id} is still in use`);
  const step = removal(context, { ...about, type: NETWORK_INTERFACE });
  return { ...about, step: { ...step, impact: isLeaked ? 'none' : 'removes' } };
}

function inFull(eni: NetworkInterface): string {
  const facts = {
    description: JSON.stringify(eni.Description ?? ''),
    type: eni.InterfaceType,
    status: eni.Status,
    requester: eni.RequesterId,
    'attached by': eni.Attachment?.InstanceOwnerId,
    'managed by': eni.Operator?.Principal,
    address: eni.PrivateIpAddress,
    subnet: eni.SubnetId,
    groups: groupIdsOf(eni).join(' '),
    tags: (eni.TagSet ?? []).map(({ Key, Value }) => `${Key}=${Value}`).join(' '),
  };
  const known = Object.entries(facts).filter(([, value]) => value);
  return `EC2 says: ${known.map(([name, value]) => `${name} ${value}`).join(', ')}.`;
}

/** An interface with no owner that can be named. */
export function unownedInterface(eni: NetworkInterface, context: DiagnosisContext): Finding {
  const common = { kind: UNOWNED_INTERFACE, tags: tagsOf(eni.TagSet) };
  if (isDetached(eni) && !eni.Operator?.Managed) {
    const evidence = ['It is detached, but nothing proves that its maker is done with it.', inFull(eni)];
    return { ...common, ...removableInterface(eni, context), tier: 'approval', evidence };
  }
  const evidence = ['It is in use by something that Unstuck cannot name.', inFull(eni)];
  return { ...common, ...aboutInterface(eni, context), tier: 'manual', evidence };
}

/** An interface whose owner no longer exists. Anybody can write a description, so it must be AWS's own to be waited for. */
export function releasedInterface(eni: NetworkInterface, context: DiagnosisContext, owner: string): Finding {
  if (isDetached(eni) || !eni.RequesterManaged) return unownedInterface(eni, context);
  const evidence = [`Its ${owner} is gone, and AWS releases the interface within minutes.`];
  return { kind: UNOWNED_INTERFACE, ...aboutInterface(eni, context), tier: 'wait', evidence };
}
