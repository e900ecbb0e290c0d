// IAM and Route 53 have no region, so a chosen stack anywhere can have made a policy or a record.
import { describe, expect, test } from '@jest/globals';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';
import { addSlowResource, deletesIn } from './build.ts';

const cli = useCommandLine();
const Name = 'app.example.com.';

/** Each puts something of the edge stack's on a resource of the base stack, and tells whether it is still there. */
const ADDITIONS = {
  'an inline policy': (base, edge, retain) => {
    const role = build.addRole(cli.account, { stack: base, name: 'Worker' });
    build.putInlinePolicy(cli.account, role, 'edge-access');
    const properties = { PolicyName: 'edge-access', Roles: ['Worker'] };
    addSlowResource(edge, 10 * build.MINUTE, { type: 'AWS::IAM::Policy', properties, retain });
    return () => cli.aws.mutations.every(({ operation }) => operation !== 'DeleteRolePolicy');
  },
  'a record': (base, edge, retain) => {
    const zone = build.addHostedZone(cli.account, { stack: base, records: [build.dnsRecord(Name)] });
    build.declareItems(zone, (item) => item.Name === Name, {
      stack: edge,
      type: 'AWS::Route53::RecordSet',
      physicalId: 'app.example.com',
      properties: { HostedZoneId: zone.data.Id, Name, Type: 'A' },
      retain,
    });
    return () => zone.data.items.some((item) => item.Name === Name);
  },
};

describe.each(['eu-west-1', 'us-east-1'])('of a chosen stack in %s', (region) => {
  function addStacks(what, retain = false) {
    const base = build.addStack(cli.account, 'pr-1-base');
    const edge = build.addStack(cli.aws.account({ region }), 'pr-1-edge');
    return { edge, isThere: ADDITIONS[what](base, edge, retain), command: `delete ${base.id} ${edge.id}` };
  }

  test.each(Object.keys(ADDITIONS))('%s that it retains stays', async (what) => {
    const { command, isThere } = addStacks(what, true);

    const { status } = await cli.runOnMany(`${command} --yes --destroy-data`);
    expect([status, isThere(), deletesIn(cli.aws)]).toEqual([1, true, []]);
  });

  test.each(Object.keys(ADDITIONS))('%s stays if the stack is protected after the plan', async (what) => {
    const { edge, command, isThere } = addStacks(what);
    const protect = () => ((edge.data.EnableTerminationProtection = true), 'y');

    const { status } = await cli.runOnMany(command, { answers: [protect, 'destroy'] });
    expect([status, isThere(), deletesIn(cli.aws)]).toEqual([1, true, []]);
  });

  test('a record goes with that stack, which goes first', async () => {
    const { command } = addStacks('a record');

    const { status } = await cli.runOnMany(`${command} --yes`);
    expect([status, deletesIn(cli.aws)]).toEqual([0, ['pr-1-edge', 'pr-1-base']]);
  });
});
