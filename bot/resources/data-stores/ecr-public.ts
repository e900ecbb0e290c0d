import * as sdk from '@aws-sdk/client-ecr-public';
import { created, inspector, listedTags } from '../inspector.ts';
import { contentsOf, sample, SAMPLE_SIZE } from './contents.ts';

export const repository = inspector(sdk.ECRPUBLICClient, {
  notFound: ['RepositoryNotFoundException'],
  async find({ client, id }) {
    const { repositories } = await client.send(new sdk.DescribeRepositoriesCommand({ repositoryNames: [id] }));
    return repositories?.find(({ repositoryName }) => repositoryName === id);
  },
  async read(found, { client, id, arn }) {
    const pages = sdk.paginateDescribeImages({ client, pageSize: SAMPLE_SIZE }, { repositoryName: id });
    const images = await sample(pages, (page) => [page.imageDetails, page.nextToken]);
    return {
      tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
      protection: null,
      age: created(found.createdAt),
      data: contentsOf(images, ['image'], (image) => [image.imagePushedAt]),
    };
  },
});
