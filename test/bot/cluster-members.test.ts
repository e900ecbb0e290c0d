import { Aws } from '../../bot/aws/aws.ts';
import { fargateProfilesOf, nodegroupsOf } from '../../bot/aws/cluster-members.ts';
import { apis } from '../stand-in/apis.ts';
import { addCluster, addFargateProfile, addNetwork, addNodeGroup, DAY, startAws } from '../stand-in/index.ts';

let server;
beforeAll(async () => (server = await startAws()));
afterAll(() => server.close());

describe.each([
  ['DescribeNodegroup', nodegroupsOf, addNodeGroup],
  ['DescribeFargateProfile', fargateProfilesOf, addFargateProfile],
])('%s', (operation, membersOf, add) => {
  const { operations } = apis().get('eks');
  const original = operations[operation];
  let account, aws, cluster, arn;
  beforeEach(() => {
    account = server.freshAccount();
    aws = new Aws(account.clientConfig);
    cluster = addCluster(addNetwork(account));
    arn = add(cluster);
  });
  afterEach(() => {
    operations[operation] = original;
    aws.close();
  });

  test('tells when a member was made', async () => {
    const [member] = await membersOf(aws, cluster.name);
    expect(member).toMatchObject({ arn, deleting: false });
    expect(member.createdAt).toBeCloseTo(server.clock.now() - 2 * DAY, -4);
  });

  test('leaves out a member that has gone since the listing', async () => {
    server.before((call) => call.operation === operation && account.remove(arn));
    expect(await membersOf(aws, cluster.name)).toEqual([]);
  });

  test('fails on an answer that lacks the member', async () => {
    operations[operation] = () => ({});
    await expect(membersOf(aws, cluster.name)).rejects.toThrow(/incomplete/);
  });
});
