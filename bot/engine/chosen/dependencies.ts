// What shows that one chosen stack has to go before another.
import { CLUSTER_TYPES } from '../../aws/eks.ts';
import type { Place } from '../../aws/place.ts';
import type { Member, StackTree } from '../../aws/stack-tree.ts';
import type { AssemblyStack } from '../../core/choice.ts';
import type { Diagnosis } from '../../core/diagnosis.ts';
import type { Ref } from '../../core/facts.ts';
import type { Dependency } from '../../core/order.ts';
import { arnOf } from '../../resources/catalog.ts';
import { placeOfArn } from '../resolve.ts';

/** From the account: the first has something that holds the second, or imports from it. */
export const heldBy = ({ subject, blockers }: Diagnosis): Dependency[] =>
  blockers
    .toSorted((a, b) => Number(b.kind === 'export-in-use') - Number(a.kind === 'export-in-use'))
    .flatMap(({ afterStacks = [], givesWay, kind, label }) =>
      afterStacks.map((first) => ({
        first,
        then: subject.id,
        givesWay,
        why: kind === 'export-in-use' ? 'imports from it' : `has ${label}`,
      })),
    );

/** From the CDK app, also through stacks that are not deployed or not chosen. */
export function declaredIn(stacks: AssemblyStack[], trees: StackTree[], defaultRegion: string): Dependency[] {
  const ids = new Map(trees.map(({ root }) => [`${placeOfArn(root.StackId).region} ${root.StackName}`, root.StackId]));
  const idOf = ({ name, region = defaultRegion }: AssemblyStack): string | undefined => ids.get(`${region} ${name}`);
  return stacks.flatMap((stack) => {
    const needed = new Set(stack.dependsOn);
    for (const other of needed) if (!idOf(other)) other.dependsOn.forEach((next) => needed.add(next));
    const first = idOf(stack);
    const later = [...needed].flatMap((other) => idOf(other) ?? []);
    return first ? later.map((then) => ({ first, then, why: 'depends on it in the CDK app', givesWay: true })) : [];
  });
}

const EC2_ID = /^[a-z]+-[\da-f]{8,17}$/;

/** A role's ARN can have a path, which its physical id does not tell. */
const withoutPath = (text: string): string => text.replace(/^(arn:[^/]*:role\/).*\//, '$1');

/** A bare name could be anything's. */
function referenceTo(ref: Ref, place: Place): string | undefined {
  if (ref.type === 'AWS::IAM::Role') return `arn:${place.partition}:iam::${place.account}:role/${ref.id}`;
  if (CLUSTER_TYPES.includes(ref.type)) return place.clusterArn(ref.id);
  return EC2_ID.test(ref.id) ? ref.id : arnOf(ref, place);
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return value.split(',').map((part) => withoutPath(part.trim()));
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** From the stacks themselves: the first has an id or ARN of the second's as its service role, a parameter or a property. */
export function referencesAmong(trees: StackTree[]): Dependency[] {
  const pending = ({ members }: StackTree): Member[] => members.filter(({ disposition }) => disposition === 'pending');
  const owners = new Map<string | undefined, { then: string; why: string }>();
  for (const tree of trees) {
    const then = tree.root.StackId;
    for (const { physicalId: id, resource } of pending(tree)) {
      const name = referenceTo({ type: resource.type, id }, placeOfArn(then));
      if (name) owners.set(name, { then, why: `uses its ${resource.label}` });
    }
  }
  return trees.flatMap((tree) => {
    const first = tree.root.StackId;
    const usedIn = (value: unknown, givesWay: boolean): Dependency[] =>
      [...new Set(textsIn(value).flatMap((text) => owners.get(text) ?? []))]
        .filter(({ then }) => then !== first)
        .map((owner) => ({ first, ...owner, givesWay }));
    const clusters = pending(tree).flatMap(({ declared: { ClusterName } }) =>
      typeof ClusterName === 'string' ? placeOfArn(first).clusterArn(ClusterName) : [],
    );
    // Without its service role, CloudFormation cannot delete a stack at all.
    return [
      ...usedIn(
        tree.stacks.filter(({ StackStatus }) => StackStatus !== 'DELETE_COMPLETE').map(({ RoleARN }) => RoleARN),
        false,
      ),
      ...usedIn(
        [tree.stacks.map(({ Parameters }) => Parameters), pending(tree).map(({ declared }) => declared), clusters],
        true,
      ),
    ];
  });
}
