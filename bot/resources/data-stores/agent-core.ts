import * as sdk from '@aws-sdk/client-bedrock-agentcore-control';
import { parse } from '@aws-sdk/util-arn-parser';
import { inspector, listedTags } from '../inspector.ts';

export const memory = inspector(sdk.BedrockAgentCoreControlClient, {
  notFound: ['ResourceNotFoundException'],
  async find({ client, id }) {
    const [, memoryId] = parse(id).resource.split('/');
    return (await client.send(new sdk.GetMemoryCommand({ memoryId }))).memory;
  },
  read: async (_, { client, arn }) => ({
    tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
    protection: null,
    age: 'generated-id',
    data: {},
  }),
});
