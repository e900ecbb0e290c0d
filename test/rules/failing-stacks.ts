import { expect } from '@jest/globals';
import * as build from '../stand-in/index.ts';

export function failingStacks(cli) {
  /** App is held by a leaked interface, so CloudFormation does not come to Data. The VPC stays. */
  function tiers(addData = () => undefined) {
    const stack = build.addStack(cli.account, 'shop');
    const network = build.addNetwork(cli.account);
    const data = stack.nest('Data');
    const group = build.addGroup(network, { stack: stack.nest('App', { dependsOn: ['Data'] }) });
    const leaked = build.addLeakedLambdaInterface(network, { groups: [group] });
    return { stack, network, data, group, leaked, id: addData(data, network, group) };
  }

  function failed(addData) {
    const site = tiers(addData);
    expect(site.stack.deleteAndWait()).toBe('DELETE_FAILED');
    return site;
  }

  return { tiers, failed };
}
