import * as sdk from '@aws-sdk/client-dax';
import { inspector, noLaterThan, pagedTags, pagesOf } from '../inspector.ts';

export const cluster = inspector(sdk.DAXClient, {
  notFound: ['ClusterNotFoundFault'],
  async find({ client, id }) {
    const { Clusters } = await client.send(new sdk.DescribeClustersCommand({ ClusterNames: [id.toLowerCase()] }));
    return Clusters?.find((one) => one.ClusterName === id.toLowerCase());
  },
  async read({ Nodes = [] }, { client, arn }) {
    const pages = pagesOf(
      (NextToken) => client.send(new sdk.ListTagsCommand({ ResourceName: arn, NextToken })),
      (page) => page.NextToken,
    );
    return {
      tags: await pagedTags(pages, (page) => page.Tags),
      protection: null,
      age: noLaterThan(...Nodes.map((node) => node.NodeCreateTime)),
      data: {},
    };
  },
});
