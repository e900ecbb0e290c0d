import { Aws } from '../../bot/aws/aws.ts';
import { emptyMemory } from '../../bot/core/memory.ts';
import { parseTarget } from '../../bot/core/target.ts';
import { diagnose } from '../../bot/engine/diagnose.ts';

/** A diagnosis as a deployed bot with these settings would make it. */
export async function diagnoseAsBot(cli, target, { memory = emptyMemory(), ...settings } = {}) {
  const aws = new Aws(cli.account.clientConfig);
  const actor = { type: 'bot', mode: 'auto', optIns: [], ownStackIds: [], ...settings };
  const examination = await diagnose(aws, parseTarget(target), { actor, memory, now: cli.aws.clock.now() });
  aws.close();
  return {
    ...examination,
    tiers: Object.fromEntries(examination.diagnosis.blockers.map(({ id, tier }) => [id, tier])),
  };
}
