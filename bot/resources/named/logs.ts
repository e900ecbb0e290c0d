import * as sdk from '@aws-sdk/client-cloudwatch-logs';
import { required } from '../../aws/required.ts';
import { created, deletionProtection, inspector, listedTags } from '../inspector.ts';

async function describe(client: sdk.CloudWatchLogsClient, name: string): Promise<sdk.LogGroup | undefined> {
  // The listing is in order of name, so the group comes before any others that its name is a prefix of.
  for await (const page of sdk.paginateDescribeLogGroups({ client }, { logGroupNamePrefix: name })) {
    const group = page.logGroups?.find(({ logGroupName }) => logGroupName === name);
    if (group) return group;
  }
  return undefined;
}

export const logGroup = inspector(sdk.CloudWatchLogsClient, {
  // The listing would only be empty.
  notFound: ['ResourceNotFoundException'],
  find: ({ client, id, place }) =>
    client.send(new sdk.ListTagsForResourceCommand({ resourceArn: place.arn('logs', `log-group:${id}`) })),
  async read({ tags }, { client, id }) {
    const { deletionProtectionEnabled, creationTime } = required(await describe(client, id), `log group ${id}`);
    return {
      tags: listedTags(tags),
      protection: deletionProtection(deletionProtectionEnabled),
      age: created(creationTime === undefined ? undefined : new Date(creationTime)),
      data: null,
    };
  },
});
