import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Aws } from '../../bot/aws/aws.ts';
import { emptyMemory } from '../../bot/core/memory.ts';
import { approve, offerOf, offersIn } from '../../bot/core/rules/approval.ts';
import { diagnose } from '../../bot/engine/diagnose.ts';
import { act } from '../../bot/engine/pass.ts';
import * as build from '../stand-in/index.ts';
import { ABANDONED, addDecoys, ALIVE } from './pieces.ts';

const BOT = { type: 'bot', mode: 'auto', optIns: [], ownStackIds: [] };
const MAX_PASSES = 40;

const blueprints = fc.record({
  ownsVpc: fc.boolean(),
  nested: fc.boolean(),
  clusterType: fc.constantFrom('AWS::EKS::Cluster', build.CDK_CLUSTER, undefined),
  startsEarly: fc.boolean(),
  subnet: fc.constantFrom(0, 1),
  abandoned: fc.shuffledSubarray(Object.keys(ABANDONED), { minLength: 1, maxLength: 6 }),
  alive: fc.array(
    fc.record({
      piece: fc.constantFrom(...Object.keys(ALIVE)),
      where: fc.constantFrom('elsewhere', 'elsewhere', 'vpc', 'group'),
    }),
    { maxLength: 3 },
  ),
});

/** Builds the account, and notes what each id is as it is made. */
function construct(account, blueprint) {
  const ids = { alive: [], unattended: [], approval: [], own: [] };
  const making = (label, add) => {
    const known = new Set(account.all());
    const made = add();
    ids[label].push(
      ...account
        .all()
        .filter((thing) => !known.has(thing))
        .map(({ id }) => id),
    );
    return made;
  };
  const { ownsVpc, clusterType: type } = blueprint;
  const root = making('own', () => build.addStack(account));
  const stack = blueprint.nested ? making('own', () => root.nest('App')) : root;
  const network = making(ownsVpc ? 'own' : 'alive', () => build.addNetwork(ownsVpc ? root : account));
  const elsewhere = making('alive', () => build.addNetwork(account));
  const group = making('own', () => build.addGroup(network, { stack }));
  const cluster =
    type && making('own', () => build.addCluster(network, { stack, type, name: 'demo-eks', groups: [group] }));
  const spare = ownsVpc ? undefined : making('alive', () => build.addGroup(network));
  const subnet = network.subnets[blueprint.subnet];
  making('alive', () => addDecoys(elsewhere));

  for (const piece of blueprint.abandoned.map((name) => ABANDONED[name])) {
    if ((piece.inOwnVpc && !ownsVpc) || (piece.ofCluster && !cluster)) continue;
    making(piece.unattended ? 'unattended' : 'approval', () =>
      piece.add({ network, elsewhere, stack, group, cluster, spare, subnet }),
    );
  }
  blueprint.alive.forEach(({ piece, where }, index) => {
    const home = where === 'elsewhere' ? elsewhere : network;
    making('alive', () => {
      const groups = [where === 'group' ? group : build.addGroup(home)];
      ALIVE[piece].add({ network: home, groups, subnet: home.subnets[blueprint.subnet], name: `live${index}` });
    });
  });

  const near = blueprint.alive.filter(({ where }) => where !== 'elsewhere');
  const holdsGroup = ids.alive.some((id) => account.find(id).uses.includes(group));
  // A managed node with the cluster's tags is that cluster's, wherever the stack's VPC is.
  const claimed = cluster && near.some(({ piece }) => piece === 'hidden node');
  const held = holdsGroup || claimed || (ownsVpc && near.length > 0);
  return { root, network, ids, held, hasWorkload: near.some(({ piece }) => ALIVE[piece].workload) };
}

/** Runs the bot's passes until they can do no more. Each step has only the permissions that it declares. */
async function runBot(aws, stack, memory, approving) {
  const reader = new Aws(stack.account.clientConfig);
  const host = {
    now: aws.clock.now,
    outOfTime: () => false,
    starting: async () => undefined,
    ended: async () => undefined,
    report: () => undefined,
    withAccess({ permissions }, work) {
      const Statement = permissions.map(({ actions, resources }) => ({
        Effect: 'Allow',
        Action: actions,
        Resource: resources,
      }));
      const session = aws.identities.session(stack.account.arn('iam', 'role/fixer'), 'step', { Statement });
      const fixer = reader.with({ credentials: aws.identities.issue(session) });
      return work(fixer).finally(() => fixer.close());
    },
  };
  try {
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const examination = await diagnose(
        reader,
        { type: 'stack', id: stack.id },
        { actor: BOT, memory, now: host.now() },
      );
      const offer = offerOf(approving ? offersIn(examination.diagnosis.blockers).ordinary : []);
      const result = await act(examination, [approve(offer, 'approver', host.now())], host);
      memory = result.memory;
      assert.deepEqual(
        result.taken.filter((step) => step.result === 'failed'),
        [],
      );
      if (result.outlook !== 'progressing') return { memory, outlook: result.outlook };
      aws.clock.advance(20 * build.MINUTE);
    }
    assert.fail(`Still going after ${MAX_PASSES} passes.`);
  } finally {
    reader.close();
  }
}

async function check(aws, blueprint, tally) {
  const account = aws.freshAccount();
  const { root, network, ids, held, hasWorkload } = construct(account, blueprint);
  if (blueprint.startsEarly) root.delete();
  else root.deleteAndWait();
  const before = account.snapshot();
  const touched = (watched) => {
    const { removed, changed } = account.changesSince(before);
    return [...removed, ...changed].filter((id) => watched.includes(id));
  };

  const unattended = await runBot(aws, root, emptyMemory(), false);
  assert.deepEqual(touched(ids.alive), [], 'Something alive changed unattended.');
  assert.deepEqual(
    ids.approval.filter((id) => before.has(id) && !account.exists(id)),
    [],
    'Something went unapproved.',
  );
  const needsNobody = ids.approval.length === 0 && !blueprint.abandoned.includes('silent custom resource') && !held;
  if (needsNobody) assert.equal(root.status, 'DELETE_COMPLETE', 'The stack needed nobody, and is not gone.');

  const { outlook } = await runBot(aws, root, unattended.memory, true);
  assert.deepEqual(touched(ids.alive), [], 'Something alive changed.');
  if (hasWorkload && !blueprint.startsEarly)
    assert.deepEqual(touched([network.gateway]), [], 'A workload lost its gateway.');
  if (!held) {
    assert.deepEqual(
      [...ids.own, ...ids.unattended, ...ids.approval].filter(account.exists),
      [],
      'Something abandoned is left.',
    );
    assert.equal(outlook, 'finished');
  }
  tally[held ? 'held' : 'cleared']++;
}

/** Returns how many accounts were cleared, and how many were held by something alive. */
export async function checkRandomAccounts({ accounts, seed }) {
  const aws = await build.startAws();
  const tally = { cleared: 0, held: 0 };
  try {
    await fc.assert(
      fc.asyncProperty(blueprints, (blueprint) => check(aws, blueprint, tally)),
      { numRuns: accounts, seed, includeErrorInReport: true },
    );
  } finally {
    await aws.close();
  }
  return tally;
}
