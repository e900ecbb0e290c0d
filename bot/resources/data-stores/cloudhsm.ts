import * as sdk from '@aws-sdk/client-cloudhsm-v2';
import { inspector, lastPartOf, pagedTags } from '../inspector.ts';

/** A cluster's description can hold a password, so only its tags are read. */
export const cluster = inspector(sdk.CloudHSMV2Client, {
  notFound: ['CloudHsmResourceNotFoundException'],
  find: async ({ client, id }) => ({
    tags: await pagedTags(sdk.paginateListTags({ client }, { ResourceId: lastPartOf(id) }), (page) => page.TagList),
  }),
  read: ({ tags }) => ({ tags, protection: null, age: 'generated-id', data: {} }),
});
