import { describe, expect, test } from '@jest/globals';
import { emptyMemory } from '../../bot/core/memory.ts';
import { planFor } from '../../bot/core/plan.ts';
import { approve, offerOf, offersIn } from '../../bot/core/rules/approval.ts';
import { KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { diagnoseAsBot } from './bot.ts';
import { failingStacks } from './failing-stacks.ts';

const cli = useCommandLine();
const { DAY, HOUR } = build;
const TAG_INDEX = 'tag:GetResources';

const { tiers, failed } = failingStacks(cli);

const table = (options) => (stack) => build.addAccountTable(cli.account, { stack, ...options });
const retryIn = ({ blockers }) => blockers.find(({ kind }) => kind === 'retry');

/** Even with every approval, only the leaked interface goes. */
async function expectHeld({ stack, leaked }) {
  expect((await cli.diagnose(stack)).retry).toBe('manual');
  expect(await cli.fix(stack, '--yes', '--destroy-data')).toMatchObject({ status: 1, removed: [leaked], changed: [] });
}

describe.each(Object.entries(build.DATA_STORES))('a stack’s %s', (_name, add) => {
  test('is deleted by a retry only with approval', async () => {
    const { stack, id } = failed((data) => add(cli.account, { stack: data }));

    const retry = retryIn(await cli.diagnose(stack));
    expect([retry.tier, retry.wouldDelete.some(({ dataStore }) => dataStore)]).toEqual(['approval', true]);
    await cli.fix(stack, '--auto');
    expect(cli.account.exists(id)).toBe(true);
  });

  test('holds the retry with the keep tag alone', async () => {
    const { stack, id } = failed((data) => add(cli.account, { stack: data }));
    (cli.account.find(id) ?? cli.account.home.find(id)).tags = { ...KEEP };

    expect((await cli.diagnose(stack)).retry).toBe('manual');
  });
});

describe('rule 12: the plan', () => {
  test('names each data store and cluster, counts the rest, and lists what is retained', async () => {
    const { stack, id } = failed((data, network) => {
      build.addCluster(network, { stack: data, name: 'shop-eks' });
      build.addBucket(cli.account, { stack: data, name: 'shop-audit', retain: true });
      build.addRole(cli.account, { stack: data });
      return table({ data: { ItemCount: 4_000_000 } })(data);
    });

    const { wouldDelete } = retryIn(await cli.diagnose(stack));
    expect(wouldDelete).toHaveLength(4);
    expect(wouldDelete).toContainEqual({
      type: 'AWS::DynamoDB::Table',
      id: 'orders',
      label: 'DynamoDB table orders',
      dataStore: { amount: '4,000,000 items' },
    });
    expect(wouldDelete).toContainEqual(expect.objectContaining({ id: 'shop-eks', cluster: true }));
    const { out, err } = await cli.run(['fix', 'shop', '--poll-interval', '300'], { answers: ['n'] });
    for (const shown of [out, err]) {
      expect(shown).toContain(
        'The retry deletes DynamoDB table orders (4,000,000 items), EKS cluster shop-eks and 2 other resources.',
      );
      expect(shown).toContain('Retained: bucket shop-audit.');
    }
    expect((await cli.fix(stack, '--yes')).status).toBe(0);
    expect([id, 'arn:aws:s3:::shop-audit'].map((one) => cli.account.all().some(({ arn }) => arn === one))).toEqual([
      false,
      true,
    ]);
  });

  test('needs nobody for an empty bucket, a log group, a queue or a type that Unstuck has no code for', async () => {
    const { stack } = failed((data) => {
      build.addBucket(cli.account, { stack: data });
      build.NAMED_RESOURCES.queue(cli.account, { stack: data });
      build.addLogGroup(cli.account, { stack: data });
      build.addThing(cli.account, 'gadget', 'gadget', { stack: data, type: 'AWS::Gadgets::Gadget' });
    });

    expect((await cli.fix(stack, '--auto')).status).toBe(0);
  });

  test('does not count a data store that has gone', async () => {
    const { stack, id } = failed(table());
    cli.account.remove(id);

    expect((await cli.fix(stack, '--auto')).status).toBe(0);
  });

  test('counts a data store whose deletion policy cannot be evaluated', async () => {
    const { stack, data, id } = failed(table());
    data.resource(id).policy = { Ref: 'Secret' };

    expect(retryIn(await cli.diagnose(stack))).toMatchObject({
      tier: 'approval',
      evidence: expect.arrayContaining([expect.stringContaining('Not checked: whether the stack retains')]),
    });
  });

  test('says that a name could not be checked where AWS gives no creation time', async () => {
    const { stack, id } = failed((data) => build.addTopic(cli.account, { stack: data }));
    cli.account.find(id).tags = {};

    expect((await cli.diagnose(stack)).out).toMatch(
      /Not checked: whether the name of SNS topic \w+ has been used again/,
    );
  });
});

describe('rule 12: without a recent request', () => {
  test('deleting a data store counts as destroying data', async () => {
    const { stack, id, leaked } = failed(table());
    cli.aws.clock.advance(80 * DAY);

    expect(await cli.fix(stack, '--yes')).toMatchObject({ status: 1, removed: [leaked] });
    expect((await cli.fix(stack, '--yes', '--destroy-data')).status).toBe(0);
    expect(cli.account.exists(id)).toBe(false);
  });

  test('it does not after a failed create', async () => {
    const { stack } = tiers(table());
    stack.rollBackAndWait();

    expect((await cli.fix(stack, '--yes')).status).toBe(0);
  });
});

describe('rule 12: an approval of a retry', () => {
  const readyWith = async (stack, steps) => {
    const now = cli.aws.clock.now();
    const { diagnosis } = await diagnoseAsBot(cli, stack.id, { mode: 'approve' });
    return planFor(diagnosis, [approve(steps, 'U1', now)], now).ready.map(({ kind }) => kind);
  };
  const offered = async (stack) => offerOf(offersIn((await diagnoseAsBot(cli, stack.id)).diagnosis.blockers).ordinary);

  test.each([
    ['no data store', undefined, ['retry']],
    ['a data store', table(), []],
  ])('that lists no risks, as format 1 did, and a retry that deletes %s', async (_name, addData, ready) => {
    const { stack, leaked } = failed(addData);
    cli.account.remove(leaked);

    expect(await readyWith(stack, { [`retry ${stack.id}`]: [] })).toEqual(ready);
  });

  test('lasts while a table grows, but not once a bucket has been written to or the request is a day old', async () => {
    const { stack, data, id, leaked } = tiers(table());
    const bucket = build.addBucket(cli.account, { stack: data });
    stack.deleteAndWait();
    cli.account.remove(leaked);
    const steps = await offered(stack);

    cli.account.find(id).data.ItemCount = 99;
    expect(await readyWith(stack, steps)).toEqual(['retry']);
    bucket.data.items = build.objectVersions(1);
    expect(await readyWith(stack, steps)).toEqual([]);
    bucket.data.items = [];
    cli.aws.clock.advance(DAY);
    expect(await readyWith(stack, steps)).toEqual([]);
  });
});

/** Each makes one of the stack's resources, and gives what then makes deleting it wrong. */
const HAZARDS = {
  'a restored table, even with a copy of the stack’s tags': (data) => {
    const id = table()(data);
    return () => {
      const { tags } = cli.account.find(id);
      cli.account.remove(id);
      build.addAccountTable(cli.account, { age: HOUR, tags });
    };
  },
  'a function whose name has passed to a live stack': (data, network) => {
    const id = build.addFunction(network, { stack: data });
    return () => {
      cli.account.remove(id);
      build.addFunction(network, { stack: build.addStack(cli.account, 'prod') });
    };
  },
  'a function that somebody has made again by hand': (data, network) => {
    const id = build.addFunction(network, { stack: data });
    return () => {
      cli.account.remove(id);
      build.addFunction(network, { data: { LastModified: cli.account.clock.date().toISOString() } });
    };
  },
  'an untagged topic that a newer stack has too': (data) => {
    const id = build.addTopic(cli.account, { stack: data });
    return () => {
      const own = cli.account.stackResources.get(id);
      cli.account.remove(id);
      build.addTopic(cli.account, { stack: build.addStack(cli.account, 'prod', { age: HOUR }) });
      cli.account.find(id).tags = {};
      // CloudFormation names one stack for a physical id.
      cli.account.stackResources.set(id, own);
    };
  },
  'the keep tag on a type with no code of its own': (data) => {
    const arn = cli.account.arn('states', 'stateMachine:checkout');
    build.addThing(cli.account, 'state-machine', arn, { stack: data, type: 'AWS::StepFunctions::StateMachine' });
    return () => (cli.account.find(arn).tags = { 'unstuck:KEEP': '' });
  },
  'the keep tag on a type whose ARN cannot be told': (data) => {
    build.addThing(cli.account, 'gadget', 'lantern', { stack: data, type: 'AWS::Gadgets::Gadget' });
    return () =>
      Object.assign(cli.account.find('lantern'), { arn: cli.account.arn('gadgets', 'gadget/lantern'), tags: KEEP });
  },
  'a type with no code of its own whose name has passed to a live stack': (data) => {
    const arn = cli.account.arn('states', 'stateMachine:checkout');
    const add = (stack) =>
      build.addThing(cli.account, 'state-machine', arn, { stack, type: 'AWS::StepFunctions::StateMachine' });
    add(data);
    return () => {
      cli.account.remove(arn);
      add(build.addStack(cli.account, 'prod'));
    };
  },
  'a live stack’s rule on the stack’s load balancer': (data, network) => {
    const { arn } = build.addBalancer(network, { stack: data, type: 'application' });
    return () => build.addListenerRule(network, arn, { stack: build.addStack(cli.account, 'reports') });
  },
  'a data store that Unstuck cannot check': (data) => {
    build.addThing(cli.account, 'simpledb-domain', 'users', { stack: data, type: 'AWS::SDB::Domain' });
    return () => undefined;
  },
  'a denied look-up': (data) => table()(data) && (() => cli.aws.deny('dynamodb:DescribeTable')),
  'a look-up that times out': (data) => table()(data) && (() => cli.aws.timeOut('dynamodb:ListTagsOfResource')),
  'a proxy’s page for an answer': (data) =>
    build.addDatabaseInstance(cli.account, { stack: data }) && (() => cli.aws.garble('rds:*')),
  'a denied tag index': () => () => cli.aws.deny(TAG_INDEX),
};

describe.each(Object.entries(HAZARDS))('rule 12: %s', (_name, add) => {
  test('holds the retry, but not the removal of a leaked interface', async () => {
    const site = failed(add);
    site.id();

    await expectHeld(site);
  });

  test('holds every step while the delete is running', async () => {
    const { stack, leaked, id: makeItWrong } = tiers(add);
    makeItWrong();
    stack.delete();
    cli.aws.clock.advance(build.MINUTE);

    expect((await cli.diagnose(stack)).tiers[leaked]).toBe('manual');
    // The interface goes only once the delete has failed, and CloudFormation never comes to Data.
    expect(await cli.fix(stack, '--yes', '--destroy-data')).toMatchObject({ status: 1, removed: [leaked] });
  });
});

describe('rule 12: other steps', () => {
  test('a data store holds none back while the requester’s delete is running', async () => {
    const { stack } = tiers(table());
    stack.delete();

    expect((await cli.fix(stack, '--auto')).status).toBe(0);
    expect(cli.aws.mutations.map(({ operation }) => operation)).toEqual(['DeleteNetworkInterface']);
  });

  test('no rule is revoked for a retry that is held', async () => {
    const site = tiers(table({ tags: KEEP }));
    build.addRule(site.network, build.addGroup(site.network), { from: site.group });
    site.stack.deleteAndWait();

    await expectHeld(site);
  });

  test('a missing permission is said once, first', async () => {
    const { stack } = failed();
    cli.aws.deny(TAG_INDEX);

    const { out } = await cli.run(['diagnose', stack.id]);
    expect(out.split('\n')[0]).toBe(`Not checked: the permission ${TAG_INDEX} is missing.`);
    expect(out.split(TAG_INDEX)).toHaveLength(2);
  });
});

describe('rule 12: a rescue', () => {
  test('the bot asks before retrying a stack that something alive has held', async () => {
    const { stack, network, group, leaked } = tiers();
    const instance = build.addInstance(network, { groups: [group] });
    stack.deleteAndWait();
    const { memory } = await diagnoseAsBot(cli, stack.id);
    [instance, leaked].forEach((id) => cli.account.remove(id));

    expect((await diagnoseAsBot(cli, stack.id, { memory })).tiers).toEqual({ [stack.id]: 'approval' });
  });

  test('a bucket that somebody chose to keep is not deleted once its owner has emptied it', async () => {
    const { stack } = failed((data) => build.addBucket(cli.account, { stack: data, name: 'uploads' }));
    const keeping = async (id) =>
      (await diagnoseAsBot(cli, stack.id, { memory: { ...emptyMemory(), kept: [id] } })).tiers[stack.id];

    expect([await keeping('uploads'), await keeping('eni-0123456789abcdef0')]).toEqual(['manual', 'approval']);
  });

  test('a workload counts although it could not be identified', async () => {
    const { stack, network, group, leaked } = failed();
    const instance = build.addInstance(network, { groups: [group] });
    const lift = cli.aws.deny('ec2:DescribeInstances');
    const { memory } = await diagnoseAsBot(cli, stack.id);
    lift();
    [instance, leaked].forEach((id) => cli.account.remove(id));

    expect((await diagnoseAsBot(cli, stack.id, { memory })).tiers[stack.id]).toBe('approval');
  });

  test('a look-up that failed once is no sign of one', async () => {
    const { stack } = failed();
    const lift = cli.aws.deny('lambda:ListFunctions');
    const { memory } = await diagnoseAsBot(cli, stack.id);
    lift();

    expect((await diagnoseAsBot(cli, stack.id, { memory })).tiers[stack.id]).toBe('auto');
  });
});
