import * as sdk from '@aws-sdk/client-lambda';
import { type Aws, once } from '../../aws/aws.ts';
import { required } from '../../aws/required.ts';
import { STACK_TAG } from '../../core/tags.ts';
import { inspector, listedTags, noLaterThan } from '../inspector.ts';

const notFound = ['ResourceNotFoundException'];

// GetFunction would tell everything in one call, but it also gives a link to the function's code.
const listTags = once((aws, Resource: string) =>
  aws.client(sdk.LambdaClient).send(new sdk.ListTagsCommand({ Resource })),
);

const configurationOf = (aws: Aws, FunctionName: string) =>
  aws.client(sdk.LambdaClient).send(new sdk.GetFunctionConfigurationCommand({ FunctionName }));

export const lambdaFunction = inspector(sdk.LambdaClient, {
  notFound,
  find: ({ aws, id, place }) => listTags(aws, id.startsWith('arn:') ? id : place.arn('lambda', `function:${id}`)),
  async read(found, { aws, arn }) {
    const tags = listedTags(found.Tags);
    // The stack's tag already says whose it is.
    if (STACK_TAG in tags) return { tags, protection: null, age: 'untold', data: null };
    const changedAt = new Date(required((await configurationOf(aws, arn)).LastModified, 'when it was last changed'));
    return { tags, protection: null, age: noLaterThan(changedAt), data: null };
  },
});

/** Lambda never uses a version's number again, even for a new function of the same name. */
export const version = inspector(sdk.LambdaClient, {
  notFound,
  find: ({ aws, id }) => configurationOf(aws, id),
  read: async (_, { aws, arn }) => ({
    tags: listedTags((await listTags(aws, arn.slice(0, arn.lastIndexOf(':')))).Tags),
    protection: null,
    age: 'generated-id',
    data: null,
  }),
});
