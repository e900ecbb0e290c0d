// Fits a retry's permissions into one session policy, widening them only as far as that takes.
import type { Place } from '../../aws/place.ts';
import { fitsSessionPolicy } from '../../aws/session-policy.ts';
import type { KnownStack } from '../../aws/stacks.ts';
import type { Permission } from '../../core/blocker.ts';
import { VIA_CLOUDFORMATION } from './delete-handlers.ts';
import type { Grant } from './handler-grants.ts';

export const DELETE_STACK = 'cloudformation:DeleteStack';
const DISASSOCIATE_ADDRESS = 'ec2:DisassociateAddress';

export interface RetryNeeds {
  place: Place;
  root: KnownStack;
  /** The stacks on which the step itself may call DeleteStack. */
  stacks: KnownStack[];
  roleArn?: string;
  /** What CloudFormation calls, if it deletes with the step's session. */
  grants: Grant[];
  reads: string[];
}

const unique = (items: string[]): string[] => [...new Set(items)];
const actionsOf = (grants: Grant[]): string[] => unique(grants.flatMap(({ actions }) => actions));
const arnsOf = (grants: Grant[]): string[] => unique(grants.flatMap(({ arns = [] }) => arns));
const together = (grants: Grant[]): Permission => ({ actions: actionsOf(grants), resources: arnsOf(grants) });

/** Grants with the same actions, those with the most ARNs first. */
function grouped(grants: Grant[]): Grant[][] {
  const keyOf = ({ actions }: Grant): string => actions.join();
  return unique(grants.map(keyOf))
    .map((key) => grants.filter((grant) => keyOf(grant) === key))
    .sort((a, b) => arnsOf(b).length - arnsOf(a).length);
}

/** A statement allows each of its actions on each of its ARNs, so only what the stack deletes anyway can share one. */
const onArns = (grants: Grant[]): Permission[] => [
  together(grants.filter(({ own }) => own)),
  ...grouped(grants.filter(({ own }) => !own)).map(together),
];

/** The session cannot use these itself, and CloudFormation uses them only for the stacks that the session may delete. */
function viaCloudFormation(grants: Grant[], place: Place): Permission[] {
  const actions = actionsOf(grants);
  const condition = VIA_CLOUDFORMATION;
  return [
    { actions: actions.filter((action) => action !== DISASSOCIATE_ADDRESS), resources: ['*'], condition },
    // With no right on the network interface, CloudFormation cannot take an address from whatever uses it now.
    {
      actions: actions.filter((action) => action === DISASSOCIATE_ADDRESS),
      resources: [place.arn('ec2', 'elastic-ip/*')],
      condition,
    },
  ];
}

/** The last part of a stack's ARN is a UUID, so this still names one stack. */
const byUuid = ({ StackId }: KnownStack): string =>
  StackId.replace(/:cloudformation:.*\//, ':cloudformation:*:*:stack/*/');

/** CloudFormation names a nested stack after its parent, cut short if need be, and adds 12 or more random characters. */
function byGeneratedName({ stacks, root, place }: RetryNeeds): string[] {
  const stem = `${root.StackName}-`.slice(0, 40);
  const isGenerated = ({ StackName }: KnownStack): boolean =>
    StackName.startsWith(stem) && /-[A-Z0-9]{12,}$/.test(StackName);
  const pattern = place.arn('cloudformation', `stack/${stem}*-${'?'.repeat(12)}*/*`);
  return unique(stacks.map((stack) => (isGenerated(stack) ? pattern : byUuid(stack))));
}

/** From the narrowest to the widest. */
function* candidates(needs: RetryNeeds): Generator<Permission[]> {
  const { place, stacks, roleArn, grants } = needs;
  const untold = grants.filter(({ arns }) => !arns);
  const groups = grouped(grants.filter(({ arns }) => arns));
  const policy = (stackArns: string[], reads: string[], widened: number): Permission[] =>
    [
      { actions: [DELETE_STACK], resources: stackArns },
      { actions: ['iam:PassRole'], resources: roleArn ? [roleArn] : [] },
      { actions: unique(reads), resources: ['*'] },
      ...onArns(groups.slice(widened).flat()),
      ...viaCloudFormation([...untold, ...groups.slice(0, widened).flat()], place),
    ].filter(({ actions, resources }) => actions.length > 0 && resources.length > 0);

  yield policy(
    stacks.map(({ StackId }) => StackId),
    needs.reads,
    0,
  );
  // The fixer role still limits these to the look-ups that it has.
  const reads = needs.reads.map((action) => action.replace(/^ec2:Describe.*/, 'ec2:Describe*'));
  for (let widened = 0; widened <= groups.length; widened++) yield policy(stacks.map(byUuid), reads, widened);
  yield policy(byGeneratedName(needs), reads, groups.length);
}

/** Nothing means that even the widest policy is too long. */
export function retryPermissions(needs: RetryNeeds): Permission[] | undefined {
  for (const permissions of candidates(needs)) if (fitsSessionPolicy(permissions)) return permissions;
  return undefined;
}
