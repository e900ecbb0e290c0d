import { Aws } from '../../bot/aws/aws.ts';
import { failedAction, isDenied } from '../../bot/aws/errors.ts';
import { Place } from '../../bot/aws/place.ts';
import { isDataStore, protectionPropertyOf } from '../../bot/resources/catalog.ts';
import { DATA_STORE_ROWS } from '../../bot/resources/data-stores/index.ts';
import * as resources from '../../bot/resources/index.ts';
import { NAMED_ROWS } from '../../bot/resources/named/index.ts';
import { actionsWhere } from '../infra/iam-data.ts';
import * as build from '../stand-in/index.ts';

const { DATA_STORES, NAMED_RESOURCES, DAY } = build;
const ROWS = [...DATA_STORE_ROWS, ...NAMED_ROWS];
const KEEP = { 'unstuck:keep': '', team: 'data' };
const STACK_TAG = 'aws:cloudformation:stack-id';

const cloud = await build.startAws();
let account, stack, aws;
/** The command whose answer is emptied on its way back. */
let emptied;

class EmptyingAws extends Aws {
  #known = new WeakSet();

  client(Service) {
    const client = super.client(Service);
    const empty =
      (next, { commandName }) =>
      async (args) => {
        const result = await next(args);
        return commandName === `${emptied}Command` ? { ...result, output: { $metadata: {} } } : result;
      };
    if (!this.#known.has(client))
      client.middlewareStack.add(empty, { step: 'initialize', name: 'empty', override: true });
    this.#known.add(client);
    return client;
  }
}

const clients = new Map();
const newPass = () => (aws = new EmptyingAws({ ...account.clientConfig, maxAttempts: 1 }, undefined, clients));

beforeEach(() => {
  account = cloud.freshAccount();
  stack = build.addStack(account);
  emptied = undefined;
});
afterEach(() => aws?.close());
afterAll(() => cloud.close());

const rowFor = (type) => ROWS.find(({ types }) => types.includes(type));
const ask = (ref, pass = newPass()) => resources.inspect(pass, ref, new Place(account.id, account.region));
const refOf = (id) => ({ type: stack.resource(id).type, id: stack.resource(id).physicalId });
const inspect = (id) => ask(refOf(id));
const operationsCalled = () => [...new Set(cloud.calls.map(({ operation }) => operation))];

const GENERATED = [
  ...['dsqlCluster', 'elasticCluster', 'graph', 'influxDbInstance', 'influxDbCluster', 'collection', 's3Table'],
  ...['fileSystem', 'fsxFileSystem', 'fsxVolume', 'gitRepository', 'agentMemory', 'kafkaCluster', 'eventDataStore'],
  ...['prometheusWorkspace', 'userPool', 'directory', 'key', 'secret', 'hostedZone'],
  ...['autonomousDatabase', 'autonomousVmCluster', 'vmCluster', 'referenceStore', 'sequenceStore', 'fhirDatastore'],
  ...['imagingDatastore', 'fileCache', 'kendraIndex', 'qBusinessIndex', 's3FileSystem', 'gatewayVolume'],
  ...['emailArchive', 'certificateAuthority', 'hsmCluster', 'paymentKey', 'ebsSnapshot', 'elasticClusterSnapshot'],
  ...['graphSnapshot', 'influxDbBackup', 'fsxBackup', 'fsxSnapshot'],
];
const UNTOLD = ['globalCluster', 'multiRegionCluster', 'keyspace', 'topic', 'function'];
const CHANGED = [
  'bucket',
  'directoryBucket',
  'searchDomain',
  'memoryDbCluster',
  'memoryDbSnapshot',
  'daxCluster',
  'keyValueStore',
];

function expectedAge(name, at) {
  if (GENERATED.includes(name)) return 'generated-id';
  if (UNTOLD.includes(name)) return 'untold';
  return CHANGED.includes(name) ? { changedAt: at } : { createdAt: at };
}

/** What a row needs, and the deployed roles are not given. */
const WITHHELD = ['cassandra:Select', 'lightsail:GetRelationalDatabase'];

/** AWS's own answer to these is empty when there is nothing to tell. The SDK makes the last call for itself. */
const MAY_BE_EMPTY = ['ListQueueTags', 'GetBucketVersioning', 'CreateSession'];

describe.each(Object.entries({ ...DATA_STORES, ...NAMED_RESOURCES }))('%s', (name, add) => {
  test('tells its ARN, tags and age, however AWS pages them', async () => {
    add(account, { stack, name: 'neighbour', tags: { team: 'other' }, protected: add.canBeProtected });
    const id = add(account, { stack, tags: KEEP, age: 3 * DAY });
    Object.assign(cloud, { emptyPages: true, maxPageSize: 2 });
    const found = await inspect(id);
    expect(found).toMatchObject({ arn: account.find(id).arn, protection: null, dependents: [] });
    expect(found.tags).toEqual(name === 'archive' ? {} : { ...account.find(id).tags, ...KEEP, [STACK_TAG]: stack.id });
    expect(found.age).toEqual(expectedAge(name, account.clock.date(-3 * DAY)));
    expect(found.data !== null).toBe(name in DATA_STORES);
  });

  test('may have no tags', async () => {
    const id = add(account, { stack });
    account.find(id).tags = {};
    expect((await inspect(id)).tags).toEqual({});
  });

  if (add.canBeProtected) {
    test('tells its protection', async () => {
      expect((await inspect(add(account, { stack, protected: true }))).protection).toMatch(/^It has .+\.$/);
    });
  }

  test('is not found once it has gone', async () => {
    const id = add(account, { stack });
    account.remove(id);
    if (name === 'gitRepository') await expect(inspect(id)).rejects.toThrow('does not describe');
    else expect(await inspect(id)).toBe('not-found');
  });

  test('throws if any one call is denied or answered with nothing, and declares each call', async () => {
    const id = add(account, { stack, protected: add.canBeProtected });
    delete account.find(id).tags[STACK_TAG];
    await inspect(id);
    const { reads } = rowFor(refOf(id).type);
    for (const operation of operationsCalled()) {
      if (operation !== 'CreateSession') {
        const allow = cloud.deny(`*:${operation}`);
        const error = await inspect(id).catch((error) => error);
        expect([operation, isDenied(error), Boolean(failedAction(error))]).toEqual([operation, true, true]);
        allow();
      }
      if (MAY_BE_EMPTY.includes(operation)) continue;
      emptied = operation;
      await expect(inspect(id).then(() => operation)).rejects.toThrow(/AWS’s/);
      emptied = undefined;
    }

    aws.close();
    const Statement = [{ Effect: 'Allow', Action: reads.length ? reads : WITHHELD, Resource: '*' }];
    const caller = { ...cloud.identities.person(account.id), sessionPolicy: { Statement } };
    aws = new Aws({ ...account.clientConfig, credentials: cloud.identities.issue(caller) });
    expect(await ask(refOf(id), aws)).toHaveProperty('arn');
  });

  test('is read once in a pass, and goes with its stack', async () => {
    const id = add(account, { stack, empty: true });
    await inspect(id);
    const calls = cloud.calls.length;
    await ask(refOf(id), aws);
    expect(cloud.calls).toHaveLength(calls);
    expect([stack.deleteAndWait(), account.exists(id)]).toEqual(['DELETE_COMPLETE', false]);
  });
});

describe('the rows', () => {
  const types = ROWS.flatMap((row) => row.types);
  const reads = [...new Set(ROWS.flatMap((row) => row.reads))];

  test('give each type one row, on the side that the catalog puts it', () => {
    expect(types).toEqual([...new Set(types)]);
    expect(types.filter(isDataStore)).toEqual(DATA_STORE_ROWS.flatMap((row) => row.types));
  });

  test('each have a builder, or a test of their own', () => {
    const built = Object.values({ ...DATA_STORES, ...NAMED_RESOURCES }).map(
      (add, index) => refOf(add(account, { stack, name: `store${index}` })).type,
    );
    const others = ROWS.filter((row) => !row.types.some((type) => built.includes(type)));
    expect(others.flatMap((row) => row.types)).toEqual([
      'AWS::OpenSearchServerless::CollectionIndex',
      'AWS::OpenSearchServerless::Index',
      'AWS::MSK::Topic',
      'AWS::Lambda::Version',
      'AWS::S3Tables::Namespace',
      'AWS::ApiGateway::Stage',
      'AWS::ApiGatewayV2::Stage',
    ]);
  });

  test('say how to turn off every protection that a template can turn on', () => {
    expect(types.filter((type) => protectionPropertyOf(type) && !rowFor(type).unprotect)).toEqual([]);
  });

  test('need only actions that IAM knows as reads', async () => {
    // Listing a directory bucket has no permission but its session, which the roles hold to reading.
    expect(await actionsWhere(reads, (action) => !action?.onlyReads)).toEqual(['s3express:CreateSession']);
    expect(reads.filter((action) => [...WITHHELD, 'cloudhsm:DescribeClusters'].includes(action))).toEqual([]);
    expect(reads.filter((action) => /\*|:(Select|GetFunction|GetObject|GetSecretValue)$/.test(action))).toEqual([]);
  });
});

describe('containers', () => {
  const amounts = {
    bucket: '3 object versions',
    directoryBucket: '3 objects',
    tableBucket: '1 table',
    vectorBucket: '1 vector index',
    repository: '3 images',
    publicRepository: '3 images',
    backupVault: '2 recovery points',
    gitRepository: '1 branch',
    packageDomain: '2 repositories',
    packageRepository: '1 package',
  };

  test.each(Object.entries(amounts))('a %s holds %s, or is no data store and has no lock', async (name, amount) => {
    const add = DATA_STORES[name];
    expect((await inspect(add(account, { stack }))).data.amount).toBe(amount);
    const empty = add(account, { stack, name: 'empty', empty: true, protected: add.canBeProtected });
    expect(await inspect(empty)).toMatchObject({ data: null, protection: null });
  });

  test('a delete marker is content, and tells when the bucket was last written', async () => {
    const LastModified = account.clock.date(-DAY);
    const { id } = build.addBucket(account, { stack, items: build.objectVersions(1, { marker: true, LastModified }) });
    expect((await inspect(id)).data).toEqual({ amount: '1 object version', items: 1, lastUsedAt: LastModified });
  });

  test('a large bucket gets one small page, which cannot tell its last use', async () => {
    const items = build.objectVersions(5000, { LastModified: account.clock.date(-DAY) });
    const { data } = await inspect(build.addBucket(account, { stack, items }).id);
    expect(data).toEqual({ amount: 'at least 100 object versions', items: 101 });
    expect(cloud.calls.filter(({ operation }) => operation === 'ListObjectVersions')).toHaveLength(1);
  });

  test('an archived image is content', async () => {
    const { id } = build.addRepository(account, {
      stack,
      items: [{ imageDigest: 'sha256:0', imageStatus: 'ARCHIVED' }],
    });
    expect((await inspect(id)).data.amount).toBe('1 image');
  });

  test.each([
    ['bucket', { MFADelete: 'Enabled' }, /MFA delete/],
    ['backupVault', { legalHold: 'audit' }, /Legal hold audit covers/],
  ])('a %s with %j is protected', async (name, data, sentence) => {
    expect((await inspect(DATA_STORES[name](account, { stack, data }))).protection).toMatch(sentence);
  });

  test.each(['ListLegalHolds', 'ListRecoveryPointsByLegalHold'])(
    'an empty answer to %s lifts no hold',
    async (call) => {
      const id = DATA_STORES.backupVault(account, { stack, data: { legalHold: 'audit' } });
      emptied = call;
      await expect(inspect(id)).rejects.toThrow('does not give');
    },
  );

  test('a denied vault is not taken for gone on an empty answer to the listing', async () => {
    const id = DATA_STORES.backupVault(account, { stack });
    cloud.deny('backup:DescribeBackupVault');
    emptied = 'ListBackupVaults';
    await expect(inspect(id)).rejects.toThrow('does not give the vaults');
  });

  test.each(['bucket', 'directoryBucket'])('a %s whose name is now another account’s is not read', async (name) => {
    const id = DATA_STORES[name](account, { stack, data: { owner: '999988887777' } });
    expect(isDenied(await inspect(id).catch((error) => error))).toBe(true);
  });
});

describe('databases and caches', () => {
  test.each(['RDS', 'DocDB', 'Neptune'])('%s is asked in lower case', async (family) => {
    build.addDatabaseCluster(account, { protected: true });
    expect((await ask({ type: `AWS::${family}::DBCluster`, id: 'Orders' })).protection).toBeTruthy();
  });

  test('a cluster’s instance only echoes the cluster’s protection', async () => {
    const id = build.addDatabaseInstance(account, { stack, protected: true, data: { DBClusterIdentifier: 'shop' } });
    expect((await inspect(id)).protection).toBeNull();
  });

  test('a database that is still being restored has no age yet', async () => {
    const id = build.addDatabaseInstance(account, { stack, data: { InstanceCreateTime: undefined } });
    expect((await inspect(id)).age).toBe('untold');
  });

  test('those in a network are read too', async () => {
    const network = build.addNetwork(stack);
    const { arn } = build.addDatabase(network, { stack, protected: true });
    expect(await inspect(arn)).toMatchObject({ vpcId: network.vpc, protection: 'It has deletion protection.' });
    expect((await inspect(build.addCache(network, { stack }))).tags[STACK_TAG]).toBe(stack.id);
  });

  test('a busy cache, whose tags are "not found", has not gone', async () => {
    const id = DATA_STORES.cacheCluster(account, { stack });
    const error = () => new build.AwsError('CacheClusterNotFoundFault', 'It is either not present or not available.');
    cloud.fail('elasticache:ListTagsForResource', { error });
    await expect(inspect(id)).rejects.toThrow('not available');
  });

  test.each([
    [{ protected: true }, 'Its replica in us-east-1 has deletion protection.'],
    [{ tags: KEEP }, 'Its replica in us-east-1 is tagged unstuck:keep.'],
    [{}, null],
  ])('a global table answers for a replica with %j', async (options, protection) => {
    const Replicas = [{ RegionName: account.region }, { RegionName: 'us-east-1' }];
    build.addAccountTable(cloud.account({ region: 'us-east-1' }), options);
    const found = await inspect(DATA_STORES.globalTable(account, { stack, data: { Replicas } }));
    expect(found).toMatchObject({ protection, data: { amount: '4,000,000 items' } });
  });
});

test.each([
  ['key', { KeyState: 'PendingDeletion' }],
  ['eventDataStore', { Status: 'PENDING_DELETION' }],
  ['fileSystem', { LifeCycleState: 'deleted' }],
  ['cacheCluster', { CacheClusterStatus: 'deleted' }],
  ['directory', { Stage: 'Deleted' }],
  ['dsqlCluster', { status: 'DELETED' }],
  ['influxDbInstance', { status: 'DELETED' }],
  ['packageDomain', { status: 'Deleted' }],
  ['vmCluster', { status: 'TERMINATED' }],
  ['fhirDatastore', { DatastoreStatus: 'DELETED' }],
  ['imagingDatastore', { datastoreStatus: 'DELETED' }],
  ['s3FileSystem', { status: 'deleted' }],
  ['emailArchive', { ArchiveState: 'PENDING_DELETION' }],
  ['certificateAuthority', { Status: 'DELETED' }],
  ['paymentKey', { KeyState: 'DELETE_PENDING' }],
  ['fsxBackup', { Lifecycle: 'DELETED' }],
])('a %s with %j has gone', async (name, data) => {
  expect(await inspect(DATA_STORES[name](account, { stack, data }))).toBe('not-found');
});

test.each(['userPool', 'secret', 'graph', 's3Table', 'gitRepository'])(
  'a %s tells the name behind its id',
  async (name) => {
    expect((await inspect(DATA_STORES[name](account, { stack, name: 'shop' }))).name).toBe('shop');
  },
);

test('a secret that is scheduled for deletion can still be restored, so it has not gone', async () => {
  const id = DATA_STORES.secret(account, { stack, data: { DeletedDate: account.clock.date() } });
  expect((await inspect(id)).data).not.toBeNull();
});

test('a replica key’s id can be used again, so it has an age', async () => {
  const data = { MultiRegionConfiguration: { MultiRegionKeyType: 'REPLICA' } };
  const id = build.addKey(account, { stack, type: 'AWS::KMS::ReplicaKey', age: DAY, data });
  expect((await inspect(id)).age).toEqual({ createdAt: account.clock.date(-DAY) });
});

describe('functions', () => {
  test('one with a stack’s tag takes two calls, and one without tells when it last changed', async () => {
    const id = NAMED_RESOURCES.function(account, { stack, age: DAY });
    await inspect(id);
    expect(operationsCalled()).toEqual(['ListTags', 'ListAliases']);
    delete account.find(id).tags[STACK_TAG];
    expect((await inspect(id)).age).toEqual({ changedAt: account.clock.date(-DAY) });
  });

  test('a version has its function’s tags, and can go without it', async () => {
    const network = build.addNetwork(stack);
    const id = build.addVersion(network, build.addFunction(network, { tags: KEEP }), { stack });
    expect(await inspect(id)).toMatchObject({ arn: id, tags: KEEP, age: 'generated-id', data: null });
    for (emptied of operationsCalled()) await expect(inspect(id)).rejects.toThrow(/AWS’s/);
    account.remove(id);
    expect(await inspect(id)).toBe('not-found');
  });
});

test('a namespace takes its table bucket’s keep tag, and no other', async () => {
  const bucket = DATA_STORES.tableBucket(account, { stack, age: DAY });
  const namespace = (name) => ask({ type: 'AWS::S3Tables::Namespace', id: `${bucket}|${name}` });
  const age = { createdAt: account.clock.date(-DAY) };
  expect(await namespace('sales')).toEqual({
    arn: bucket,
    tags: {},
    protection: null,
    age,
    data: null,
    dependents: [],
  });
  account.tag(bucket, KEEP);
  expect((await namespace('sales')).protection).toBe('Its table bucket is tagged unstuck:keep.');
  expect(await namespace('other')).toBe('not-found');
  for (emptied of operationsCalled()) await expect(namespace('sales')).rejects.toThrow(/AWS’s/);
});

test.each([
  ['ebsSnapshot', { LockState: 'expired' }],
  ['fsxSnapshot', { OntapConfiguration: { ExpiryTime: new Date('2020-01-01') } }],
])('a %s with %j is no longer protected', async (name, data) => {
  expect((await inspect(DATA_STORES[name](account, { stack, data }))).protection).toBeNull();
});

test('a gateway that is not connected does not mean that its volume has gone', async () => {
  const id = DATA_STORES.gatewayVolume(account, { stack });
  const members = { error: { errorCode: 'GatewayNotConnected' } };
  const error = () =>
    Object.assign(new build.AwsError('InvalidGatewayRequestException', 'Not connected.'), { members });
  cloud.fail('storagegateway:DescribeCachediSCSIVolumes', { error });
  await expect(inspect(id)).rejects.toThrow('Not connected.');
});

test('a WorkSpaces volume is read as the EBS volume that it is', async () => {
  const id = build.addVolume(account, { tags: KEEP });
  expect(await ask({ type: 'AWS::WorkspacesInstances::Volume', id })).toMatchObject({
    tags: KEEP,
    data: { amount: '50 GiB' },
  });
});

test.each([
  ['MSK::Topic', 'kafkaCluster', (arn) => `${arn.replace(':cluster/', ':topic/')}/sales`],
  ['OpenSearchServerless::CollectionIndex', 'collection', (id) => `${id}|sales`],
  ['OpenSearchServerless::Index', 'collection', (id) => `sales|https://${id}.eu-west-1.aoss.amazonaws.com`],
])('an %s holds data, takes only the keep tag of its %s, and goes with that', async (type, name, idIn) => {
  const outer = DATA_STORES[name](account, { stack, tags: { team: 'data' } });
  const ref = { type: `AWS::${type}`, id: idIn(refOf(outer).id) };
  expect(await ask(ref)).toEqual({ arn: outer, tags: {}, protection: null, age: 'untold', data: {}, dependents: [] });
  account.tag(outer, KEEP);
  expect((await ask(ref)).protection).toMatch(/^Its (cluster|collection) is tagged unstuck:keep\.$/);
  account.remove(outer);
  expect(await ask(ref)).toBe('not-found');
});

test.each([
  ['MSK::Topic', 'sales'],
  ['OpenSearchServerless::Index', 'sales|https://111122223333.aoss.eu-west-1.on.aws'],
  ['OpenSearchServerless::CollectionIndex', 'sales'],
  ['QBusiness::Index', 'sales'],
  ['RDS::DBSnapshot', 'sales'],
])('an %s whose id has another form, %s, is not taken for gone', async (type, id) => {
  expect(await ask({ type: `AWS::${type}`, id })).toBe('no-row');
});

test('an index whose collection is in another region is not taken for gone', async () => {
  const id = `sales|https://${'a'.repeat(20)}.us-east-1.aoss.amazonaws.com`;
  await expect(ask({ type: 'AWS::OpenSearchServerless::Index', id })).rejects.toThrow('in another region');
});

test('Kinesis is asked over HTTP/1.1, like every other service', async () => {
  const server = await build.startAws({ overHttp: true });
  const there = server.account();
  build.addStream(there, { tags: KEEP });
  const found = await ask({ type: 'AWS::Kinesis::Stream', id: 'orders' }, (aws = new Aws(there.clientConfig)));
  await server.close();
  expect(found.tags).toEqual(KEEP);
});
