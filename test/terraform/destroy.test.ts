// A real `terraform destroy`, against the stand-ins and the bot. A real second stands for ten simulated ones.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { deployBot } from '../local/harness.ts';
import { addEksVpc, addLeftovers } from '../other-tools/eks-vpc.ts';
import { findButton, MINUTE, SECOND, startAws, startSlack, textOf } from '../stand-in/index.ts';
import { initTerraform } from './terraform.ts';

const TIMEOUT = 8 * MINUTE;

const inState = ({ network: { vpc, subnets, gateway }, cluster, nodeGroup }) => ({
  'aws_vpc.main': { id: vpc },
  'aws_subnet.a': { id: subnets[0], vpc_id: vpc, dependsOn: ['aws_vpc.main'] },
  'aws_subnet.b': { id: subnets[1], vpc_id: vpc, dependsOn: ['aws_vpc.main'] },
  'aws_internet_gateway.main': { id: gateway, vpc_id: vpc, dependsOn: ['aws_vpc.main'] },
  'aws_security_group.nodes': { id: nodeGroup, vpc_id: vpc, dependsOn: ['aws_vpc.main'] },
  'aws_eks_cluster.main': {
    id: cluster.name,
    name: cluster.name,
    dependsOn: ['aws_subnet.a', 'aws_subnet.b', 'aws_security_group.nodes'],
  },
});

/** Builds an account, and runs one destroy. `watch` is called after each ten simulated seconds. */
async function destroy(build, watch = async (_world) => {}) {
  const aws = await startAws();
  const slack = await startSlack({ now: aws.clock.now });
  const account = aws.freshAccount();
  const bot = await deployBot(account, slack);
  const untouched = addEksVpc(account, 'neighbour');
  addLeftovers(untouched);
  const others = account.snapshot();
  const site = addEksVpc(account, 'shop');
  build(site);
  const terraform = await initTerraform(
    account,
    aws.identities.session(account.arn('iam', 'role/Ci'), 'run-42'),
    inState(site),
  );
  try {
    let hasEnded = false;
    const ending = terraform.destroy().finally(() => (hasEnded = true));
    ending.catch(() => undefined);
    for (let step = 1; !hasEnded; step++) {
      await sleep(SECOND);
      aws.clock.advance(10 * SECOND);
      if (step % 6 === 0) bot.tick();
      await bot.settle();
      await watch({ aws, slack, bot, site });
    }
    const { stdout } = await ending;
    const endedAt = aws.clock.now();
    await bot.run(90 * MINUTE, { step: 5 * MINUTE });
    expect(terraform.resourcesInState()).toEqual([]);
    expect(account.changesSince(others)).toEqual({ removed: [], changed: [], added: [] });
    expect((await bot.store.due(Number.MAX_SAFE_INTEGER)).incidents).toEqual([]);
    return { aws, slack, stdout, endedAt };
  } finally {
    terraform.close();
    bot.close();
    await Promise.all([aws.close(), slack.close()]);
  }
}

it.concurrent(
  'takes one message and one click, and the same destroy finishes',
  async () => {
    const seen = {};
    const { slack, stdout, endedAt } = await destroy(addLeftovers, async ({ aws, slack, bot, site }) => {
      const [message] = slack.messages;
      const now = aws.clock.now();
      if (!site.network.account.exists(site.cluster.arn)) seen.clusterGoneAt ??= now;
      if (message) seen.postedAt ??= now;
      if (aws.events.some(({ detail }) => detail.eventName === 'DeleteSubnet')) seen.refusedAt ??= now;
      // The approver takes a while, so that the message has heard of every refusal.
      if (seen.offer || !(now - seen.refusedAt >= 3 * MINUTE)) return;
      seen.offer = textOf(message);
      await bot.click(findButton(message, 'primary'));
    });

    expect(stdout).toContain('Destroy complete! Resources: 6 destroyed.');
    expect(slack.messages).toHaveLength(1);
    expect(seen.postedAt).toBeGreaterThanOrEqual(seen.clusterGoneAt);
    expect(seen.postedAt - seen.clusterGoneAt).toBeLessThanOrEqual(2 * MINUTE);
    // Terraform gives a security group 15 minutes.
    expect(endedAt - seen.refusedAt).toBeLessThan(15 * MINUTE);
    expect(seen.offer).toMatch(/\(shop-0\).*requested by Ci\/run-42 with Terraform \d.*Terminate instance/s);
    expect(seen.offer).not.toMatch(/stack|may be alive|Delete security group shop-node/i);
    expect(textOf(slack.messages[0])).toMatch(/are done|are no longer blocked/);
  },
  TIMEOUT,
);

it.concurrent(
  'posts nothing about a healthy destroy',
  async () => {
    const { aws, slack, stdout } = await destroy(() => undefined);
    expect(stdout).toContain('Destroy complete! Resources: 6 destroyed.');
    expect(slack.calls).toEqual([]);
    expect(aws.mutations.filter(({ caller }) => !caller.endsWith('/Ci/run-42'))).toEqual([]);
  },
  TIMEOUT,
);
