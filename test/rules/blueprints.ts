// Random accounts in which a stack's delete is stuck.
import fc from 'fast-check';
import * as build from '../stand-in/index.ts';
import { ABANDONED, addDecoys, ALIVE, HAZARDS, REMAINING } from './pieces.ts';

export const blueprints = fc.record({
  ownsVpc: fc.boolean(),
  nested: fc.boolean(),
  clusterType: fc.constantFrom('AWS::EKS::Cluster', build.CDK_CLUSTER, undefined),
  startsEarly: fc.boolean(),
  subnet: fc.constantFrom(0, 1),
  remaining: fc.shuffledSubarray(Object.keys(REMAINING), { maxLength: 3 }),
  dataDepth: fc.constantFrom(0, 1, 2),
  hazard: fc.constantFrom(...Object.keys(HAZARDS), ...Array(6).fill(undefined)),
  isStale: fc.constantFrom(false, false, false, true),
  isRescued: fc.constantFrom(false, false, false, true),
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

  let data = root;
  for (let depth = 0; depth < blueprint.dataDepth; depth++) data = making('own', () => data.nest('Data'));
  const remaining = blueprint.remaining.map((name) => {
    const id = making('own', () => REMAINING[name].add(account, { stack: data }));
    root.dependOn(group, [id]);
    return { id, piece: REMAINING[name] };
  });
  // Somebody moves it away once the bot has seen it.
  const rescued = blueprint.isRescued && !blueprint.startsEarly && build.addInstance(network, { groups: [group] });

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
  return { root, network, ids, remaining, rescued, held, hasWorkload: near.some(({ piece }) => ALIVE[piece].workload) };
}

/** Builds the account, deletes its stack, and lets happen what the blueprint says happens next. */
export function stuckAccount(aws, blueprint) {
  const account = aws.freshAccount();
  const { root, ids, remaining, rescued, ...site } = construct(account, blueprint);
  if (blueprint.startsEarly) root.delete();
  else root.deleteAndWait();

  // Of a delete that is running, Unstuck answers only for its own steps.
  const hasFailed = root.status === 'DELETE_FAILED';
  const left = hasFailed ? remaining.filter(({ id }) => account.exists(id)) : [];
  ids.data = left.filter(({ piece }) => piece.holdsData).map(({ id }) => id);
  const hazard = left[0] && HAZARDS[blueprint.hazard];
  if (hazard) {
    hazard(account, left[0].id, left[0].piece);
    ids.alive.push(left[0].id);
  }
  const isStale = hasFailed && blueprint.isStale;
  if (isStale) aws.clock.advance(30 * build.DAY);
  const rescue = rescued && (() => account.remove(rescued));
  const hasData = remaining.some(({ piece }) => piece.holdsData);
  return { ...site, hasData, account, root, ids, isStale, rescue, held: site.held || Boolean(hazard) };
}
