import { groupIdsOf, type NetworkInterface, isDetached } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import type { Finding } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';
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

export function removableInterface(
  eni: NetworkInterface,
  context: DiagnosisContext,
  noun?: string,
): Pick<Finding, 'id' | 'label' | 'step'> {
  const about = aboutInterface(eni, context, noun);
  return { ...about, step: removal(context, { ...about, type: NETWORK_INTERFACE }) };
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
  return { ...common, ...aboutInterface(eni, context), tier: 'manual', evidence, workloadIn: eni.VpcId };
}

/** An interface whose owner no longer exists. Anybody can write a description, so it must be AWS's own to be waited for. */
export function releasedInterface(eni: NetworkInterface, context: DiagnosisContext, owner: string): Finding {
  if (isDetached(eni) || !eni.RequesterManaged) return unownedInterface(eni, context);
  const evidence = [`Its ${owner} is gone, and AWS releases the interface within minutes.`];
  return { kind: UNOWNED_INTERFACE, ...aboutInterface(eni, context), tier: 'wait', evidence };
}
