import * as sdk from '@aws-sdk/client-omics';
import { created, inspector, listedTags, type Lookup } from '../inspector.ts';

type Find<Found> = (lookup: Lookup<sdk.OmicsClient>) => Promise<Found>;

const notFound = ['ResourceNotFoundException'];

const namedStore = (find: Find<sdk.GetAnnotationStoreResponse | sdk.GetVariantStoreResponse>) =>
  inspector(sdk.OmicsClient, {
    notFound,
    find,
    arn: (found) => found.storeArn,
    read: (found) => ({ tags: listedTags(found.tags), protection: null, age: created(found.creationTime), data: {} }),
  });

const storeWithId = (find: Find<{ name?: string }>) =>
  inspector(sdk.OmicsClient, {
    notFound,
    find,
    read: async ({ name }, { client, arn }) => ({
      tags: listedTags((await client.send(new sdk.ListTagsForResourceCommand({ resourceArn: arn }))).tags),
      protection: null,
      name,
      age: 'generated-id',
      data: {},
    }),
  });

export const annotationStore = namedStore(({ client, id }) =>
  client.send(new sdk.GetAnnotationStoreCommand({ name: id })),
);

export const variantStore = namedStore(({ client, id }) => client.send(new sdk.GetVariantStoreCommand({ name: id })));

export const referenceStore = storeWithId(({ client, id }) => client.send(new sdk.GetReferenceStoreCommand({ id })));

export const sequenceStore = storeWithId(({ client, id }) => client.send(new sdk.GetSequenceStoreCommand({ id })));
