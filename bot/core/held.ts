// Names what a blocker holds.
import type { Blocker } from './blocker.ts';
import type { Diagnosis, Resource } from './diagnosis.ts';
import { count, listOf, nounFor } from './words.ts';

type Thing = Pick<Resource, 'label' | 'stack'> & { type?: string };

const VPC = 'AWS::EC2::VPC';
/** Where a stack has one of these, its name adds nothing. */
const SINGULAR = [VPC, 'AWS::EC2::InternetGateway', 'AWS::EC2::VPCGatewayAttachment'];

const plural = (noun: string): string => noun.replace(/([^aeiou])y$/, '$1ie').replace(/s$/, 'se') + 's';

/** Whatever holds a subnet holds its VPC too. People know the things that CloudFormation complained of. */
function worthNaming(held: Thing[]): Thing[] {
  const failed = held.filter(({ stack }) => stack?.status === 'DELETE_FAILED');
  const specific = held.filter(({ type }) => type !== VPC);
  return [failed, specific].find((some) => some.length > 0) ?? held;
}

export interface Held {
  /** "2 subnets", "the internet gateway". None if it holds nothing but itself. */
  names: string[];
  /** "is held by". */
  predicate: string;
}

/** Up to `mostNamed` things of one type are named. More are counted. */
export function heldIn({ subject, resources, blockers }: Diagnosis, mostNamed: number): (blocker: Blocker) => Held {
  const isEc2 = subject.type !== 'stack' && subject.type !== 'cluster';
  const things = new Map<string, Thing>([
    [subject.id, { label: isEc2 ? subject.name : `the ${subject.type}` }],
    ...[...blockers, ...resources]
      .filter(({ id }) => id !== subject.id || isEc2)
      .map((thing) => [thing.id, thing] as const),
  ]);
  const sole = SINGULAR.filter((type) => [...things.values()].filter((thing) => thing.type === type).length === 1);

  function namesOf(alike: Thing[], type?: string): string[] {
    if (!type) return alike.map(({ label }) => label);
    const noun = nounFor(type);
    if (alike.length === 1) return sole.includes(type) ? [`the ${noun}`] : alike.map(({ label }) => label);
    if (alike.length > mostNamed) return [count(alike.length, noun, plural(noun))];
    return [`${plural(noun)} ${listOf(alike.map(({ label }) => label.replace(`${noun} `, '')).sort(), mostNamed)}`];
  }

  return ({ id, blocks, hypothetical }) => {
    const held = worthNaming(
      blocks.filter((other) => other !== id).map((other) => things.get(other) ?? { label: other }),
    );
    const names = [...new Set(held.map(({ type }) => type))].flatMap((type) =>
      namesOf(
        held.filter((thing) => thing.type === type),
        type,
      ),
    );
    const verb = hypothetical ? 'would be' : held.length > 1 ? 'are' : 'is';
    return { names: names.sort(), predicate: `${verb} held by` };
  };
}
