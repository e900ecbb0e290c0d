import { addGroup, addLeakedLambdaInterface, addNetwork, addStack, MINUTE } from '../stand-in/index.ts';

/** A resource that only takes time to delete. */
export function addSlowResource(stack, time = MINUTE, options = {}) {
  const { clock } = stack.account;
  let endsAt = Infinity;
  const logicalId = `Slow${stack.resources.size}`;
  return stack.add({
    logicalId,
    type: 'AWS::SSM::Parameter',
    physicalId: `/${stack.name}/${logicalId}`,
    delete: () => (endsAt = clock.elapsed + time),
    gone: () => clock.elapsed >= endsAt,
    ...options,
  });
}

/** An app on a data stack on a network. Lambda has leaked an interface into the app's group. */
export function addEnvironment(account, name = 'pr-1', { tags, hasExports = true } = {}) {
  const [base, data, app] = ['network', 'data', 'app'].map((part) => addStack(account, `${name}-${part}`, { tags }));
  const network = addNetwork(base);
  const dataGroup = addGroup(network, { stack: data, name: 'ClientGroup' });
  const appGroup = addGroup(network, { stack: app, name: 'HandlerGroup' });
  if (hasExports) {
    base.exports[`${name}-vpc`] = network.vpc;
    data.exports[`${name}-group`] = dataGroup;
    data.imports.push(`${name}-vpc`);
    app.imports.push(`${name}-vpc`, `${name}-group`);
  }
  const leak = addLeakedLambdaInterface(network, { groups: [appGroup] });
  return { stacks: [app, data, base], base, data, app, network, dataGroup, appGroup, leak };
}

const eventsAbout = (stack) => stack.events.filter(({ PhysicalResourceId }) => PhysicalResourceId === stack.id);

/** How often a delete of these stacks failed or was cancelled. */
export const setbacksOf = (stacks) =>
  stacks
    .flatMap(eventsAbout)
    .filter((event) => event.ResourceStatus === 'DELETE_FAILED' || event.ResourceStatusReason?.includes('canceled'))
    .length;

export const timeOf = (stack, status) =>
  Number(eventsAbout(stack).find(({ ResourceStatus }) => ResourceStatus === status)?.Timestamp);

export const statusesOf = (stacks) => stacks.map(({ status }) => status);

export const areDeleted = (stacks) => stacks.every(({ status }) => status === 'DELETE_COMPLETE');

/** The names of the stacks that DeleteStack was called for, in that order. */
export const deletesIn = (aws) =>
  aws.mutations
    .filter(({ operation }) => operation === 'DeleteStack')
    .map(({ input }) => input.StackName.split('/')[1]);

/** Runs `change` once, just before the first call that `isMoment` accepts. */
export function onceBefore(aws, isMoment, change) {
  const lift = aws.before((call) => {
    if (!isMoment(call)) return;
    lift();
    change();
  });
}

export const isDeleteOf = (stack) => (call) => call.operation === 'DeleteStack' && call.input.StackName === stack.id;
