import * as sdk from '@aws-sdk/client-global-accelerator';
import { collect, inRegion } from '../../aws/aws.ts';
import { required } from '../../aws/required.ts';
import { lister, named } from './lister.ts';
import type { HolderRow } from './row.ts';

/** Global Accelerator's API is only in this region. */
const REGION = 'us-west-2';

const inItsRegion =
  (list: HolderRow['list']): HolderRow['list'] =>
  (resource) =>
    inRegion(resource.aws, REGION, (aws) => list({ ...resource, aws }));

export const accelerator = inItsRegion(
  lister(sdk.GlobalAcceleratorClient, {
    notFound: ['AcceleratorNotFoundException'],
    async find({ client, id: AcceleratorArn }) {
      const { Accelerator } = await client.send(new sdk.DescribeAcceleratorCommand({ AcceleratorArn }));
      return required(Accelerator, 'the accelerator');
    },
    async holders(_, { client, id: AcceleratorArn }) {
      const pages = sdk.paginateListListeners({ client }, { AcceleratorArn });
      const listeners = await collect(pages, (page) => required(page.Listeners, 'the listeners'));
      return listeners.map(({ ListenerArn }) =>
        named('AWS::GlobalAccelerator::Listener', 'listener', required(ListenerArn, 'a listener’s ARN'), {
          facts: ['Once nothing needs its traffic, delete its endpoint groups and then the listener.'],
        }),
      );
    },
    status: ({ Status, Enabled }) => Status && `${Status}, ${Enabled ? 'enabled' : 'disabled'}`,
  }),
);

export const listener = inItsRegion(
  lister(sdk.GlobalAcceleratorClient, {
    notFound: ['ListenerNotFoundException'],
    find: ({ client, id: ListenerArn }) =>
      collect(sdk.paginateListEndpointGroups({ client }, { ListenerArn }), (page) =>
        required(page.EndpointGroups, 'the endpoint groups'),
      ),
    holders: (groups) =>
      groups.map(({ EndpointGroupArn: arn, EndpointGroupRegion = '' }) =>
        named('AWS::GlobalAccelerator::EndpointGroup', 'endpoint group', required(arn, 'an endpoint group’s ARN'), {
          label: `endpoint group in ${EndpointGroupRegion}`,
          facts: ['A stack in that region may declare it. Delete it once nothing needs its traffic.'],
        }),
      ),
  }),
);
