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
    const offers = [];
    const { aws, slack, stdout, endedAt } = await destroy(addLeftovers, async ({ aws, slack, bot }) => {
      const [message] = slack.messages;
      // The approver takes a while, so that the message has heard of every refusal.
      if (message && offers.length === 0) offers.push({ postedAt: aws.clock.now() });
      if (!message || offers[0].text || aws.clock.now() - offers[0].postedAt < 3 * MINUTE) return;
      offers[0].text = textOf(message);
      await bot.click(findButton(message, 'primary'));
    });

    const refusedAt = aws.events
      .filter(({ detail }) => detail.eventName === 'DeleteSubnet')
      .map(({ time }) => Date.parse(time));
    expect(stdout).toContain('Destroy complete! Resources: 6 destroyed.');
    expect(slack.messages).toHaveLength(1);
    expect(offers[0].postedAt - refusedAt[0]).toBeLessThanOrEqual(2 * MINUTE);
    // Terraform gives a security group 15 minutes.
    expect(endedAt - refusedAt[0]).toBeLessThan(15 * MINUTE);
    expect(offers[0].text).toMatch(/requested by Ci\/run-42 with Terraform \d/);
    expect(offers[0].text).not.toMatch(/stack|may be alive/i);
    expect(textOf(slack.messages[0])).toMatch(/are done|are no longer blocked/);
    if (process.env.SHOW_MESSAGES)
      console.log(
        offers[0].text,
        '\n\n',
        textOf(slack.messages[0]),
        (offers[0].postedAt - refusedAt[0]) / 1000,
        (endedAt - refusedAt[0]) / 1000,
      );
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
