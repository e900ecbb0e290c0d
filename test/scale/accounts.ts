// Accounts of a real size, for the tests and the benchmark. Each builder that fails a stack gives its blockers' ids.
import * as build from '../stand-in/index.ts';
import { RATES } from '../stand-in/rates.ts';

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** A resource that only CloudFormation's records show. */
const addPlain = (stack, logicalId, type, more = {}) =>
  stack.add({ logicalId, type, physicalId: `${stack.name}-${logicalId}`, ...more });

/** Each has an IAM policy and a DNS record, as most CDK stacks have one or the other. */
export const addNeighbours = (account, count) =>
  times(count, (index) => {
    const stack = build.addStack(account, `team-${index}`);
    const properties = { PolicyName: 'DefaultPolicy', Roles: [`team-${index}-Role`] };
    addPlain(stack, 'DefaultPolicy', 'AWS::IAM::Policy', { properties });
    addPlain(stack, 'Record', 'AWS::Route53::RecordSet', { physicalId: `team-${index}.example.org` });
    return stack;
  });

export function failWithLeaks(account, count) {
  const stack = build.addStack(account);
  const network = build.addNetwork(stack);
  const groups = [build.addGroup(network, { stack })];
  const ids = times(count, () => build.addLeakedLambdaInterface(network, { groups }));
  stack.deleteAndWait();
  return { stack, ids };
}

/** Somebody has put an inline policy on each role. */
export function failWithRoles(account, count, options = {}) {
  const stack = build.addStack(account, 'demo', options);
  const ids = times(count, (index) => {
    build.putInlinePolicy(account, build.addRole(account, { stack, name: `worker${index}` }), `debugging-${index}`);
    return `debugging-${index}`;
  });
  stack.deleteAndWait();
  return { stack, ids };
}

export function failWithNestedStacks(account, count) {
  const stack = build.addStack(account);
  const network = build.addNetwork(account);
  const ids = times(count, (index) => {
    const groups = [build.addGroup(network, { stack: stack.nest(`Child${index}`) })];
    return build.addLeakedLambdaInterface(network, { groups });
  });
  stack.deleteAndWait();
  return { stack, ids };
}

export function failWithRecords(account, options = {}) {
  const stack = build.addStack(account, 'demo', options);
  const zone = build.addHostedZone(account, {
    stack,
    records: times(20, (n) => build.dnsRecord(`app${n}.example.com.`)),
  });
  stack.deleteAndWait();
  return { stack, zone, ids: [`example.com (${zone.data.Id})`] };
}

/** A function as the CDK makes one behind an API: seven resources. */
function addRoute(stack, network, groups, index) {
  const { account } = stack;
  const name = `${stack.name}-route${index}`;
  const role = build.addRole(account, { stack, name, logicalId: `Role${index}` });
  const tie = build.putInlinePolicy(account, role, 'DefaultPolicy');
  addPlain(stack, `Policy${index}`, 'AWS::IAM::Policy', {
    thing: tie,
    properties: { PolicyName: 'DefaultPolicy', Roles: [{ Ref: `Role${index}` }] },
    delete: () => account.remove(tie),
  });
  build.addLogGroup(account, { stack, name: `/aws/lambda/${name}`, logicalId: `Logs${index}` });
  const dependsOn = [`Policy${index}`, `Logs${index}`];
  build.addFunction(network, { stack, name, groups, logicalId: `Function${index}`, dependsOn });
  addPlain(stack, `Permission${index}`, 'AWS::Lambda::Permission', { dependsOn: [`Function${index}`] });
  addPlain(stack, `Path${index}`, 'AWS::ApiGateway::Resource');
  addPlain(stack, `Method${index}`, 'AWS::ApiGateway::Method', { dependsOn: [`Path${index}`, `Function${index}`] });
}

/**
 * A VPC with a NAT gateway, functions in it behind an API, and tables, queues and a topic: `size` resources once the
 * caller has added one. `everything` is for that one to depend on, so that it is deleted first.
 */
export function addApp(account, name, size, { releaseAfter = 10 * build.MINUTE, ...options } = {}) {
  const stack = build.addStack(account, name, options);
  const network = build.addNetwork(stack);
  build.addNatGateway(network, { stack });
  const groups = [build.addGroup(network, { stack, name: 'Functions' })];
  times(Math.floor((size * 0.8) / 7), (index) => addRoute(stack, network, groups, index));
  for (const subnet of network.subnets) {
    const options = { name: `${name}-route0`, groups, subnet, releaseAfter };
    build.addLambdaInterface(network, options);
  }
  const others = [build.addAccountTable, build.NAMED_RESOURCES.queue, build.addAccountTable, build.addTopic];
  for (let index = 0; stack.resources.size < size - 1; index++) {
    const logicalId = `Other${index}`;
    if (index % 2) addPlain(stack, logicalId, 'AWS::CloudWatch::Alarm');
    else others[(index / 2) % others.length](account, { stack, name: `${name}-${index}`, logicalId });
  }
  return { stack, network, groups, everything: [...stack.resources.keys()] };
}

/** A resource of this type that takes so long to delete. */
export function addSlow(stack, type, duration, more = {}) {
  let isGone = false;
  const remove = () => stack.account.clock.after(duration, () => (isGone = true));
  addPlain(stack, 'Slow', type, { delete: remove, gone: () => isGone, ...more });
}

/**
 * Healthy deletes of 99 resources. In `slow`, a distribution goes first, so for six minutes all the rest is still there.
 * In `releasing`, the functions go at once, and EC2 refuses their group and subnets until Lambda has released them.
 */
export function addHealthyApp(account, name = 'demo', { shape = 'slow', ...options } = {}) {
  const app = addApp(account, name, 99, options);
  const dependsOn = app.everything.filter((id) => shape === 'slow' || id.startsWith('Other'));
  addSlow(app.stack, 'AWS::CloudFront::Distribution', 6 * build.MINUTE, { dependsOn });
  return app;
}

/** The costliest failure: a bucket that is not empty comes first, so every resource is left to check. */
export function failWithApp(account, size) {
  const { stack, everything } = addApp(account, 'demo', size);
  build.addBucket(account, { stack, items: build.objectVersions(3), dependsOn: everything });
  stack.deleteAndWait();
  return { stack, ids: ['demo-logs'] };
}

/** A failed stack whose security group Lambda releases after so long. */
export function failWithDrainingInterface(account, releaseAfter) {
  const { stack, network, everything } = addApp(account, 'demo', 99);
  const group = build.addGroup(network, { stack, name: 'Draining', dependsOn: everything });
  const id = build.addLambdaInterface(network, { groups: [group], releaseAfter: build.PATIENCE + releaseAfter });
  stack.deleteAndWait();
  return { stack, ids: [id] };
}

/** Lambda can only list all its functions and mappings, so these calls grow with the account. */
export const isLambdaListing = ({ action }) => /^lambda:List(Functions|EventSourceMappings)$/.test(action);

/**
 * Puts the account under request rates, with another caller that uses this share of each. It has just emptied the
 * buckets. Gives a function that ends that caller.
 */
export function useRates(aws, share) {
  const buckets = aws.limitRates();
  let isActive = true;
  for (const [service, [perSecond]] of Object.entries(RATES)) {
    while (buckets.take(service));
    const call = () => isActive && (buckets.take(service), aws.clock.after(build.SECOND / (perSecond * share), call));
    call();
  }
  return () => (isActive = false);
}
