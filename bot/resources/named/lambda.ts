import * as sdk from '@aws-sdk/client-lambda';
import { type Aws, once } from '../../aws/aws.ts';
import { aliasesOf } from '../../aws/functions.ts';
import { required } from '../../aws/required.ts';
import { STACK_TAG } from '../../core/tags.ts';
import { inspector, lastPartOf, listedTags, noLaterThan } from '../inspector.ts';
import { type Dependent, partOfType } from '../row.ts';

const notFound = ['ResourceNotFoundException'];

// GetFunction would tell everything in one call, but it also gives a link to the function's code.
const listTags = once((aws, Resource: string) =>
  aws.client(sdk.LambdaClient).send(new sdk.ListTagsCommand({ Resource })),
);

const configurationOf = (aws: Aws, FunctionName: string) =>
  aws.client(sdk.LambdaClient).send(new sdk.GetFunctionConfigurationCommand({ FunctionName }));

/** A function can have hundreds of versions, so only those that an alias points to are checked. */
async function partsOf(aws: Aws, arn: string): Promise<Dependent[]> {
  const aliases = await aliasesOf(aws, lastPartOf(arn));
  const versions = new Set(
    aliases.flatMap(({ FunctionVersion, RoutingConfig }) => [
      FunctionVersion,
      ...Object.keys(RoutingConfig?.AdditionalVersionWeights ?? {}),
    ]),
  );
  versions.delete('$LATEST');
  return [
    ...aliases.map(({ Name }) => `${arn}:${Name}`).map(partOfType('AWS::Lambda::Alias')),
    ...[...versions].map((number) => `${arn}:${number}`).map(partOfType('AWS::Lambda::Version')),
  ];
}

export const lambdaFunction = inspector(sdk.LambdaClient, {
  notFound,
  find: ({ aws, id, place }) => listTags(aws, id.startsWith('arn:') ? id : place.arn('lambda', `function:${id}`)),
  async read(found, { aws, arn }) {
    const facts = { tags: listedTags(found.Tags), protection: null, data: null, dependents: await partsOf(aws, arn) };
    // The stack's tag already says whose it is.
    if (STACK_TAG in facts.tags) return { ...facts, age: 'untold' };
    const changedAt = new Date(required((await configurationOf(aws, arn)).LastModified, 'when it was last changed'));
    return { ...facts, age: noLaterThan(changedAt) };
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
