// Rules 4, 5 and 12 for what is deleted, emptied or cut off together with a resource.
import { describe, expect, test } from '@jest/globals';
import { emptyMemory } from '../../bot/core/memory.ts';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { diagnoseAsBot } from './bot.ts';
import { failingStacks } from './failing-stacks.ts';

const cli = useCommandLine();
const { failed } = failingStacks(cli);
const exists = (id) => cli.account.exists(id);
const prod = () => build.addStack(cli.account, 'prod');

describe('a bucket that the CDK empties', () => {
  const autoDeleting = (stack, options) => {
    const bucket = build.addBucket(cli.account, {
      stack,
      name: 'uploads',
      items: build.objectVersions(50),
      ...options,
    });
    build.addCustomResource(stack, 'AutoDelete', {
      type: 'Custom::S3AutoDeleteObjects',
      properties: { BucketName: 'uploads' },
      dependsOn: ['uploads'],
      answers: () => true,
      delete: () => (bucket.data.items = []),
    });
    return bucket;
  };

  test('is not emptied by --auto when it is retained and has the keep tag', async () => {
    const { stack, id: bucket } = failed((data) => autoDeleting(data, { retain: true, tags: { ...KEEP } }));
    await cli.fix(stack, '--auto');
    expect(bucket.data.items.length).toBe(50);
  });

  test('is not emptied by the command that is suggested for keeping it', async () => {
    const stack = build.addStack(cli.account, 'shop');
    const network = build.addNetwork(cli.account);
    const bucket = autoDeleting(stack, { tags: { ...KEEP } });
    const group = build.addGroup(network, { stack, dependsOn: [...stack.resources.keys()] });
    const leaked = build.addLeakedLambdaInterface(network, { groups: [group] });
    stack.deleteAndWait();
    cli.account.remove(leaked);
    const { command } = (await cli.diagnose(stack)).blockers.find(({ kind }) => kind === 'kept-resource');
    stack.deleteAndWait({ retain: /--retain-resources (.*) --region/.exec(command)[1].split(' ') });
    expect([stack.status, bucket.data.items.length]).toEqual(['DELETE_COMPLETE', 50]);
  });

  test.each([
    ['deleted', 'approval', {}],
    ['retained', 'manual', { retain: true }],
    ['retained but empty', 'auto', { retain: true, items: [] }],
  ])('and that is %s makes the retry %s', async (_, tier, options) => {
    const { stack } = failed((data) => autoDeleting(data, options));
    expect((await cli.diagnose(stack)).retry).toBe(tier);
  });

  test.each([
    ['failed', 'refuses'],
    ['silent', ''],
  ])('and retained is saved by skipping a %s provider', async (_, refuses) => {
    const stack = build.addStack(cli.account, 'shop');
    const bucket = build.addBucket(cli.account, {
      stack,
      name: 'uploads',
      items: build.objectVersions(5),
      retain: true,
    });
    build.addCustomResource(stack, 'AutoDelete', {
      type: 'Custom::S3AutoDeleteObjects',
      properties: { BucketName: 'uploads' },
      refuses,
    });
    expect(stack.deleteAndWait()).toBe('DELETE_FAILED');
    await cli.fix(stack, '--yes');
    expect([stack.status, bucket.data.items.length]).toEqual(['DELETE_COMPLETE', 5]);
  });

  test('is like a repository, which stays if it is retained', async () => {
    const { stack } = failed((data) => {
      build.addRepository(cli.account, { stack: data, name: 'app', items: build.images(3), retain: true });
      const properties = { RepositoryName: 'app' };
      build.addCustomResource(data, 'AutoDelete', {
        type: 'Custom::ECRAutoDeleteImages',
        properties,
        answers: () => true,
      });
    });
    const { retry, evidence } = await cli.diagnose(stack);
    expect([retry, evidence('app')]).toEqual([
      'manual',
      expect.stringContaining('Deleting custom resource AutoDelete empties it.'),
    ]);
  });
});

describe('what goes with one of the stack’s resources', () => {
  test('a live stack’s version of the stack’s function stays', async () => {
    const { stack, id } = failed((data, network) =>
      build.addVersion(network, build.addFunction(network, { stack: data }), { stack: prod(), alias: 'live' }),
    );
    await cli.fix(stack, '--auto');
    expect(exists(id)).toBe(true);
  });

  test('a live stack’s route in the stack’s route table stays', async () => {
    const { stack, id } = failed((data, network) => {
      const table = build.addRouteTable(network, { stack: data });
      const route = { DestinationCidrBlock: '10.9.0.0/16', TransitGatewayId: 'tgw-0123456789abcdef0' };
      build.addRoute(network, table, { stack: prod(), route });
      return table;
    });
    await cli.fix(stack, '--auto');
    expect(exists(id)).toBe(true);
  });

  test('the versions that a stack’s updates have retained hold nothing', async () => {
    const { stack } = failed((data, network) =>
      build.addVersion(network, build.addFunction(network, { stack: data }), { alias: 'live' }),
    );
    expect((await cli.fix(stack, '--auto')).status).toBe(0);
  });

  test.each([
    ['a live stack’s', 'manual', () => ({ stack: prod() })],
    ['a hand-made', 'approval', () => ({})],
  ])('%s app client of the stack’s user pool makes the retry %s', async (_, tier, options) => {
    const { stack, id: pool } = failed((data) => build.addUserPool(cli.account, { stack: data }));
    build.addAppClient(cli.account, pool, options());
    expect((await cli.diagnose(stack)).retry).toBe(tier);
  });

  describe('a security group with one rule in its template', () => {
    const withInlineRule = () =>
      failed((data, network) => {
        const properties = {
          SecurityGroupIngress: [{ IpProtocol: 'tcp', FromPort: 443, ToPort: 443, CidrIp: '10.1.0.0/16' }],
        };
        const group = build.addGroup(network, { stack: data, properties });
        return { group, inline: build.addRule(network, group, { from: '10.1.0.0/16' }) };
      });

    test('goes without a look-up of that rule', async () => {
      const { stack, id } = withInlineRule();
      expect((await cli.fix(stack, '--auto')).status).toBe(0);
      expect(cli.aws.calls.filter(({ input }) => input.PhysicalResourceId === id.inline)).toEqual([]);
    });

    test('stays while a live stack has another rule in it', async () => {
      const { stack, network, id } = withInlineRule();
      const rule = build.addRule(network, id.group, { from: '10.2.0.0/16', stack: prod() });
      await cli.fix(stack, '--yes');
      expect(exists(rule)).toBe(true);
    });
  });

  test('a live stack’s egress rule in a CDK group that allows all outbound stays', async () => {
    const { stack, id } = failed((data, network) => {
      const properties = { SecurityGroupEgress: [{ IpProtocol: '-1', CidrIp: '0.0.0.0/0' }] };
      const group = build.addGroup(network, { stack: data, properties });
      return build.addRule(network, group, { to: '10.2.0.0/16', stack: prod() });
    });
    await cli.fix(stack, '--auto');
    expect(exists(id)).toBe(true);
  });

  test('a live stack’s rule stays when the template’s own SSH rule was revoked by hand', async () => {
    const { stack, id } = failed((data, network) => {
      const properties = {
        SecurityGroupIngress: [{ IpProtocol: 'tcp', FromPort: 22, ToPort: 22, CidrIp: '0.0.0.0/0' }],
      };
      const group = build.addGroup(network, { stack: data, properties });
      return build.addRule(network, group, { from: '10.2.0.0/16', port: 5432, stack: prod() });
    });
    await cli.fix(stack, '--auto');
    expect(exists(id)).toBe(true);
  });

  test('a live stack’s version that takes a share of an alias’s traffic stays', async () => {
    const { stack, id } = failed((data, network) =>
      build.addVersion(network, build.addFunction(network, { stack: data }), { stack: prod(), weightedAlias: 'live' }),
    );
    await cli.fix(stack, '--auto');
    expect(exists(id)).toBe(true);
  });

  test('a rule with the keep tag in the stack’s security group stays', async () => {
    const { stack, id } = failed((data, network) =>
      build.addRule(network, build.addGroup(network, { stack: data }), { from: '10.1.0.0/16', tags: { ...KEEP } }),
    );
    await cli.fix(stack, '--auto');
    expect(exists(id)).toBe(true);
  });

  const withNode = () => {
    const site = failed((data, network) =>
      build.addNodeGroup(build.addCluster(network, { stack: data }), { stack: data, nodes: 1 }),
    );
    return { ...site, node: cli.account.all('instance')[0] };
  };

  test('an instance with termination protection in the stack’s node group stays', async () => {
    const { stack, node } = withNode();
    node.data.DisableApiTermination = true;
    expect((await cli.diagnose(stack)).retry).toBe('manual');
  });

  test('a kept volume that is deleted with an instance of the stack’s node group stays', async () => {
    const { stack, node } = withNode();
    build.addInstanceVolume(cli.account, node.id, { tags: { ...KEEP } });
    expect((await cli.diagnose(stack)).retry).toBe('manual');
  });

  test('a live stack’s volume that goes with a node of the stack’s node group makes the retry manual', async () => {
    const { stack, node } = withNode();
    build.addInstanceVolume(cli.account, node.id, { stack: prod(), size: 2000 });
    expect((await cli.diagnose(stack)).retry).toBe('manual');
  });

  test('a data volume that was attached later to a node of the stack’s node group needs approval', async () => {
    const { stack, node } = withNode();
    build.addInstanceVolume(cli.account, node.id, { size: 2000 });
    expect((await cli.diagnose(stack)).retry).toBe('approval');
  });

  test('an instance of the stack’s node group with the tag Unstuck:Keep stays', async () => {
    const { stack, node } = withNode();
    node.tags['Unstuck:Keep'] = 'true';
    expect((await cli.diagnose(stack)).retry).toBe('manual');
  });
});

function deadCluster(add) {
  const stack = build.addStack(cli.account, 'shop');
  const network = build.addNetwork(stack);
  const cluster = build.addCluster(network, { stack, name: 'shop-eks' });
  const made = add(network, cluster, stack);
  expect(stack.deleteAndWait()).toBe('DELETE_FAILED');
  return { stack, network, ...made };
}

describe('a dead cluster’s security group', () => {
  test.each([
    ['a live stack’s rule', () => ({ stack: prod() })],
    ['a rule with the keep tag', () => ({ tags: { ...KEEP } })],
  ])('stays while it has %s', async (_, options) => {
    const { stack, rule } = deadCluster((network, cluster) => ({
      rule: build.addRule(network, build.addTrafficGroup(network, { cluster }), { from: '10.1.0.0/16', ...options() }),
    }));
    await cli.fix(stack, '--auto');
    expect(exists(rule)).toBe(true);
  });

  test('stays while it has a rule that somebody chose to keep', async () => {
    const { stack, rule, traffic } = deadCluster((network, cluster, stack) => {
      const traffic = build.addTrafficGroup(network, { cluster });
      return { traffic, rule: build.addRule(network, traffic, { from: build.addGroup(network, { stack }) }) };
    });
    const { tiers } = await diagnoseAsBot(cli, stack.id, { memory: { ...emptyMemory(), kept: [rule] } });
    expect([tiers[rule], tiers[traffic]]).toEqual(['manual', 'manual']);
  });
});

test('an outside route table with a live stack’s route is manual', async () => {
  const { stack, table } = deadCluster((network) => {
    const table = build.addRouteTable(network);
    const route = { DestinationCidrBlock: '10.9.0.0/16', TransitGatewayId: 'tgw-0123456789abcdef0' };
    build.addRoute(network, table, { stack: prod(), route });
    return { table };
  });
  expect((await cli.diagnose(stack)).tiers[table]).toBe('manual');
});

describe('a dead cluster’s node', () => {
  const site = () => deadCluster((network, cluster) => ({ node: build.addKarpenterNode(network, { cluster }) }));

  test('with a volume that was attached later is terminated only with --destroy-data', async () => {
    const { stack, node } = site();
    const volume = build.addInstanceVolume(cli.account, node);
    await cli.fix(stack, '--yes');
    expect([node, volume].map(exists)).toEqual([true, true]);
    expect((await cli.fix(stack, '--yes', '--destroy-data')).status).toBe(0);
  });

  test('with a second disk that it was launched with needs only --yes', async () => {
    const { stack, node } = site();
    const { data } = cli.account.find(node);
    data.RootDeviceName = '/dev/xvda';
    for (const DeviceName of ['/dev/xvda', '/dev/xvdb']) {
      build.addInstanceVolume(cli.account, node);
      const mapping = data.BlockDeviceMappings.at(-1);
      Object.assign(mapping, { DeviceName }).Ebs.AttachTime = data.LaunchTime;
    }
    expect((await cli.fix(stack, '--yes')).status).toBe(0);
  });

  test('needs a new approval once a volume that was not shown would go with it', async () => {
    const { stack, node } = site();
    const yes = () => (build.addInstanceVolume(cli.account, node, { size: 2000 }), 'y');
    await cli.run(['fix', stack.id, '--poll-interval', '300'], { answers: [yes, 'n', 'n'] });
    expect(cli.aws.mutations.map(({ operation }) => operation)).not.toContain('TerminateInstances');
  });
});

test.each([
  ['databaseSnapshot', 'awsbackup:job-1234'],
  ['clusterSnapshot', 'awsbackup:job-1234'],
  ['redshiftSnapshot', 'rs:warehouse-2026-01-01'],
])('a kept %s named %s is not taken for gone', async (builder, name) => {
  const { stack, id } = failed((data) =>
    build.DATA_STORES[builder](cli.account, { stack: data, name, tags: { ...KEEP } }),
  );
  await cli.fix(stack, '--auto');
  expect(exists(id)).toBe(true);
});
