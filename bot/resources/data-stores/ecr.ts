import * as sdk from '@aws-sdk/client-ecr';
import { created, inspector, listedTags } from '../inspector.ts';
import { contentsOf, sample, SAMPLE_SIZE } from './contents.ts';

export const repository = inspector(sdk.ECRClient, {
  notFound: ['RepositoryNotFoundException'],
  async find({ client, id, place }) {
    const command = new sdk.DescribeRepositoriesCommand({ registryId: place.account, repositoryNames: [id] });
    return (await client.send(command)).repositories?.find(({ repositoryName }) => repositoryName === id);
  },
  async read(found, { client, id, place, arn }) {
    // Archived images are listed only on request.
    const pages = sdk.paginateDescribeImages(
      { client, pageSize: SAMPLE_SIZE },
      { registryId: place.account, repositoryName: id, filter: { imageStatus: 'ANY' } },
    );
    const images = await sample(pages, (page) => [page.imageDetails, page.nextToken]);
    return {
      tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
      protection: null,
      age: created(found.createdAt),
      data: contentsOf(images, ['image'], (image) => [image.imagePushedAt, image.lastRecordedPullTime]),
    };
  },
});
