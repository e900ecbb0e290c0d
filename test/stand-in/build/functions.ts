import { DAY, MINUTE } from '../clock.ts';
import { releaseIfUnused } from '../services/lambda.ts';
import { addInterface } from './interfaces.ts';
import type { Network } from './network.ts';
import { place } from './stacks.ts';

/** Without `groups`, the version is outside the VPC. */
function configuration({ account, vpc, subnets: all }: Network, name: string, { groups, subnets = all }) {
  const VpcConfig = groups && { VpcId: vpc, SubnetIds: [...subnets], SecurityGroupIds: groups };
  const data = {
    FunctionName: name,
    Runtime: 'nodejs24.x',
    State: 'Active',
    LastModified: account.clock.date(-7 * DAY).toISOString(),
    VpcConfig,
  };
  return { data, uses: groups ? [...subnets, ...groups] : [] };
}

/** A function's `$LATEST`, without interfaces: add those with `addLambdaInterface`. Returns its ARN. */
export function addFunction(network: Network, { name = 'handler', ...options } = {}) {
  const { account } = network;
  const arn = account.arn('lambda', `function:${name}`);
  const { data, uses } = configuration(network, name, options);
  account.add(
    'function',
    arn,
    { ...data, FunctionArn: arn, Version: '$LATEST', ...options.data },
    { tags: options.tags, uses },
  );
  place(options, {
    logicalId: name,
    type: 'AWS::Lambda::Function',
    physicalId: name,
    thing: arn,
    delete: (call) => call('lambda', 'DeleteFunction', { FunctionName: name }),
  });
  return arn;
}

/**
 * A published version. It is in use if given an `alias`, a `weightedAlias` (which sends it a share of the traffic),
 * a `mapping` or `provisioned` concurrency. Returns its qualified ARN.
 */
export function addVersion(
  network: Network,
  functionArn: string,
  { alias, weightedAlias, mapping, provisioned, ...options } = {},
) {
  const { account } = network;
  const Version = String(account.partsOf(functionArn, 'function-version').length + 1);
  const arn = `${functionArn}:${Version}`;
  const { data, uses } = configuration(network, account.find(functionArn).data.FunctionName, options);
  const addPart = (kind, id, data, uses = [arn]) => account.add(kind, id, data, { partOf: functionArn, uses });
  const addAlias = (Name, more) =>
    addPart('alias', `${functionArn}:${Name}`, { Name, AliasArn: `${functionArn}:${Name}`, ...more });

  addPart('function-version', arn, { ...data, FunctionArn: arn, Version }, uses);
  if (alias) addAlias(alias, { FunctionVersion: Version });
  if (weightedAlias)
    addAlias(weightedAlias, {
      FunctionVersion: '$LATEST',
      RoutingConfig: { AdditionalVersionWeights: { [Version]: 0.1 } },
    });
  if (provisioned) {
    addPart('provisioned-concurrency', `${arn}/concurrency`, {
      FunctionArn: arn,
      RequestedProvisionedConcurrentExecutions: 2,
      Status: 'READY',
    });
  }
  if (mapping) {
    const UUID = account.cloud.uuid();
    addPart('mapping', UUID, { UUID, FunctionArn: arn, EventSourceArn: account.arn('sqs', 'jobs'), State: 'Enabled' });
  }
  place(options, {
    logicalId: 'Version',
    type: 'AWS::Lambda::Version',
    physicalId: arn,
    dependsOn: [functionArn],
    delete: (call) => call('lambda', 'DeleteFunction', { FunctionName: arn }),
  });
  return arn;
}

/** An event source mapping for self-managed Kafka, without interfaces. Its function is outside the VPC. */
export function addKafkaMapping(network: Network, { groups, subnets = network.subnets, ...options }) {
  const { account } = network;
  const UUID = account.cloud.uuid();
  const FunctionArn = addFunction(network, { name: `consumer-${account.cloud.hex(4)}` });
  const SourceAccessConfigurations = [
    ...subnets.map((id) => ({ Type: 'VPC_SUBNET', URI: `subnet:${id}` })),
    ...groups.map((id) => ({ Type: 'VPC_SECURITY_GROUP', URI: `security_group:${id}` })),
  ];
  account.add(
    'mapping',
    UUID,
    { UUID, FunctionArn, State: 'Enabled', SourceAccessConfigurations },
    { uses: [...subnets, ...groups] },
  );
  const remove = () => account.remove(UUID);
  place(options, { logicalId: 'Mapping', type: 'AWS::Lambda::EventSourceMapping', physicalId: UUID, delete: remove });
  return UUID;
}

const description = ({ account }: Network, name = 'handler') => `AWS Lambda VPC ENI-${name}-${account.cloud.uuid()}`;

/**
 * An interface that Lambda holds until `releaseAfter` has passed with no version using it: so add functions first.
 * With `leaks`, Lambda then only detaches it.
 */
export function addLambdaInterface(
  network: Network,
  { name, releaseAfter = 40 * MINUTE, leaks = false, ...options } = {},
) {
  const { account } = network;
  const id = addInterface(network, {
    description: description(network, name),
    type: 'lambda',
    attachedTo: 'amazon-aws',
    ...options,
  });
  Object.assign(account.find(id).internal, { releaseAfter, leaks });
  releaseIfUnused(account, account.find(id));
  return id;
}

/** One that Lambda detached and never deleted. */
export const addLeakedLambdaInterface = (network: Network, { name, ...options } = {}) =>
  addInterface(network, { description: description(network, name), type: 'lambda', ...options });
