// Whatever a kind forgets or gets wrong, its step is checked.
import { afterEach, expect, test } from '@jest/globals';
import { KINDS } from '../../bot/blockers/index.ts';
import { ofType } from '../../bot/blockers/kind.ts';
import { addSite, KEEP } from '../blockers/site.ts';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';

const cli = useCommandLine();
const released = KINDS.length;
afterEach(() => KINDS.splice(released));

/** Adds a kind that proposes deleting a volume unattended, and says nothing about its tags or its owner. */
async function tierOf({ volumeOptions, step, kind, finding } = {}) {
  const { stack, network } = addSite(cli.account);
  build.addLeakedLambdaInterface(network);
  const id = build.addVolume(cli.account, volumeOptions);
  const change = {
    summary: 'Delete it',
    impact: 'removes',
    touches: [{ type: 'AWS::EC2::Volume', id }],
    affects: [],
    permissions: [{ actions: ['ec2:DeleteVolume'], resources: [cli.account.arnOf(id)] }],
    run: async () => undefined,
    ...step,
  };
  const found = {
    kind: 'careless',
    id,
    label: id,
    tier: 'auto',
    evidence: [],
    identities: [],
    step: change,
    ...finding,
  };
  const holders = { of: ofType('AWS::EC2::VPC'), find: async () => [found] };
  KINDS.push({ name: 'careless', tiers: ['auto'], reads: [], changes: ['ec2:DeleteVolume'], holders, ...kind });
  stack.deleteAndWait();
  return (await cli.diagnose(stack)).tiers[id];
}

test('a complete step on something that nobody wants is taken unattended', async () => {
  expect(await tierOf()).toBe('auto');
});

test.each([
  ['the keep tag', () => ({ volumeOptions: { tags: KEEP } })],
  ['another stack', () => ({ volumeOptions: { stack: build.addStack(cli.account, 'other') } })],
  [
    'a live cluster',
    () => ({ volumeOptions: { tags: build.ownedBy(build.addCluster(build.addNetwork(cli.account))) } }),
  ],
  ['what it touches', () => ({ step: { touches: [] } })],
  ['what it affects', () => ({ step: { affects: undefined } })],

  ['that the type has no row', () => ({ step: { touches: [{ type: 'AWS::Gadgets::Gadget', id: 'gadget' }] } })],
  [
    'that the id names nothing',
    () => ({ step: { touches: [{ type: 'AWS::EC2::Volume', id: 'vol-0123456789abcdef0' }] } }),
  ],
  ['to declare the tier', () => ({ kind: { tiers: ['approval'] } })],
  ['to declare the action', () => ({ kind: { changes: [] } })],
  ['to be in the list of kinds', () => ({ finding: { kind: 'unlisted' } })],
])('a kind that forgets %s gets manual', async (_name, options) => {
  expect(await tierOf(options())).toBe('manual');
});
