import * as sdk from '@aws-sdk/client-odb';
import { inspector, lastPartOf, listedTags } from '../inspector.ts';

interface Found {
  status?: string;
  displayName?: string;
}

const inspectorOf = (describe: (client: sdk.OdbClient, id: string) => Promise<Found | undefined>) =>
  inspector(sdk.OdbClient, {
    notFound: ['ResourceNotFoundException'],
    async find({ client, id }) {
      const found = await describe(client, lastPartOf(id));
      return found?.status === 'TERMINATED' ? 'not-found' : found;
    },
    read: async (found, { client, arn }) => ({
      tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
      protection: null,
      name: found.displayName,
      age: 'generated-id',
      data: {},
    }),
  });

export const autonomousDatabase = inspectorOf(
  async (client, autonomousDatabaseId) =>
    (await client.send(new sdk.GetAutonomousDatabaseCommand({ autonomousDatabaseId }))).autonomousDatabase,
);

export const autonomousVmCluster = inspectorOf(async (client, cloudAutonomousVmClusterId) => {
  const command = new sdk.GetCloudAutonomousVmClusterCommand({ cloudAutonomousVmClusterId });
  return (await client.send(command)).cloudAutonomousVmCluster;
});

export const vmCluster = inspectorOf(
  async (client, cloudVmClusterId) =>
    (await client.send(new sdk.GetCloudVmClusterCommand({ cloudVmClusterId }))).cloudVmCluster,
);
