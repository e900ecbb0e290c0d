import * as sdk from '@aws-sdk/client-kafka';
import { inspector } from '../inspector.ts';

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
