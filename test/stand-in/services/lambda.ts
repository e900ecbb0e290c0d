import type { Account, Thing } from '../account.ts';
import { refuse, type Service } from '../service.ts';
import { detachInterface } from './ec2/interfaces.ts';

const PAGE = 50;
const LATEST = '$LATEST';

/** Takes a name or an ARN, with or without a qualifier. */
function parse(account: Account, { FunctionName, Qualifier }) {
  const [name, qualifier = Qualifier] = FunctionName.replace(/^.*function:/, '').split(':');
  return { arn: account.arn('lambda', `function:${name}`), qualifier };
}

const notFound = (arn: string) => refuse('ResourceNotFoundException', `Function not found: ${arn}`);

function getFunction(account: Account, input) {
  const { arn } = parse(account, input);
  return account.find(arn, 'function') ?? notFound(arn);
}

function getVersion(account: Account, input) {
  const { arn, qualifier = LATEST } = parse(account, input);
  const version = account.find(`${arn}:${qualifier}`, 'alias')?.data.FunctionVersion ?? qualifier;
  return account.find(version === LATEST ? arn : `${arn}:${version}`) ?? notFound(`${arn}:${qualifier}`);
}

const versionsOf = (account: Account, { id, data }: Thing) => [
  { ...data, FunctionArn: `${id}:${LATEST}` },
  ...account.partsOf(id, 'function-version').map((version) => version.data),
];

const partsOf = (account: Account, input, kind: string) =>
  account.partsOf(getFunction(account, input).id, kind).map(({ data }) => data);

function listing(key: string, rowsOf) {
  return (input, { account, page }) => {
    const [rows, NextMarker] = page(rowsOf(input, account), input.Marker, Math.min(input.MaxItems ?? PAGE, PAGE));
    return { [key]: rows, NextMarker };
  };
}

/** One interface serves every version with its subnet and exactly its groups, and goes some time after the last. */
export function releaseIfUnused(account: Account, eni: Thing) {
  const { SubnetId, Groups } = eni.data;
  const groups = Groups.map(({ GroupId }) => GroupId)
    .toSorted()
    .join();
  const isUsed = () =>
    account.usersOf(SubnetId).some(({ data }) => data.VpcConfig?.SecurityGroupIds.toSorted().join() === groups);
  if (eni.internal.releasing || isUsed()) return;
  eni.internal.releasing = true;
  account.clock.after(eni.internal.releaseAfter, () => {
    eni.internal.releasing = false;
    if (isUsed()) return;
    if (!eni.internal.leaks) return account.remove(eni.id);
    detachInterface(eni);
  });
}

function onFunction(input, { account }) {
  if (!input.FunctionName) return input.Resource ?? '*';
  const { arn, qualifier } = parse(account, input);
  return qualifier ? `${arn}:${qualifier}` : arn;
}

export const lambda: Service = {
  sdk: 'lambda',
  access: { '*': onFunction, ListEventSourceMappings: () => '*' },
  operations: {
    ListFunctions: listing('Functions', ({ FunctionVersion }, account) =>
      account.all('function').flatMap((thing) => (FunctionVersion === 'ALL' ? versionsOf(account, thing) : thing.data)),
    ),
    ListVersionsByFunction: listing('Versions', (input, account) => versionsOf(account, getFunction(account, input))),
    ListAliases: listing('Aliases', (input, account) =>
      partsOf(account, input, 'alias').filter(
        ({ FunctionVersion }) => FunctionVersion === (input.FunctionVersion ?? FunctionVersion),
      ),
    ),
    ListProvisionedConcurrencyConfigs: listing('ProvisionedConcurrencyConfigs', (input, account) =>
      partsOf(account, input, 'provisioned-concurrency'),
    ),
    // A name without a qualifier finds only the mappings that have none.
    ListEventSourceMappings: listing('EventSourceMappings', (input, account) => {
      const wanted = input.FunctionName && onFunction(input, { account });
      return account
        .all('mapping')
        .map(({ data }) => data)
        .filter(({ FunctionArn }) => !wanted || FunctionArn === wanted);
    }),
    GetProvisionedConcurrencyConfig: (input, { account }) =>
      account.find(`${onFunction(input, { account })}/concurrency`)?.data ??
      refuse(
        'ProvisionedConcurrencyConfigNotFoundException',
        'No Provisioned Concurrency Config found for this function',
      ),
    // No version has a resource policy.
    GetPolicy: () => refuse('ResourceNotFoundException', 'The resource you requested does not exist.'),
    GetFunction: (input, { account }) => ({
      Configuration: getVersion(account, input).data,
      Tags: getFunction(account, input).tags,
    }),
    GetFunctionConfiguration: (input, { account }) => getVersion(account, input).data,
    ListTags: ({ Resource }, { account }) => ({
      Tags: (account.find(Resource, 'function') ?? notFound(Resource)).tags,
    }),
    TagResource({ Resource, Tags }, { account }) {
      Object.assign((account.find(Resource, 'function') ?? notFound(Resource)).tags, Tags);
    },
    DeleteFunction(input, { account }) {
      const { arn, qualifier } = parse(account, input);
      if (qualifier === LATEST)
        refuse('InvalidParameterValueException', '$LATEST version cannot be deleted without deleting the function.');
      const version = getVersion(account, input);
      const aliases = qualifier ? account.usersOf(version.id, 'alias').map(({ data }) => data.Name) : [];
      if (aliases.length) {
        refuse(
          'ResourceConflictException',
          `Unable to delete version because the following aliases reference it: [${aliases.join(', ')}]`,
        );
      }
      const doomed = qualifier ? [version] : [version, ...account.partsOf(arn, 'function-version')];
      const subnets = new Set(doomed.flatMap(({ data }) => data.VpcConfig?.SubnetIds ?? []));
      account.remove(version.id);
      for (const eni of [...subnets].flatMap((subnet) => account.usersOf(subnet, 'network-interface'))) {
        if (eni.internal.releaseAfter !== undefined && eni.data.Attachment) releaseIfUnused(account, eni);
      }
    },
  },
};
