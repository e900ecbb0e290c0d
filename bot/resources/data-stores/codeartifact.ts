import * as sdk from '@aws-sdk/client-codeartifact';
import { parse } from '@aws-sdk/util-arn-parser';
import { created, inspector, listedTags } from '../inspector.ts';
import { amountOf, contentsOf, sample, SAMPLE_SIZE } from './contents.ts';

const notFound = ['ResourceNotFoundException'];

/** From `domain/NAME` or `repository/DOMAIN/NAME`. */
function namesIn(arn: string) {
  const { accountId, resource } = parse(arn);
  const [, domain, repository] = resource.split('/');
  return { domainOwner: accountId, domain, repository };
}

const tagsOn = async (client: sdk.CodeartifactClient, resourceArn: string) =>
  listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn }))).tags);

export const domain = inspector(sdk.CodeartifactClient, {
  notFound,
  async find({ client, id }) {
    const found = (await client.send(new sdk.DescribeDomainCommand(namesIn(id)))).domain;
    return found?.status === 'Deleted' ? 'not-found' : found;
  },
  read: async (found, { client, arn }) => ({
    tags: await tagsOn(client, arn),
    protection: null,
    age: created(found.createdTime),
    data:
      found.repositoryCount === 0 ? null : { amount: amountOf(found.repositoryCount, 'repository', 'repositories') },
  }),
});

export const repository = inspector(sdk.CodeartifactClient, {
  notFound,
  find: async ({ client, id }) => (await client.send(new sdk.DescribeRepositoryCommand(namesIn(id)))).repository,
  async read(found, { client, arn }) {
    const pages = sdk.paginateListPackages({ client, pageSize: SAMPLE_SIZE }, namesIn(arn));
    return {
      tags: await tagsOn(client, arn),
      protection: null,
      age: created(found.createdTime),
      data: contentsOf(await sample(pages, (page) => [page.packages, page.nextToken]), ['package']),
    };
  },
});
