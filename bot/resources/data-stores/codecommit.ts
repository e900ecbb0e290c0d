import * as sdk from '@aws-sdk/client-codecommit';
import { collect, once } from '../../aws/aws.ts';
import { inspector, pagedTags, pagesOf } from '../inspector.ts';
import { contentsOf, sample } from './contents.ts';

const repositories = once((aws) =>
  collect(sdk.paginateListRepositories({ client: aws.client(sdk.CodeCommitClient) }, {}), (page) => page.repositories),
);

/** CloudFormation knows it by its id, and CodeCommit answers only by name. So it never says that an id is gone. */
export const repository = inspector(sdk.CodeCommitClient, {
  notFound: [],
  async find({ aws, client, id }) {
    const repositoryName = (await repositories(aws)).find((one) => one.repositoryId === id)?.repositoryName;
    if (!repositoryName) return undefined;
    const { repositoryMetadata } = await client.send(new sdk.GetRepositoryCommand({ repositoryName }));
    return repositoryMetadata?.repositoryId === id ? repositoryMetadata : undefined;
  },
  arn: (found) => found.Arn,
  async read({ repositoryName, lastModifiedDate }, { client, arn }) {
    const branchPages = sdk.paginateListBranches({ client }, { repositoryName });
    const branches = await sample(branchPages, (page) => [page.branches, page.nextToken]);
    const tagPages = pagesOf(
      (nextToken) => client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn, nextToken })),
      (page) => page.nextToken,
    );
    return {
      tags: await pagedTags(tagPages, (page) => page.tags),
      protection: null,
      name: repositoryName,
      age: 'generated-id',
      data: contentsOf(branches, ['branch', 'branches'], () => [lastModifiedDate]),
    };
  },
});
