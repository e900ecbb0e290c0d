import * as sdk from '@aws-sdk/client-sagemaker';
import { created, inspector, pagedTags } from '../inspector.ts';

export const featureGroup = inspector(sdk.SageMakerClient, {
  notFound: ['ResourceNotFound'],
  find: ({ client, id }) => client.send(new sdk.DescribeFeatureGroupCommand({ FeatureGroupName: id })),
  arn: (found) => found.FeatureGroupArn,
  read: async (found, { client, arn }) => ({
    tags: await pagedTags(sdk.paginateListTags({ client }, { ResourceArn: arn }), (page) => page.Tags),
    protection: null,
    age: created(found.CreationTime),
    data: {},
  }),
});
