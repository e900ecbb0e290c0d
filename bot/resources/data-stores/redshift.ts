import * as sdk from '@aws-sdk/client-redshift';
import { tagsOf } from '../../aws/tags.ts';
import { created, inspector, lastPartOf } from '../inspector.ts';

export const cluster = inspector(sdk.RedshiftClient, {
  notFound: ['ClusterNotFoundFault'],
  async find({ client, id }) {
    const { Clusters } = await client.send(new sdk.DescribeClustersCommand({ ClusterIdentifier: id.toLowerCase() }));
    return Clusters?.find((one) => one.ClusterIdentifier === id.toLowerCase());
  },
  read: (found) => ({
    tags: tagsOf(found.Tags),
    protection: null,
    age: created(found.ClusterCreateTime),
    data: {},
    vpcId: found.VpcId,
  }),
});

export const snapshot = inspector(sdk.RedshiftClient, {
  notFound: ['ClusterSnapshotNotFoundFault'],
  async find({ client, id }) {
    const command = new sdk.DescribeClusterSnapshotsCommand({ SnapshotIdentifier: lastPartOf(id) });
    return (await client.send(command)).Snapshots?.find((one) => one.SnapshotIdentifier === lastPartOf(id));
  },
  read: (found) => ({ tags: tagsOf(found.Tags), protection: null, age: created(found.SnapshotCreateTime), data: {} }),
});
