import * as sdk from '@aws-sdk/client-sqs';
import { SECOND } from '../../core/time.ts';
import { created, inspector } from '../inspector.ts';

export const queue = inspector(sdk.SQSClient, {
  notFound: ['QueueDoesNotExist'],
  async find({ client, id }) {
    const command = new sdk.GetQueueAttributesCommand({ QueueUrl: id, AttributeNames: ['CreatedTimestamp'] });
    return (await client.send(command)).Attributes;
  },
  read: async ({ CreatedTimestamp }, { client, id }) => ({
    // SQS leaves the list out when there are no tags.
    tags: (await client.send(new sdk.ListQueueTagsCommand({ QueueUrl: id }))).Tags ?? {},
    protection: null,
    age: created(CreatedTimestamp ? new Date(Number(CreatedTimestamp) * SECOND) : undefined),
    data: null,
  }),
});
