import * as sdk from '@aws-sdk/client-opensearch';
import { required } from '../../aws/required.ts';
import { inspector, listedTags, noLaterThan } from '../inspector.ts';

export const domain = inspector(sdk.OpenSearchClient, {
  notFound: ['ResourceNotFoundException'],
  find: async ({ client, id }) => (await client.send(new sdk.DescribeDomainCommand({ DomainName: id }))).DomainStatus,
  async read(found, { client, id, arn }) {
    const [{ TagList }, { DomainConfig }] = await Promise.all([
      client.send(new sdk.ListTagsCommand({ ARN: arn })),
      client.send(new sdk.DescribeDomainConfigCommand({ DomainName: id })),
    ]);
    // A domain has no creation time, but each of its settings does.
    const { ClusterConfig, EngineVersion } = required(DomainConfig, 'the domain’s settings');
    return {
      tags: listedTags(TagList),
      protection: null,
      age: noLaterThan(ClusterConfig?.Status?.CreationDate, EngineVersion?.Status?.CreationDate),
      data: {},
      vpcId: found.VPCOptions?.VPCId,
    };
  },
});
