import { isDetached, type NetworkInterface } from '../../aws/network.ts';
import { listOf } from '../../core/words.ts';
import type { DiagnosisContext } from '../context.ts';
import { type Finding, type Kind, withoutStep } from '../kind.ts';
import { asUnowned, namedBy, OWNER_PREVENTION, unconfirmedOwner } from './interface-owner.ts';
import { ownCandidates, perhapsOwn } from './perhaps-own.ts';
import { type Signature, SIGNATURES } from './signatures.ts';

const NAME = 'service-interface';

const signatureOf = (eni: NetworkInterface): Signature | undefined => SIGNATURES.find(({ claims }) => claims(eni));

function identify(eni: NetworkInterface, context: DiagnosisContext): Finding[] {
  const signature = signatureOf(eni);
  if (!signature) return [];
  const { service, types, leaks } = signature;
  const id = namedBy(eni, signature);
  const { pending, deleted } = ownCandidates(context, types, id);

  if (isDetached(eni) && (leaks || !eni.RequesterManaged) && pending.length === 0) {
    const fact = leaks
      ? `${service} leaves such interfaces behind when its role is deleted first.`
      : `It looks like one of ${service}’s, which Unstuck did not ask.`;
    return asUnowned(eni, context, fact);
  }
  const finding = unconfirmedOwner(NAME, signature, eni, context);
  if (id === undefined) {
    const own = [...pending, ...deleted];
    return own.length > 0 ? perhapsOwn(finding, own, eni, context) : [finding];
  }
  if (pending.length > 0) return [];
  return deleted.length > 0
    ? [withoutStep(finding, 'wait', 'The stack has just deleted it, so the interface is being released.')]
    : [finding];
}

export const otherService: Kind = {
  name: NAME,
  summary: `An interface that bears the marks of ${listOf([...new Set(SIGNATURES.map(({ service }) => service))], Infinity)}`,
  tiers: ['wait', 'manual'],
  reads: [],
  prevention: OWNER_PREVENTION,
  interfaces: {
    claims: (eni) => signatureOf(eni) !== undefined,
    identify: (eni, context) => Promise.resolve(identify(eni, context)),
  },
};
