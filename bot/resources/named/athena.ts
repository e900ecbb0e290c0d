import * as sdk from '@aws-sdk/client-athena';
import { hasCode } from '../../aws/errors.ts';
import { created, inspector, pagedTags } from '../inspector.ts';

/** Athena has one code for every refusal, so only the wording tells "no such workgroup" from the rest. */
function absent(error: unknown): 'not-found' {
  if (hasCode(error, 'InvalidRequestException') && /not found|does not exist/i.test((error as Error).message))
    return 'not-found';
  throw error;
}

export const workgroup = inspector(sdk.AthenaClient, {
  notFound: [],
  find: ({ client, id }) =>
    client.send(new sdk.GetWorkGroupCommand({ WorkGroup: id })).then(({ WorkGroup }) => WorkGroup, absent),
  read: async (found, { client, arn }) => ({
    tags: await pagedTags(sdk.paginateListTagsForResource({ client }, { ResourceARN: arn }), (page) => page.Tags),
    protection: null,
    age: created(found.CreationTime),
    data: null,
  }),
});
