import * as sdk from '@aws-sdk/client-kafka';
import { inspector } from '../inspector.ts';
import { inside } from './inside.ts';

export const cluster = inspector(sdk.KafkaClient, {
  notFound: ['NotFoundException'],
  find: async ({ client, id }) => (await client.send(new sdk.DescribeClusterV2Command({ ClusterArn: id }))).ClusterInfo,
  read: (found) => ({
    tags: found.Tags ?? {},
    protection: null,
    name: found.ClusterName,
    age: 'generated-id',
    data: {},
  }),
});

/** Its ARN is its cluster's, with `topic` for `cluster` and its own name at the end. */
export const topic = inside('cluster', (arn) => ({
  type: 'AWS::MSK::Cluster',
  id: arn.replace(':topic/', ':cluster/').replace(/\/[^/]+$/, ''),
}));
