import * as sdk from '@aws-sdk/client-neptune-graph';
import { deletionProtection, inspector, lastPartOf, listedTags, type Lookup } from '../inspector.ts';

type Found = Partial<Pick<sdk.GetGraphOutput, 'name' | 'deletionProtection'>>;

const inspectorOf = (find: (lookup: Lookup<sdk.NeptuneGraphClient>) => Promise<Found>) =>
  inspector(sdk.NeptuneGraphClient, {
    notFound: ['ResourceNotFoundException'],
    find,
    read: async (found, { client, arn }) => ({
      tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
      protection: deletionProtection(found.deletionProtection),
      name: found.name,
      age: 'generated-id',
      data: {},
    }),
  });

export const graph = inspectorOf(({ client, id }) => client.send(new sdk.GetGraphCommand({ graphIdentifier: id })));

export const snapshot = inspectorOf(({ client, id }) =>
  client.send(new sdk.GetGraphSnapshotCommand({ snapshotIdentifier: lastPartOf(id) })),
);
